//! Holds levels of detail to the picture rule, for `verify` and `bench`.

use crate::{
    frame::{FrameRenderer, FrameRequest, Samples, target_for},
    image_diff::Verdict,
    scenes::{Detail, SceneSettings},
};
use anyhow::Result;
use glam::UVec2;
use instanced_cubes::{
    Gpu, Picture,
    picture_rule::{self, EVERYWHERE_ALLOWANCE, OVERALL_ALLOWANCE, TRUTH_SAMPLES_PER_SIDE},
};

/// A scene at full detail.
pub struct DetailReference {
    gpu: Gpu,
    scene: SceneSettings,
    renderer: FrameRenderer,
}

pub struct DetailCheck {
    pub verdict: Verdict,
    /// The frame was too large for 16 samples, so a smaller one was checked.
    pub is_reduced: bool,
    /// Full detail and the levels, at 16 samples.
    pub pictures: [Picture; 2],
}

impl DetailReference {
    pub fn new(gpu: &Gpu, scene: &SceneSettings) -> Result<Self> {
        let scene = scene.with_copies(|it| it.detail = Detail { culling: true, lod_error: 0.0 });
        Ok(Self { gpu: gpu.clone(), renderer: FrameRenderer::new(gpu, &scene)?, scene })
    }

    /// Checks what `levels` draws in an upright strip, `width` pixels wide, through the middle of
    /// a `frame`. Such a strip holds copies at every distance, and culling leaves out the rest.
    pub fn check(
        &mut self,
        levels: &mut FrameRenderer,
        time: f64,
        frame: UVec2,
        width: u32,
    ) -> Result<DetailCheck> {
        let (gpu, strip) = (&self.gpu, frame.with_x(width));
        let mut size = strip;
        let fits = |size| {
            Samples::Sixteen.limited(gpu, size) == Samples::Sixteen
                && Samples::Sixteen.fit_one_target(gpu, size)
        };
        while !fits(size) && size != UVec2::ONE {
            size = (size / 2).max(UVec2::ONE);
        }
        let capture = |renderer: &mut FrameRenderer, size, samples| -> Result<Picture> {
            let target = target_for(gpu, &self.scene, size)?;
            let width_share = width as f32 / frame.x as f32;
            let request = FrameRequest {
                allows_shadows: false,
                samples,
                width_share,
                ..FrameRequest::new(&target, time)
            };
            let (_, picture) = renderer.capture(&request)?;
            renderer.release_targets();
            Ok(picture)
        };
        let full = &mut self.renderer;
        let truth = capture(full, size * TRUTH_SAMPLES_PER_SIDE.get(), Samples::One)?;
        let overall = picture_rule::overall_error(
            &truth.downsampled(TRUTH_SAMPLES_PER_SIDE),
            &capture(full, size, Samples::One)?,
            &capture(levels, size, Samples::One)?,
        )?;
        let pictures =
            [capture(full, size, Samples::Sixteen)?, capture(levels, size, Samples::Sixteen)?];
        let worst = picture_rule::worst_block(&pictures[0], &pictures[1])?;

        let mut detail = format!(
            "overall {overall:.2} of {OVERALL_ALLOWANCE} allowed; \
             worst block {:.1} of {EVERYWHERE_ALLOWANCE} allowed, at {},{}",
            worst.error, worst.origin.x, worst.origin.y
        );
        let is_reduced = size != strip;
        if is_reduced {
            detail += &format!("; checked at {}x{}, so that 16 samples fit", size.x, size.y);
        }
        let passed = overall <= OVERALL_ALLOWANCE && worst.error <= EVERYWHERE_ALLOWANCE;
        Ok(DetailCheck { verdict: Verdict::new(passed, detail), is_reduced, pictures })
    }
}
