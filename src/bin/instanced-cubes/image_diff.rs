//! Measures of how far apart two pictures of one size are.

use crate::text::counted;
use glam::{DVec3, UVec2};
use instanced_cubes::{Picture, gl::Rect};
use std::fmt;

/// The outcome of a check, and the figures behind it.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub passed: bool,
    pub detail: String,
}

impl Verdict {
    pub fn new(passed: bool, detail: impl fmt::Display) -> Self {
        Self { passed, detail: detail.to_string() }
    }
}

/// The greatest difference in any channel.
pub fn distance(a: [u8; 4], b: [u8; 4]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

pub fn levels([red, green, blue, _]: [u8; 4]) -> DVec3 {
    DVec3::new(red.into(), green.into(), blue.into())
}

/// The pixels that are more than `levels` apart.
pub fn count_apart(a: &Picture, b: &Picture, levels: u8) -> u64 {
    a.pixels().iter().zip(b.pixels()).filter(|&(&a, &b)| distance(a, b) > levels).count() as u64
}

/// The rule for one mode against the other.
pub fn identical(a: &Picture, b: &Picture) -> Verdict {
    let differing = if a == b { 0 } else { count_apart(a, b, 0) };
    Verdict::new(differing == 0, format_args!("{} apart", counted(differing, "pixel", "pixels")))
}

pub fn is_one_color(picture: &Picture) -> bool {
    picture.pixels().iter().all(|pixel| Some(pixel) == picture.pixels().first())
}

/// The part of `picture` in `area`, which counts from the bottom as GL does.
pub fn crop(picture: &Picture, area: Rect) -> Picture {
    let top = picture.size().y - area.origin.y - area.size.y;
    Picture::from_fn(area.size, |x, y| picture.pixel(area.origin.x + x, top + y))
}

/// The pixels of each square block of a picture, as indices. Blocks at the edges may be smaller.
pub fn blocks(size: UVec2, side: u32) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
    let starts = move |length: u32| (0..length).step_by(side as usize);
    starts(size.y).flat_map(move |top| {
        starts(size.x).map(move |left| {
            let row = move |y: u32| {
                (left..size.x.min(left + side)).map(move |x| (y * size.x + x) as usize)
            };
            (top..size.y.min(top + side)).flat_map(row)
        })
    })
}

/// `base` in dim grey, with each pixel that `differs` in bright pink.
pub fn marked(base: &Picture, differs: impl Fn(u32, u32) -> bool) -> Picture {
    Picture::from_fn(base.size(), |x, y| {
        let [red, green, blue, _] = base.pixel(x, y);
        let grey = red / 8 + green / 4 + blue / 16;
        if differs(x, y) { [255, 40, 200, 255] } else { [grey, grey, grey, 255] }
    })
}
