#[cfg(feature = "files")]
mod budget;
#[cfg(feature = "files")]
mod decode;
#[cfg(feature = "files")]
mod file;
#[cfg(feature = "files")]
mod ktx2;
mod mipmaps;
mod sampling;
pub(crate) mod srgb;

pub(crate) use mipmaps::Mipmaps;
pub use sampling::{Sampling, Wrap};
#[cfg(feature = "files")]
pub(crate) use {
    budget::PixelBudget,
    file::{MAX_FILE_BYTES, read_file},
};

use crate::{Error, Result};
use glam::{U8Vec4, U64Vec4, UVec2};
use std::num::NonZeroU32;

/// Eight-bit RGBA pixels, top row first: a texture to upload, or a frame read back.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// The longest side that [`Picture::load`] accepts.
    pub const MAX_SIDE: u32 = 16_384;

    /// Wraps `pixels`, which must number `size.x * size.y`.
    pub fn new(size: UVec2, pixels: Vec<[u8; 4]>) -> Result<Self> {
        if pixels.len() as u64 != size.as_u64vec2().element_product() {
            let problem = format!("{} pixels do not fill {}x{}", pixels.len(), size.x, size.y);
            return Err(Error::Invalid(problem));
        }
        Ok(Self { size, pixels })
    }

    /// Paints each pixel with `paint(x, y)`.
    pub fn from_fn(size: UVec2, mut paint: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(size.x as usize * size.y as usize);
        for y in 0..size.y {
            pixels.extend((0..size.x).map(|x| paint(x, y)));
        }
        Self { size, pixels }
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Every pixel, to paint on.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.pixels
    }

    /// Each square of `side` by `side` pixels becomes one of their mean. What is left over at the
    /// right and the bottom is dropped.
    pub fn downsampled(&self, side: NonZeroU32) -> Self {
        let (side, count) = (side.get(), u64::from(side.get()).pow(2));
        Self::from_fn(self.size / side, |x, y| {
            let square = (0..side)
                .flat_map(|row| (0..side).map(move |column| (x * side + column, y * side + row)));
            let sum: U64Vec4 =
                square.map(|(x, y)| U8Vec4::from(self.pixel(x, y)).as_u64vec4()).sum();
            ((sum + count / 2) / count).as_u8vec4().to_array()
        })
    }

    /// Divides each colour by its alpha. A frame holds their product, and a PNG file does not.
    pub fn unpremultiply(&mut self) {
        for [color @ .., alpha] in self.pixels.iter_mut().filter(|it| (1..255).contains(&it[3])) {
            let alpha = u32::from(*alpha);
            *color =
                color.map(|level| ((255 * u32::from(level) + alpha / 2) / alpha).min(255) as u8);
        }
    }

    /// Whether every pixel's alpha is 255.
    pub fn is_opaque(&self) -> bool {
        self.pixels.iter().all(|pixel| pixel[3] == u8::MAX)
    }

    /// The pixel in column `x` of row `y`.
    ///
    /// # Panics
    ///
    /// Outside the picture.
    #[inline]
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.size.x, "column {x} is outside the picture");
        self.pixels[y as usize * self.size.x as usize + x as usize]
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.size.x, self.size.y)
    }
}
