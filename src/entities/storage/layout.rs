//! How the parts of a model are grouped into instances. Every copy of the model shares this.

use super::{batch::Catalog, record::is_mirrored};
use crate::{
    Result,
    entities::{
        entity::Entity,
        handles::{Binding, MaterialId, MeshId},
    },
};
use glam::Affine3A;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::{Arc, Weak},
};

/// A model with up to this many parts is one instance. A larger one is more like a scene, such as
/// a city, and has an instance for each object: the parts that have the same transform.
const MAX_JOINED_PARTS: usize = 256;

#[derive(PartialEq)]
pub struct CompoundPart {
    pub mesh: MeshId,
    pub material: MaterialId,
    pub transform: Affine3A,
    /// The instance's colour applies to it. Off, it stays white.
    pub takes_tint: bool,
    pub binding: Option<Binding>,
}

/// The parts of an instance that has several.
pub struct Compound {
    pub parts: Box<[CompoundPart]>,
    /// Compounds are numbered from 1, in the order in which they were made.
    pub number: u32,
    hash: u64,
}

impl PartialEq for Compound {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.parts == other.parts
    }
}

/// Its transforms are finite, so no NaN breaks the equality.
impl Eq for Compound {}

impl Hash for Compound {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// The parts that make one instance.
pub struct Group {
    /// Where in `Layout::grouped` they start.
    start: u32,
    /// The parts have the same transform, so it is folded into the instance's.
    shares_transform: bool,
    /// `None` for a lone part.
    pub compound: Option<Arc<Compound>>,
}

pub struct Layout {
    /// As they were given.
    pub parts: Box<[Entity]>,
    pub groups: Box<[Group]>,
    /// Whether any group has a local transform other than the identity.
    pub has_local_transforms: bool,
    /// The indices of the parts, sorted by group and then by index.
    grouped: Box<[u32]>,
    group_of_part: Box<[u32]>,
}

impl Layout {
    pub fn group_of(&self, part: u32) -> usize {
        self.group_of_part[part as usize] as usize
    }

    pub fn members(&self, group: usize) -> &[u32] {
        let end = self.groups.get(group + 1).map_or(self.grouped.len(), |next| next.start as usize);
        &self.grouped[self.groups[group].start as usize..end]
    }

    /// The transform, within the model, of the instance whose first part is `part`. `None` is the
    /// identity.
    #[inline]
    pub fn local_transform(&self, part: u32, is_compound: bool) -> Option<&Affine3A> {
        let has_own = !is_compound || self.groups[self.group_of(part)].shares_transform;
        has_own.then(|| &self.parts[part as usize].transform)
    }
}

fn transform_bits(transform: &Affine3A) -> [u32; 12] {
    // Adding 0 turns -0 into 0.
    transform.to_cols_array().map(|value| (value + 0.0).to_bits())
}

/// The layouts that are in use.
#[derive(Default)]
pub struct Layouts {
    by_hash: FxHashMap<u64, Weak<Layout>>,
    compounds: u32,
}

impl Layouts {
    /// Fails if a handle is stale or a transform is not finite.
    pub fn get(&mut self, parts: &[Entity], catalog: &dyn Catalog) -> Result<Arc<Layout>> {
        let mut hasher = FxBuildHasher.build_hasher();
        for part in parts.iter().take(MAX_JOINED_PARTS) {
            (part.mesh, part.material, part.color, transform_bits(&part.transform))
                .hash(&mut hasher);
        }
        let hash = hasher.finish();
        if let Some(layout) =
            self.by_hash.get(&hash).and_then(Weak::upgrade).filter(|it| *it.parts == *parts)
        {
            return Ok(layout);
        }
        let layout = Arc::new(self.build(parts, catalog)?);
        if self.by_hash.len() == self.by_hash.capacity() {
            self.by_hash.retain(|_, layout| layout.strong_count() > 0);
        }
        self.by_hash.insert(hash, Arc::downgrade(&layout));
        Ok(layout)
    }

