//! A small software rasteriser: orthographic, with one sample in each cell, and deferred shading.

use super::surface::{Surface, Texture};
use crate::{
    mesh::data::{Mesh, Vertex},
    picture::srgb,
};
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use std::borrow::Cow;

/// Triangles of a mesh, placed in a model.
#[derive(Clone)]
pub struct Piece<'a> {
    pub mesh: &'a Mesh,
    pub triangles: Cow<'a, [[u32; 3]]>,
    pub transform: Affine3A,
    pub surface: Surface<'a>,
}

impl<'a> Piece<'a> {
    pub fn new(mesh: &'a Mesh, transform: Affine3A, surface: Surface<'a>) -> Self {
        Self { mesh, triangles: mesh.triangles().into(), transform, surface }
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3A> {
        let placed = |vertex: &Vertex| self.transform.transform_point3a(vertex.position.into());
        self.mesh.vertices().iter().map(placed)
    }
}

/// A square of samples, seen from one direction.
#[derive(Clone, Copy)]
pub struct Viewport {
    /// From the model to x and y, with the samples at whole numbers, and z toward the eye.
    pub projection: Affine3A,
    pub side: usize,
}

/// The nearest triangle at one sample.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Greater is nearer.
    pub depth: f32,
    pub piece: u32,
    triangle: u32,
    /// Those of the second and the third corner.
    weights: Vec2,
    /// Twice the triangle's, in samples. It is negative for a back face.
    area: f32,
}

/// What a surface shows at one point, before it is lit.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub depth: f32,
    pub color: [u8; 3],
    pub emissive: [u8; 3],
    /// A blend of the corners' unit normals, so it may be short.
    pub normal: Vec3,
    pub uv: Vec2,
    pub lit: bool,
}

/// The nearest triangle at each sample, row by row, of those whose depth there `is_wanted`.
///
/// A blended triangle covers a share of the samples that equals its opacity, so that nothing needs
/// sorting.
pub fn rasterize(
    pieces: &[Piece],
    viewport: &Viewport,
    is_wanted: impl Fn(usize, f32) -> bool,
) -> Vec<Option<Sample>> {
    let side = viewport.side;
    let (mut depths, mut samples) = (vec![f32::MIN; side * side], vec![None; side * side]);
    for (Piece { mesh, triangles, transform, surface }, piece) in pieces.iter().zip(0..) {
        let (to_screen, vertices) = (viewport.projection * *transform, mesh.vertices());
        let winding = transform.matrix3.determinant().signum();
        for (indices, triangle) in triangles.iter().zip(0..) {
            let corners = indices.map(|index| &vertices[index as usize]);
            let [a, b, c] = corners.map(|it| to_screen.transform_point3a(it.position.into()));
            let (along_b, along_c) = ((b - a).xy(), (c - a).xy());
            let signed_area = along_b.perp_dot(along_c);
            let area = winding * signed_area;
            if !(area > 0.0 || (surface.two_sided && area < 0.0)) {
                continue;
            }
            let whole = |point: Vec3A| {
                let point = point.clamp(Vec3A::ZERO, Vec3A::splat(side as f32));
                [point.x as i32, point.y as i32]
            };
            let ([left, bottom], [right, top]) =
                (whole(a.min(b).min(c) + 0.9999), whole(a.max(b).max(c) + 1.0));
            if left >= right || bottom >= top {
                continue;
            }
            let per_x = Vec2::new(along_c.y, -along_b.y) / signed_area;
            let per_y = Vec2::new(-along_c.x, along_b.x) / signed_area;
            for (x, y) in (bottom..top).flat_map(|y| (left..right).map(move |x| (x, y))) {
                let weights = per_x * (x as f32 - a.x) + per_y * (y as f32 - a.y);
                // The overlap keeps rounding from opening a crack between two triangles.
                if weights.min_element().min(1.0 - weights.element_sum()) < -1e-5 {
                    continue;
                }
                let index = y as usize * side + x as usize;
                let depth = a.z + weights.dot(Vec2::new(b.z - a.z, c.z - a.z));
                let covers = || {
                    let (uv, alpha) = Vertex::uv_and_alpha(corners, barycentric(weights));
                    let threshold = dither(x as u32 * 1021 + y as u32 * 7919, piece, area);
                    surface.opacity_at(uv, alpha).is_some_and(|opacity| opacity > threshold)
                };
                if depth > depths[index]
                    && is_wanted(index, depth)
                    && (!surface.uses_alpha() || covers())
                {
                    depths[index] = depth;
                    samples[index] = Some(Sample { depth, piece, triangle, weights, area });
                }
            }
        }
    }
    samples
}

