//! What an instance looks like, stored once for all that look the same.

use super::{
    batch::{Batch, Catalog},
    layout::{Compound, Layout},
    playing::Clips,
    record::is_mirrored,
};
use crate::{
    Result,
    entities::{
        entity::Entity,
        handles::{Binding, MaterialId, MeshId, RigId},
    },
    mesh::lod::{
        DEFAULT_PIXEL_ERROR,
        animated_impostor::{POINTS, SEGMENTED, WHOLE},
        impostor::{self, Form},
    },
    spatial::{Aabb, transform_sphere},
};
use glam::{Affine3A, Vec3A, Vec4};
use rustc_hash::FxHashMap;
use slab::Slab;
use std::sync::Arc;

pub type PrefabId = u32;

/// The reach of a raw shader. A sphere this large is in every view, and sums of it stay finite.
const UNBOUNDED: f32 = 1e30;
/// The sides that an impostor's pictures can have. Each serves a radius of up to half its side.
const IMPOSTOR_SIDES: [u8; 2] = [32, 16];
/// The greatest radius in pixels at which a segmented impostor is used.
const MAX_SEGMENTED_RADIUS: f32 = 24.0;
/// Drawing a segment takes as long as drawing this many triangles.
const TRIANGLES_PER_SEGMENT: usize = 8;
/// An impostor is used where it has at most this many pixels for each triangle that it replaces.
/// Fitted to `view` of an array of boxes, and to the meadow benchmark.
const PIXELS_PER_TRIANGLE: f32 = 4.0;
/// An impostor is baked for at least this many copies, and only if together they have a triangle
/// for every so many of its texels.
const MIN_COPIES: usize = 64;
const TEXELS_PER_TRIANGLE: usize = 6;
/// A clip's impostors take seconds to bake, so they need more copies, and so many triangles in all.
const MIN_COPIES_OF_CLIP: usize = 4 * MIN_COPIES;
const MIN_TRIANGLES_OF_CLIP: usize = 1_000_000;
/// A sphere that is made from those of parts is seldom more than this many times too large.
const MAX_SPHERE_SLACK: f32 = 1.3;
/// The same for one that holds every pose of a clip.
const MAX_CLIP_SLACK: f32 = 2.0;
/// An impostor shows one clip. So during a fade it is used only up to this radius in pixels, at
/// which two clips look alike.
const MAX_FADING_RADIUS: f32 = 3.0;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    Single(MeshId, MaterialId, Option<Binding>),
    Compound(Arc<Compound>),
}

impl Content {
    pub fn of(entity: &Entity) -> Self {
        Self::Single(entity.mesh, entity.material, entity.binding)
    }
}

/// The settings of an entity that take few distinct values. They are stored in the prefab, and so
/// take no memory for each instance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags {
    pub layers: u32,
    pub pickable: bool,
    pub highlighted: bool,
    pub takes_model_color: bool,
}

