//! How every camera answers the pointer.

use glam::{DVec3, Vec2};
use std::{f64::consts::FRAC_PI_2, ops::RangeInclusive};

pub const ZOOMS: RangeInclusive<f64> = 0.001..=1e6;
pub const ZOOM_PER_NOTCH: f64 = 1.25;

/// The direction toward a left-handed camera once the pointer has dragged it by `pixels`. It
/// stops short of the poles.
pub fn turned(toward_eye: DVec3, pixels: Vec2) -> DVec3 {
    const RADIANS_PER_PIXEL: f64 = 0.005;
    const STEEPEST: f64 = FRAC_PI_2 - 0.001;
    let turn = pixels.as_dvec2() * RADIANS_PER_PIXEL;
    let bearing = toward_eye.x.atan2(-toward_eye.z) - turn.x;
    let elevation = (toward_eye.y.clamp(-1.0, 1.0).asin() + turn.y).clamp(-STEEPEST, STEEPEST);
    let level = elevation.cos();
    DVec3::new(level * bearing.sin(), elevation.sin(), -level * bearing.cos())
}

/// Of length 1. It is scaled first, so that squaring neither overflows nor vanishes.
pub fn unit(direction: DVec3) -> DVec3 {
    (direction / direction.abs().max_element()).normalize()
}
