//! Whether levels of detail keep the picture, for `verify` and `bench`.

use crate::{
    frame::{FrameRenderer, FrameRequest},
    image_diff::{Verdict, blocks, levels},
    scenes::{Detail, SceneSettings},
};
use anyhow::Result;
use glam::DVec3;
use instanced_cubes::{Gpu, Picture, gl::Target};
use std::num::NonZeroU32;

/// The truth has this many samples along each side of a pixel.
const TRUTH_SAMPLES: NonZeroU32 = NonZeroU32::new(3).unwrap();
const BLOCK_SIDE: u32 = 8;
const ALLOWED_LEVELS: f64 = 2.0;

/// Draws the scene with `renderer`, and holds it to the same scene at full detail. Also returns
/// those two pictures. `None` if the GPU cannot hold the truth.
pub fn judge(
    gpu: &Gpu,
    target: &Target,
    scene: &SceneSettings,
    renderer: &mut FrameRenderer,
    time: f64,
) -> Result<Option<(Verdict, [Picture; 2])>> {
    let large = target.size() * TRUTH_SAMPLES.get();
    if large.max_element() > gpu.capabilities().max_target_side {
        return Ok(None);
    }
    let full_detail =
        scene.with_copies(|copies| copies.detail = Detail { culling: true, lod_error: 0.0 });
    let mut reference = FrameRenderer::new(gpu, &full_detail)?;
    let (_, full) = reference.capture(&FrameRequest::new(target, time))?;
    let (_, truth) = reference.capture(&FrameRequest::new(&Target::new(gpu, large)?, time))?;
    let (_, picture) = renderer.capture(&FrameRequest::new(target, time))?;

    let excess = excess_distance(&truth.downsampled(TRUTH_SAMPLES), &full, &picture);
    let detail = format!(
        "{excess:.2} levels further from the truth than full detail, of {ALLOWED_LEVELS} allowed"
    );
    Ok(Some((Verdict::new(excess <= ALLOWED_LEVELS, detail), [full, picture])))
}

/// The mean over the blocks that are not plain background, which is taken from the top-left pixel.
fn excess_distance(truth: &Picture, full: &Picture, picture: &Picture) -> f64 {
    let (mut excess, mut counted) = (0.0, 0.0f64);
    for block in blocks(truth.size(), BLOCK_SIDE) {
        if [truth, picture]
            .iter()
            .any(|of| block.clone().any(|index| of.pixels()[index] != truth.pixels()[0]))
        {
            let mean = |of: &Picture| {
                block.clone().map(|index| levels(of.pixels()[index])).sum::<DVec3>()
                    / block.clone().count() as f64
            };
            let distance = |of: &Picture| (mean(of) - mean(truth)).abs().max_element();
            (excess, counted) = (excess + distance(picture) - distance(full), counted + 1.0);
        }
    }
    excess / counted.max(1.0)
}
