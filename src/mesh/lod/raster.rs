//! A small software rasteriser: orthographic, with one sample in each cell, and deferred shading.

use super::surface::{Surface, Texture};
use crate::{
    mesh::data::{Mesh, Vertex},
    picture::srgb,
};
use glam::{Affine3A, Mat3A, Vec2, Vec3A, Vec3Swizzles, Vec4};
use std::{borrow::Cow, ops::Range};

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

    /// The transformed positions of the vertices that its triangles use.
    pub fn positions(&self) -> impl Iterator<Item = Vec3A> {
        let mut is_used = vec![false; self.mesh.vertices().len()];
        self.triangles.as_flattened().iter().for_each(|&index| is_used[index as usize] = true);
        let used = self.mesh.vertices().iter().zip(is_used).filter(|(_, is_used)| *is_used);
        used.map(|(vertex, _)| self.transform.transform_point3a(vertex.position.into()))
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
    /// The barycentric weights of the second and the third corner.
    weights: Vec2,
    /// How those change from one sample to the next, along x and along y.
    steps: [Vec2; 2],
    is_back_face: bool,
}

/// What a surface shows at one point, before it is lit. Its colours are in linear light.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub color: Vec3A,
    pub emissive: Vec3A,
    /// A blend of the corners' normals, so it may be short.
    pub normal: Vec3A,
    pub uv: Vec2,
    pub depth: f32,
    pub lit: bool,
    pub opacity: f32,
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
    let (side, mut projected) = (viewport.side, Vec::new());
    let (mut depths, mut samples) = (vec![f32::MIN; side * side], vec![None; side * side]);
    for (Piece { mesh, triangles, transform, surface }, piece) in pieces.iter().zip(0..) {
        let (to_screen, vertices) = (viewport.projection * *transform, mesh.vertices());
        let project = |vertex: &Vertex| to_screen.transform_point3a(vertex.position.into());
        // If the piece uses few of its mesh's vertices, they are projected only as they are needed.
        projected.clear();
        if vertices.len() <= 3 * triangles.len() {
            projected.extend(vertices.iter().map(project));
        }
        let (is_mirrored, uses_alpha) =
            (transform.matrix3.determinant() < 0.0, surface.uses_alpha());
        for (&[a, b, c], triangle) in triangles.iter().zip(0..) {
            let point = |index: u32| {
                projected
                    .get(index as usize)
                    .copied()
                    .unwrap_or_else(|| project(&vertices[index as usize]))
            };
            let Some(setup) =
                Triangle::new([point(a), point(b), point(c)], side, is_mirrored, surface.two_sided)
            else {
                continue;
            };
            setup.for_each_sample(side, |index, weights, depth| {
                let covers = || {
                    let (uv, alpha) = Vertex::uv_and_alpha(
                        [a, b, c].map(|index| &vertices[index as usize]),
                        weights,
                    );
                    let opacity = surface.opacity_at(uv, alpha);
                    opacity.is_some_and(|it| {
                        it >= 1.0 || it > dither(index as u32, piece, setup.is_back_face)
                    })
                };
                if depth > depths[index] && is_wanted(index, depth) && (!uses_alpha || covers()) {
                    let Triangle { steps, is_back_face, .. } = setup;
                    depths[index] = depth;
                    samples[index] =
                        Some(Sample { depth, piece, triangle, weights, steps, is_back_face });
                }
            });
        }
    }
    samples
}

/// A triangle on screen, set up for scan conversion.
struct Triangle {
    first: Vec3A,
    /// The depths of the other two corners, less the first's.
    depth_deltas: Vec2,
    /// As in [`Sample`].
    steps: [Vec2; 2],
    is_back_face: bool,
    /// The samples within its bounds.
    columns: Range<i32>,
    rows: Range<i32>,
}

impl Triangle {
    /// `None` if it is culled, or falls between the samples.
    #[inline(always)]
    fn new([a, b, c]: [Vec3A; 3], side: usize, is_mirrored: bool, two_sided: bool) -> Option<Self> {
        let to_sample =
            |point: Vec3A| point.max(Vec3A::ZERO).min(Vec3A::splat(side as f32)).xy().as_ivec2();
        let (along_b, along_c) = (b - a, c - a);
        let area = along_b.xy().perp_dot(along_c.xy());
        let is_back_face = (area < 0.0) != is_mirrored;
        if (is_back_face && !two_sided) || !area.is_normal() {
            return None;
        }
        let (from, to) = (to_sample(a.min(b).min(c) + 0.9999), to_sample(a.max(b).max(c) + 1.0));
        from.cmplt(to).all().then(|| Self {
            first: a,
            depth_deltas: Vec2::new(along_b.z, along_c.z),
            steps: [Vec2::new(along_c.y, -along_b.y), Vec2::new(-along_c.x, along_b.x)]
                .map(|step| step * area.recip()),
            is_back_face,
            columns: from.x..to.x,
            rows: from.y..to.y,
        })
    }

