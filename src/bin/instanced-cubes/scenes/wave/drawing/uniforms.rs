//! What the program tells the wave's shaders.

use crate::scenes::wave::{choice::Plan, field::last_cell, techniques::point_size};
use glam::{DVec2, DVec3};
use instanced_cubes::gl::BoundProgram;

/// Both of the wave's terms are back where they began after this many seconds.
pub const PERIOD: f64 = 10.0 * std::f64::consts::PI;

/// Higher than this, no cube is in view, and a shader's products could overflow.
const MAX_AMPLITUDE: f64 = 1e20;

/// Stands in for 0 in a direction that a shader divides by. Over the whole field it bends a ray
/// by less than a float can show.
const MIN_SLOPE: f64 = 1e-12;

/// Sets every uniform that the two modes share. A technique ignores those it has no use for.
pub fn set(program: &BoundProgram, plan: &Plan, time: f64) {
    let (camera, settings) = (&plan.camera, &plan.inputs.settings);
    // Wrapped while it is still an f64: as an f32, a long run's time would advance in jerks.
    program.set("time", (time % PERIOD) as f32);
    program.set("amplitude", settings.amplitude.clamp(-MAX_AMPLITUDE, MAX_AMPLITUDE) as f32);
    program.set("camera", camera.view_projection());
    program.set("last_cell", last_cell(settings.view.grid) as f32);
    program.set("step_signs", plan.order.step_signs(camera).as_vec2());
    program.set("away", camera.away().as_vec3());

    let forward = camera.forward.abs().max(DVec3::splat(MIN_SLOPE)) * camera.away();
    let (pixel, viewport) = (camera.pixel_size(), camera.viewport.size.as_vec2());
    program.set("forward", forward.as_vec3());
    program.set("inverse_forward", forward.recip().as_vec3());
    program.set("viewport_centre", camera.viewport_centre().as_vec2());
    program.set("centre_ray", camera.world_offset(camera.centre / pixel).as_vec3());
    program.set("pixel_right", camera.world_offset(DVec2::X).as_vec3());
    program.set("pixel_up", camera.world_offset(DVec2::Y).as_vec3());
    program.set("box_margin", (pixel.max_element() / 8.0) as f32);
    let point_size = point_size(camera) as f32;
    program.set("point_size", point_size);
    program.set("point_reach", point_size / viewport);
}