fn barycentric(weights: Vec2) -> Vec3 {
    Vec3::new(1.0 - weights.element_sum(), weights.x, weights.y)
}

/// Evenly spread from 0 to 1, and independent for each piece and each of its sides.
fn dither(sample: u32, piece: u32, area: f32) -> f32 {
    let layer = 2 * piece + u32::from(area < 0.0);
    let bits = (sample ^ layer.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b9);
    ((bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
}

/// Turns samples of some pieces into fragments.
pub struct Resolver<'a> {
    pieces: &'a [Piece<'a>],
    normal_matrices: Vec<Mat3A>,
}

impl<'a> Resolver<'a> {
    pub fn new(pieces: &'a [Piece<'a>]) -> Self {
        let normal_matrix = |piece: &Piece| {
            let matrix = piece.transform.matrix3;
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } =
                matrix / crate::spatial::max_scale(&matrix);
            Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * x.dot(y.cross(z)).signum()
        };
        Self { pieces, normal_matrices: pieces.iter().map(normal_matrix).collect() }
    }

    /// Textures are filtered over `footprint` times the area of a sample.
    pub fn fragment(&self, sample: &Sample, footprint: f32) -> Fragment {
        let Piece { mesh, triangles, surface, .. } = &self.pieces[sample.piece as usize];
        let indices = triangles[sample.triangle as usize].map(|index| index as usize);
        let (corners, weights) =
            (indices.map(|index| &mesh.vertices()[index]), barycentric(sample.weights));
        let blend = |[a, b, c]: [Vec3A; 3]| a * weights.x + b * weights.y + c * weights.z;
        let uv_at = |[a, b, c]: [Vec2; 3]| a * weights.x + b * weights.y + c * weights.z;
        let texel = |texture: Option<Texture>, uvs @ [a, b, c]: [Vec2; 3], uses_alpha| {
            texture.map_or(Vec3::ONE, |(picture, sampling)| {
                let uv_area = ((b - a).perp_dot(c - a) / sample.area).abs() * footprint;
                picture.sample(sampling, uv_at(uvs), uv_area, uses_alpha).truncate()
            })
        };

        let uvs = corners.map(|corner| corner.uv);
        let mut color = surface.color * texel(surface.texture, uvs, surface.uses_alpha());
        if corners.iter().any(|corner| corner.color != [255; 4]) {
            let linear = |&Vertex { color: [rgb @ .., _], .. }| srgb::to_linear(rgb).into();
            color *= Vec3::from(blend(corners.map(linear)));
        }
        let mut emissive = [0; 3];
        if surface.emissive != Vec3::ZERO {
            let uvs = indices.map(|index| mesh.emissive_uv(index));
            emissive =
                srgb::from_linear(surface.emissive * texel(surface.emissive_texture, uvs, false));
        }
        let matrix = &self.normal_matrices[sample.piece as usize];
        let normals =
            corners.map(|corner| (*matrix * Vec3A::from(corner.normal)).normalize_or_zero());
        Fragment {
            depth: sample.depth,
            color: srgb::from_linear(color),
            emissive,
            normal: (blend(normals) * sample.area.signum()).into(),
            uv: uv_at(uvs),
            lit: surface.lit,
        }
    }
}
