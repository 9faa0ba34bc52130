//! Meshes, textures and materials, on the GPU.

use super::{
    programs::{MaterialPrograms, Programs, Variant},
    rigs::Rigs,
    stored_mesh::StoredMesh,
    stored_texture::StoredTexture,
};
use crate::{
    Error, Gpu, Picture, Result,
    entities::{
        handles::{Binding, MaterialId, MeshId, Store, TextureId},
        material::{Material, MaterialKey},
        storage::{Batch, Catalog, Clips, MaterialInfo},
        visibility::Triangles,
    },
    gl::{GeometryPool, Program},
    mesh::{Level, Mesh},
    spatial::Bvh,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

pub struct StoredMaterial {
    pub material: Material,
    pub info: MaterialInfo,
    /// The caller has added it, and so holds its handle.
    pub is_callers: bool,
    /// How many meshes of loaded models came with it.
    model_meshes: usize,
    programs: MaterialPrograms,
}

#[derive(Default)]
pub struct Assets {
    pub meshes: Store<MeshId, StoredMesh>,
    pub textures: Store<TextureId, StoredTexture>,
    pub materials: Store<MaterialId, StoredMaterial>,
    pub rigs: Rigs,
    material_ids: FxHashMap<MaterialKey, MaterialId>,
    programs: Programs,
    pub(super) pool: GeometryPool,
    added: u32,
}

impl Assets {
    pub fn add_mesh(&mut self, gpu: &Gpu, mesh: &Mesh, levels: Option<&[Level]>) -> Result<MeshId> {
        let rank = self.next_rank();
        Ok(self.meshes.insert(StoredMesh::new(gpu, &mut self.pool, rank, mesh, levels)?))
    }

    pub fn add_texture(&mut self, gpu: &Gpu, picture: &Picture) -> Result<TextureId> {
        let label = format!("texture {}", self.next_rank());
        Ok(self.textures.insert(StoredTexture::new(gpu, label, picture)?))
    }

    pub fn add_material(&mut self, gpu: &Gpu, material: &Material) -> Result<MaterialId> {
        material.validate()?;
        // Checked first, so that a stale texture leaves no program behind.
        material.textures().try_for_each(|texture| self.textures.get(texture).map(drop))?;
        let key = MaterialKey(material.clone());
        if let Some(&id) = self.material_ids.get(&key) {
            return Ok(id);
        }
        let hook = material.vertex_hook.as_ref();
        let info = MaterialInfo {
            rank: self.next_rank(),
            reach: hook.map(|hook| hook.reach),
            blended: material.blend.is_some(),
            raw: material.is_raw(),
            ignores_depth: !material.depth_test,
            casts_shadows: material.casts_shadows
                && material.blend.is_none()
                && !material.is_raw()
                && material.depth_test,
            receives_shadows: material.lit && !material.is_raw(),
            has_custom_glsl: material.has_custom_glsl(),
            glsl_hash: FxBuildHasher.hash_one((
                &material.shader,
                material.fog,
                hook.map(|it| (&it.glsl, it.reach.to_bits())),
            )),
        };
        let stored = StoredMaterial {
            material: material.clone(),
            info,
            is_callers: false,
            model_meshes: 0,
            programs: MaterialPrograms::default(),
        };
        if let Some(texture) = material.texture {
            self.textures.get_mut(texture)?.prepare_for(gpu, material)?;
        }
        // A fault in the caller's GLSL must show now, and not in some later frame.
        if material.has_custom_glsl() {
            self.program(gpu, &stored, Variant::default())?;
        }
        for texture in material.textures() {
            self.textures.get_mut(texture)?.users += 1;
        }
        let id = self.materials.insert(stored);
        self.material_ids.insert(key, id);
        Ok(id)
    }

    #[cfg(feature = "files")]
    pub fn add_rig(
        &mut self,
        rig: &std::sync::Arc<crate::mesh::Rig>,
    ) -> crate::entities::handles::RigId {
        let rank = self.next_rank();
        self.rigs.add(rig, rank)
    }

    /// The material that `mesh` came with in a model.
    #[cfg(feature = "files")]
    pub fn add_model_material(
        &mut self,
        gpu: &Gpu,
        mesh: MeshId,
        material: &Material,
    ) -> Result<MaterialId> {
        let id = self.add_material(gpu, material)?;
        self.materials.get_mut(id)?.model_meshes += 1;
        self.meshes.get_mut(mesh)?.model_material = Some(id);
        Ok(id)
    }

    /// Undoes that. Frees the material and its textures, unless something else has them.
    pub fn release_material(&mut self, id: MaterialId, mut has_entities: impl FnMut(u32) -> bool) {
        let Ok(stored) = self.materials.get_mut(id) else { return };
        stored.model_meshes -= 1;
        if stored.model_meshes == 0 && !stored.is_callers && !has_entities(stored.info.rank) {
            let textures = stored.material.textures();
            if self.remove_material(id).is_ok() {
                // One that another material has stays.
                textures.for_each(|texture| _ = self.remove_texture(texture));
            }
        }
    }

    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        if self.textures.get(id)?.users > 0 {
            return Err(Error::Invalid(
                "a texture cannot be removed while a material has it".into(),
            ));
        }
        self.textures.remove(id).map(drop)
    }

    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        let StoredMaterial { material, programs, .. } = self.materials.remove(id)?;
        for texture in material.textures() {
            self.textures.get_mut(texture)?.users -= 1;
        }
        self.programs.forget(&material, programs);
        self.material_ids.remove(&MaterialKey(material));
        Ok(())
    }

    pub fn program(&self, gpu: &Gpu, stored: &StoredMaterial, variant: Variant) -> Result<Program> {
        self.programs.get(gpu, &stored.material, &stored.programs, variant)
    }

    fn next_rank(&mut self) -> u32 {
        self.added = self.added.wrapping_add(1);
        self.added
    }
}

impl Catalog for Assets {
    fn batch(
        &self,
        mesh_id: MeshId,
        material_id: MaterialId,
        playing: Option<(Binding, Clips)>,
    ) -> Result<Batch> {
        let (mesh, material) =
            (self.meshes.get(mesh_id)?.info.clone(), self.materials.get(material_id)?.info);
        let at_rest = Batch { mesh_id, material_id, mesh, material, motion: None };
        let animate = |(binding, clips)| self.rigs.animate(&self.meshes, &at_rest, binding, clips);
        Ok(playing.and_then(animate).unwrap_or(at_rest))
    }
}

impl Triangles for Assets {
    fn mesh(&self, id: MeshId) -> Result<(&Mesh, &Bvh)> {
        self.meshes.get(id)?.with_tree()
    }
}
