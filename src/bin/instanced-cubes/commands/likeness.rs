//! When two pictures count as the same.

use crate::{layout, scenes::wave::BACKGROUND, text::counted};
use glam::UVec2;
use instanced_cubes::Picture;

/// Edges, and places where the original's back faces win a depth tie, may differ this much.
pub const ALLOWED_PIXELS: u64 = 60;
const ALLOWED_SHARE: f64 = 0.02;
const BLOCK_SIDE: u32 = 8;
const ALLOWED_BLOCK_LEVELS: f64 = 2.0;

#[derive(Clone)]
pub struct Verdict {
    pub passed: bool,
    pub detail: String,
}

/// The greatest difference in any channel.
pub fn gap(a: [u8; 4], b: [u8; 4]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// The pixels that are more than `levels` apart.
pub fn count_apart(a: &Picture, b: &Picture, levels: u8) -> u64 {
    a.pixels().iter().zip(b.pixels()).filter(|&(&a, &b)| gap(a, b) > levels).count() as u64
}

/// Tells the wave's pixels from those where the overlay writes.
pub fn scene_mask(frame: UVec2) -> impl Fn(u32, u32) -> bool {
    let rows = layout::scene_rows(frame);
    let [from, to] = layout::SUBTITLE.map(|corner| corner * layout::overlay_scale(frame));
    let (from, to) = (from.floor().as_uvec2().saturating_sub(UVec2::ONE), to.ceil().as_uvec2());
    move |x, y| rows.contains(&y) && !((from.x..to.x).contains(&x) && (from.y..to.y).contains(&y))
}

pub fn scene_pixels(frame: UVec2) -> impl Iterator<Item = (u32, u32)> {
    let in_scene = scene_mask(frame);
    let all = (0..frame.y).flat_map(move |y| (0..frame.x).map(move |x| (x, y)));
    all.filter(move |&(x, y)| in_scene(x, y))
}

/// Whether the scene is all one colour.
pub fn is_blank(picture: &Picture) -> bool {
    let mut colors = scene_pixels(picture.size()).map(|(x, y)| picture.pixel(x, y));
    let first = colors.next();
    colors.all(|color| Some(color) == first)
}

fn is_cube(pixel: [u8; 4]) -> bool {
    pixel[..3] != BACKGROUND
}

/// The rule for one mode against the other.
pub fn identical(a: &Picture, b: &Picture) -> Verdict {
    let differing = count_apart(a, b, 0);
    Verdict {
        passed: differing == 0,
        detail: format!("{} apart", counted(differing, "pixel", "pixels")),
    }
}

/// The rule for any technique against `tutorial`, whose cubes are `cube_width` pixels wide.
pub fn same_wave(tutorial: &Picture, other: &Picture, cube_width: f64) -> Verdict {
    let covered = |picture: &Picture| {
        scene_pixels(picture.size()).filter(|&(x, y)| is_cube(picture.pixel(x, y))).count()
    };
    if covered(other) == 0 {
        return Verdict { passed: false, detail: "the frame is blank".into() };
    }
    if cube_width < 0.5 {
        let levels = mean_block_gap(tutorial, other);
        let detail = format!("blocks {levels:.2} levels apart, of {ALLOWED_BLOCK_LEVELS} allowed");
        return Verdict { passed: levels <= ALLOWED_BLOCK_LEVELS, detail };
    }
    let differing = count_apart(tutorial, other, 1);
    let allowed = ALLOWED_PIXELS.max((covered(tutorial) as f64 * ALLOWED_SHARE) as u64);
    let detail = format!("{} apart, of {allowed} allowed", counted(differing, "pixel", "pixels"));
    Verdict { passed: differing <= allowed, detail }
}

/// Below half a pixel, rounding decides which cube a pixel shows. So this compares the averages
/// of blocks, over the blocks that cubes touch.
fn mean_block_gap(a: &Picture, b: &Picture) -> f64 {
    #[derive(Clone, Default)]
    struct Block {
        surplus: glam::IVec3,
        pixels: u32,
        touched: bool,
    }
    let across = a.size().x.div_ceil(BLOCK_SIDE);
    let mut blocks = vec![Block::default(); (across * a.size().y.div_ceil(BLOCK_SIDE)) as usize];
    for (x, y) in scene_pixels(a.size()) {
        let block = &mut blocks[(y / BLOCK_SIDE * across + x / BLOCK_SIDE) as usize];
        let (a, b) = (a.pixel(x, y), b.pixel(x, y));
        block.surplus += glam::IVec3::from([0, 1, 2].map(|i| i32::from(a[i]) - i32::from(b[i])));
        block.pixels += 1;
        block.touched |= is_cube(a) || is_cube(b);
    }
    blocks.retain(|block| block.touched);
    let gap =
        |block: &Block| f64::from(block.surplus.abs().max_element()) / f64::from(block.pixels);
    blocks.iter().map(gap).sum::<f64>() / blocks.len().max(1) as f64
}

/// `base` in dim grey, with each pixel that `differs` in bright pink.
pub fn marked(base: &Picture, differs: impl Fn(u32, u32) -> bool) -> Picture {
    Picture::from_fn(base.size(), |x, y| {
        let [red, green, blue, _] = base.pixel(x, y);
        let grey = red / 8 + green / 4 + blue / 16;
        if differs(x, y) { [255, 40, 200, 255] } else { [grey, grey, grey, 255] }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(paint: impl Fn(u32, u32) -> Option<u8>) -> Picture {
        let [red, green, blue] = BACKGROUND;
        Picture::from_fn(layout::FRAME, |x, y| {
            match paint(x, y).filter(|_| (300..400).contains(&y)) {
                Some(level) => [level, level, level, 255],
                None => [red, green, blue, 255],
            }
        })
    }

    #[test]
    fn two_percent_of_the_covered_pixels_may_differ() {
        let with_stray =
            |columns| frame(|x, _| (x < 1000).then_some(if x < columns { 102 } else { 101 }));
        let plain = frame(|x, _| (x < 1000).then_some(100));
        assert!(same_wave(&plain, &with_stray(20), 20.0).passed);
        assert!(!same_wave(&plain, &with_stray(21), 20.0).passed);
    }

    #[test]
    fn tiny_cubes_may_move_within_a_block_but_not_change_its_average() {
        let checks = |shift, level| frame(move |x, y| ((x + y + shift) % 2 == 0).then_some(level));
        assert!(same_wave(&checks(0, 200), &checks(1, 200), 0.4).passed);
        assert!(!same_wave(&checks(0, 200), &checks(1, 200), 0.6).passed);
        assert!(!same_wave(&checks(0, 200), &checks(1, 206), 0.4).passed);
    }

    #[test]
    fn a_blank_frame_always_fails() {
        let (speck, blank) = (frame(|x, y| (x == 9 && y == 350).then_some(99)), frame(|_, _| None));
        assert!(!same_wave(&speck, &blank, 1.0).passed);
        assert!(!same_wave(&blank, &blank, 1.0).passed);
    }
}
