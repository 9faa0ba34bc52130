//! One model, ready to be copied.

use super::settings::{CopiesSettings, ModelFile};
use crate::{output::console, text::grouped};
use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3, Vec3A};
use instanced_cubes::{
    Entity, Material, Mesh, Picture, World,
    mesh::{Level, Model},
};
use std::path::{Path, PathBuf};

/// The most entities that copying may make.
pub const MAX_ENTITIES: u32 = 4_000_000;

/// Turns +Z to +Y, exactly.
const Z_UP: Affine3A = Affine3A::from_cols(Vec3A::X, Vec3A::NEG_Z, Vec3A::Y, Vec3A::ZERO);

#[derive(Default)]
pub struct Template {
    /// One for each placement of a mesh.
    pub parts: Vec<Entity>,
    /// The least and greatest corners of a box around them.
    pub bounds: [Vec3; 2],
    pub distinct_meshes: usize,
    pub triangles: usize,
    /// Whether `--cutout` would let more of it group.
    pub has_blended_textures: bool,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    names: Vec<String>,
    /// For each part, an index into `names`.
    name_indices: Vec<u32>,
}

impl Template {
    pub fn generated(
        world: &mut World,
        name: &str,
        mesh: &Mesh,
        material: &Material,
    ) -> Result<Self> {
        let part = Entity::new(
            world.add_mesh_with_levels(mesh, &mesh.levels())?,
            world.add_material(material)?,
        );
        Ok(Self {
            parts: vec![part],
            names: vec![name.into()],
            name_indices: vec![0],
            ..Self::default()
        })
    }

    /// Centres the model, and fits it to a sphere of radius 1. Fails if the copies would be too many.
    pub fn load(world: &mut World, file: &ModelFile, settings: &CopiesSettings) -> Result<Self> {
        let mut model = Model::load_fitted(&file.path)?;
        let most = (MAX_ENTITIES as usize / model.placements.len()).max(1);
        ensure!(
            settings.count as usize <= most,
            "the model has {} parts, so --count can be at most {most}: the limit is {} entities",
            grouped(model.placements.len() as u64),
            grouped(MAX_ENTITIES.into())
        );
        if let Some(texture) = &file.texture {
            add_texture(&mut model, texture, &file.path)?;
        }
        if file.cutout {
            model.cut_out();
        }
        if file.z_is_up {
            model
                .placements
                .iter_mut()
                .for_each(|placement| placement.transform = Z_UP * placement.transform);
        }

        let levels = if settings.detail.lod_error > 0.0 { levels_of(&model) } else { Vec::new() };
        Ok(Self {
            parts: world.add_model_with_levels(&model, &levels)?,
            bounds: model.bounds(),
            distinct_meshes: model.parts.len(),
            triangles: model.triangle_count(),
            // The model is uploaded by now, so this changes nothing that is drawn.
            has_blended_textures: model.cut_out() > 0,
            name_indices: model.placements.iter().map(|placement| placement.name).collect(),
            names: model.names,
            files: model.files,
            warnings: model.warnings,
        })
    }

    /// Quoted, with whatever could upset a terminal escaped. `None` if the file gives none.
    pub fn name(&self, part: usize) -> Option<String> {
        const LONGEST: usize = 60;
        let name: String =
            self.names[self.name_indices[part] as usize].chars().take(LONGEST).collect();
        (!name.is_empty()).then(|| format!("{name:?}"))
    }

    /// The parts that make one object of the file with this one, such as its other materials.
    pub fn object_of(&self, part: usize) -> impl Iterator<Item = usize> {
        let identity = |part: usize| (self.name_indices[part], self.parts[part].transform);
        (0..self.parts.len()).filter(move |&other| identity(other) == identity(part))
    }
}

fn levels_of(model: &Model) -> Vec<Vec<Level>> {
    const STEPS: u64 = 100;
    let progress = console::progress(Some(STEPS)).with_message("making levels of detail");
    progress.tick();
    model.levels(|done| progress.set_position((done * STEPS as f32) as u64))
}

fn add_texture(model: &mut Model, picture: &Path, path: &Path) -> Result<()> {
    let texture = Some(model.textures.len());
    model.textures.push(Picture::load(picture)?);
    model.files.push(picture.into());
    let mut is_used = false;
    for part in model.parts.iter_mut().filter(|part| part.texture.is_none()) {
        if part.mesh.vertices().windows(2).any(|pair| pair[0].uv != pair[1].uv) {
            (part.texture, part.color, is_used) = (texture, [255; 3], true);
        }
    }
    ensure!(
        is_used,
        "{}: --texture needs a part with texture coordinates and no picture, and it has none",
        path.display()
    );
    Ok(())
}
