//! A wrong picture is not timed.

use super::{results::Checked, runner::Runner, series::Method};
use crate::{
    commands::{detail_reference, wave_reference::WaveReference},
    frame::FrameRequest,
    image_diff::{self, Verdict},
    scenes::{
        SceneSettings,
        wave::{self, Technique, TechniqueChoice},
    },
};
use anyhow::Result;
use glam::UVec2;
use instanced_cubes::{Gpu, gl::Target};

/// Enough pixels for the means of the supersampled rule to settle.
const MIDDLE: UVec2 = UVec2::splat(160);
/// The tutorial's picture, and its four nudged copies or its supersampled one.
const REFERENCE_FRAMES: f64 = 5.0;

pub struct PictureCheck<'a> {
    pub gpu: &'a Gpu,
    pub target: &'a Target,
    pub scene: &'a SceneSettings,
    pub time: f64,
}

impl PictureCheck<'_> {
    /// `baseline_frames` is how many of the baseline's frames there is time for.
    pub fn run(&self, runners: &mut [Runner], baseline_frames: f64) -> Result<()> {
        let (wave_checked, mut reference) = self.reference(baseline_frames)?;
        for index in 0..runners.len() {
            let (earlier, [runner, ..]) = runners.split_at_mut(index) else { break };
            let twin = earlier.iter().find(|other| other.series.is_twin_of(runner.series));
            let (checked, verdict) = match (twin, runner.series.method, &mut reference) {
                (Some(Runner { fault: Some(fault), .. }), ..) => {
                    (Checked::Whole, Verdict::new(false, fault))
                }
                (Some(twin), ..) => {
                    (twin.checked, image_diff::identical(&twin.picture, &runner.picture))
                }
                // These are the references.
                (
                    None,
                    Method::Plain
                    | Method::Culled
                    | Method::Wave(TechniqueChoice::Named(Technique::Tutorial)),
                    _,
                ) => (Checked::Whole, self.not_blank(runner)?),
                (None, Method::Wave(technique), Some(reference)) => {
                    (wave_checked, reference.judge(technique)?.0)
                }
                (None, Method::Wave(_), None) => (Checked::Nothing, self.not_blank(runner)?),
                (None, Method::Levels, _) => self.judge_levels(runner, baseline_frames)?,
            };
            (runner.checked, runner.fault) = (checked, (!verdict.passed).then_some(verdict.detail));
        }
        Ok(())
    }

    fn judge_levels(
        &self,
        runner: &mut Runner,
        baseline_frames: f64,
    ) -> Result<(Checked, Verdict)> {
        // Full detail and the truth are two frames, and culling makes each cheaper than the baseline's.
        if baseline_frames >= 2.0
            && let Some((verdict, _)) = detail_reference::judge(
                self.gpu,
                self.target,
                self.scene,
                &mut runner.renderer,
                self.time,
            )?
        {
            return Ok((Checked::Whole, verdict));
        }
        Ok((Checked::Nothing, self.not_blank(runner)?))
    }

    fn reference(&self, baseline_frames: f64) -> Result<(Checked, Option<WaveReference<'_>>)> {
        let &SceneSettings::Wave(whole) = self.scene else {
            return Ok((Checked::Nothing, None));
        };
        let middle = wave::Settings { crop: Some(MIDDLE), ..whole };
        let share = middle.cubes_in_view(self.target.size()) as f64 / whole.cube_count() as f64;
        let (checked, settings) = match baseline_frames / REFERENCE_FRAMES {
            1.0.. => (Checked::Whole, whole),
            affordable if affordable >= share => (Checked::Middle, middle),
            _ => return Ok((Checked::Nothing, None)),
        };
        Ok((checked, Some(WaveReference::new(self.gpu, self.target, settings, self.time)?)))
    }

    fn not_blank(&self, runner: &mut Runner) -> Result<Verdict> {
        let (_, scene_alone) =
            runner.renderer.capture(&FrameRequest::new(self.target, self.time))?;
        Ok(Verdict::new(!image_diff::is_one_color(&scene_alone), "the scene is blank"))
    }
}
