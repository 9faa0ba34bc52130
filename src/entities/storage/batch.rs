//! What storing and culling need to know of meshes and materials.

use super::playing::Clips;
use crate::{
    Result,
    entities::handles::{Binding, MaterialId, MeshId},
    spatial::Aabb,
};
use glam::{Vec3A, Vec4};
use std::sync::Arc;

/// A mesh's bounds and levels of detail, either at rest or over a whole clip.
pub struct MeshInfo {
    /// When it was added, which orders the draws.
    pub rank: u32,
    pub aabb: Aabb,
    pub sphere: Vec4,
    /// The error of each level after the full mesh, in radii of `sphere`, in rising order.
    pub errors: Vec<f32>,
    /// The triangle count of each level, the full mesh first.
    pub triangles: Vec<usize>,
    /// The greatest radius in pixels at which an impostor may replace it. 0 if none may.
    pub max_impostor_radius: f32,
    /// Equal for meshes with the same vertices and triangles.
    pub content_hash: u64,
}

impl MeshInfo {
    /// The coarsest level whose error is under `allowed`, in radii.
    #[inline]
    pub fn level_within(&self, allowed: f32) -> usize {
        self.errors.iter().filter(|&&error| error < allowed).count()
    }

    /// The errors, in the mesh's units.
    pub fn lengths(&self) -> impl Iterator<Item = f32> {
        self.errors.iter().map(|error| error * self.sphere.w)
    }

    /// The same mesh with its bounds in a clip. `lengths` are the errors of its levels there, in
    /// the mesh's units, and need not be in rising order.
    pub fn with_bounds(&self, aabb: Aabb, sphere: Vec4, lengths: Vec<f32>) -> Self {
        let mut errors: Vec<_> =
            lengths.into_iter().map(|it| (it / sphere.w).max(f32::MIN_POSITIVE)).collect();
        // Restores the rising order. A level with a greater error than a coarser one ties with
        // that, and is never chosen.
        (1..errors.len())
            .rev()
            .for_each(|level| errors[level - 1] = errors[level - 1].min(errors[level]));
        Self { aabb, sphere, errors, triangles: self.triangles.clone(), ..*self }
    }

    /// Bounds and errors that cover both of two clips, and any blend of them.
    pub fn union(&self, other: &Self) -> Self {
        let aabb = self.aabb.union(other.aabb);
        let reach = |sphere: Vec4| Vec3A::from_vec4(sphere).distance(aabb.centre()) + sphere.w;
        let lengths = self.lengths().zip(other.lengths()).map(|(own, other)| own.max(other));
        self.with_bounds(
            aabb,
            aabb.centre().extend(reach(self.sphere).max(reach(other.sphere))),
            lengths.collect(),
        )
    }
}

#[derive(Clone, Copy, Default)]
pub struct MaterialInfo {
    pub rank: u32,
    /// How far its vertex hook can move a vertex, if it has one.
    pub reach: Option<f32>,
    pub blended: bool,
    pub raw: bool,
    pub ignores_depth: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    pub has_custom_glsl: bool,
    /// Equal for materials with the same custom GLSL and the same `fog` setting.
    pub glsl_hash: u64,
}

impl MaterialInfo {
    /// A raw shader may put a mesh anywhere, and without a depth test the spawn order must hold
    /// across all of its entities. So neither can have levels, or join other parts.
    pub fn is_drawn_as_given(&self) -> bool {
        self.raw || self.ignores_depth
    }
}

/// How the shaders find a mesh's pose.
#[derive(Clone, Copy)]
pub struct Motion {
    pub binding: Binding,
    pub rig_rank: u32,
    /// These three are as in `animation.glsl`.
    pub row_texels: u32,
    pub first_joint: u32,
    pub first_weight: u32,
    /// It follows one joint as a whole.
    pub is_rigid: bool,
    /// A joint may turn it inside out.
    pub may_mirror: bool,
}

/// A mesh in a material: what the entities of one draw have in common.
#[derive(Clone)]
pub struct Batch {
    pub mesh_id: MeshId,
    pub material_id: MaterialId,
    pub mesh: Arc<MeshInfo>,
    pub material: MaterialInfo,
    /// `None` at rest.
    pub motion: Option<Motion>,
}

/// Looks up meshes and materials, so that storage needs no GL.
pub trait Catalog {
    /// The batch is at rest if `playing` is `None`, or if the mesh cannot follow that binding.
    /// Fails if a handle is stale.
    fn batch(
        &self,
        mesh: MeshId,
        material: MaterialId,
        playing: Option<(Binding, Clips)>,
    ) -> Result<Batch>;
}
