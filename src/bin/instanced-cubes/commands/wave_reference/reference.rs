use super::rules;
use crate::{
    frame::{FrameRenderer, FrameRequest, Samples},
    image_diff::{Verdict, crop},
    scenes::{
        SceneSettings, TechniqueUsed,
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

/// Further tries, each a shift of both pictures and a smaller nudge, in pixels. Neither hides a
/// real fault, and each undoes a coincidence. Where cubes line up with the pixels, whole rows of
/// edges can pass exactly through pixel centres, and a ray and a rasteriser break such ties
/// differently. And on a cube about a pixel wide, the usual nudge steps right over the bright rim.
const RETRIES: [([f64; 2], f64); 3] = [
    ([0.371, 0.213], 1.0 / 128.0),
    ([-0.157, 0.439], 1.0 / 256.0),
    ([-0.293, -0.337], 1.0 / 128.0),
];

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
        reference.tutorial = reference.draw(settings, Samples::One)?.1;
        Ok(reference)
    }

    pub fn tutorial(&self) -> &Picture {
        &self.tutorial
    }

    /// Draws the view with `technique`, at one sample and without the overlay, and checks that.
    /// Also returns the part of the picture that was checked.
    pub fn check(&mut self, technique: TechniqueChoice) -> Result<(Verdict, Picture)> {
        let (used, picture) = self.draw(Settings { technique, ..self.settings }, Samples::One)?;
        let mut verdict = self.check_picture(&picture, NUDGE)?;
        for (shift, nudge) in RETRIES {
            if verdict.passed || rules::is_blank(&picture) {
                break;
            }
            let mut shifted =
                Self::new(self.gpu, self.target, self.shifted(shift.into()), self.time)?;
            let (_, picture) =
                shifted.draw(Settings { technique, ..shifted.settings }, Samples::One)?;
            if let Verdict { passed: true, detail } = shifted.check_picture(&picture, nudge)? {
                verdict = Verdict::new(true, format_args!("with both shifted, {detail}"));
            }
        }
        if let Some(used) = used {
            verdict.detail = format!("{used}: {}", verdict.detail);
        }
        Ok((verdict, picture))
    }

    fn shifted(&self, pixels: DVec2) -> Settings {
        let mut settings = self.settings;
        settings.view.target += self.camera.world_offset(pixels);
        settings
    }

    fn check_picture(&mut self, picture: &Picture, nudge: f64) -> Result<Verdict> {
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
            let truth = match self.truth.take() {
                Some(truth) => truth,
                None => self.draw(self.settings, Samples::Sixteen)?.1,
            };
            let verdict = rules::supersampled(&self.tutorial, self.truth.insert(truth), picture);
            if verdict.passed {
                return Ok(verdict);
            }
            failures += &format!("; {}", verdict.detail);
        }
        if self.nudged.is_empty() {
            for diagonal in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
                self.nudged
                    .push(self.draw(self.shifted(DVec2::from(diagonal) * nudge), Samples::One)?.1);
            }
        }
        let verdict = rules::nudged(&self.tutorial, &self.nudged, picture);
        Ok(if verdict.passed {
            verdict
        } else {
            Verdict::new(false, format!("{failures}; {}", verdict.detail))
        })
    }

    fn draw(
        &self,
        settings: Settings,
        samples: Samples,
    ) -> Result<(Option<TechniqueUsed>, Picture)> {
        let request = FrameRequest { samples, ..FrameRequest::new(self.target, self.time) };
        let (report, picture) =
            FrameRenderer::new(self.gpu, &SceneSettings::Wave(settings))?.capture(&request)?;
        Ok((report.drawn.technique, self.compared_part(&picture)))
    }

    fn compared_part(&self, picture: &Picture) -> Picture {
        let Rect { origin, size: whole } = self.camera.viewport;
        let size = self.settings.crop.unwrap_or(whole).min(whole);
        crop(picture, Rect { origin: origin + (whole - size) / 2, size })
    }
}
