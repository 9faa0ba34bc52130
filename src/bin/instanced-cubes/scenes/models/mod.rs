//! Many copies of one model, each with a model matrix of its own, after an OpenGL tutorial on
//! instanced rendering.

mod field;
mod knot;

use super::{Drawn, Scene, Shot, entity_scene::EntityScene, rainbow, wave::BACKGROUND};
use crate::{
    cli::values::MAX_MODEL_COUNT,
    output::console::note,
    overlay::Card,
    text::{counted, grouped},
};
use anyhow::{Result, ensure};
use field::Field;
use glam::{UVec2, Vec3};
use instanced_cubes::{
    Camera, Entity, Gpu, Material, entities::EntityId, gl::query::Frame, mesh::Model,
};
use knot::knot;
use std::path::Path;

const DEFAULT_COUNT: u32 = 1000;
const PERIOD: f64 = 10.0;

pub struct Models {
    scene: EntityScene,
    /// The model's parts: one for each material.
    parts: Vec<Entity>,
    /// Copy by copy, an entity for each part.
    entities: Vec<EntityId>,
    field: Field,
    posed_at: Option<f64>,
    camera: Option<(UVec2, Camera)>,
}

impl Models {
    pub fn new(gpu: &Gpu, file: Option<&Path>, count: Option<u32>) -> Result<Self> {
        let field = Field::new(count.unwrap_or(DEFAULT_COUNT));
        let mut scene = EntityScene::new(gpu, BACKGROUND);
        let world = &mut scene.world;
        world.settings.ambient = 0.42;
        world.settings.light_direction = Vec3::new(0.35, -0.65, -0.68);
        let parts = match file.map(Model::load_fitted).transpose()? {
            Some(model) => {
                model.warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
                world.add_model(&model)?
            }
            None => vec![Entity::new(
                world.add_mesh(&knot(field.count))?,
                world.add_material(&Material::default())?,
            )],
        };
        let most = u64::from(MAX_MODEL_COUNT) / parts.len() as u64;
        ensure!(
            u64::from(field.count) <= most,
            "the model has {} materials, so --count can be at most {most}: the limit is {} entities",
            parts.len(),
            grouped(MAX_MODEL_COUNT.into())
        );

        let mut entities = Vec::with_capacity(field.count as usize * parts.len());
        for copy in 0..field.count {
            let color = if file.is_some() { [255; 3] } else { rainbow(field.ripple(copy)) };
            for &part in &parts {
                entities.push(world.spawn(Entity { color, ..part })?);
            }
        }
        Ok(Self { scene, parts, entities, field, posed_at: None, camera: None })
    }

    fn pose(&mut self, time: f64) -> Result<()> {
        let turns = (time / PERIOD).rem_euclid(1.0) as f32;
        for (entities, copy) in self.entities.chunks(self.parts.len()).zip(0..) {
            let transform = self.field.pose(copy, turns);
            entities
                .iter()
                .try_for_each(|&entity| self.scene.world.set_transform(entity, transform))?;
        }
        Ok(())
    }
}

impl Scene for Models {
    fn draw(&mut self, frame: &mut Frame, shot: &Shot) -> Result<Option<Drawn>> {
        if self.posed_at.replace(shot.time) != Some(shot.time) {
            self.pose(shot.time)?;
        }
        let camera = match self.camera {
            Some((size, camera)) if size == shot.size => camera,
            _ => self.camera.insert((shot.size, self.field.camera(shot.aspect_ratio()))).1,
        };
        self.scene.draw(frame, shot, &camera)
    }

    fn card(&self) -> Card {
        let title = format!("{}. One shape.", counted(self.field.count.into(), "model", "models"));
        Card::new(title, "Shared meshes. Per-instance model matrices.", Card::BASIC_KEYS)
    }

    fn population(&self) -> (&'static str, u64) {
        ("models", self.field.count.into())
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