    /// Calls `visit` with the index of each sample inside, its barycentric weights and its depth.
    #[inline(always)]
    fn for_each_sample(&self, side: usize, mut visit: impl FnMut(usize, Vec2, f32)) {
        let [per_x, per_y] = self.steps;
        let lanes = Vec4::new(0.0, 1.0, 2.0, 3.0);
        for y in self.rows.clone() {
            let on_row = per_y * (y as f32 - self.first.y);
            for x in self.columns.clone().step_by(4) {
                let along = lanes + (x as f32 - self.first.x);
                let (u, v) = (along * per_x.x + on_row.x, along * per_x.y + on_row.y);
                // The overlap keeps rounding from opening a crack between two triangles.
                let inside = u.min(v).min(1.0 - u - v).cmpge(Vec4::splat(-1e-5));
                let mut mask =
                    (inside & lanes.cmplt(Vec4::splat((self.columns.end - x) as f32))).bitmask();
                let (u, v) = (u.to_array(), v.to_array());
                while mask != 0 {
                    let lane = mask.trailing_zeros() as usize % 4;
                    let weights = Vec2::new(u[lane], v[lane]);
                    visit(
                        y as usize * side + x as usize + lane,
                        weights,
                        self.first.z + weights.dot(self.depth_deltas),
                    );
                    mask &= mask - 1;
                }
            }
        }
    }
}

/// Evenly spread from 0 to 1, and independent for each piece and each of its sides.
fn dither(sample: u32, piece: u32, is_back_face: bool) -> f32 {
    let layer = 2 * piece + u32::from(is_back_face);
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

    /// Textures are filtered over the width of `footprint` samples.
    #[inline(always)]
    pub fn fragment(&self, sample: &Sample, footprint: f32) -> Fragment {
        let Piece { mesh, triangles, surface, .. } = &self.pieces[sample.piece as usize];
        let [a, b, c] = triangles[sample.triangle as usize].map(|index| index as usize);
        let (first, second, third) =
            (&mesh.vertices()[a], &mesh.vertices()[b], &mesh.vertices()[c]);
        let Vec2 { x: u, y: v } = sample.weights;
        let blend = |a: Vec3A, b: Vec3A, c: Vec3A| a + (b - a) * u + (c - a) * v;
        let uv_at = |[a, b, c]: [Vec2; 3]| a + (b - a) * u + (c - a) * v;
        let texel = |(picture, sampling): Texture, uvs @ [a, b, c]: [Vec2; 3], uses_alpha| {
            let steps = sample.steps.map(|step| ((b - a) * step.x + (c - a) * step.y) * footprint);
            Vec3A::from_vec4(picture.sample(sampling, uv_at(uvs), steps, uses_alpha))
        };

        let uvs = [first.uv, second.uv, third.uv];
        let (mut color, mut emissive) = (Vec3A::from(surface.color), Vec3A::from(surface.emissive));
        if let Some(texture) = surface.texture {
            color *= texel(texture, uvs, surface.uses_alpha());
        }
        if let Some(texture) = surface.emissive_texture {
            emissive *= texel(texture, [a, b, c].map(|index| mesh.emissive_uv(index)), false);
        }
        if first.color != [255; 4] || second.color != [255; 4] || third.color != [255; 4] {
            let linear = |&Vertex { color: [rgb @ .., _], .. }| srgb::to_linear(rgb).into();
            color *= blend(linear(first), linear(second), linear(third));
        }
        let normal_of = |vertex: &Vertex| {
            let normal = Vec3A::from(vertex.normal);
            if mesh.is_simplified || normal.is_normalized() {
                normal
            } else {
                normal.normalize_or_zero()
            }
        };
        let normal = blend(normal_of(first), normal_of(second), normal_of(third));
        let turned = self.normal_matrices[sample.piece as usize] * normal;
        let scale = (normal.length_squared() / turned.length_squared().max(1e-30)).sqrt();
        let normal = turned * if sample.is_back_face { -scale } else { scale };
        let (uv, alpha) = (uv_at(uvs), f32::from(first.color[3]) / 255.0);
        let opacity = surface.blend.and_then(|_| surface.opacity_at(uv, alpha)).unwrap_or(1.0);
        Fragment { color, emissive, normal, uv, depth: sample.depth, lit: surface.lit, opacity }
    }
}
