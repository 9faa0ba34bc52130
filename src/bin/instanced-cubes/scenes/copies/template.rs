//! One model, ready to be copied.

use super::settings::CopiesSettings;
use crate::{
    output::console,
    text::{counted, grouped, quoted},
};
use anyhow::{Result, ensure};
use glam::Vec3;
use instanced_cubes::{
    Entity, Material, Mesh, World,
    entities::MeshId,
    mesh::{Clip, Level, Model},
};
use rustc_hash::FxHashSet;
use std::{collections::HashMap, path::PathBuf};

pub const MAX_COPIES: u32 = 4_000_000;
/// The most entities that copying may make, and the most that a default count does.
const MAX_ENTITIES: usize = Model::MAX_PLACEMENTS;
const MAX_DEFAULT_ENTITIES: usize = 4_000_000;
/// For fewer, making levels is most of the start-up, and they save next to nothing in a frame.
const MIN_TRIANGLES_FOR_LEVELS: usize = 100_000;
/// Enough for a black model to stand out from the background, and to show its shape.
const BLACK_BRIGHTNESS: f32 = 0.28;
/// A model whose brightest colours reach this is left as it is.
const DARK_BELOW: f32 = 0.4;

#[derive(Default)]
pub struct Template {
    /// One for each placement of a mesh, until [`Self::forget_parts`].
    pub parts: Vec<Entity>,
    /// The least and greatest corners of a box around them.
    pub bounds: [Vec3; 2],
    /// The box around its main part, where far strays would leave that a speck.
    pub main_bounds: Option<[Vec3; 2]>,
    pub clips: Vec<Clip>,
    pub distinct_meshes: usize,
    pub triangles: usize,
    /// Whether `--cutout` would let more of it group.
    pub has_blended_textures: bool,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// Each mesh, and the first part that has it.
    pub first_parts: Vec<(MeshId, usize)>,
    names: Vec<String>,
    /// For each part, an index into `names`.
    name_indices: Vec<u32>,
    /// For each part of an OBJ file, where its objects start: see `Part::named_triangles`.
    named_triangles: HashMap<usize, Vec<(u32, u32)>>,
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

    /// Uploads a model. Also returns how many copies to make.
    pub fn upload(
        world: &mut World,
        mut model: Model,
        settings: &CopiesSettings,
    ) -> Result<(Self, u32)> {
        let count = fitting_count(model.placements.len(), settings)?;
        let triangles = model.triangle_count();
        let is_too_small = settings.levels_only_if_large && triangles < MIN_TRIANGLES_FOR_LEVELS;
        let has_levels = settings.detail.lod_error > 0.0 && !is_too_small;
        let levels = if has_levels { levels_of(&model) } else { Vec::new() };
        world.settings.least_brightness =
            BLACK_BRIGHTNESS * (1.0 - model.peak_brightness() / DARK_BELOW).max(0.0);
        if count < settings.count {
            let (parts, copies) =
                (grouped(model.placements.len() as u64), counted(count.into(), "copy", "copies"));
            model.warnings.push(format!(
                "the model has {parts} parts, so the count is lowered to {copies}: see --count"
            ));
        }
        let template = Self {
            main_bounds: if count == 1 { super::strays::main_bounds(&model) } else { None },
            parts: world.add_model_with_levels(&model, &levels)?,
            bounds: model.bounds(),
            clips: model.clips().to_vec(),
            distinct_meshes: model.parts.len(),
            triangles,
            // The model is uploaded by now, so this changes nothing that is drawn.
            has_blended_textures: model.cut_out() > 0,
            name_indices: model.placements.iter().map(|placement| placement.name).collect(),
            first_parts: Vec::new(),
            named_triangles: (model.placements.iter().enumerate())
                .map(|(index, placement)| {
                    (index, &model.parts[placement.part as usize].named_triangles)
                })
                .filter(|(_, runs)| !runs.is_empty())
                .map(|(index, runs)| (index, runs.clone()))
                .collect(),
            names: model.names,
            files: model.files,
            warnings: model.warnings,
        };
        Ok((template, count))
    }

    /// Quoted. `None` if the file gives none.
    pub fn name(&self, part: usize) -> Option<String> {
        self.quoted_name(self.name_indices[part])
    }

    /// The same for the object that has one of a part's triangles.
    pub fn name_at(&self, part: usize, triangle: usize) -> Option<String> {
        let mut runs = self.named_triangles.get(&part).into_iter().flatten();
        let run = runs.rfind(|&&(first, _)| first as usize <= triangle);
        self.quoted_name(run.map_or(self.name_indices[part], |&(_, name)| name))
    }

    fn quoted_name(&self, index: u32) -> Option<String> {
        let name = &self.names[index as usize];
        (!name.is_empty()).then(|| quoted(name))
    }

    pub fn part_count(&self) -> usize {
        self.name_indices.len()
    }

    /// Frees the parts, once every copy is spawned: a file may have millions.
    pub fn forget_parts(&mut self) {
        let mut seen = FxHashSet::default();
        let meshes = std::mem::take(&mut self.parts).into_iter().map(|part| part.mesh).zip(0..);
        self.first_parts = meshes.filter(|&(mesh, _)| seen.insert(mesh)).collect();
    }

    /// The parts that have the same name in the file as this one.
    pub fn parts_named_as(&self, part: usize) -> impl Iterator<Item = usize> {
        (0..self.part_count())
            .filter(move |&other| self.name_indices[other] == self.name_indices[part])
    }
}

/// A default count shrinks to fit a model of many parts. One that was asked for fails.
fn fitting_count(parts: usize, settings: &CopiesSettings) -> Result<u32> {
    let limit = if settings.count_is_default { MAX_DEFAULT_ENTITIES } else { MAX_ENTITIES };
    let count = settings.count.min((limit / parts).max(1) as u32);
    let parts = grouped(parts as u64);
    ensure!(
        count == settings.count || settings.count_is_default,
        "the model has {parts} parts, so --count can be at most {count}: the limit is {} entities",
        grouped(limit as u64)
    );
    Ok(count)
}

fn levels_of(model: &Model) -> Vec<Vec<Level>> {
    const STEPS: u64 = 100;
    let progress = console::progress(Some(STEPS)).with_message("making levels of detail");
    progress.tick();
    model.levels(|done| progress.set_position((done * STEPS as f32) as u64))
}