impl Flags {
    pub fn of(&Entity { layers, pickable, highlighted, takes_model_color, .. }: &Entity) -> Self {
        Self { layers, pickable, highlighted, takes_model_color }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PrefabKey {
    pub content: Content,
    pub flags: Flags,
    /// It follows from what the instance plays, and the time.
    pub clips: Option<Clips>,
}

pub struct PrefabPart {
    pub batch: Batch,
    pub transform: Affine3A,
    pub mirrored: bool,
    /// In the prefab's coordinates.
    pub sphere: Vec4,
    /// The instance's colour applies to it.
    pub takes_tint: bool,
    pub binding: Option<Binding>,
}

/// When a prefab's instances are drawn as impostors.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ImpostorUse {
    pub form: Form,
    /// The greatest radius in pixels at which it is quicker than the meshes, at the default
    /// `lod_error`.
    pub useful_radius: f32,
    /// An upper bound on the same radius for the prefab's sphere, which may be larger than the
    /// model. How much larger is known only after the bake.
    pub hoped_radius: f32,
    /// The greatest radius at which it keeps the picture rule, once that has been measured.
    pub measured_radius: Option<f32>,
}

pub struct Prefab {
    pub key: PrefabKey,
    /// A lone part has no transform of its own.
    pub parts: Box<[PrefabPart]>,
    pub aabb: Aabb,
    pub sphere: Vec4,
    /// How far beyond those bounds custom GLSL may move its vertices, in the world's units.
    pub reach: f32,
    pub triangles: usize,
    /// Whether any of its parts does.
    pub casts_shadows: bool,
    /// The rig of its parts' bindings, and that rig's rank while a clip moves any of them.
    pub rig: Option<RigId>,
    pub playing_rank: Option<u32>,
    /// The one for the farthest copies first. Only a clip has a second.
    pub impostors: [ImpostorUse; 2],
    /// A model that it belongs to, and its first part there. Its impostor is measured among that
    /// model's other surfaces.
    pub context: Option<(Arc<Layout>, u32)>,
    /// The greatest radius at which an impostor would be quicker, and the triangles it would
    /// replace.
    impostor_gain: (f32, usize),
    copies: usize,
}

impl Prefab {
    fn new(key: PrefabKey, catalog: &dyn Catalog) -> Result<Self> {
        let part = |mesh, material, transform, takes_tint, binding: Option<Binding>| {
            let (batch, mirrored) =
                (catalog.batch(mesh, material, binding.zip(key.clips))?, is_mirrored(&transform)?);
            let sphere = transform_sphere(batch.mesh.sphere, &transform);
            Ok(PrefabPart { batch, transform, mirrored, sphere, takes_tint, binding })
        };
        let parts: Box<[_]> = match &key.content {
            &Content::Single(mesh, material, binding) => {
                [part(mesh, material, Affine3A::IDENTITY, true, binding)?].into()
            }
            Content::Compound(compound) => (compound.parts.iter())
                .map(|it| part(it.mesh, it.material, it.transform, it.takes_tint, it.binding))
                .collect::<Result<_>>()?,
        };
        let aabb: Aabb =
            parts.iter().map(|it| it.batch.mesh.aabb.transformed(&it.transform)).collect();
        let farthest = |part: &PrefabPart| {
            Vec3A::from_vec4(part.sphere).distance(aabb.centre()) + part.sphere.w
        };
        let radius = parts.iter().map(farthest).fold(0.0, f32::max);
        let radius = radius.min(aabb.half_size().length().max(f32::MIN_POSITIVE));
        let material = parts[0].batch.material;
        let mut prefab = Self {
            aabb,
            sphere: aabb.centre().extend(radius),
            reach: if material.raw { UNBOUNDED } else { material.reach.unwrap_or(0.0) },
            triangles: parts.iter().map(|part| part.batch.mesh.triangles[0]).sum(),
            casts_shadows: parts.iter().any(|part| part.batch.material.casts_shadows),
            rig: parts.iter().find_map(|part| Some(part.binding?.rig)),
            playing_rank: parts.iter().find_map(|part| Some(part.batch.motion?.rig_rank)),
            impostors: Default::default(),
            context: None,
            impostor_gain: (0.0, 0),
            copies: 0,
            key,
            parts,
        };
        // An impostor is opaque, so it can only absorb translucent parts of something solid.
        if !material.is_drawn_as_given() && prefab.parts.iter().any(|it| !it.batch.material.blended)
        {
            prefab.impostor_gain = prefab.impostor_gain();
        }
        Ok(prefab)
    }

    /// Whether it has several parts.
    #[inline]
    pub fn is_compound(&self) -> bool {
        self.parts.len() > 1
    }

    /// The sphere of an instance.
    #[inline]
    pub fn sphere_at(&self, transform: &Affine3A) -> Vec4 {
        transform_sphere(self.sphere, transform) + Vec4::W * self.reach
    }

    /// Tells its impostor from that of another prefab with the same first part. 0 for a lone part.
    pub fn compound_number(&self) -> u32 {
        match &self.key.content {
            Content::Single(..) => 0,
            Content::Compound(compound) => compound.number,
        }
    }

    /// The clips that move it.
    pub fn clips(&self) -> Option<Clips> {
        self.playing_rank.and(self.key.clips)
    }

    /// The joint of a lone mesh that moves rigidly. It is passed for each instance, and not for
    /// each draw, so that the nodes of a file which share a mesh still share draws.
    pub fn own_joint(&self) -> Option<u32> {
        let [lone] = &self.parts[..] else { return None };
        lone.batch.motion.filter(|motion| motion.is_rigid).map(|motion| motion.first_joint)
    }

    fn impostor_gain(&self) -> (f32, usize) {
        let gain = |radius: f32| {
            let triangles = self.parts.iter().map(
                |PrefabPart { batch: Batch { mesh, .. }, sphere, .. }| {
                    let radius = radius * sphere.w / self.sphere.w;
                    let level = mesh.level_within(DEFAULT_PIXEL_ERROR / radius);
                    (radius < mesh.max_impostor_radius).then_some(mesh.triangles[level])
                },
            );
            let triangles = triangles.sum::<Option<usize>>()?;
            (4.0 * radius * radius <= PIXELS_PER_TRIANGLE * triangles as f32)
                .then_some((radius, triangles))
        };
        let largest = if self.clips().is_some() {
            MAX_SEGMENTED_RADIUS
        } else {
            f32::from(IMPOSTOR_SIDES[0]) / 2.0
        };
        let radii = std::iter::successors(Some(largest), |radius| Some(radius * 0.8));
        radii.take_while(|&radius| radius >= 1.0).find_map(gain).unwrap_or_default()
    }

