//! A world of copies, which the pointer can pick from.

use super::{orbit::Orbit, settings::CopiesSettings, template::Template};
use crate::{
    overlay::Card,
    scenes::{
        entity_scene::EntityScene,
        input::{Input, Key},
        palette::BACKGROUND,
        scene::{DrawRequest, Drawn},
    },
    text::grouped,
};
use anyhow::Result;
use glam::{Affine3A, UVec2, Vec2};
use instanced_cubes::{
    Camera, Entity, Gpu, Material,
    entities::{EntityId, Hit, MaterialId, Shader},
    gl::query::Frame,
};
use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
};

/// Enough for a black model to stand out from the background, and to show its shape.
const LEAST_BRIGHTNESS: f32 = 0.28;

const MARK: &str = "vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv) {
    return vec4(mix(color.rgb, vec3(1.0, 0.1, 0.7), 0.7), max(color.a, 0.5));
}";

pub struct Copies {
    pub scene: EntityScene,
    /// The user's model, or generated ones of one part each.
    pub templates: Vec<Template>,
    /// Copy by copy, an entity for each part.
    entities: Vec<EntityId>,
    background: Option<[u8; 3]>,
    /// The last frame's.
    shown: Option<(Camera, UVec2)>,
    /// What was clicked: its name, and its entities with their own materials.
    marked: Option<(String, Vec<(EntityId, MaterialId)>)>,
    /// For the terminal.
    pub notice: Option<String>,
}

impl Copies {
    /// It has the user's model for a template, or else none yet.
    pub fn new(gpu: &Gpu, settings: &CopiesSettings, usual_background: [u8; 3]) -> Result<Self> {
        let background = settings.background;
        let mut scene =
            EntityScene::new(gpu, background.unwrap_or(usual_background), settings.detail);
        let mut templates = Vec::new();
        scene.world.settings.ambient = 0.42;
        if let Some(file) = &settings.file {
            scene.world.settings.least_brightness = LEAST_BRIGHTNESS;
            templates.push(Template::load(&mut scene.world, file, settings)?);
        }
        Ok(Self {
            scene,
            templates,
            entities: Vec::new(),
            background,
            shown: None,
            marked: None,
            notice: None,
        })
    }

    /// `tint` takes the place of white.
    pub fn spawn(&mut self, template: usize, transform: Affine3A, tint: [u8; 3]) -> Result<()> {
        for part in &self.templates[template].parts {
            let color = if part.color == [255; 3] { tint } else { part.color };
            self.entities.push(self.scene.world.spawn(Entity {
                transform: transform * part.transform,
                color,
                ..*part
            })?);
        }
        Ok(())
    }

    /// Moves every copy of the one template.
    pub fn pose(&mut self, transform_of: impl Fn(u32) -> Affine3A) -> Result<()> {
        let parts = &self.templates[0].parts;
        for (entities, copy) in self.entities.chunks(parts.len()).zip(0..) {
            let transform = transform_of(copy);
            for (&entity, part) in entities.iter().zip(parts) {
                self.scene.world.set_transform(entity, transform * part.transform)?;
            }
        }
        Ok(())
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        request: &DrawRequest,
        camera: Camera,
    ) -> Result<Option<Drawn>> {
        self.shown = Some((camera, request.size));
        self.scene.draw(frame, request, &camera)
    }

    /// Names what is marked on a scene's card, and keeps the card readable on the user's background.
    pub fn adapt(&self, card: Card) -> Card {
        let picked = self.marked.as_ref().map(|(name, _)| format!("Picked {name}."));
        let is_light = |color: [u8; 3]| color.map(u32::from).iter().sum::<u32>() > 3 * 140;
        Card {
            subtitle: picked.unwrap_or(card.subtitle),
            backdrop: self.background.map_or(card.backdrop, |_| Some(BACKGROUND)),
            has_dark_title: self.background.is_some_and(is_light),
            ..card
        }
    }

