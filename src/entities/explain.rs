//! Why did this not group?

use super::{
    handles::{EntityId, MeshId},
    settings::Settings,
    storage::Storage,
    visibility::{DrawList, ListKey, Visible},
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

/// How many draws the entities of a frame take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawCounts {
    /// With [`Settings::grouping`] on.
    pub grouped: u64,
    /// With it off.
    pub individual: u64,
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
    /// It is highlighted and the others with its mesh and material are not, or the reverse.
    Highlighted,
    /// It plays a clip and the others with its mesh and material do not, or they follow other
    /// nodes.
    Animated,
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
            Self::Highlighted => "highlighted, unlike the others with its mesh, or the reverse",
            Self::Animated => "a clip moves it otherwise than the others with its mesh",
            Self::Alone => "no other entity in view has its mesh",
        })
    }
}

pub fn singles(storage: &Storage, visible: &Visible, settings: &Settings) -> Vec<Single> {
    // Two meshes with each hash are enough for every duplicate to name another.
    let mut equal_meshes = HashMap::<_, Vec<MeshId>>::new();
    for batch in visible.lists.iter().map(|list| &list.batch) {
        let equals = equal_meshes.entry(batch.mesh.content_hash).or_default();
        if equals.len() < 2 && !equals.contains(&batch.mesh_id) {
            equals.push(batch.mesh_id);
        }
    }

    let (limit, mut singles) = (settings.max_instances.get() as usize, Vec::new());
    for (index, list) in visible.lists.iter().enumerate() {
        let (DrawList { key, batch, .. }, count) = (list, list.range.len());
        // The lists are sorted by key, so the most similar one is adjacent.
        let adjacent = [index.wrapping_sub(1), index + 1].map(|index| visible.lists.get(index));
        let shares = |prefix: fn(&DrawList) -> ([u32; 2], bool, bool)| {
            adjacent.iter().flatten().any(|other| prefix(other) == prefix(list))
        };
        let duplicate =
            equal_meshes[&batch.mesh.content_hash].iter().find(|&&mesh| mesh != batch.mesh_id);
        let (first_single, reason) = match count {
            _ if list.is_blended() => (0, Reason::Blended),
            _ if batch.material.raw => (0, Reason::RawShader),
            _ if !settings.grouping => (0, Reason::GroupingOff),
            2.. if limit == 1 => (0, Reason::Overflow),
            2.. => (count - usize::from(count % limit == 1), Reason::Overflow),
            _ if adjacent
                .iter()
                .flatten()
                .any(|other| ListKey { motion: key.motion, ..other.key } == *key) =>
            {
                (0, Reason::Animated)
            }
            _ if shares(|it| (it.key.ranks, it.key.mirrored, it.key.highlighted)) => {
                (0, Reason::OwnLevel)
            }
            _ if shares(|it| (it.key.ranks, it.key.mirrored, false)) => (0, Reason::Highlighted),
            _ if shares(|it| (it.key.ranks, false, false)) => (0, Reason::Mirrored),
            _ if adjacent.iter().flatten().any(|other| other.key.ranks[0] == key.ranks[0]) => {
                (0, Reason::DifferentMaterial)
            }
            _ => {
                (0, duplicate.map_or(Reason::Alone, |&duplicate| Reason::DuplicateMesh(duplicate)))
            }
        };
        let items = &visible.items[list.range.clone()][first_single..];
        singles.extend(
            items
                .iter()
                .filter_map(|&item| Some(Single { entity: storage.entity_id(item)?, reason })),
        );
    }
    singles
}

pub fn draw_counts(visible: &Visible, settings: &Settings) -> DrawCounts {
    let draws =
        |list: &DrawList| list.range.len().div_ceil(list.draw_size(settings.max_instances)) as u64;
    DrawCounts {
        grouped: visible.lists.iter().map(draws).sum(),
        individual: visible.items.len() as u64,
    }
}
