//! Finds the blended parts that are not translucent. Blended entities never share a draw, and a
//! blended mesh does not hide its own far side.

use super::points::{Layer, Texture, scatter};
use crate::mesh::{data::Mesh, model::Model};
use glam::Vec2;
use rayon::prelude::*;
use std::sync::OnceLock;

/// The points on one part, and the most on all parts together.
const POINTS: usize = 2048;
const POINTS_PER_MODEL: usize = 1 << 20;
const MIN_POINTS: usize = 64;
/// The least alpha that cannot be told from opaque. Texture compression turns 255 into 253.
const OPAQUE: f32 = 0.99;
/// An alpha within this of 0 or 1 looks the same when it is cut out.
const MARGIN: f32 = 0.1;
/// How far a soft edge may reach, as a share of the texture's side, and at least in texels.
const EDGE_REACH: f32 = 1.0 / 256.0;
const MIN_EDGE_TEXELS: f32 = 2.0;
/// The change in alpha within that reach that marks an edge.
const EDGE_CONTRAST: f32 = 0.3;
/// The share of what shows that may be soft edge. Fine needles and twigs come to about half.
const MAX_EDGE_SHARE: f32 = 0.6;
/// The share that may be evenly translucent. A small window in a wall must stay a window.
const MAX_TRANSLUCENT_SHARE: f32 = 0.02;
/// How many times over a texture may be read to prove that one part's texels are all opaque.
const MAX_SCANS: f32 = 4.0;

#[derive(Clone, Copy)]
enum AlphaMode {
    Opaque,
    Cutout,
    Blend,
}

impl Model {
    /// Makes each blended part opaque if it is solid throughout, and a cut-out if it is nearly all
    /// clear or solid.
    pub(in crate::mesh) fn resolve_alpha_modes(&mut self) {
        let blended: Vec<_> = (0..self.parts.len())
            .filter(|&index| self.parts[index].is_blended() && self.parts[index].opacity >= OPAQUE)
            .collect();
        let points = (POINTS_PER_MODEL / blended.len().max(1)).clamp(MIN_POINTS, POINTS);
        let is_opaque = vec![OnceLock::new(); self.textures.len()];
        let modes: Vec<_> =
            blended.par_iter().map(|&index| self.classify(index, points, &is_opaque)).collect();
        for (index, mode) in blended.into_iter().zip(modes) {
            let part = &mut self.parts[index];
            match mode {
                AlphaMode::Opaque => (part.opacity, part.blended) = (1.0, false),
                AlphaMode::Cutout if !part.transmissive => part.cut_out(),
                _ => {}
            }
        }
    }

    /// `is_opaque` remembers which textures have no alpha at all.
    fn classify(&self, index: usize, points: usize, is_opaque: &[OnceLock<bool>]) -> AlphaMode {
        let (part, mesh) = (&self.parts[index], &self.parts[index].mesh);
        let texture = Texture::of(self, index, Layer::BaseColor).zip(part.texture);
        let texture = texture
            .filter(|(texture, index)| {
                !is_opaque[*index].get_or_init(|| texture.picture.is_opaque())
            })
            .map(|(texture, _)| texture);
        let has_solid_vertices = mesh.vertices().iter().all(|vertex| is_solid(vertex.color));
        if has_solid_vertices && texture.is_none() {
            return AlphaMode::Opaque;
        }

        let (mut visible, mut edge, mut translucent, mut min_alpha) = (0.0, 0.0, 0.0, 1.0f32);
        for point in scatter(mesh, mesh.triangles(), points) {
            let uv = point.uv(mesh, Layer::BaseColor);
            let of_vertices = point.vertex_color(mesh).w;
            let alpha = of_vertices * texture.map_or(1.0, |texture| texture.magnified(uv).w);
            min_alpha = min_alpha.min(alpha);
            visible += f32::from(alpha > MARGIN);
            if alpha > MARGIN && alpha < 1.0 - MARGIN {
                match texture {
                    Some(texture) if of_vertices >= 1.0 - MARGIN && is_edge(texture, uv) => {
                        edge += 1.0
                    }
                    _ => translucent += 1.0,
                }
            }
        }
        if min_alpha >= OPAQUE
            && has_solid_vertices
            && texture.is_some_and(|it| has_solid_texels(mesh, it))
        {
            AlphaMode::Opaque
        } else if visible > 0.0
            && edge <= MAX_EDGE_SHARE * visible
            && translucent <= MAX_TRANSLUCENT_SHARE * visible
        {
            AlphaMode::Cutout
        } else {
            AlphaMode::Blend
        }
    }
}

fn is_solid(color: [u8; 4]) -> bool {
    f32::from(color[3]) >= OPAQUE * 255.0
}

fn is_edge(texture: Texture, uv: Vec2) -> bool {
    let reach = (MIN_EDGE_TEXELS / texture.picture.size().as_vec2()).max(Vec2::splat(EDGE_REACH));
    let around =
        [-1.0, 0.0, 1.0].into_iter().flat_map(|x| [-1.0, 0.0, 1.0].map(|y| Vec2::new(x, y)));
    let alphas = around.map(|step| texture.nearest(uv + step * reach).w);
    let (min, max) =
        alphas.fold((1.0f32, 0.0f32), |(min, max), alpha| (min.min(alpha), max.max(alpha)));
    max - min >= EDGE_CONTRAST
}

/// Points can miss a small hole, so this reads every texel in the box around each triangle. Where
/// it says no in error, the part is a cut-out, which looks the same.
fn has_solid_texels(mesh: &Mesh, texture: Texture) -> bool {
    let size = texture.picture.size().as_vec2();
    let mut allowance = MAX_SCANS * size.element_product() + mesh.triangles().len() as f32;
    mesh.corners().all(|[a, b, c]| {
        let first = (a.uv.min(b.uv).min(c.uv) * size).floor();
        let last = ((a.uv.max(b.uv).max(c.uv) * size).ceil() - 1.0).max(first);
        let span = last - first + 1.0;
        allowance -= span.element_product();
        let is_solid_at = |x: u32, y: u32| {
            texture.nearest((first + Vec2::new(x as f32, y as f32) + 0.5) / size).w >= OPAQUE
        };
        allowance >= 0.0
            && (0..span.y as u32).all(|y| (0..span.x as u32).all(|x| is_solid_at(x, y)))
    })
}
