//! Samples a picture on the CPU, much as GL does.

use super::{Picture, Sampling, sampling::floor, srgb};
use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

/// A picture and its mipmaps.
pub struct Mipmaps<'a> {
    full: &'a Picture,
    smaller: Vec<Picture>,
}

impl<'a> Mipmaps<'a> {
    pub fn new(full: &'a Picture) -> Self {
        let halve = |picture: &Picture| (picture.size.max_element() > 1).then(|| halved(picture));
        Self { full, smaller: std::iter::successors(halve(full), halve).collect() }
    }

    /// The picture alone, for a caller that reads only [`Self::alpha`].
    pub fn without_mipmaps(full: &'a Picture) -> Self {
        Self { full, smaller: Vec::new() }
    }

    /// That of the nearest texel of the picture itself, from 0 to 1.
    #[inline]
    pub fn alpha(&self, sampling: Sampling, uv: Vec2) -> f32 {
        let texel = sampling.texel(uv, self.full.size);
        f32::from(self.full.pixel(texel.x, texel.y)[3]) / 255.0
    }

    /// The colour in linear light, and the alpha, for a sample across which the UV changes by
    /// `steps`, along x and along y. If `uses_alpha`, clear texels give it no colour.
    pub fn sample(&self, sampling: Sampling, uv: Vec2, steps: [Vec2; 2], uses_alpha: bool) -> Vec4 {
        let [x, y] = steps.map(|step| (step * self.full.size.as_vec2()).length_squared());
        let level = ((x.max(y) as u32).max(1).ilog2().div_ceil(2) as usize)
            .min(sampling.max_mip_level.map_or(usize::MAX, usize::from))
            .min(self.smaller.len());
        let picture = level.checked_sub(1).map_or(self.full, |index| &self.smaller[index]);
        let at = |texel: UVec2| srgb::rgba_to_linear(picture.pixel(texel.x, texel.y));
        if sampling.nearest && level == 0 {
            return at(sampling.texel(uv, picture.size));
        }
        let point = uv * picture.size.as_vec2() - 0.5;
        let first = floor(point);
        let near = sampling.wrapped(first, picture.size);
        let far = sampling.wrapped(first + 1, picture.size);
        let within = (point - first.as_vec2()).clamp(Vec2::ZERO, Vec2::ONE);
        let (mut color, mut alpha) = (Vec4::ZERO, 0.0);
        for (y, down) in [(near.y, 1.0 - within.y), (far.y, within.y)] {
            for (x, across) in [(near.x, 1.0 - within.x), (far.x, within.x)] {
                let (texel, weight) = (at(UVec2::new(x, y)), across * down);
                color += texel.with_w(1.0) * (weight * if uses_alpha { texel.w } else { 1.0 });
                alpha += texel.w * weight;
            }
        }
        (color / color.w.max(1e-9)).with_w(alpha)
    }
}

/// Colours are weighted by alpha, but for a trace that keeps those of wholly clear areas.
fn halved(picture: &Picture) -> Picture {
    let size = (picture.size / 2).max(UVec2::ONE);
    let mut pixels = vec![[0; 4]; size.element_product() as usize];
    pixels.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
        for (pixel, x) in row.iter_mut().zip(0..) {
            let mut sum = Vec4::ZERO;
            for step in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
                let at = (2 * UVec2::new(x, y as u32) + step).min(picture.size - 1);
                let texel = srgb::rgba_to_linear(picture.pixel(at.x, at.y));
                sum += texel.with_w(1.0) * (texel.w + 1e-5);
            }
            let [red, green, blue] = srgb::from_linear(sum.truncate() / sum.w);
            *pixel = [red, green, blue, (sum.w * 63.75 + 0.5) as u8];
        }
    });
    Picture { size, pixels }
}
