use super::rules;
use crate::{
    frame::{FrameRenderer, FrameRequest, Samples},
    image_diff::{Verdict, crop},
    scenes::{
        SceneSettings,
        wave::{Camera, Settings, Technique, TechniqueChoice},
    },
};
use anyhow::Result;
use glam::DVec2;
use instanced_cubes::{
    Gpu, Picture,
    gl::{Rect, Target},
};

/// In pixels, on each axis.
const NUDGE: f64 = 1.0 / 32.0;

/// The tutorial's pictures of one view at one time. Each is drawn when it is first needed.
pub struct WaveReference<'a> {
    gpu: &'a Gpu,
    target: &'a Target,
    settings: Settings,
    time: f64,
    camera: Camera,
    tutorial: Picture,
    nudged: Vec<Picture>,
    truth: Option<Picture>,
}

impl<'a> WaveReference<'a> {
    /// With a crop in the `settings`, only that is drawn and compared.
    pub fn new(gpu: &'a Gpu, target: &'a Target, settings: Settings, time: f64) -> Result<Self> {
        // `culled` is the tutorial's cubes and shaders, less those out of view.
        let technique =
            if settings.crop.is_some() { Technique::Culled } else { Technique::Tutorial };
        let settings = Settings {
            technique: TechniqueChoice::Named(technique),
            instance_budget: u64::MAX,
            ..settings
        };
        let camera = Camera::new(&settings.view, target.size(), 1);
        let tutorial = Picture::from_fn(Default::default(), |_, _| [0; 4]);
        let mut reference =
            Self { gpu, target, settings, time, camera, tutorial, nudged: Vec::new(), truth: None };
        reference.tutorial = reference.draw(settings, Samples::One)?;
        Ok(reference)
    }

    pub fn tutorial(&self) -> &Picture {
        &self.tutorial
    }

    /// Draws the view with `renderer`, at one sample and without the overlay, and judges that.
    /// Also returns the part of the picture that was judged.
    pub fn judge(&mut self, renderer: &mut FrameRenderer) -> Result<(Verdict, Picture)> {
        let (report, picture) = renderer.capture(&FrameRequest::new(self.target, self.time))?;
        let picture = self.compared_part(&picture);
        let mut verdict = self.judge_picture(&picture)?;
        if let Some(technique) = report.drawn.technique {
            verdict.detail = format!("{technique}: {}", verdict.detail);
        }
        Ok((verdict, picture))
    }

    fn judge_picture(&mut self, picture: &Picture) -> Result<Verdict> {
        let direct = rules::direct(&self.tutorial, picture);
        if rules::is_blank(picture) && self.settings.crop.is_none() {
            return Ok(Verdict::new(false, "the frame is blank"));
        } else if direct.passed {
            return Ok(direct);
        }
        let mut failures = direct.detail;
        // A cube's top is never larger on screen than the cube.
        let top_is_tiny = self.camera.cube_width() * self.camera.forward.y.abs() < 0.5;
        if top_is_tiny && Samples::Sixteen.require_fit(self.gpu, self.target.size()).is_ok() {
            let truth =
                self.truth.take().map_or_else(|| self.draw(self.settings, Samples::Sixteen), Ok)?;
            let verdict = rules::supersampled(&self.tutorial, self.truth.insert(truth), picture);
            if verdict.passed {
                return Ok(verdict);
            }
            failures += &format!("; {}", verdict.detail);
        }
        if self.nudged.is_empty() {
            for diagonal in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
                let mut settings = self.settings;
                settings.view.target += self.camera.world_offset(DVec2::from(diagonal) * NUDGE);
                self.nudged.push(self.draw(settings, Samples::One)?);
            }
        }
        let verdict = rules::nudged(&self.tutorial, &self.nudged, picture);
        Ok(if verdict.passed {
            verdict
        } else {
            Verdict::new(false, format!("{failures}; {}", verdict.detail))
        })
    }

    fn draw(&self, settings: Settings, samples: Samples) -> Result<Picture> {
        let request = FrameRequest { samples, ..FrameRequest::new(self.target, self.time) };
        let (_, picture) =
            FrameRenderer::new(self.gpu, &SceneSettings::Wave(settings))?.capture(&request)?;
        Ok(self.compared_part(&picture))
    }

    fn compared_part(&self, picture: &Picture) -> Picture {
        let Rect { origin, size: whole } = self.camera.viewport;
        let size = self.settings.crop.unwrap_or(whole).min(whole);
        crop(picture, Rect { origin: origin + (whole - size) / 2, size })
    }
}
