//! A wrong picture is not timed.

use super::{results::Checked, runner::Runner, series::Method};
use crate::{
    commands::{blank_scene, detail_reference::DetailReference, wave_reference::WaveReference},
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
use std::time::Instant;

/// Enough pixels for the means of the supersampled rule to settle.
const MIDDLE: UVec2 = UVec2::splat(160);
/// The tutorial's picture, and its four nudged copies or its supersampled one.
const REFERENCE_FRAMES: f64 = 5.0;
/// The picture rule draws full detail three times, which mostly costs its triangles.
const FULL_DETAIL_FRAMES: f64 = 3.0;
/// Its five pictures have 43 samples for each pixel in all, and cost about as much as this many
/// frames with levels. To fit it again, time `verify --scene field --count 10` against its frame.
const LEVELS_FRAMES: f64 = 32.0;
/// Two of the picture rule's larger blocks.
const STRIP_STEP: u32 = 32;

pub struct PictureCheck<'a> {
    pub gpu: &'a Gpu,
    pub target: &'a Target,
    pub scene: &'a SceneSettings,
    pub time: f64,
    /// The time that the reference pictures may take.
    pub budget_ms: f64,
    /// The predicted frames of the baseline, and of full detail with culling.
    pub baseline_ms: Option<f64>,
    pub full_detail_ms: Option<f64>,
}

impl PictureCheck<'_> {
    pub fn run(&self, runners: &mut [Runner]) -> Result<()> {
        let (wave_checked, mut reference) = self.reference()?;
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
                    (wave_checked, reference.check(technique)?.0)
                }
                (None, Method::Wave(_), None) => (Checked::Nothing, self.not_blank(runner)?),
                (None, Method::Levels, _) => self.check_levels(runner)?,
            };
            (runner.checked, runner.fault) = (checked, (!verdict.passed).then_some(verdict.detail));
        }
        Ok(())
    }

    /// Checks as wide a strip of the frame as there is time for.
    fn check_levels(&self, runner: &mut Runner) -> Result<(Checked, Verdict)> {
        let not_blank = self.not_blank(runner)?;
        if !not_blank.passed {
            return Ok((Checked::Whole, not_blank));
        }
        let started = Instant::now();
        runner.renderer.render_to_completion(&FrameRequest::new(self.target, self.time))?;
        let whole_ms = FULL_DETAIL_FRAMES * self.full_detail_ms.unwrap_or(0.0)
            + LEVELS_FRAMES * 1e3 * started.elapsed().as_secs_f64();
        let frame = self.target.size();
        let Some(width) = strip_width(frame.x, self.budget_ms / whole_ms) else {
            return Ok((Checked::Nothing, not_blank));
        };
        let mut reference = DetailReference::new(self.gpu, self.scene)?;
        let check = reference.check(&mut runner.renderer, self.time, frame, width)?;
        let checked = match (check.is_reduced, width < frame.x) {
            (true, _) => Checked::Reduced,
            (false, true) => Checked::Middle,
            (false, false) => Checked::Whole,
        };
        Ok((checked, check.verdict))
    }

    fn reference(&self) -> Result<(Checked, Option<WaveReference<'_>>)> {
        let &SceneSettings::Wave(whole) = self.scene else {
            return Ok((Checked::Nothing, None));
        };
        let middle = wave::Settings { crop: Some(MIDDLE), ..whole };
        let share = middle.cubes_in_view(self.target.size()) as f64 / whole.cube_count() as f64;
        let baseline_frames = self.baseline_ms.map_or(f64::INFINITY, |ms| self.budget_ms / ms);
        let (checked, settings) = match baseline_frames / REFERENCE_FRAMES {
            1.0.. => (Checked::Whole, whole),
            affordable if affordable >= share => (Checked::Middle, middle),
            _ => return Ok((Checked::Nothing, None)),
        };
        Ok((checked, Some(WaveReference::new(self.gpu, self.target, settings, self.time)?)))
    }

    fn not_blank(&self, runner: &mut Runner) -> Result<Verdict> {
        let &Self { gpu, scene, target, time, .. } = self;
        let fault = blank_scene::find_fault(gpu, scene, &mut runner.renderer, target, time)?;
        Ok(Verdict::new(fault.is_none(), format_args!("it is {}", fault.unwrap_or_default())))
    }
}

/// About `share` of a frame's width, in whole blocks. `None` if that is too narrow to check.
fn strip_width(frame_width: u32, share: f64) -> Option<u32> {
    if share >= 1.0 {
        return Some(frame_width);
    }
    let width = (share * f64::from(frame_width)) as u32 / STRIP_STEP * STRIP_STEP;
    (width > 0).then_some(width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_is_as_wide_as_there_is_time_for() {
        let widths = [f64::INFINITY, 1.0, 0.26, 0.01, -1.0].map(|share| strip_width(1000, share));
        assert_eq!(widths, [Some(1000), Some(1000), Some(256), None, None]);
    }
}
