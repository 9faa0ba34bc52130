//! A model file as it was authored, fitted and playing a clip, and what instancing bought for it.

use super::{
    copies::{
        Arrangement, Copies, CopiesScene, CopiesSettings, FittedCamera, Subject, clip_argument,
    },
    flags::Flag,
    input::{Input, Key},
    palette::BACKGROUND,
    scene::DrawRequest,
};
use crate::{
    overlay::Card,
    text::{counted, grouped, quoted},
};
use anyhow::{Context, Result};
use glam::{Affine3A, DVec3, Vec3};
use instanced_cubes::{
    Camera, Entity, Gpu,
    entities::{DrawCounts, ModelId, Playback},
};
use std::f32::consts::TAU;

/// About how long the turntable takes to go round.
const TURN_SECONDS: f64 = 10.0;
const USUAL_EYE: DVec3 = DVec3::new(0.6, 0.5, 1.0);
/// The room around a model, which is loaded to fit a sphere of radius 1.
const MARGIN: f32 = 0.01;
/// In the coordinates of the first camera, so that the side which shows first is lit.
const LIGHT_DIRECTION: Vec3 = Vec3::new(0.35, -0.5, -0.8);
const KEYS: &str = "DRAG  orbit     RIGHT DRAG  pan     WHEEL  zoom     CLICK  pick     F  fly     P  screenshot     R  reset     ESC  exit";
const KEYS_WITH_CLIPS: &str = "N  next clip     SPACE  pause     DRAG  orbit     WHEEL  zoom     F  fly     P  screenshot     R  reset     ESC  exit";

/// When the model turns about its upright axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turntable {
    Never,
    /// Only if no clip moves it.
    IfStill,
    Always,
}

pub struct Viewer {
    model: ModelId,
    /// For the bounds of each clip. Empty if it has none.
    parts: Vec<Entity>,
    clip_at_launch: Option<usize>,
    /// That of the clip that plays, or 0.
    duration: f64,
    turntable: Turntable,
    /// The middle of what is fitted, in the model's coordinates.
    centre: Vec3,
    /// The model's, as the world has it.
    transform: Affine3A,
    camera: FittedCamera,
    has_reversed_depth: bool,
    /// How many times larger the whole model is than what was fitted, if strays were left out.
    stray_ratio: Option<f32>,
}

impl Viewer {
    pub fn scene(
        gpu: &Gpu,
        settings: &CopiesSettings,
        turntable: Turntable,
    ) -> Result<CopiesScene<Self>> {
        let file = settings.file.as_ref().context("there is no file to view")?;
        let authored = file.read()?;
        let clip = file.chosen_clip(authored.clips())?;
        let mut copies = Copies::of_model(gpu, Some(authored), settings, BACKGROUND)?;
        let model = copies.spawn(0, Affine3A::IDENTITY, [255; 3])?;
        let template = &copies.templates[0];
        let mut viewer = Self {
            model,
            parts: if template.clips.is_empty() { Vec::new() } else { template.parts.clone() },
            clip_at_launch: clip,
            duration: 0.0,
            turntable,
            centre: Vec3::ZERO,
            transform: Affine3A::IDENTITY,
            camera: FittedCamera::new(Subject::default(), USUAL_EYE, settings.camera),
            has_reversed_depth: gpu.capabilities().clip_control,
            stray_ratio: None,
        };
        viewer.show(&mut copies, clip)?;
        copies.scene.world.settings.light_direction = viewer.camera.to_world(LIGHT_DIRECTION);
        (copies.scene.has_shadows, copies.scene.has_fine_shadows) = (true, true);
        Ok(CopiesScene::new(copies, viewer))
    }

    /// Plays a clip, or with `None` holds the rest pose, and fits the view to all of it.
    fn show(&mut self, copies: &mut Copies, clip: Option<usize>) -> Result<()> {
        let (template, world) = (&copies.templates[0], &mut copies.scene.world);
        let (mut whole, main) = (template.bounds, template.main_bounds);
        (copies.clip, self.duration) = (clip, 0.0);
        if let Some(clip) = clip.map(|clip| &template.clips[clip]) {
            world.play(self.model, Playback { start: Some(0.0), ..Playback::new(clip.name()) })?;
            (whole, self.duration) =
                (world.clip_bounds(&self.parts, clip.name())?, clip.duration());
        } else if !template.clips.is_empty() {
            world.stop(self.model)?;
        }
        let ([min, max], diagonal) = (main.unwrap_or(whole), whole[0].distance(whole[1]));
        self.centre = min.midpoint(max);
        self.stray_ratio = main.map(|_| diagonal / min.distance(max));
        self.camera.refit(Subject {
            half_size: (max - min) / 2.0,
            margin: MARGIN / self.stray_ratio.unwrap_or(1.0),
            stray_distance: main.map_or(0.0, |_| diagonal),
            turns: self.turns(),
        });
        Ok(())
    }

