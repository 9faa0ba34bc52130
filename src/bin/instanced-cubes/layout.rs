//! How the original divides its frame. Other sizes keep these proportions.

use glam::UVec2;
use instanced_cubes::gl::Rect;

pub const FRAME: UVec2 = UVec2::new(1280, 800);

const FOOTER_ROWS: u32 = 70;
const SCENE_ROWS: u32 = 605;

/// The longest side of a frame.
pub const MAX_FRAME_SIDE: u32 = 8192;

/// Where the wave is drawn.
pub fn scene_viewport(frame: UVec2) -> Rect {
    let scaled = |rows: u32| (rows * frame.y + FRAME.y / 2) / FRAME.y;
    Rect {
        origin: UVec2::new(0, scaled(FOOTER_ROWS)),
        size: UVec2::new(frame.x, scaled(SCENE_ROWS).max(1)),
    }
}

/// The overlay's pixels for each pixel of the original's.
pub fn overlay_scale(frame: UVec2) -> f32 {
    (frame.as_vec2() / FRAME.as_vec2()).min_element()
}
