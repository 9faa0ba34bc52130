use super::{formation::Formation, knot::knot};
use crate::{
    overlay::Card,
    scenes::{
        entity_scene::EntityScene,
        palette::{BACKGROUND, rainbow},
        scene::{DrawRequest, Drawn, Mode, Scene},
    },
    text::{counted, grouped},
};
use anyhow::{Result, ensure};
use glam::{UVec2, Vec3};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, entities::EntityId, gl::query::Frame, mesh::Model,
};
use std::path::PathBuf;

pub const DEFAULT_COUNT: u32 = 1000;
pub const MAX_ENTITIES: u32 = 4_000_000;
const PERIOD: f64 = 10.0;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Without one, a knot is generated.
    pub file: Option<PathBuf>,
    pub count: u32,
    /// The knot is as fine as suits this many copies.
    pub knot_detail_for: u32,
}

pub struct Models {
    scene: EntityScene,
    /// The model's parts: one for each material.
    parts: Vec<Entity>,
    /// Copy by copy, an entity for each part.
    entities: Vec<EntityId>,
    formation: Formation,
    posed_at: Option<f64>,
    camera: Option<(UVec2, Camera)>,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
}

impl Models {
    pub fn new(gpu: &Gpu, settings: &Settings) -> Result<Self> {
        let (formation, file) = (Formation::new(settings.count), settings.file.as_ref());
        let (mut files, mut warnings) = Default::default();
        let mut scene = EntityScene::new(gpu, BACKGROUND);
        let world = &mut scene.world;
        world.settings.ambient = 0.42;
        world.settings.light_direction = Vec3::new(0.35, -0.65, -0.68);
        let parts = match file.map(Model::load_fitted).transpose()? {
            Some(model) => {
                let parts = world.add_model(&model)?;
                (files, warnings) = (model.files, model.warnings);
                parts
            }
            None => vec![Entity::new(
                world.add_mesh(&knot(settings.knot_detail_for))?,
                world.add_material(&Material::default())?,
            )],
        };
        let most = u64::from(MAX_ENTITIES) / parts.len() as u64;
        ensure!(
            u64::from(formation.count) <= most,
            "the model has {} materials, so --count can be at most {most}: the limit is {} entities",
            parts.len(),
            grouped(MAX_ENTITIES.into())
        );

        let mut entities = Vec::with_capacity(formation.count as usize * parts.len());
        for copy in 0..formation.count {
            let color = if file.is_some() { [255; 3] } else { rainbow(formation.ripple(copy)) };
            for &part in &parts {
                entities.push(world.spawn(Entity { color, ..part })?);
            }
        }
        Ok(Self {
            scene,
            parts,
            entities,
            formation,
            posed_at: None,
            camera: None,
            files,
            warnings,
        })
    }

    fn pose(&mut self, time: f64) -> Result<()> {
        let turns = (time / PERIOD).rem_euclid(1.0) as f32;
        for (entities, copy) in self.entities.chunks(self.parts.len()).zip(0..) {
            let transform = self.formation.pose(copy, turns);
            entities
                .iter()
                .try_for_each(|&entity| self.scene.world.set_transform(entity, transform))?;
        }
        Ok(())
    }
}

impl Scene for Models {
    fn draw(&mut self, frame: &mut Frame, request: &DrawRequest) -> Result<Option<Drawn>> {
        if self.posed_at.replace(request.time) != Some(request.time) {
            self.pose(request.time)?;
        }
        let camera = match self.camera {
            Some((size, camera)) if size == request.size => camera,
            _ => {
                self.camera.insert((request.size, self.formation.camera(request.aspect_ratio()))).1
            }
        };
        self.scene.draw(frame, request, &camera)
    }

    fn card(&self, _: Mode) -> Card {
        let title =
            format!("{}. One shape.", counted(self.formation.count.into(), "model", "models"));
        Card::new(title, "Shared meshes. Per-instance model matrices.")
    }

    fn input_files(&self) -> &[PathBuf] {
        &self.files
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn period(&self) -> f64 {
        PERIOD
    }

    fn explanation(&self) -> Result<String> {
        let part_of = |entity: &Entity| {
            self.parts.iter().take_while(|part| part.mesh != entity.mesh).count() + 1
        };
        self.scene.explanation(|entity| format!("part {} of {}", part_of(entity), self.parts.len()))
    }
}
