//! What storing and culling need to know of meshes and materials.

use crate::{
    Result,
    entities::handles::{MaterialId, MeshId},
    spatial::Aabb,
};
use glam::Vec4;
use std::sync::Arc;

pub struct MeshInfo {
    /// When it was added, which orders the draws.
    pub rank: u32,
    pub aabb: Aabb,
    pub sphere: Vec4,
    /// Of each level after the full mesh, in radii, least first.
    pub errors: Vec<f32>,
    /// Of each level, the full mesh first.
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
}

#[derive(Clone, Copy, Default)]
pub struct MaterialInfo {
    pub rank: u32,
    /// That of its vertex hook, if it has one.
    pub reach: Option<f32>,
    pub blended: bool,
    pub raw: bool,
    pub ignores_depth: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    pub has_custom_glsl: bool,
    /// Equal for materials with the same GLSL of the caller's, and that are alike in fog.
    pub glsl_hash: u64,
}

impl MaterialInfo {
    /// A raw shader may put a mesh anywhere, and without a depth test the spawn order must hold
    /// across all of its entities. So neither can have levels, or join other parts.
    pub fn is_drawn_as_given(&self) -> bool {
        self.raw || self.ignores_depth
    }
}

/// A mesh in a material: what the entities of one draw have in common.
#[derive(Clone)]
pub struct Batch {
    pub mesh_id: MeshId,
    pub material_id: MaterialId,
    pub mesh: Arc<MeshInfo>,
    pub material: MaterialInfo,
}

pub trait Catalog {
    /// Fails if a handle is stale.
    fn batch(&self, mesh: MeshId, material: MaterialId) -> Result<Batch>;
}
