//! A world of copies, which the pointer can pick from.

use super::{
    clips::{common_period, looped_playback},
    navigator::Navigator,
    poses::fit_to_clip,
    probe::Shown,
    settings::CopiesSettings,
    template::Template,
};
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
use glam::Affine3A;
use instanced_cubes::{
    Camera, Gpu,
    entities::{Hit, ModelId},
    gl::query::Frame,
    mesh::Model,
};
use std::collections::HashMap;

const FLYING_NOTICE: &str = "Flying: W A S D move, Q and E sink and rise, Shift hurries, a drag \
                             looks around, the wheel sets the speed, and F stops";

pub struct Copies {
    pub scene: EntityScene,
    /// The user's model, or generated ones of one part each.
    pub templates: Vec<Template>,
    /// How many copies the scene is to spawn.
    pub count: u32,
    /// Which of the user's model's clips plays.
    pub clip: Option<usize>,
    /// Each one's tag is the number of its template.
    models: Vec<ModelId>,
    background: Option<[u8; 3]>,
    pub navigator: Navigator,
    /// What was clicked: its name, and the copy that it is or is in.
    marked: Option<(String, ModelId)>,
    /// For the terminal.
    pub notice: Option<String>,
}

impl Copies {
    /// It has the user's model for a template, fitted to its clip, or else none yet.
    pub fn new(gpu: &Gpu, settings: &CopiesSettings, usual_background: [u8; 3]) -> Result<Self> {
        let Some(file) = &settings.file else {
            return Self::of_model(gpu, None, settings, usual_background);
        };
        let mut model = file.read()?;
        let clip = file.chosen_clip(model.clips())?;
        let bounds = clip.map(|clip| fit_to_clip(&mut model, clip)).transpose()?;
        let mut copies = Self::of_model(gpu, Some(model), settings, usual_background)?;
        if let Some(bounds) = bounds {
            copies.templates[0].bounds = bounds;
        }
        Ok(Self { clip, ..copies })
    }

    /// It has `model` for a template, as it is, and no clip.
    pub fn of_model(
        gpu: &Gpu,
        model: Option<Model>,
        settings: &CopiesSettings,
        usual_background: [u8; 3],
    ) -> Result<Self> {
        let background = settings.background;
        let mut scene = EntityScene::new(
            gpu,
            background.unwrap_or(usual_background),
            settings.detail,
            settings.light,
        );
        let (mut templates, mut count) = (Vec::new(), settings.count);
        scene.world.settings.ambient = 0.42;
        if let Some(model) = model {
            let template;
            (template, count) = Template::upload(&mut scene.world, model, settings)?;
            templates.push(template);
        }
        Ok(Self {
            scene,
            templates,
            count,
            clip: None,
            models: Vec::new(),
            background,
            navigator: Navigator::default(),
            marked: None,
            notice: None,
        })
    }

    pub fn spawn(
        &mut self,
        template: usize,
        transform: Affine3A,
        tint: [u8; 3],
    ) -> Result<ModelId> {
        let world = &mut self.scene.world;
        let model = world.spawn_model(&self.templates[template].parts, transform)?;
        if (template, tint) != (0, [255; 3]) {
            world.set_model_color(model, tint)?;
            world.set_model_tag(model, template as u64)?;
        }
        self.models.push(model);
        Ok(model)
    }

    /// Plays the clip on every copy, each at a phase of its own. Returns the seconds after which
    /// both the clip and an arrangement of this `period` repeat.
    pub fn play_at_random_phases(&mut self, period: f64) -> Result<f64> {
        let Some(clip) = self.clip.map(|clip| &self.templates[0].clips[clip]) else {
            return Ok(period);
        };
        let (period, mut phases) =
            (common_period(period, clip.duration()), fastrand::Rng::with_seed(625));
        for &model in &self.models {
            self.scene.world.play(model, looped_playback(clip, 1.0, period, phases.f64()))?;
        }
        Ok(period)
    }

    /// Moves every copy.
    pub fn pose(&mut self, transform_of: impl Fn(u32) -> Affine3A + Sync) -> Result<()> {
        Ok(self.scene.world.set_model_transforms(&self.models, |copy| transform_of(copy as u32))?)
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        request: &DrawRequest,
        camera: Camera,
    ) -> Result<Option<Drawn>> {
        self.navigator.shown = Some(Shown { camera, size: request.size });
        self.scene.draw(frame, request, &camera)
    }

    /// Puts the picked object's name on a card, and keeps it readable on the user's background.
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
        let was_flying = self.navigator.is_flying;
        self.navigator.input(input, &mut self.scene.world);
        if self.navigator.is_flying && !was_flying {
            self.notice = Some(FLYING_NOTICE.into());
        }
        match input {
            Input::Click(pixel) => {
                self.unmark()?;
                let hit = self.navigator.shown.and_then(|it| it.pick(&mut self.scene.world, pixel));
                hit.map_or(Ok(()), |hit| self.mark(hit))
            }
            Input::Press(Key::Reset) => self.unmark(),
            _ => Ok(()),
        }
    }

    pub fn explanation(&self) -> Result<String> {
        let mut names = HashMap::new();
        for template in &self.templates {
            for &(mesh, index) in &template.first_parts {
                let next = names.len() + 1;
                names
                    .entry(mesh)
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

    fn mark(&mut self, Hit { entity, triangle, .. }: Hit) -> Result<()> {
        let world = &mut self.scene.world;
        let Some(model) = world.model_of(entity) else { return Ok(()) };
        let (template, entities) =
            (&self.templates[world.get(entity)?.tag as usize], world.model_entities(model)?);
        let part = entities.iter().position(|&other| other == entity).unwrap_or(0);
        // Where there is one copy, the choice is among its objects.
        let (kind, number, of) = if self.models.len() == 1 {
            // An object's other materials are other parts, with the same transform.
            let transform = |entity| world.get(entity).map(|it| it.transform).ok();
            let same_name = template.parts_named_as(part).map(|part| entities[part]);
            let object: Vec<_> =
                same_name.filter(|&other| transform(other) == transform(entity)).collect();
            object.into_iter().try_for_each(|entity| world.set_highlighted(entity, true))?;
            ("object", part, template.part_count())
        } else {
            world.set_model_highlighted(model, true)?;
            (
                "copy",
                self.models.iter().position(|&other| other == model).unwrap_or(0),
                self.models.len(),
            )
        };
        let name =
            template.name_at(part, triangle).map_or(String::new(), |name| format!(": {name}"));
        let name = format!("{kind} {} of {}{name}", grouped(number as u64 + 1), grouped(of as u64));
        (self.notice, self.marked) = (Some(format!("Picked {name}")), Some((name, model)));
        Ok(())
    }

    fn unmark(&mut self) -> Result<()> {
        let mut marked = self.marked.take().into_iter();
        Ok(marked
            .try_for_each(|(_, model)| self.scene.world.set_model_highlighted(model, false))?)
    }
}