    /// Call when the number of copies has changed.
    #[inline]
    fn choose_impostor(&mut self) {
        let ((radius, triangles), [large, small]) = (self.impostor_gain, IMPOSTOR_SIDES);
        let repays = |texels: usize| {
            self.copies >= MIN_COPIES && self.copies * triangles * TEXELS_PER_TRIANGLE >= texels
        };
        let texels = |side: u8| impostor::views(impostor::CELLS) * usize::from(side).pow(2);
        let slack = match self.clips() {
            Some(_) => MAX_CLIP_SLACK,
            None if self.is_compound() => MAX_SPHERE_SLACK,
            None => 1.0,
        };
        let impostor_use = |form: Form, max_radius: f32| {
            let useful_radius = radius.min(max_radius);
            ImpostorUse {
                form,
                useful_radius,
                hoped_radius: useful_radius * slack,
                measured_radius: None,
            }
        };
        let whole =
            |side: u8| impostor_use(Form { side, is_segmented: false }, f32::from(side) / 2.0);
        let none = ImpostorUse::default();
        let chosen = match self.clips() {
            None if radius > f32::from(small) / 2.0 && repays(texels(large)) => {
                [whole(large), none]
            }
            None if repays(texels(small)) => [whole(small), none],
            Some(clips)
                if self.copies >= MIN_COPIES_OF_CLIP
                    && self.copies * triangles >= MIN_TRIANGLES_OF_CLIP =>
            {
                match clips.fading_from {
                    Some(_) => [impostor_use(WHOLE, MAX_FADING_RADIUS), none],
                    None if triangles <= POINTS * TRIANGLES_PER_SEGMENT => {
                        [whole(WHOLE.side), none]
                    }
                    None => [whole(WHOLE.side), impostor_use(SEGMENTED, MAX_SEGMENTED_RADIUS)],
                }
            }
            _ => [none; 2],
        };
        if chosen[0].form != self.impostors[0].form {
            self.impostors = chosen;
        }
    }

    pub fn set_context(&mut self, layout: &Arc<Layout>, part: u32) {
        if self.context.is_none() && self.clips().is_none() {
            (self.context, self.impostors) = (Some((layout.clone(), part)), Default::default());
            self.choose_impostor();
        }
    }
}

/// Every prefab that has an instance.
#[derive(Default)]
pub struct Prefabs {
    prefabs: Slab<Prefab>,
    ids: FxHashMap<PrefabKey, PrefabId>,
    /// How many parts of prefabs have each mesh and each material, by its rank.
    users: FxHashMap<u32, usize>,
    /// The last prefab to lose all its copies, which is kept for reuse. A model that is spawned and
    /// at once made to play has its rest prefab for a moment, and that would otherwise be built
    /// again for every copy.
    emptied: Option<PrefabId>,
}

impl Prefabs {
    /// Counts one more copy. Fails if a handle is stale.
    pub fn acquire(&mut self, key: &PrefabKey, catalog: &dyn Catalog) -> Result<PrefabId> {
        let id = match self.ids.get(key) {
            Some(&id) => id,
            None => {
                let prefab = Prefab::new(key.clone(), catalog)?;
                ranks(&prefab).for_each(|rank| *self.users.entry(rank).or_default() += 1);
                let id = self.prefabs.insert(prefab) as PrefabId;
                self.ids.insert(key.clone(), id);
                id
            }
        };
        self.emptied.take_if(|emptied| *emptied == id);
        self[id].copies += 1;
        self[id].choose_impostor();
        Ok(id)
    }

    pub fn release(&mut self, id: PrefabId) {
        self[id].copies -= 1;
        self[id].choose_impostor();
        if self[id].copies == 0 {
            self.drop_emptied();
            self.emptied = Some(id);
        }
    }

    pub fn drop_emptied(&mut self) {
        if let Some(id) = self.emptied.take() {
            let prefab = self.prefabs.remove(id as usize);
            self.ids.remove(&prefab.key);
            for rank in ranks(&prefab) {
                let users = self.users.remove(&rank).filter(|&users| users > 1);
                self.users.extend(users.map(|users| (rank, users - 1)));
            }
        }
    }

    /// Whether any entity has the mesh or the material, or plays the rig, of this rank.
    pub fn uses(&mut self, rank: u32) -> bool {
        self.drop_emptied();
        self.users.contains_key(&rank)
    }
}

fn ranks(prefab: &Prefab) -> impl Iterator<Item = u32> {
    prefab
        .parts
        .iter()
        .flat_map(|part| [part.batch.mesh.rank, part.batch.material.rank])
        .chain(prefab.playing_rank)
}

impl std::ops::Index<PrefabId> for Prefabs {
    type Output = Prefab;

    #[inline]
    fn index(&self, id: PrefabId) -> &Prefab {
        &self.prefabs[id as usize]
    }
}

impl std::ops::IndexMut<PrefabId> for Prefabs {
    fn index_mut(&mut self, id: PrefabId) -> &mut Prefab {
        &mut self.prefabs[id as usize]
    }
}