    fn turns(&self) -> bool {
        match self.turntable {
            Turntable::Never => false,
            Turntable::IfStill => self.duration == 0.0,
            Turntable::Always => true,
        }
    }
}

impl Arrangement for Viewer {
    fn prepare(&mut self, copies: &mut Copies, request: &DrawRequest) -> Result<Camera> {
        let angle = if self.turns() { TAU * request.turns(self.period()) } else { 0.0 };
        let transform = Affine3A::from_rotation_y(angle) * Affine3A::from_translation(-self.centre);
        // Any edit has the shadows drawn again.
        if std::mem::replace(&mut self.transform, transform) != transform {
            copies.scene.world.set_model_transform(self.model, transform)?;
        }
        Ok(match self.has_reversed_depth {
            true => self.camera.camera(request.aspect_ratio(), copies),
            false => self.camera.camera_for_fixed_point_depth(request.aspect_ratio(), copies),
        })
    }

    fn changed_flags(&self, copies: &Copies) -> Vec<Flag> {
        let clips = &copies.templates[0].clips;
        Vec::from_iter(
            (!clips.is_empty()).then(|| Flag::new("clip", clip_argument(clips, copies.clip))),
        )
    }

    fn input(&mut self, copies: &mut Copies, input: Input) -> Result<()> {
        let clip = match input {
            Input::Press(Key::NextClip) => {
                let next = copies.clip.map_or(0, |clip| clip + 1);
                (next < copies.templates[0].clips.len()).then_some(next)
            }
            Input::Press(Key::Reset) => self.clip_at_launch,
            _ => copies.clip,
        };
        if clip != copies.clip {
            self.show(copies, clip)?;
            copies.notice = clip_label(copies);
        }
        Ok(())
    }

    fn card(&self, copies: &Copies) -> Card {
        let [objects, meshes, draws] = figures(copies);
        let (subtitle, keys) = match clip_label(copies) {
            Some(clip) => (format!("{draws}. {clip}."), KEYS_WITH_CLIPS),
            None => (format!("{draws}."), KEYS),
        };
        Card {
            keys,
            backdrop: Some(BACKGROUND),
            ..Card::new(format!("{objects}. {meshes}."), subtitle)
        }
    }

    fn period(&self) -> f64 {
        match (self.turns(), self.duration) {
            (false, 0.0) => 1.0,
            (false, duration) => duration,
            (true, 0.0) => TURN_SECONDS,
            // A whole number of cycles, so that the clip and the turn come round together.
            (true, duration) => duration * (TURN_SECONDS / duration).round().max(1.0),
        }
    }

    fn is_still(&self) -> bool {
        self.duration == 0.0 && !self.turns()
    }

    fn summary(&self, copies: &Copies) -> Option<String> {
        let [objects, meshes, draws] = figures(copies);
        let triangles = counted(copies.templates[0].triangles as u64, "triangle", "triangles");
        let hint = self.stray_ratio.map_or(String::new(), |ratio| {
            let ratio = grouped(ratio.round() as u64);
            format!("\nThe view fits the main part. Far objects make the whole {ratio} times as large: zoom out to see them")
        });
        let clip = clip_label(copies).map_or(String::new(), |clip| format!("\n{clip}"));
        Some(format!("{objects}; {meshes}; {triangles}; {draws}{clip}{hint}"))
    }
}

/// What plays, if the model has clips.
fn clip_label(copies: &Copies) -> Option<String> {
    let clips = &copies.templates[0].clips;
    let count = grouped(clips.len() as u64);
    match copies.clip {
        Some(clip) => Some(format!(
            "Clip {} of {count}: {}",
            grouped(clip as u64 + 1),
            quoted(clips[clip].name())
        )),
        None => (!clips.is_empty()).then(|| "The rest pose".into()),
    }
}

fn figures(copies: &Copies) -> [String; 3] {
    let (model, DrawCounts { grouped: with, individual: without }) =
        (&copies.templates[0], copies.scene.world.draw_counts());
    [
        counted(model.part_count() as u64, "object", "objects"),
        counted(model.distinct_meshes as u64, "distinct mesh", "distinct meshes"),
        format!("{} with instancing, {} without", counted(with, "draw", "draws"), grouped(without)),
    ]
}
