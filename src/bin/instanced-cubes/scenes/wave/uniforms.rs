//! What the wave's shaders and the program tell each other.

use super::{grid::last_cell, plan::Plan, technique::point_size};
use anyhow::{Context, Result};
use glam::DVec3;
use instanced_cubes::gl::{BoundProgram, Capabilities, ShaderSet};

/// Both of the wave's terms are back where they began after this many seconds.
pub const PERIOD: f64 = 10.0 * std::f64::consts::PI;

/// Higher than this, no cube is in view, and a shader's products could overflow.
const MAX_AMPLITUDE: f64 = 1e20;

/// Stands in for 0 in a direction that a shader divides by. Over the whole field it bends a ray
/// by less than a float can show.
const LEAST_SLOPE: f64 = 1e-12;

/// With the slack that `tile_box.glsl` adds, this is under half the gap between two cubes.
const MAX_SNAP_SLACK: f64 = 0.08;

/// Sets every uniform that the two modes share. A technique ignores those it has no use for.
pub fn set(program: &BoundProgram, plan: &Plan, driver: &Capabilities, time: f64) {
    let (camera, settings) = (&plan.camera, &plan.brief.settings);
    // Wrapped while it is still an f64: as an f32, a long run's time would advance in jerks.
    program.set("time", (time % PERIOD) as f32);
    program.set("amplitude", settings.amplitude.clamp(-MAX_AMPLITUDE, MAX_AMPLITUDE) as f32);
    program.set("camera", camera.view_projection());
    program.set("last_cell", last_cell(settings.view.grid) as f32);
    program.set("march", plan.order.march(camera).as_vec2());
    program.set("away", camera.away().as_vec3());

    let forward = camera.forward.abs().max(DVec3::splat(LEAST_SLOPE)) * camera.away();
    let (pixel, viewport) = (camera.pixel_size(), camera.viewport.size.as_vec2());
    program.set("forward", forward.as_vec3());
    program.set("inverse_forward", forward.recip().as_vec3());
    program.set("view_centre", camera.viewport.origin.as_vec2() + viewport / 2.0);
    program.set("pixel_right", (camera.right * pixel.x).as_vec3());
    program.set("pixel_up", (camera.up * pixel.y).as_vec3());
    program.set("half_viewport", viewport / 2.0);
    let subpixels = f64::from(driver.subpixel_bits).exp2();
    program.set("subpixels", subpixels as f32);
    program.set("snap_slack", (pixel.length() * 0.6 / subpixels).min(MAX_SNAP_SLACK) as f32);
    program.set("box_margin", (pixel.max_element() / 8.0) as f32);
    let point_size = point_size(camera) as f32;
    program.set("point_size", point_size);
    program.set("point_reach", point_size / viewport);
}

/// `WAVE_REACH`, read from the shader so that culling follows an edited wave.
pub fn wave_reach(shaders: &ShaderSet) -> Result<f64> {
    let declared = |line: &str| {
        let (_, value) =
            line.trim_start().strip_prefix("const float WAVE_REACH")?.split_once('=')?;
        value.split(';').next()?.trim().trim_end_matches(['f', 'F']).parse::<f64>().ok()
    };
    let reach = shaders.stage("cubes.vert").and_then(|text| text.lines().find_map(declared));
    reach.filter(|reach| (0.0..=1e6).contains(reach)).context(
        "wave.glsl must have a line `const float WAVE_REACH = N;`, with a number from 0 to 1e6",
    )
}
