//! Points spread evenly over a mesh, and the texels under them.

use crate::{
    Picture, Sampling,
    mesh::{data::Mesh, model::Model},
    picture::srgb,
};
use glam::{Vec2, Vec3, Vec4};

/// Picks `count` indices at even steps along the running sum of `weights`, so that each is picked
/// in proportion to its weight. They come in rising order. If nothing has any weight, none is
/// picked.
pub fn pick_by_weight(weights: impl Iterator<Item = f64> + Clone, count: usize) -> Vec<usize> {
    let weights = weights.map(|weight| if weight.is_finite() { weight } else { 0.0 });
    let step = weights.clone().sum::<f64>() / count as f64;
    let (mut picked, mut sum) = (Vec::with_capacity(count), 0.0);
    for (index, weight) in weights.enumerate() {
        sum += weight;
        while picked.len() < count && (picked.len() as f64 + 0.5) * step < sum {
            picked.push(index);
        }
    }
    picked
}

/// Twice the area of a triangle, which does as well for a weight. One that only a clip opens has
/// the area of its bind pose.
pub fn area_weight(mesh: &Mesh, triangle: &[u32; 3]) -> f64 {
    let area = |corners: [Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        (b - a).cross(c - a).length()
    };
    match (area(triangle.map(|index| mesh.vertices()[index as usize].position)), &mesh.deformation)
    {
        (0.0, Some(bind)) => area(triangle.map(|index| bind.vertices[index as usize].position)),
        (at_rest, _) => at_rest,
    }
}

/// `count` points, by area, on some of a mesh's triangles.
pub fn scatter(mesh: &Mesh, triangles: &[[u32; 3]], count: usize) -> impl Iterator<Item = Point> {
    /// The steps of the R2 low-discrepancy sequence: powers of the plastic number.
    const R2: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
    let areas = triangles.iter().map(|triangle| area_weight(mesh, triangle));
    pick_by_weight(areas, count).into_iter().enumerate().map(|(number, triangle)| {
        let square = (R2 * number as f32 + 0.3).fract();
        let Vec2 { x, y } = if square.element_sum() > 1.0 { 1.0 - square } else { square };
        Point { corners: triangles[triangle], weights: Vec3::new(1.0 - x - y, x, y) }
    })
}

/// A point on a triangle, with its barycentric weights.
pub struct Point {
    corners: [u32; 3],
    weights: Vec3,
}

impl Point {
    pub fn uv(&self, mesh: &Mesh, layer: Layer) -> Vec2 {
        let [a, b, c] = self.corners.map(|index| layer.uv(mesh, index));
        a + (b - a) * self.weights.y + (c - a) * self.weights.z
    }

    /// In linear light, with alpha.
    pub fn vertex_color(&self, mesh: &Mesh) -> Vec4 {
        let of_corner = |corner: usize| {
            srgb::rgba_to_linear(mesh.vertices()[self.corners[corner] as usize].color)
        };
        (0..3).map(|corner| of_corner(corner) * self.weights[corner]).sum()
    }
}

/// One of a part's two textures.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    BaseColor,
    Emissive,
}

impl Layer {
    pub fn uv(self, mesh: &Mesh, vertex: u32) -> Vec2 {
        match self {
            Self::BaseColor => mesh.vertices()[vertex as usize].uv,
            Self::Emissive => mesh.emissive_uv(vertex as usize),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Texture<'a> {
    pub picture: &'a Picture,
    pub sampling: Sampling,
}

impl<'a> Texture<'a> {
    /// `None` if the part has none, or names one that is not there.
    pub fn of(model: &'a Model, part: usize, layer: Layer) -> Option<Self> {
        let part = &model.parts[part];
        let (index, sampling) = match layer {
            Layer::BaseColor => (part.texture, part.sampling),
            Layer::Emissive => (part.emissive_texture, part.emissive_sampling),
        };
        let picture = model.textures.get(index?).filter(|picture| !picture.pixels().is_empty())?;
        Some(Self { picture, sampling })
    }

    /// The texel that `uv` falls in, in linear light.
    pub fn nearest(self, uv: Vec2) -> Vec4 {
        let texel = self.sampling.texel(uv, self.picture.size());
        srgb::rgba_to_linear(self.picture.pixel(texel.x, texel.y))
    }

    /// What shows at `uv` from close up, in linear light.
    pub fn magnified(self, uv: Vec2) -> Vec4 {
        if self.sampling.nearest {
            return self.nearest(uv);
        }
        let size = self.picture.size().as_vec2();
        bilinear(uv, size, |texel| self.nearest((texel + 0.5) / size))
    }
}

/// Blends the four texels around `uv` in a texture of this size. `read` takes a column and a row.
pub fn bilinear(uv: Vec2, size: Vec2, mut read: impl FnMut(Vec2) -> Vec4) -> Vec4 {
    let position = uv * size - 0.5;
    let (first, blend) = (position.floor(), position - position.floor());
    let mut row = |start: Vec2| read(start).lerp(read(start + Vec2::X), blend.x);
    row(first).lerp(row(first + Vec2::Y), blend.y)
}
