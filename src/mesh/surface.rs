use super::data::Vertex;
use crate::{Picture, Sampling};

/// Which parts of a mesh's triangles are there to be seen, for code that finds that without GL.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub two_sided: bool,
    /// The least alpha that shows, from 0 to 1.
    pub cutout: Option<f32>,
    /// A texture that has alpha.
    pub texture: Option<(&'a Picture, Sampling)>,
}

impl Surface<'_> {
    pub fn is_solid_at(&self, point: &Vertex) -> bool {
        self.cutout.is_none_or(|cutoff| {
            let of_texture = self.texture.map_or(u8::MAX, |(picture, sampling)| {
                let texel = sampling.texel(point.uv, picture.size());
                picture.pixel(texel.x, texel.y)[3]
            });
            f32::from(of_texture) * f32::from(point.color[3]) >= cutoff * 255.0 * 255.0
        })
    }
}
