//! Readies a clip for its first play.

use super::{assets::Assets, rigs::StoredRig, surfaces::with_surfaces};
use crate::{
    Gpu, Result,
    entities::{
        handles::{MeshId, RigId},
        material::Material,
    },
    mesh::lod::animated::{AnimatedPart, level_errors},
    picture::srgb,
};
use rustc_hash::FxHashMap;

impl Assets {
    /// Measures the levels of detail in a clip, bakes its poses, and uploads what it deforms.
    pub fn prepare_clip(&mut self, gpu: &Gpu, rig: RigId, clip: u32) -> Result<()> {
        if self.rigs.played(rig, clip).is_some() {
            return Ok(());
        }
        let errors = self.errors_in_clip(self.rigs.stored.get(rig)?, clip)?;
        for part in &self.rigs.stored.get(rig)?.parts {
            if let Some(mesh) =
                self.meshes.get_mut(part.mesh).ok().and_then(|it| it.deformable.as_mut())
            {
                mesh.upload(gpu, &mut self.pool, &mut self.rigs.poses)?;
            }
        }
        self.rigs.bake(gpu, &self.meshes, (rig, clip), errors)
    }

    fn errors_in_clip(&self, stored: &StoredRig, clip: u32) -> Result<FxHashMap<MeshId, Vec<f32>>> {
        let parts: Vec<_> = stored
            .parts
            .iter()
            .filter_map(|part| Some((part, self.meshes.get(part.mesh).ok()?)))
            .collect();
        let mut errors = FxHashMap::<_, Vec<f32>>::default();
        if !parts
            .iter()
            .any(|(_, mesh)| mesh.deformable.as_ref().is_some_and(|it| it.levels.len() > 1))
        {
            return Ok(errors);
        }
        let plain = Material::default();
        let materials = parts
            .iter()
            .map(|(part, _)| self.materials.get(part.material).map_or(&plain, |it| &it.material));
        let measured = with_surfaces(&self.textures, materials, |surfaces| {
            let mut animated = Vec::new();
            for (&(part, mesh), &(mut surface)) in parts.iter().zip(surfaces) {
                surface.color *= srgb::to_linear(part.color);
                let levels = match &mesh.deformable {
                    Some(deformable) => &deformable.levels[..],
                    None => std::slice::from_ref(mesh.full()?),
                };
                let binding = part.binding.map(|binding| binding.index);
                animated.push(AnimatedPart { levels, surface, transform: part.transform, binding });
            }
            Ok(level_errors(&animated, &stored.rig, clip as usize))
        })?;
        for ((part, _), measured) in parts.iter().zip(measured).filter(|(_, it)| !it.is_empty()) {
            let known = errors.entry(part.mesh).or_insert_with(|| measured.clone());
            known.iter_mut().zip(measured).for_each(|(known, error)| *known = known.max(error));
        }
        Ok(errors)
    }
}
