//! Meshes, textures and materials, on the GPU.

use super::{
    stored_mesh::{Coverage, StoredMesh},
    stored_texture::StoredTexture,
};
use crate::{
    Error, Gpu, Picture, Result,
    entities::{
        entity::Entity,
        handles::{MaterialId, MeshId, Store, TextureId},
        material::{Material, MaterialKey, Shader, Variant},
        storage::{Batch, BatchKey, is_mirrored},
        visibility::Detail,
    },
    gl::{BufferTexture, Program, Recipe},
    mesh::{Level, Mesh, impostor, surface::Surface},
};
use std::{
    cell::RefCell,
    collections::{HashMap, hash_map::Entry},
    rc::Rc,
};

/// An impostor takes a megabyte, and as long to make as drawing its mesh 225 times. A batch repays
/// that if it has this many entities, and they have this many triangles at the level it replaces.
const LEAST_FOR_IMPOSTOR: (usize, usize) = (64, 32_768);

pub struct StoredMaterial {
    pub material: Material,
    /// Each is linked when it is first needed.
    programs: RefCell<Vec<(Variant, Program)>>,
    pub rank: u64,
}

#[derive(Default)]
pub struct Assets {
    pub meshes: Store<MeshId, StoredMesh>,
    pub textures: Store<TextureId, StoredTexture>,
    pub materials: Store<MaterialId, StoredMaterial>,
    material_ids: HashMap<MaterialKey, MaterialId>,
    /// Materials that differ only in their uniforms share these.
    programs: RefCell<HashMap<Recipe, Program>>,
    added: u64,
}

impl Assets {
    pub fn add_mesh(&mut self, gpu: &Gpu, mesh: &Mesh, levels: Option<&[Level]>) -> Result<MeshId> {
        let stored = StoredMesh::new(gpu, self.next_rank(), mesh, levels)?;
        Ok(self.meshes.insert(stored))
    }

    pub fn add_texture(&mut self, gpu: &Gpu, picture: &Picture) -> Result<TextureId> {
        let label = format!("texture {}", self.next_rank());
        Ok(self.textures.insert(StoredTexture::new(gpu, label, picture)?))
    }

    pub fn add_material(&mut self, gpu: &Gpu, material: &Material) -> Result<MaterialId> {
        material.validate()?;
        // Checked first, so that a stale texture leaves no program behind.
        material.texture.map(|texture| self.textures.get(texture)).transpose()?;
        let key = MaterialKey(material.clone());
        if let Some(&id) = self.material_ids.get(&key) {
            return Ok(id);
        }
        let stored = StoredMaterial {
            material: material.clone(),
            programs: RefCell::default(),
            rank: self.next_rank(),
        };
        // A fault in the caller's GLSL must show now, and not in some later frame.
        if material.has_custom_glsl() {
            self.program(gpu, &stored, Variant::default())?;
        }
        if let Some(texture) = material.texture.map(|id| self.textures.get_mut(id)).transpose()? {
            if material.blend.is_some() || material.cutout.is_some() {
                texture.prepare_alpha(gpu)?;
            }
            texture.users += 1;
        }
        let id = self.materials.insert(stored);
        self.material_ids.insert(key, id);
        Ok(id)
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
        if let Some(texture) = material.texture {
            self.textures.get_mut(texture)?.users -= 1;
        }
        // The standard programs are few. Any other material with one of these keeps its own hold.
        for (variant, _) in programs.into_inner().into_iter().filter(|_| material.has_custom_glsl())
        {
            self.programs.get_mut().remove(&material.recipe(variant));
        }
        self.material_ids.remove(&MaterialKey(material));
        Ok(())
    }

    pub fn surface(&self, id: MaterialId) -> Result<Surface<'_>> {
        let Material { two_sided, cutout, texture, sampling, .. } =
            self.materials.get(id)?.material;
        let picture = texture
            .map(|id| self.textures.get(id))
            .transpose()?
            .and_then(|it| it.with_alpha.as_ref());
        Ok(Surface { two_sided, cutout, texture: picture.map(|picture| (picture, sampling)) })
    }

    pub fn program(&self, gpu: &Gpu, stored: &StoredMaterial, variant: Variant) -> Result<Program> {
        let mut own = stored.programs.borrow_mut();
        if let Some((_, program)) = own.iter().find(|(known, _)| *known == variant) {
            return Ok(program.clone());
        }
        let program = match self.programs.borrow_mut().entry(stored.material.recipe(variant)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let program = Program::new(gpu, new.key().clone())?;
                new.insert(program).clone()
            }
        };
        own.push((variant, program.clone()));
        Ok(program)
    }

    /// Fails if a handle is stale or the transform is not finite.
    pub fn batch_key(&self, entity: &Entity) -> Result<BatchKey> {
        let (mesh, stored) = (self.meshes.get(entity.mesh)?, self.materials.get(entity.material)?);
        Ok(BatchKey {
            mesh: entity.mesh,
            material: entity.material,
            mirrored: is_mirrored(&entity.transform)?,
            rank: [mesh.rank, stored.rank],
            bounds: mesh.bounds,
            content_hash: mesh.content_hash,
            reach: stored.material.vertex_hook.as_ref().map(|hook| hook.reach),
            blended: stored.material.blend.is_some(),
            raw: stored.material.is_raw(),
        })
    }

    /// The levels that the batch's entities may take.
    pub fn detail(&self, gpu: &Gpu, batch: &Batch) -> Result<Detail<'_>> {
        let (mesh, material) =
            (self.meshes.get(batch.key.mesh)?, &self.materials.get(batch.key.material)?.material);
        // A raw shader may put a mesh anywhere, and without a depth test the spawn order must hold.
        if material.is_raw() || !material.depth_test {
            return Ok(Detail::default());
        }
        let finer = mesh.errors.partition_point(|&error| error < impostor::ERROR);
        let (entities, triangles) = (batch.entity_count(), mesh.levels[finer].triangles);
        let (least_entities, least_triangles) = LEAST_FOR_IMPOSTOR;
        let repays = entities >= least_entities && entities * triangles >= least_triangles;
        let is_plain = material.shader == Shader::Standard && material.blend.is_none();
        // A flat card's area changes fastest between the directions that an impostor has.
        let is_more_than_a_card = triangles > 2;
        if !(is_plain && mesh.has_levels && repays && is_more_than_a_card) {
            return Ok(Detail { errors: &mesh.errors, impostor: None });
        }
        // A point must hold the picture's corners, whichever way they turn.
        let widest = gpu.capabilities().max_point_size / 4.0;
        Ok(Detail { errors: &mesh.errors[..finer], impostor: Some((impostor::ERROR, widest)) })
    }

    pub fn impostor(&self, gpu: &Gpu, key: &BatchKey) -> Result<Rc<BufferTexture>> {
        let Material { two_sided, cutout, texture, sampling, .. } =
            self.materials.get(key.material)?.material;
        let coverage = Coverage { two_sided, cutout: cutout.map(|it| (it, texture, sampling)) };
        self.meshes.get(key.mesh)?.impostor(gpu, coverage, &self.surface(key.material)?)
    }

    fn next_rank(&mut self) -> u64 {
        self.added += 1;
        self.added
    }
}
