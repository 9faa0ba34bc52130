//! Makes each of the file's meshes into parts, once, and merges those that are equal.

use super::{
    buffers::Document,
    materials::Textures,
    primitives,
    schema::{self, Parsed, at},
};
use crate::mesh::model::{Model, Part};
use glam::Mat4;
use std::collections::HashMap;

#[derive(Default)]
pub struct Parts {
    pub model: Model,
    textures: Textures,
    /// For each mesh of the file, with or without a skin.
    of_mesh: HashMap<(usize, Option<usize>), Vec<u32>>,
    by_content: HashMap<(u64, [u8; 3], Option<usize>), Vec<u32>>,
    triangles: usize,
}

impl Parts {
    /// The parts of a mesh. `skin` is a skin's number, and gives the matrices of its joints.
    pub fn of_mesh(
        &mut self,
        document: &Document,
        mesh: usize,
        skin: Option<usize>,
        joints_of: impl FnOnce(usize) -> Parsed<Vec<Mat4>>,
    ) -> Parsed<Vec<u32>> {
        if let Some(known) = self.of_mesh.get(&(mesh, skin)) {
            return Ok(known.clone());
        }
        let (joints, mut parts) = (skin.map(joints_of).transpose()?, Vec::new());
        for primitive in &at(&document.root.meshes, mesh, "mesh")?.primitives {
            let part = self
                .read(document, primitive, joints.as_deref())
                .map_err(|cause| cause.within(&format!("mesh {mesh}")))?;
            parts.extend(part.map(|part| self.merge(part)).transpose()?);
        }
        self.of_mesh.insert((mesh, skin), parts.clone());
        Ok(parts)
    }

    pub fn into_model(mut self, document: &Document) -> Parsed<Model> {
        self.textures.decode(document, &mut self.model).map(|()| self.model)
    }

    fn read(
        &mut self,
        document: &Document,
        primitive: &schema::Primitive,
        joints: Option<&[Mat4]>,
    ) -> Parsed<Option<Part>> {
        if !primitives::has_triangles(primitive) {
            self.model.warn(document.path, "its points and lines are not drawn");
            return Ok(None);
        }
        if joints.is_some() || !primitive.targets.is_empty() || !document.root.animations.is_empty()
        {
            self.model.warn(
                document.path,
                "it has skins, morphs or animations, and is shown in its rest pose",
            );
        }
        let plain = schema::Material::default();
        let material = primitive
            .material
            .map_or(Ok(&plain), |index| at(&document.root.materials, index, "material"))?;
        let mesh = primitives::read(document, primitive, material.uv_mapping(), joints)?;
        mesh.map(|mesh| self.textures.part(document, &mut self.model, mesh, material)).transpose()
    }

    /// Exporters often repeat a mesh for each object.
    fn merge(&mut self, part: Part) -> Parsed<u32> {
        let alike = self
            .by_content
            .entry((part.mesh.content_hash(), part.color, part.texture))
            .or_default();
        if let Some(&equal) = alike.iter().find(|&&other| self.model.parts[other as usize] == part)
        {
            return Ok(equal);
        }
        self.triangles += part.mesh.triangles().len();
        if self.triangles > Model::MAX_TRIANGLES {
            return Err(format!(
                "its distinct meshes are over the limit of {} triangles",
                Model::MAX_TRIANGLES
            )
            .into());
        }
        alike.push(self.model.parts.len() as u32);
        self.model.parts.push(part);
        Ok(self.model.parts.len() as u32 - 1)
    }
}
