//! Finds how coarse a mipmap can be before it mixes the colours of an atlas.
//!
//! A UV island is a set of triangles that are joined in the texture. A mipmap is safe for it if the
//! island's mean colour is the same there as in the picture itself. No mipmap is built: a random
//! texel from under one of a mipmap's texels has that texel's colour as its expected value.

use super::points::{Layer, Texture, area_weight, bilinear, pick_by_weight, scatter};
use crate::{
    mesh::{data::Mesh, model::Model},
    picture::srgb,
};
use fastrand::Rng;
use glam::{Vec2, Vec4};
use rayon::prelude::*;

/// A probe is a number of points on one island, and stands for an equal share of a part's area.
const POINTS_PER_PROBE: usize = 64;
const PROBES_PER_PART: usize = 32;
/// With very many parts each has fewer probes, down to one.
const PROBES_PER_MODEL: usize = 16_384;
/// How far an island's colour may move, in sRGB from 0 to 1, and how far its alpha may.
const COLOR_TOLERANCE: f32 = 4.0 / 255.0;
const ALPHA_TOLERANCE: f32 = 0.15;
/// A difference within this many standard errors may be chance, and is ignored.
const STANDARD_ERRORS: f32 = 2.5;
/// So is one within this many of the island's own standard deviations. Detail that is denied its
/// mipmaps shimmers, which would be worse than a shift so much smaller than that detail.
const DETAIL_TOLERANCE: f32 = 0.5;
/// A mipmap is refused once it spoils this share of a part's area.
const SPOILED_SHARE: f32 = 1.0 / 16.0;

impl Model {
    /// Lowers each part's [`Sampling::max_mip_level`](crate::Sampling::max_mip_level), so that in
    /// the distance it does not take on the colours beside its own in an atlas. A part that shows
    /// all of its texture, or tiles it, keeps its mipmaps.
    ///
    /// Loading does this. Call it again after you give a part another texture.
    pub fn limit_mipmaps(&mut self) {
        let textured: Vec<_> = (0..self.parts.len())
            .flat_map(|part| [(part, Layer::BaseColor), (part, Layer::Emissive)])
            .filter(|&(part, layer)| Texture::of(self, part, layer).is_some())
            .collect();
        let probes = (PROBES_PER_MODEL / textured.len().max(1)).clamp(1, PROBES_PER_PART);
        let measure = |&(index, layer): &(usize, Layer)| {
            let part = &self.parts[index];
            let has_alpha =
                layer == Layer::BaseColor && (part.is_blended() || part.cutout.is_some());
            coarsest_safe_level(
                &part.mesh,
                Texture::of(self, index, layer)?,
                layer,
                has_alpha,
                probes,
            )
        };
        let limits: Vec<_> = textured.par_iter().map(measure).collect();
        for ((index, layer), limit) in textured.into_iter().zip(limits) {
            let sampling = match layer {
                Layer::BaseColor => &mut self.parts[index].sampling,
                Layer::Emissive => &mut self.parts[index].emissive_sampling,
            };
            sampling.max_mip_level = limit.or(sampling.max_mip_level);
        }
    }
}

/// `None` if all the levels that the texture's sampling allows are safe.
fn coarsest_safe_level(
    mesh: &Mesh,
    texture: Texture,
    layer: Layer,
    has_alpha: bool,
    probes: usize,
) -> Option<u8> {
    let coarsest = texture.picture.size().max_element().ilog2() as u8;
    let coarsest = coarsest.min(texture.sampling.max_mip_level.unwrap_or(u8::MAX));
    if coarsest == 0 {
        return None;
    }
    let mut random = Rng::with_seed(0);
    let mut mean_at = |uvs: &[Vec2], level: u8| {
        Mean::of(uvs.iter().map(|&uv| estimate(texture, uv, level, has_alpha, &mut random)))
    };
    let islands = probe_islands(mesh, layer, probes);
    let originals: Vec<_> = islands.iter().map(|uvs| mean_at(uvs, 0)).collect();
    let mut is_spoiled = |level: u8| {
        let changed = islands
            .iter()
            .zip(&originals)
            .filter(|(uvs, original)| original.differs_from(&mean_at(uvs, level)));
        let points: usize = changed.map(|(uvs, _)| uvs.len()).sum();
        points as f32 >= SPOILED_SHARE * (probes * POINTS_PER_PROBE) as f32
    };
    // Bleeding only grows with the level, so a failure that the next level does not repeat is
    // chance.
    (1..=coarsest)
        .find(|&level| is_spoiled(level) && is_spoiled(coarsest.min(level + 1)))
        .map(|level| level - 1)
}

