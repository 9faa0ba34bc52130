//! Boxes in the sun's coordinates, and the levels of shadow map that their points read.

use glam::Vec4;
use std::ops::RangeInclusive;

/// Each level covers twice the distance of the one before, so this many span any camera's range.
pub const LEVELS: usize = 32;
/// A point also reads the next level once it is this share of the way there: see `shadow.glsl`.
const BLEND_START: f32 = 0.875;

/// The fourth coordinate is the *footprint*: the largest texel that is fine enough at a point, in
/// texels of level 0. A point's level is the logarithm of that.
#[derive(Clone, Copy)]
pub struct Extent {
    pub min: Vec4,
    pub max: Vec4,
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec4::MAX, max: Vec4::MIN };

    #[inline]
    pub fn around(centre: Vec4, half_size: Vec4) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn of_points(points: impl IntoIterator<Item = Vec4>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, it| all.union(Self { min: it, max: it }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Those that its points read.
    #[inline]
    pub fn levels(self) -> RangeInclusive<usize> {
        fine_level(self.min.w, 0)..=fine_level(self.max.w / BLEND_START, 0)
    }
}

/// The level of a footprint, followed by so many bits of its fraction. A float's leading bits rise
/// with its logarithm.
#[inline]
pub fn fine_level(footprint: f32, fraction_bits: u32) -> usize {
    let above_one = (footprint.to_bits() as i32).max(0) - 1f32.to_bits() as i32;
    let level = above_one >> (f32::MANTISSA_DIGITS - 1 - fraction_bits);
    level.clamp(0, (LEVELS << fraction_bits) as i32 - 1) as usize
}

/// The size of a level's texels, in those of level 0.
#[inline]
pub fn scale_of(level: usize) -> f32 {
    (1u64 << level) as f32
}

/// The least and the greatest footprint of the points that read a level.
pub fn footprints(level: usize) -> [f32; 2] {
    [BLEND_START, 2.0].map(|share| share * scale_of(level))
}
