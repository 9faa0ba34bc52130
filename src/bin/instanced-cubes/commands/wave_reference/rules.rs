//! The three ways in which a picture can match the tutorial's, as plain arithmetic.

use crate::{
    image_diff::{Verdict, blocks, count_apart, distance, levels},
    scenes::BACKGROUND,
    text::counted,
};
use glam::DVec3;
use instanced_cubes::Picture;

const ALLOWED_PIXELS: u64 = 60;
const ALLOWED_SHARE: f64 = 0.02;
const ALLOWED_DISTANCE_RATIO: f64 = 1.05;
const BLOCK_SIDE: u32 = 32;
const ALLOWED_BLOCK_LEVELS: f64 = 5.0;
const ALLOWED_MEAN_COLOR_LEVELS: f64 = 2.0;

fn is_cube(pixel: &[u8; 4]) -> bool {
    pixel[..3] != BACKGROUND
}

pub fn is_blank(picture: &Picture) -> bool {
    !picture.pixels().iter().any(is_cube)
}

/// Few pixels are more than a level from the tutorial's.
pub fn direct(tutorial: &Picture, picture: &Picture) -> Verdict {
    within_allowance(tutorial, count_apart(tutorial, picture, 1), "apart")
}

/// Few pixels are more than a level outside the range of the tutorial's and its `nudged` copies'.
pub fn nudged(tutorial: &Picture, nudged: &[Picture], picture: &Picture) -> Verdict {
    let is_outside = |&(index, pixel): &(usize, &[u8; 4])| {
        let others = || nudged.iter().chain([tutorial]).map(|other| other.pixels()[index]);
        (0..3).any(|channel| {
            others().all(|other| other[channel].saturating_add(1) < pixel[channel])
                || others().all(|other| pixel[channel].saturating_add(1) < other[channel])
        })
    };
    let outside = picture.pixels().iter().enumerate().filter(is_outside).count() as u64;
    within_allowance(tutorial, outside, "outside the nudged range")
}

fn within_allowance(tutorial: &Picture, differing: u64, how: &str) -> Verdict {
    let covered = tutorial.pixels().iter().filter(|pixel| is_cube(pixel)).count();
    let allowed = ALLOWED_PIXELS.max((covered as f64 * ALLOWED_SHARE) as u64);
    let pixels = counted(differing, "pixel", "pixels");
    Verdict::new(differing <= allowed, format_args!("{pixels} {how}, of {allowed} allowed"))
}

/// The picture is about as close to the supersampled `truth` as the tutorial's is.
pub fn supersampled(tutorial: &Picture, truth: &Picture, picture: &Picture) -> Verdict {
    let error =
        |of: &Picture, index: usize| f64::from(distance(of.pixels()[index], truth.pixels()[index]));
    let (mut ours, mut theirs, mut worst_block) = (0.0, 0.0, 0.0f64);
    for block in blocks(truth.size(), BLOCK_SIDE) {
        let [a, b] =
            [picture, tutorial].map(|of| block.clone().map(|index| error(of, index)).sum::<f64>());
        (ours, theirs) = (ours + a, theirs + b);
        worst_block = worst_block.max((a - b) / f64::from(BLOCK_SIDE.pow(2)));
    }
    let ratio = ours / theirs.max(1.0);

    // Over the covered pixels only: a wide background must not water a wrong colour down.
    let covered = truth.pixels().iter().filter(|pixel| is_cube(pixel)).count().max(1);
    let color = color_shift(tutorial, picture) / covered as f64;
    Verdict::new(
        ratio <= ALLOWED_DISTANCE_RATIO
            && worst_block <= ALLOWED_BLOCK_LEVELS
            && color <= ALLOWED_MEAN_COLOR_LEVELS,
        format_args!(
            "{ratio:.2} of its distance from 16 samples ({ALLOWED_DISTANCE_RATIO} allowed), worst block \
             {worst_block:.1} levels ({ALLOWED_BLOCK_LEVELS}), mean colour {color:.1} ({ALLOWED_MEAN_COLOR_LEVELS})"
        ),
    )
}

/// How far apart the pictures' totals are, beyond chance. Where rows of cubes line up with the
/// pixels, rounding flips whole lines at once, so chance is estimated from the spread of the lines.
fn color_shift(a: &Picture, b: &Picture) -> f64 {
    const STANDARD_ERRORS: f64 = 3.0;
    let width = a.size().x as usize;
    let [mut columns, mut rows] =
        a.size().to_array().map(|lines| vec![DVec3::ZERO; lines as usize]);
    for (index, (&a, &b)) in a.pixels().iter().zip(b.pixels()).enumerate() {
        columns[index % width] += levels(a) - levels(b);
        rows[index / width] += levels(a) - levels(b);
    }
    let total: DVec3 = rows.iter().sum();
    let variance = |lines: &[DVec3]| {
        lines.iter().map(|line| (*line - total / lines.len() as f64).powf(2.0)).sum::<DVec3>()
    };
    let chance = STANDARD_ERRORS * (variance(&columns) + variance(&rows)).powf(0.5);
    (total.abs() - chance).max_element().max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::UVec2;

    fn grey(level: impl Fn(u32, u32) -> u8) -> Picture {
        Picture::from_fn(UVec2::new(1000, 100), |x, y| [level(x, y); 4])
    }

    #[test]
    fn two_percent_of_the_covered_pixels_may_differ() {
        let with_stray = |columns| grey(|x, _| if x < columns { 102 } else { 101 });
        assert!(direct(&grey(|_, _| 100), &with_stray(20)).passed);
        assert!(!direct(&grey(|_, _| 100), &with_stray(21)).passed);
    }

    #[test]
    fn a_pixel_may_lie_a_level_outside_the_nudged_range() {
        let (tutorial, others) = (grey(|_, _| 100), [grey(|_, _| 90), grey(|_, _| 120)]);
        let passes = |level| nudged(&tutorial, &others, &grey(|_, _| level)).passed;
        assert_eq!([88, 89, 110, 121, 122].map(passes), [false, true, true, true, false]);
    }

    #[test]
    fn noise_may_differ_but_not_its_size_one_block_or_its_mean() {
        let noise =
            |x: u32, y: u32, mean: u8, size: u8| [mean - size, mean + size][(x + y) as usize % 2];
        let (tutorial, truth) = (grey(|x, y| noise(x, y, 100, 40)), grey(|_, _| 100));
        let passes = |picture| supersampled(&tutorial, &truth, &picture).passed;
        assert!(passes(grey(|x, y| noise(x + 1, y, 101, 41))));
        assert!(!passes(grey(|x, y| noise(x + 1, y, 100, 43))));
        assert!(!passes(grey(|x, y| noise(x + 1, y, 103, 40))));
        assert!(!passes(grey(|x, y| noise(x, y, 100, if x < 32 && y < 32 { 46 } else { 40 }))));
    }
}
