//! Why did this not group?

use super::{
    drawing::CachedView,
    handles::{EntityId, MeshId},
    settings::Settings,
    storage::Batcher,
};
use std::{collections::HashMap, fmt};

/// An entity that had a draw to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Single {
    /// Which.
    pub entity: EntityId,
    /// Why. Where several reasons hold, this is the one that most directly kept it apart.
    pub reason: Reason,
}

/// Why an entity shared its draw with no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// Its material is alpha-blended.
    Blended,
    /// Its material has a raw shader.
    RawShader,
    /// [`Settings::grouping`] is off.
    GroupingOff,
    /// It was left over when its group was split at [`Settings::max_instances`].
    Overflow,
    /// The others with its mesh and material are mirrored and it is not, or the reverse.
    Mirrored,
    /// The others with its mesh have different materials.
    DifferentMaterial,
    /// Its mesh equals this one, but was added separately.
    DuplicateMesh(MeshId),
    /// No other entity in view has its mesh.
    Alone,
    /// The others with its mesh and material are at other levels of detail.
    OwnLevel,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Blended => "blended: it must be drawn in depth order",
            Self::RawShader => "raw shader: it places its own vertices",
            Self::GroupingOff => "grouping is off",
            Self::Overflow => "overflow: left over once its group's other draws were full",
            Self::Mirrored => {
                "mirrored: its winding is opposite to that of the others with its mesh"
            }
            Self::DifferentMaterial => "different material from the others with its mesh",
            Self::DuplicateMesh(_) => {
                "its mesh is a duplicate of another: share one handle instead"
            }
            Self::OwnLevel => "no other entity in view has its level of detail",
            Self::Alone => "no other entity in view has its mesh",
        })
    }
}

pub fn singles(batcher: &Batcher, view: &CachedView, settings: &Settings) -> Vec<Single> {
    let drawn = || view.drawn.iter().map(|&id| (batcher.batch(id), &view.lists[id].selection));
    let mut batches_of_mesh = HashMap::<_, u32>::new();
    let mut windings = HashMap::<_, u32>::new();
    // Two meshes of a kind are enough to give each a twin to name.
    let mut equal_meshes = HashMap::<_, Vec<MeshId>>::new();
    for key in drawn().map(|(batch, _)| &batch.key) {
        *batches_of_mesh.entry(key.mesh).or_default() += 1;
        *windings.entry(key.rank).or_default() += 1;
        let equals = equal_meshes.entry(key.content_hash).or_default();
        if equals.len() < 2 && !equals.contains(&key.mesh) {
            equals.push(key.mesh);
        }
    }

    let limit = settings.max_instances.get() as usize;
    let mut singles = Vec::new();
    for (batch, selection) in drawn() {
        let key = &batch.key;
        let twin = equal_meshes[&key.content_hash].iter().find(|&&mesh| mesh != key.mesh);
        for list in &selection.lists {
            let count = list.len();
            let (first_single, reason) = match count {
                _ if key.blended => (0, Reason::Blended),
                _ if key.raw => (0, Reason::RawShader),
                _ if !settings.grouping => (0, Reason::GroupingOff),
                2.. if limit == 1 => (0, Reason::Overflow),
                2.. => (count - usize::from(count % limit == 1), Reason::Overflow),
                _ if selection.count() > 1 => (0, Reason::OwnLevel),
                _ if windings[&key.rank] > 1 => (0, Reason::Mirrored),
                _ if batches_of_mesh[&key.mesh] > 1 => (0, Reason::DifferentMaterial),
                _ => (0, twin.map_or(Reason::Alone, |&twin| Reason::DuplicateMesh(twin))),
            };
            singles.extend(
                list[first_single..]
                    .iter()
                    .map(|&slot| Single { entity: batcher.entity_in(batch, slot), reason }),
            );
        }
    }
    singles
}

pub fn draw_counts(batcher: &Batcher, view: &CachedView, settings: &Settings) -> [u64; 2] {
    let mut counts = [0; 2];
    for &id in &view.drawn {
        let limit = batcher.batch(id).key.most_in_a_draw(settings.max_instances);
        for count in view.lists[id].selection.lists.iter().map(Vec::len) {
            counts = [counts[0] + count.div_ceil(limit) as u64, counts[1] + count as u64];
        }
    }
    counts
}
