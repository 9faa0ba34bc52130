//! Meshes and materials for tests that run without GL.

use super::{
    batch::{Batch, Catalog, MaterialInfo, MeshInfo},
    playing::Clips,
};
use crate::{
    Result,
    entities::{
        entity::Entity,
        handles::{Binding, MaterialId, MeshId, Store},
    },
    spatial::Aabb,
};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec4};
use std::sync::Arc;

#[derive(Default)]
pub struct Stock {
    meshes: Store<MeshId, Arc<MeshInfo>>,
    materials: Store<MaterialId, MaterialInfo>,
    added: u32,
}

impl Stock {
    /// A ball of radius 1 with two levels and no impostor, in a material of its own.
    pub fn entity(&mut self) -> Entity {
        self.added += 2;
        let mesh = MeshInfo {
            rank: self.added,
            aabb: Aabb::of_sphere(Vec4::W),
            sphere: Vec4::W,
            errors: vec![0.01, 0.1],
            triangles: vec![900, 300, 100],
            max_impostor_radius: 0.0,
            content_hash: 0,
        };
        let material = MaterialInfo { rank: self.added + 1, ..MaterialInfo::default() };
        Entity::new(self.meshes.insert(mesh.into()), self.materials.insert(material))
    }
}

impl Catalog for Stock {
    fn batch(
        &self,
        mesh_id: MeshId,
        material_id: MaterialId,
        _: Option<(Binding, Clips)>,
    ) -> Result<Batch> {
        let (mesh, material) =
            (self.meshes.get(mesh_id)?.clone(), *self.materials.get(material_id)?);
        Ok(Batch { mesh_id, material_id, mesh, material, motion: None })
    }
}

/// Turned, scaled and at times mirrored, on a square of this side.
pub fn any_transform(random: &mut Rng, side: f32) -> Affine3A {
    let scale = (0.5 + random.f32()) * if random.u8(..8) == 0 { -1.0 } else { 1.0 };
    let translation = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * side;
    Affine3A::from_scale_rotation_translation(
        Vec3::splat(scale),
        Quat::from_rotation_y(7.0 * random.f32()),
        translation,
    )
}