/// The UVs of points on each island that is picked, by area. A triangle with one UV at all its
/// corners always reads level 0, so it is on no island.
fn probe_islands(mesh: &Mesh, layer: Layer, probes: usize) -> Vec<Vec<Vec2>> {
    let uvs: Vec<_> =
        (0..mesh.vertices().len() as u32).map(|vertex| layer.uv(mesh, vertex)).collect();
    // Vertices with one UV are one, though a crease or a mirror line has split them.
    let (count, welded) = meshopt::generate_vertex_remap(&uvs, None);
    let mut sets = DisjointSets((0..count as u32).collect());
    let corners_of = |triangle: &[u32; 3]| triangle.map(|vertex| welded[vertex as usize]);
    for [a, b, c] in mesh.triangles().iter().map(corners_of) {
        sets.join(a, b);
        sets.join(a, c);
    }
    let mut island_of = |triangle: &[u32; 3]| {
        let [a, b, c] = corners_of(triangle);
        (a != b || a != c).then(|| sets.root(a))
    };
    let areas = mesh.triangles().iter().map(|triangle| area_weight(mesh, triangle));
    let picked = pick_by_weight(areas, probes).into_iter();
    let mut picked: Vec<_> =
        picked.filter_map(|index| island_of(&mesh.triangles()[index])).collect();
    picked.sort_unstable();
    // An island's triangles are kept at the place of one of its probes.
    let mut members = vec![Vec::new(); picked.len()];
    for triangle in mesh.triangles() {
        if let Some(Ok(slot)) = island_of(triangle).map(|island| picked.binary_search(&island)) {
            members[slot].push(*triangle);
        }
    }
    let islands = picked.iter().zip(members).filter(|(_, triangles)| !triangles.is_empty());
    let probe = |(island, triangles): (&u32, Vec<_>)| {
        let points = POINTS_PER_PROBE * picked.iter().filter(|&other| other == island).count();
        scatter(mesh, &triangles, points).map(|point| point.uv(mesh, layer)).collect()
    };
    islands.map(probe).collect()
}

/// A random estimate of a bilinear read of a mipmap, with its colour multiplied by its alpha.
fn estimate(texture: Texture, uv: Vec2, level: u8, has_alpha: bool, random: &mut Rng) -> Vec4 {
    let read = |uv| {
        let texel = texture.nearest(uv);
        texel.with_w(1.0) * if has_alpha { texel.w } else { 1.0 }
    };
    if level == 0 && texture.sampling.nearest {
        return read(uv);
    }
    let size = (texture.picture.size() >> level).as_vec2().max(Vec2::ONE);
    bilinear(uv, size, |texel| read((texel + Vec2::new(random.f32(), random.f32())) / size))
}

/// An estimate of a mean colour, weighted by alpha, and of the mean alpha.
struct Mean {
    value: Vec4,
    variance: Vec4,
    squared_error: Vec4,
}

impl Mean {
    /// The colours come multiplied by their alpha.
    fn of(texels: impl Iterator<Item = Vec4>) -> Self {
        let (mut weights, mut sum, mut squares) = (Vec4::ZERO, Vec4::ZERO, Vec4::ZERO);
        for texel in texels {
            let weight = Vec4::splat(texel.w).with_w(1.0);
            weights += weight;
            sum += texel;
            squares += texel * texel / weight.max(Vec4::splat(f32::EPSILON));
        }
        let value = sum / weights;
        let variance = (squares / weights - value * value).max(Vec4::ZERO);
        Self { value, variance, squared_error: variance / weights }
    }

    /// An island that is wholly clear has no colour. Its mean is NaN, which differs from nothing.
    fn differs_from(&self, other: &Self) -> bool {
        let noise = (self.squared_error + other.squared_error).map(f32::sqrt) * STANDARD_ERRORS;
        let ignored = noise.max(self.variance.map(f32::sqrt) * DETAIL_TOLERANCE);
        let difference = other.value - self.value;
        let certain = (difference.abs() - ignored).max(Vec4::ZERO) * difference.signum();
        let shift = (self.value + certain).map(srgb::encode) - self.value.map(srgb::encode);
        shift.truncate().abs().to_array().iter().any(|&shift| shift > COLOR_TOLERANCE)
            || certain.w.abs() > ALPHA_TOLERANCE
    }
}

/// Union-find, with path halving. It holds each element's parent.
struct DisjointSets(Vec<u32>);

impl DisjointSets {
    fn root(&mut self, mut element: u32) -> u32 {
        while self.0[element as usize] != element {
            let grandparent = self.0[self.0[element as usize] as usize];
            self.0[element as usize] = grandparent;
            element = grandparent;
        }
        element
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