    fn build(&mut self, parts: &[Entity], catalog: &dyn Catalog) -> Result<Layout> {
        let mut batches = FxHashMap::default();
        for part in parts {
            is_mirrored(&part.transform)?;
            if let std::collections::hash_map::Entry::Vacant(new) =
                batches.entry((part.mesh, part.material))
            {
                let batch = catalog.batch(part.mesh, part.material, None)?;
                new.insert((batch.material, batch.mesh.max_impostor_radius > 0.0));
            }
        }
        // A vertex hook reads positions in its own mesh's coordinates. An impostor of several parts
        // has those only if the parts have the same transform.
        let shares_transform = |part: &Entity| {
            parts.len() > MAX_JOINED_PARTS || batches[&(part.mesh, part.material)].0.reach.is_some()
        };
        let rig_of = |part: &Entity| Some(part.binding?.rig);
        let first_rig = parts.iter().find_map(rig_of);
        // Parts can join if one record, one prefab and one program can stand for them all.
        let key = |number: u32| {
            let part = &parts[number as usize];
            let (material, has_levels) = batches[&(part.mesh, part.material)];
            let color =
                (part.color, part.opacity, part.takes_model_color || part.color == [255; 3]);
            let flags = (part.visible, part.layers, part.pickable, part.highlighted, part.tag);
            let transform = shares_transform(part).then(|| transform_bits(&part.transform));
            let program =
                (material.glsl_hash, has_levels, material.is_drawn_as_given().then_some(number));
            // In a large model, parts with different bindings are separate objects, even if they
            // have the same transform at rest.
            let rig = (
                rig_of(part).or(first_rig),
                part.binding.filter(|_| parts.len() > MAX_JOINED_PARTS),
            );
            (color, flags, part.data.to_array().map(f32::to_bits), transform, program, rig)
        };
        let hashed = |number: u32| (FxBuildHasher.hash_one(key(number)), number);
        let mut sorted: Vec<_> =
            (0..parts.len() as u32).into_par_iter().with_min_len(4096).map(hashed).collect();
        sorted.par_sort_unstable();
        let mut runs: Vec<_> = sorted
            .chunk_by(|a, b| a.0 == b.0 && key(a.1) == key(b.1))
            .map(|run| (run[0].1, run))
            .collect();
        runs.par_sort_unstable_by_key(|&(first, _)| first);

        let (mut grouped, mut group_of_part) =
            (Vec::with_capacity(parts.len()), vec![0; parts.len()]);
        let mut compounds = FxHashSet::<Arc<Compound>>::default();
        let group = |((first, run), index): ((u32, &[_]), u32)| {
            let (start, shares_transform) =
                (grouped.len(), shares_transform(&parts[first as usize]));
            for &(_, part) in run {
                grouped.push(part);
                group_of_part[part as usize] = index;
            }
            let compound = (run.len() > 1).then(|| {
                let members = grouped[start..].iter().map(|&part| &parts[part as usize]);
                let compound =
                    Compound::new(members, shares_transform, self.compounds.wrapping_add(1));
                compounds.get(&compound).cloned().unwrap_or_else(|| {
                    let compound = Arc::new(compound);
                    self.compounds = compound.number;
                    compounds.insert(compound.clone());
                    compound
                })
            });
            Group { start: start as u32, shares_transform, compound }
        };
        let groups: Box<[Group]> = runs.into_iter().zip(0..).map(group).collect();
        let has_local_transform = |group: &Group| {
            (group.shares_transform || group.compound.is_none())
                && parts[grouped[group.start as usize] as usize].transform != Affine3A::IDENTITY
        };
        Ok(Layout {
            has_local_transforms: groups.iter().any(has_local_transform),
            parts: parts.into(),
            groups,
            grouped: grouped.into(),
            group_of_part: group_of_part.into(),
        })
    }
}

impl Compound {
    fn new<'a>(
        members: impl Iterator<Item = &'a Entity>,
        shares_transform: bool,
        number: u32,
    ) -> Self {
        let mut hasher = FxBuildHasher.build_hasher();
        let part =
            |&Entity { mesh, material, transform, color, takes_model_color, binding, .. }| {
                let transform = if shares_transform { Affine3A::IDENTITY } else { transform };
                (mesh, material, transform_bits(&transform), binding).hash(&mut hasher);
                CompoundPart {
                    mesh,
                    material,
                    transform,
                    takes_tint: takes_model_color || color != [255; 3],
                    binding,
                }
            };
        Self { parts: members.map(part).collect(), number, hash: hasher.finish() }
    }
}
