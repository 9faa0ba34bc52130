//! Whether levels of detail and impostors keep the picture.
//!
//! The rule has two parts. Each compares a frame with the same view at full detail, and gives an
//! error in levels of 255.
//!
//! - *Overall* catches a small error all over the scene. It holds when [`overall_error`] is at most
//!   [`OVERALL_ALLOWANCE`].
//! - *Everywhere* catches a large error in one place. It holds when [`worst_block`] is at most
//!   [`EVERYWHERE_ALLOWANCE`].
//!
//! ```
//! use instanced_cubes::{Picture, glam::UVec2, picture_rule};
//!
//! let full_detail = Picture::from_fn(UVec2::splat(64), |_, _| [200, 200, 200, 255]);
//! let mut picture = full_detail.clone();
//! picture.pixels_mut()[..64].fill([0, 0, 0, 255]);
//!
//! // One black row darkens each block that it crosses by a sixteenth.
//! assert_eq!(picture_rule::worst_block(&full_detail, &picture)?.error, 12.5);
//! # Ok::<(), instanced_cubes::Error>(())
//! ```

use crate::{Error, Picture, Result};
use glam::{DVec3, U8Vec4, UVec2, Vec4Swizzles};
use std::num::NonZeroU32;

/// The most that [`overall_error`] may be.
pub const OVERALL_ALLOWANCE: f64 = 2.0;
/// The most that the error of the [`worst_block`] may be. Moving two black-on-white edges by half a
/// pixel gives this much.
pub const EVERYWHERE_ALLOWANCE: f64 = 16.0;
/// The truth of [`overall_error`] has this many samples along each side of a pixel.
pub const TRUTH_SAMPLES_PER_SIDE: NonZeroU32 = NonZeroU32::new(3).unwrap();
/// The pictures of [`worst_block`] have this many samples along each side of a pixel.
pub const EVERYWHERE_SAMPLES_PER_SIDE: NonZeroU32 = NonZeroU32::new(4).unwrap();

const OVERALL_BLOCK_SIDE: u32 = 8;
const EVERYWHERE_BLOCK_SIDE: u32 = 16;

/// How much further `picture` is from `truth` than `full_detail` is. It can be negative.
///
/// `truth` is full detail, [downsampled](Picture::downsampled) from [`TRUTH_SAMPLES_PER_SIDE`]. The
/// other two have one sample. The distance is that of the mean colours of 8×8 blocks, averaged over
/// the blocks that are not plain background. The truth's top-left pixel is taken as the background.
///
/// Fails unless the pictures are of one size and not empty.
pub fn overall_error(truth: &Picture, full_detail: &Picture, picture: &Picture) -> Result<f64> {
    let size = common_size(&[truth, full_detail, picture])?;
    let background = truth.pixel(0, 0);
    let (mut sum, mut count) = (0.0, 0u32);
    for block in Block::tiling(size, OVERALL_BLOCK_SIDE) {
        if block.pixels(truth).chain(block.pixels(picture)).any(|pixel| pixel != background) {
            sum += block.distance(picture, truth) - block.distance(full_detail, truth);
            count += 1;
        }
    }
    Ok(sum / f64::from(count.max(1)))
}

/// Where two pictures differ most.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorstBlock {
    /// The difference of its mean colour, in the channel where that is greatest.
    pub error: f64,
    /// Its top-left pixel.
    pub origin: UVec2,
}

/// The 16×16 block in which `picture` is furthest from `full_detail`.
///
/// Both are downsampled from [`EVERYWHERE_SAMPLES_PER_SIDE`], so that aliasing does not count. To
/// get the levels that one sample would use, multiply `lod_error` by that number too.
///
/// Fails unless the pictures are of one size and not empty.
pub fn worst_block(full_detail: &Picture, picture: &Picture) -> Result<WorstBlock> {
    let blocks = Block::tiling(common_size(&[full_detail, picture])?, EVERYWHERE_BLOCK_SIDE);
    Ok(blocks.fold(WorstBlock { error: 0.0, origin: UVec2::ZERO }, |worst, block| {
        let error = block.distance(full_detail, picture);
        if error > worst.error { WorstBlock { error, origin: block.origin } } else { worst }
    }))
}