    pub fn input(&mut self, input: Input) -> Result<()> {
        self.scene.input(input);
        match input {
            Input::Click(pixel) => {
                self.unmark()?;
                self.pick(pixel).map_or(Ok(()), |hit| self.mark(hit.entity))
            }
            Input::Press(Key::Reset) => self.unmark(),
            _ => Ok(()),
        }
    }

    /// Moves the last frame's camera as `input` asks, and says whether that changed it.
    pub fn steer(
        &mut self,
        orbit: &mut Orbit,
        input: Input,
        distances: RangeInclusive<f64>,
    ) -> bool {
        let (Some((camera, size)), before) = (self.shown, *orbit) else { return false };
        let pixel_size = 2.0 / f64::from(camera.projection.y_axis.y * size.y as f32);
        orbit.apply(input, pixel_size, distances, |pixel| {
            // Over the background, the point that is as deep as the target.
            let depth = camera.precise_view_projection().project_point3(before.target).z;
            self.pick(pixel).map_or_else(|| camera.unproject(size, pixel, depth), |hit| hit.point)
        });
        *orbit != before
    }

    pub fn explanation(&self) -> Result<String> {
        let mut names = HashMap::new();
        for template in &self.templates {
            for (index, part) in template.parts.iter().enumerate() {
                let next = names.len() + 1;
                names
                    .entry(part.mesh)
                    .or_insert_with(|| template.name(index).unwrap_or(format!("mesh {next}")));
            }
        }
        let table = self.scene.explanation(|entity| {
            names.get(&entity.mesh).map_or("surroundings", String::as_str).into()
        })?;
        Ok(match self.templates[0].has_blended_textures {
            true => format!(
                "{table}\nIf the blended textures are foliage, add --cutout: cut-outs share draws"
            ),
            false => table,
        })
    }

    fn pick(&mut self, pixel: Vec2) -> Option<Hit> {
        let (camera, size) = self.shown?;
        self.scene.world.pick(&camera, size, pixel).ok()?
    }

    fn mark(&mut self, entity: EntityId) -> Result<()> {
        let Some(index) = self.entities.iter().position(|&copy| copy == entity) else {
            return Ok(());
        };
        let (world, parts) = (&mut self.scene.world, self.templates[0].parts.len());
        let (copy, part, mesh) = (index / parts, index % parts, world.get(entity)?.mesh);
        let template = self
            .templates
            .iter()
            .find(|template| template.parts[part].mesh == mesh)
            .unwrap_or(&self.templates[0]);
        // Where there is one copy, the choice is among its objects.
        let (kind, number, of, chosen): (_, _, _, Vec<_>) = match self.entities.len() / parts {
            1 => ("object", part, parts, template.object_of(part).collect()),
            copies => ("copy", copy, copies, (copy * parts..(copy + 1) * parts).collect()),
        };
        let name = template.name(part).map_or(String::new(), |name| format!(": {name}"));
        let name = format!("{kind} {} of {}{name}", grouped(number as u64 + 1), grouped(of as u64));

        let mut own_materials = Vec::new();
        for entity in chosen.into_iter().map(|index| self.entities[index]) {
            let own = world.get(entity)?.material;
            let marked =
                Material { shader: Shader::Surface(MARK.into()), ..world.material(own)?.clone() };
            let marked = world.add_material(&marked)?;
            world.set_material(entity, marked)?;
            own_materials.push((entity, own));
        }
        (self.notice, self.marked) = (Some(format!("Picked {name}")), Some((name, own_materials)));
        Ok(())
    }

    fn unmark(&mut self) -> Result<()> {
        let (world, mut marks) = (&mut self.scene.world, HashSet::new());
        for (entity, own) in self.marked.take().into_iter().flat_map(|(_, entities)| entities) {
            marks.insert(world.get(entity)?.material);
            world.set_material(entity, own)?;
        }
        Ok(marks.into_iter().try_for_each(|mark| world.remove_material(mark))?)
    }
}
