//! Meshes, textures and materials, on the GPU.

use super::{
    Entity, Material, MaterialId, MeshId, TextureId, batch::BatchKey, batcher::is_mirrored,
    frustum::Bounds, handles::Store, material::MaterialKey,
};
use crate::{
    Error, Gpu, Picture, Result,
    gl::{
        Attribute::{Color, Floats},
        Filter, Geometry, Layout, Program, Recipe, Texture,
    },
    mesh::Mesh,
};
use std::{
    collections::{HashMap, hash_map::Entry},
    hash::{DefaultHasher, Hasher},
};

const VERTEX: Layout =
    Layout { first_location: 0, attributes: &[Floats(3), Floats(3), Floats(2), Color] };

pub struct StoredMesh {
    pub geometry: Geometry,
    pub rank: u64,
    bounds: Bounds,
    content_hash: u64,
    has_vertex_colors: bool,
}

pub struct StoredMaterial {
    pub material: Material,
    plain: Program,
    /// For meshes with vertex colours, linked when the first entity needs it.
    has_vertex_colors: Option<Program>,
    rank: u64,
}

impl StoredMaterial {
    pub fn program(&self, has_vertex_colors: bool) -> &Program {
        self.has_vertex_colors.as_ref().filter(|_| has_vertex_colors).unwrap_or(&self.plain)
    }
}

#[derive(Default)]
pub struct Assets {
    pub meshes: Store<MeshId, StoredMesh>,
    pub textures: Store<TextureId, Texture>,
    pub materials: Store<MaterialId, StoredMaterial>,
    material_ids: HashMap<MaterialKey, MaterialId>,
    programs: HashMap<Recipe, Program>,
    added: u64,
}

impl Assets {
    pub fn add_mesh(&mut self, gpu: &Gpu, mesh: &Mesh) -> Result<MeshId> {
        mesh.validate()?;
        let (rank, indices) = (self.next_rank(), mesh.triangles().as_flattened());
        let geometry =
            Geometry::triangles(gpu, &format!("mesh {rank}"), (mesh.vertices(), VERTEX), indices)?;
        let [least, most] = mesh.bounds();
        let bounds = Bounds {
            centre: least.midpoint(most).into(),
            half_size: ((most - least) / 2.0).into(),
        };
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(mesh.vertices()));
        hasher.write(bytemuck::cast_slice(indices));
        let has_vertex_colors = mesh.vertices().iter().any(|vertex| vertex.color != [255; 4]);
        Ok(self.meshes.insert(StoredMesh {
            geometry,
            rank,
            bounds,
            content_hash: hasher.finish(),
            has_vertex_colors,
        }))
    }

    pub fn add_texture(&mut self, gpu: &Gpu, picture: &Picture) -> Result<TextureId> {
        let label = format!("texture {}", self.next_rank());
        Ok(self.textures.insert(Texture::new(gpu, &label, picture, Filter::Mipmapped)?))
    }

    pub fn add_material(&mut self, gpu: &Gpu, material: &Material) -> Result<MaterialId> {
        if let Some(opacity) = material.blend.filter(|opacity| !(0.0..=1.0).contains(opacity)) {
            return Err(Error::Invalid(format!("an opacity must be from 0 to 1, not {opacity}")));
        }
        material.texture.map(|texture| self.textures.get(texture)).transpose()?;
        let key = MaterialKey(material.clone());
        if let Some(&id) = self.material_ids.get(&key) {
            return Ok(id);
        }
        let plain = shared_program(gpu, &mut self.programs, material.recipe(false))?;
        let stored = StoredMaterial {
            material: material.clone(),
            plain,
            has_vertex_colors: None,
            rank: self.next_rank(),
        };
        let id = self.materials.insert(stored);
        self.material_ids.insert(key, id);
        Ok(id)
    }

    /// Readies what `entity` needs. Fails if a handle is stale or the transform is not finite.
    pub fn batch_key(&mut self, gpu: &Gpu, entity: &Entity) -> Result<BatchKey> {
        let (mesh, stored) =
            (self.meshes.get(entity.mesh)?, self.materials.get_mut(entity.material)?);
        if mesh.has_vertex_colors && stored.has_vertex_colors.is_none() {
            stored.has_vertex_colors =
                Some(shared_program(gpu, &mut self.programs, stored.material.recipe(true))?);
        }
        Ok(BatchKey {
            mesh: entity.mesh,
            material: entity.material,
            mirrored: is_mirrored(&entity.transform)?,
            rank: [mesh.rank, stored.rank],
            bounds: mesh.bounds,
            content_hash: mesh.content_hash,
            has_vertex_colors: mesh.has_vertex_colors,
            blended: stored.material.blend.is_some(),
            raw: stored.material.is_raw(),
        })
    }

    fn next_rank(&mut self) -> u64 {
        self.added += 1;
        self.added
    }
}

fn shared_program(
    gpu: &Gpu,
    known: &mut HashMap<Recipe, Program>,
    recipe: Recipe,
) -> Result<Program> {
    Ok(match known.entry(recipe.clone()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(new) => new.insert(Program::new(gpu, recipe)?).clone(),
    })
}
