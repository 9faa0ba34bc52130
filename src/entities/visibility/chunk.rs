//! What shows of some slots, sorted by the list that it belongs to.

use crate::entities::storage::{Batch, Item, Prefab, PrefabId};
use rustc_hash::FxHashMap;

/// What the items of one list have in common. Lists are drawn in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListKey {
    /// When the mesh and the material were added.
    pub ranks: [u32; 2],
    pub mirrored: bool,
    pub highlighted: bool,
    /// That of the impostor's pictures, or 0 for a mesh.
    pub impostor_side: u8,
    /// A mesh's level, or the number of the compound that an impostor shows.
    pub level: u32,
    /// Zeros at rest. Otherwise the rig's rank, and then the first joint that the draw adds to each
    /// instance's own, and the first weight or an impostor's clip.
    pub motion: [u32; 3],
}

impl ListKey {
    #[inline]
    pub fn new(batch: &Batch, prefab: &Prefab, mirrored: bool, level: u32) -> Self {
        let (ranks, highlighted) =
            ([batch.mesh.rank, batch.material.rank], prefab.key.flags.highlighted);
        let motion = batch.motion.map_or([0; 3], |motion| match prefab.own_joint() {
            Some(_) => [motion.rig_rank, 0, 0],
            None => [motion.rig_rank, motion.first_joint, motion.first_weight],
        });
        Self { ranks, mirrored, highlighted, impostor_side: 0, level, motion }
    }

    /// The same for the prefab's impostor.
    pub fn as_impostor(self, prefab: &Prefab) -> Self {
        let playing = prefab.playing_rank.zip(prefab.key.clips);
        let motion = playing
            .map_or([0; 3], |(rank, clips)| [rank, prefab.own_joint().unwrap_or(0), clips.current]);
        Self {
            impostor_side: prefab.impostor.side,
            level: prefab.compound_number(),
            motion,
            ..self
        }
    }

    pub fn is_animated(self) -> bool {
        self.motion[0] != 0
    }

    /// All of it in two numbers, which are quicker to look up.
    #[inline]
    fn packed(self) -> [u128; 2] {
        let Self {
            ranks: [mesh, material],
            mirrored,
            highlighted,
            impostor_side,
            level,
            motion: [rig, joint, other],
        } = self;
        let flags = u32::from_le_bytes([mirrored.into(), highlighted.into(), impostor_side, 0]);
        bytemuck::cast([mesh, material, flags, level, rig, joint, other, 0])
    }
}

/// The items of one list that are in one chunk.
pub struct Run {
    pub key: ListKey,
    /// Those of its first item.
    pub prefab: PrefabId,
    pub part: u32,
    /// Some are parts of an instance, and so have no record of their own.
    pub has_parts: bool,
    pub items: Vec<Item>,
}

/// It is kept from frame to frame, since fresh memory for a million items costs more than culling.
#[derive(Default)]
pub struct Chunk {
    pub runs: Vec<Run>,
    /// The prefabs that are listed as impostors without having been measured.
    pub unmeasured: Vec<PrefabId>,
    pub full_detail_triangles: u64,
    by_key: FxHashMap<[u128; 2], usize>,
    spare: Vec<Vec<Item>>,
}

impl Chunk {
    pub fn clear(&mut self) {
        self.spare.extend(self.runs.drain(..).rev().map(|run| run.items));
        self.unmeasured.clear();
        self.by_key.clear();
        self.full_detail_triangles = 0;
    }

    /// The index of the run with this key, which a part of this prefab is about to join.
    #[inline(always)]
    pub fn run(&mut self, key: ListKey, prefab: PrefabId, part: u32) -> usize {
        self.by_key.get(&key.packed()).copied().unwrap_or_else(|| self.add_run(key, prefab, part))
    }

    #[cold]
    fn add_run(&mut self, key: ListKey, prefab: PrefabId, part: u32) -> usize {
        let mut items = self.spare.pop().unwrap_or_default();
        // Lest every one of them grow, in its turn, to the length of the longest.
        items.shrink_to(4 * items.len());
        items.clear();
        self.by_key.insert(key.packed(), self.runs.len());
        self.runs.push(Run { key, prefab, part, has_parts: false, items });
        self.runs.len() - 1
    }
}
