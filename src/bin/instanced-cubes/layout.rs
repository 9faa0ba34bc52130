//! How the original divides its frame. Other sizes keep these proportions.

use glam::{UVec2, Vec2};
use instanced_cubes::gl::Rect;
use std::ops::Range;

pub const FRAME: UVec2 = UVec2::new(1280, 800);

const FOOTER_ROWS: u32 = 70;
const SCENE_ROWS: u32 = 605;

/// The top-left corner of the subtitle, and the bottom-right of the room that it takes.
pub const SUBTITLE: [Vec2; 2] = [Vec2::new(47.0, 136.0), Vec2::new(504.0, 160.0)];

/// Where the wave is drawn.
pub fn scene_viewport(frame: UVec2) -> Rect {
    let scaled = |rows: u32| (rows * frame.y + FRAME.y / 2) / FRAME.y;
    Rect {
        origin: UVec2::new(0, scaled(FOOTER_ROWS)),
        size: UVec2::new(frame.x, scaled(SCENE_ROWS).max(1)),
    }
}

/// The same rows, counted from the top as a picture's are.
pub fn scene_rows(frame: UVec2) -> Range<u32> {
    let viewport = scene_viewport(frame);
    let bottom = frame.y - viewport.origin.y;
    bottom - viewport.size.y..bottom
}

/// The overlay's pixels for each pixel of the original's.
pub fn overlay_scale(frame: UVec2) -> f32 {
    (frame.as_vec2() / FRAME.as_vec2()).min_element()
}
