use super::{formation::Formation, knot::knot};
use crate::{
    overlay::Card,
    scenes::{
        copies::{CopiesSettings, Template},
        entity_scene::EntityScene,
        input::Input,
        palette::{BACKGROUND, rainbow},
        scene::{DrawRequest, Drawn, Mode, Scene},
    },
    text::counted,
};
use anyhow::Result;
use glam::{UVec2, Vec3};
use instanced_cubes::{Camera, Entity, Gpu, Material, entities::EntityId, gl::query::Frame};
use std::path::PathBuf;

pub const DEFAULT_COUNT: u32 = 1000;
const PERIOD: f64 = 10.0;

pub struct Models {
    scene: EntityScene,
    template: Template,
    /// Copy by copy, an entity for each part.
    entities: Vec<EntityId>,
    formation: Formation,
    posed_at: Option<f64>,
    camera: Option<(UVec2, Camera)>,
}

impl Models {
    pub fn new(gpu: &Gpu, settings: &CopiesSettings) -> Result<Self> {
        let formation = Formation::new(settings.count);
        let mut scene = EntityScene::new(gpu, BACKGROUND, settings.detail);
        let world = &mut scene.world;
        world.settings.ambient = 0.42;
        world.settings.light_direction = Vec3::new(0.35, -0.65, -0.68);
        let template = match &settings.file {
            Some(file) => Template::load(world, file, settings.count)?,
            None => {
                let knot = knot(settings.shaped_for);
                let mesh = world.add_mesh_with_levels(&knot, &knot.levels())?;
                Template {
                    parts: vec![Entity::new(mesh, world.add_material(&Material::default())?)],
                    ..Template::default()
                }
            }
        };

        let mut entities = Vec::with_capacity(formation.count as usize * template.parts.len());
        for copy in 0..formation.count {
            let color =
                if settings.file.is_some() { [255; 3] } else { rainbow(formation.ripple(copy)) };
            for &part in &template.parts {
                entities.push(world.spawn(Entity { color, ..part })?);
            }
        }
        Ok(Self { scene, template, entities, formation, posed_at: None, camera: None })
    }

    fn pose(&mut self, time: f64) -> Result<()> {
        let turns = (time / PERIOD).rem_euclid(1.0) as f32;
        for (entities, copy) in self.entities.chunks(self.template.parts.len()).zip(0..) {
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
        &self.template.files
    }

    fn warnings(&self) -> &[String] {
        &self.template.warnings
    }

    fn period(&self) -> f64 {
        PERIOD
    }

    fn explanation(&self) -> Result<String> {
        self.scene.explanation(|entity| self.template.part_name(entity).unwrap_or_default())
    }

    fn key_help(&self) -> &'static [&'static str] {
        &[EntityScene::LEVEL_KEYS]
    }

    fn input(&mut self, input: Input) -> Result<()> {
        self.scene.input(input);
        Ok(())
    }
}
