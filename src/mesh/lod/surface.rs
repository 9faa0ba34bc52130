//! A material, for code that finds what a mesh looks like without GL.

use crate::{Sampling, picture::Mipmaps};
use glam::{Vec2, Vec3};

pub type Texture<'a> = (&'a Mipmaps<'a>, Sampling);

/// Its colours are in linear light.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub color: Vec3,
    pub texture: Option<Texture<'a>>,
    pub emissive: Vec3,
    pub emissive_texture: Option<Texture<'a>>,
    /// Its opacity, if it is blended.
    pub blend: Option<f32>,
    /// The least alpha that shows.
    pub cutout: Option<f32>,
    pub two_sided: bool,
    pub lit: bool,
}

impl Default for Surface<'_> {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            texture: None,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            blend: None,
            cutout: None,
            two_sided: false,
            lit: true,
        }
    }
}

impl Surface<'_> {
    pub fn uses_alpha(&self) -> bool {
        self.blend.is_some() || self.cutout.is_some()
    }

    /// How much of what is behind it a point hides. `None` if it is cut out.
    #[inline]
    pub fn opacity_at(&self, uv: Vec2, vertex_alpha: f32) -> Option<f32> {
        let of_texture =
            self.texture.map_or(1.0, |(picture, sampling)| picture.alpha(sampling, uv));
        let alpha = vertex_alpha * of_texture;
        let is_solid = self.cutout.is_none_or(|cutoff| alpha >= cutoff);
        is_solid.then(|| self.blend.map_or(1.0, |opacity| opacity * alpha))
    }
}