fn common_size(pictures: &[&Picture]) -> Result<UVec2> {
    let size = pictures[0].size();
    if size.min_element() == 0 || pictures.iter().any(|picture| picture.size() != size) {
        let rule = "the picture rule needs pictures of one size that are not empty";
        return Err(Error::Invalid(format!("{rule}, not {pictures:?}")));
    }
    Ok(size)
}

#[derive(Clone, Copy)]
struct Block {
    origin: UVec2,
    size: UVec2,
}

impl Block {
    /// Covers a picture. The last row and column of blocks overlap their neighbours if need be,
    /// since a sliver of a block would magnify an error.
    fn tiling(picture: UVec2, side: u32) -> impl Iterator<Item = Self> {
        let size = picture.min(UVec2::splat(side));
        let starts = move |length| (0..length).step_by(side as usize);
        starts(picture.y).flat_map(move |y| {
            starts(picture.x)
                .map(move |x| Self { origin: UVec2::new(x, y).min(picture - size), size })
        })
    }

    fn pixels(self, picture: &Picture) -> impl Iterator<Item = [u8; 4]> {
        let (from, to) = (self.origin, self.origin + self.size);
        (from.y..to.y).flat_map(move |y| (from.x..to.x).map(move |x| picture.pixel(x, y)))
    }

    fn mean(self, picture: &Picture) -> DVec3 {
        let colors = self.pixels(picture).map(|pixel| U8Vec4::from(pixel).xyz().as_dvec3());
        colors.sum::<DVec3>() / f64::from(self.size.element_product())
    }

    fn distance(self, a: &Picture, b: &Picture) -> f64 {
        (self.mean(a) - self.mean(b)).abs().max_element()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Black, with `level` of green where `is_painted`.
    fn painted(size: UVec2, level: u8, is_painted: impl Fn(u32, u32) -> bool) -> Picture {
        Picture::from_fn(size, |x, y| [0, if is_painted(x, y) { level } else { 0 }, 0, 255])
    }

    #[test]
    fn the_overall_error_leaves_out_the_background_and_full_details_own_error() {
        let [truth, full, picture] =
            [100, 101, 104].map(|level| painted(UVec2::splat(64), level, |x, _| x >= 56));
        assert_eq!(overall_error(&truth, &full, &picture).unwrap(), 3.0);
        let stray = painted(UVec2::splat(64), 100, |x, _| x >= 48);
        assert_eq!(overall_error(&truth, &truth, &stray).unwrap(), 50.0);
    }

    #[test]
    fn one_wrong_patch_breaks_only_the_second_part() {
        let size = UVec2::splat(128);
        let full = painted(size, 200, |x, y| x + y > 0);
        let holed = painted(size, 200, |x, y| x + y > 0 && (x / 8, y / 8) != (5, 3));
        assert!(overall_error(&full, &full, &holed).unwrap() < OVERALL_ALLOWANCE);
        let worst = worst_block(&full, &holed).unwrap();
        assert_eq!((worst.error, worst.origin), (50.0, UVec2::new(32, 16)));
    }

    #[test]
    fn the_edge_of_an_odd_size_counts_like_any_other_column() {
        let size = UVec2::new(17, 5);
        let [full, picture] = [0, 160].map(|level| painted(size, level, |x, _| x == 16));
        assert_eq!(worst_block(&full, &picture).unwrap().error, 10.0);
    }

    #[test]
    fn empty_and_unlike_pictures_are_refused() {
        let [empty, small, large] =
            [0, 1, 2].map(|side| painted(UVec2::splat(side), 0, |_, _| true));
        assert!(worst_block(&empty, &empty).is_err());
        assert!(overall_error(&small, &small, &large).is_err());
    }
}
