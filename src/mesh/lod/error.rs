//! The greatest size on screen at which a stand-in keeps the picture rule.
//!
//! The rule compares the mean colours of blocks of pixels. One pair of images serves every size,
//! since a block of 16 pixels is just a larger block of samples when the mesh is smaller on screen.
//!
//! Colours and their errors are in sRGB *steps*, of which there are 255 from black to white.
//!
//! Nothing is known of the scene. So a gap in the silhouette counts against the worse of a black
//! and a white background, and each block is taken to be packed with copies that have the same
//! error.

use super::raster::{Fragment, Piece, Resolver, Sample, Viewport, rasterize};
use crate::picture::srgb;
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec3A, Vec4};
use std::f32::consts::TAU;

/// The greatest error of one block of 16 by 16 pixels. The rule allows 16, and the rest is a margin
/// for the directions that go unmeasured.
const MAX_BLOCK_ERROR: f32 = 13.0;
/// In a smaller block, one sample that falls the other side of an edge would decide the outcome.
const MIN_BLOCK_SIDE: usize = 8;
/// A neighbour within this many radii of the surface is a *layer*, such as a label on a can. Other
/// neighbours are left out, since a camera inside the model may see past them.
const LAYER_DEPTH: f32 = 0.1;
/// A neighbour has a stand-in of its own, which may stray as far in the other direction.
const LAYER_MARGIN: f32 = 2.0;
/// Copies that overlap at random hide each other's gaps. At the worst density, where their areas
/// add up to the frame's, 1/e of the gaps show.
const RANDOM_PACKING: f32 = 0.37;
/// The assumed difference in colour between glass and whatever is behind it.
const DITHER_CONTRAST: f32 = 200.0;
/// The default ambient light, as a linear value.
const AMBIENT: f32 = 0.1;

/// The errors that one kind of stand-in may have. Each is measured with the worst arrangement,
/// light and background together. They are fitted to the sweep in `tests/library/picture_rule.rs`.
pub struct Limits {
    /// For blocks of 8 by 8 pixels on average, beyond the noise of one sample a pixel.
    pub mean: f32,
    /// For whole copies on average, with no allowance for noise: a regular array may have none.
    pub bias: f32,
    /// For a block that holds whole copies.
    pub whole_copies: f32,
    /// For the mean error times the radius in pixels, which limits how far an outline moves.
    pub drift: f32,
}

/// The `index`th of `count` directions that are evenly spread over the sphere.
pub fn spread_direction(index: usize, count: usize) -> Vec3 {
    const GOLDEN_TURN: f32 = 0.381_966;
    let y = 1.0 - (2 * index + 1) as f32 / count as f32;
    let (x, z) = (TAU * GOLDEN_TURN * (index as f32 + 0.3)).sin_cos();
    Vec3::new(x, 0.0, z) * (1.0 - y * y).sqrt() + Vec3::Y * y
}

/// A lit sample: its colour, its coverage, its depth in radii, and its surface's opacity.
#[derive(Clone, Copy)]
struct Pixel {
    color: Vec4,
    depth: f32,
    opacity: f32,
}

const NOTHING: Pixel = Pixel { color: Vec4::ZERO, depth: f32::NEG_INFINITY, opacity: 1.0 };

/// The full mesh from one direction.
pub struct Reference {
    viewport: Viewport,
    toward_light: Vec3A,
    own: Vec<Pixel>,
    /// Empty if there are no neighbours.
    layers: Vec<Pixel>,
    /// The mean variance of the colour within 2 by 2 samples.
    variance: f32,
    packing: f32,
}

impl Reference {
    /// `side` is a power of two. `number` varies the light and the roll from one view to the next.
    pub fn new(
        [own, neighbours]: [&[Piece]; 2],
        sphere: Vec4,
        side: usize,
        (toward_eye, number): (Vec3, usize),
    ) -> Self {
        let roll = Quat::from_rotation_z(0.4 + 2.4 * number as f32);
        let camera = Quat::from_rotation_arc(Vec3::Z, toward_eye) * roll;
        let scale = Vec3::new(side as f32 / 2.0, side as f32 / 2.0, 1.0);
        let projection = Affine3A::from_translation(scale.with_z(0.0) - Vec3::new(0.3, 0.3, 0.0))
            * Affine3A::from_mat3(
                Mat3::from_diagonal(scale / sphere.w) * Mat3::from_quat(camera.inverse()),
            )
            * Affine3A::from_translation(-sphere.truncate());
        let mut reference = Self {
            viewport: Viewport { projection, side },
            // From the side, where a wrong normal shows most.
            toward_light: camera * Vec3A::new(0.8, 0.0, 0.6),
            own: Vec::new(),
            layers: Vec::new(),
            variance: 0.0,
            packing: 1.0,
        };
        reference.own = reference.draw(own, 1, |_, _| true);
        (reference.variance, reference.packing) =
            (local_variance(&reference.own, side), packing(&reference.own, side));
        if !neighbours.is_empty() {
            let is_layer =
                |index: usize, depth: f32| (depth - reference.own[index].depth).abs() < LAYER_DEPTH;
            reference.layers = reference.draw(neighbours, 1, is_layer);
        }
        reference
    }

    /// Compares at every `step`th sample, which is a power of two.
    pub fn compare_mesh(&self, pieces: &[Piece], step: usize) -> BlockErrors {
        self.compare(&self.draw(pieces, step, |_, _| true), step)
    }

    /// `draw` gives the fragments of a stand-in that is opaque, and dithers what was blended.
    pub fn compare_with(
        &self,
        draw: impl FnOnce(&Viewport) -> Vec<Option<Fragment>>,
    ) -> BlockErrors {
        let pixels: Vec<_> = draw(&self.viewport)
            .iter()
            .map(|it| it.as_ref().map_or(NOTHING, |it| self.shade(it)))
            .collect();
        let errors = self.compare(&pixels, 1);
        // A surface of opacity a shows in that share of the samples, and varies by a (1 - a).
        let dithered: f32 = self.own.iter().map(|pixel| 1.0 - pixel.opacity).sum();
        BlockErrors { dither: dithered * DITHER_CONTRAST.powi(2), ..errors }
    }

    fn draw(
        &self,
        pieces: &[Piece],
        step: usize,
        is_wanted: impl Fn(usize, f32) -> bool,
    ) -> Vec<Pixel> {
        let shrink = (step as f32).recip();
        let viewport = Viewport {
            projection: Affine3A::from_scale(Vec3::new(shrink, shrink, 1.0))
                * self.viewport.projection,
            side: self.viewport.side / step,
        };
        let (samples, resolver) = (rasterize(pieces, &viewport, is_wanted), Resolver::new(pieces));
        let shade = |sample: &Sample| self.shade(&resolver.fragment(sample, shrink));
        samples.iter().map(|sample| sample.as_ref().map_or(NOTHING, shade)).collect()
    }

    /// As `shading.glsl` does, to within what matters for a difference.
    #[inline(always)]
    fn shade(
        &self,
        &Fragment { depth, color, emissive, normal, lit, opacity, .. }: &Fragment,
    ) -> Pixel {
        let facing = if lit { normal.dot(self.toward_light).max(0.0) } else { 1.0 };
        let light = AMBIENT + (1.0 - AMBIENT) * facing;
        Pixel {
            color: srgb::encode_quickly(color * light + emissive).extend(255.0),
            depth,
            opacity,
        }
    }

    fn compare(&self, pixels: &[Pixel], step: usize) -> BlockErrors {
        let (side, first) = (self.viewport.side / step, MIN_BLOCK_SIDE / 2);
        let mut blocks = vec![Block::default(); (side / first).pow(2)];
        for (y, row) in pixels.chunks(side).enumerate() {
            for (x, pixel) in row.iter().enumerate() {
                let index = (y * self.viewport.side + x) * step;
                let (own, layer) = (self.own[index], self.layers.get(index).unwrap_or(&NOTHING));
                let shown = |color, depth| if layer.depth > depth { layer.color } else { color };
                let shifted_depth = own.depth + LAYER_MARGIN * (pixel.depth - own.depth);
                let block = &mut blocks[y / first * (side / first) + x / first];
                let [now, before] =
                    [shown(pixel.color, shifted_depth), shown(own.color, own.depth)];
                (block.difference, block.sum) =
                    (block.difference + now - before, block.sum + now + before);
                block.covered += own.color.w.max(pixel.color.w) / 255.0;
            }
        }
        // Two samples are one pixel at a radius of a quarter of the side.
        BlockErrors::new(
            blocks,
            side,
            self.variance * self.viewport.side as f32 / 4.0,
            self.packing,
        )
    }
}

fn local_variance(pixels: &[Pixel], side: usize) -> f32 {
    let (mut sum, mut count) = (0.0, 1.0);
    for first in (0..side).step_by(2).flat_map(|y| (0..side).step_by(2).map(move |x| y * side + x))
    {
        let four = [0, 1, side, side + 1].map(|offset| pixels[first + offset].color);
        let mean = four.iter().sum::<Vec4>() / 4.0;
        sum +=
            four.iter().map(|color| (*color - mean).truncate().length_squared()).sum::<f32>() / 9.0;
        count += mean.w / 255.0;
    }
    sum / count
}

/// The share of the frame that copies of this silhouette can fill while gaps in it still show.
fn packing(pixels: &[Pixel], side: usize) -> f32 {
    let position = |index: usize| Vec2::new((index % side) as f32, (index / side) as f32);
    let points = || (0..pixels.len()).filter(|&index| pixels[index].color.w > 0.0).map(position);
    let count = points().count().max(1) as f32;
    let mean = points().sum::<Vec2>() / count;
    let moments = points()
        .map(|point| point - mean)
        .map(|it| Vec3::new(it.x * it.x, it.y * it.y, it.x * it.y));
    let Vec3 { x, y, z: shear } = moments.sum::<Vec3>() / count;
    // The area of the rectangle with the same moments, which is what a regular array gives each.
    let cell = 12.0 * (x * y - shear * shear).max(1e-6).sqrt();
    (count / cell).clamp(RANDOM_PACKING, 1.0)
}

/// Each field is a sum over the block's samples. The vectors hold the colour, and then the
/// coverage.
#[derive(Clone, Copy, Default)]
struct Block {
    difference: Vec4,
    /// The reference's values plus the stand-in's.
    sum: Vec4,
    covered: f32,
}

impl Block {
    /// A wrong colour counts in full, and a wrong coverage by `exposure`.
    fn error(&self, exposure: f32) -> f32 {
        let (color, coverage) = (self.sum.truncate() / self.sum.w.max(1.0), self.difference.w);
        let recolored = self.difference.truncate() - color * coverage;
        let against =
            |background: f32| (recolored + (color - background) * coverage * exposure).abs();
        against(0.0).max(against(1.0)).max_element()
    }
}

/// One comparison, for blocks from half of `MIN_BLOCK_SIDE` up to the whole image, by doubling.
pub struct BlockErrors {
    side: usize,
    worst: Vec<f32>,
    /// The sum of the blocks' errors.
    total: Vec<f32>,
    covered: f32,
    /// The variance within a pixel, times the radius in pixels. That holds at any size, since the
    /// share of the pixels that edges cross goes as one over the radius.
    aliasing: f32,
    /// The variance that the stand-in adds by dithering, summed over the samples.
    dither: f32,
}

impl BlockErrors {
    /// Whether copies would look wrong from this direction, however small they were.
    pub fn fails_at_every_size(&self, limits: &Limits) -> bool {
        self.worst.last().is_some_and(|&worst| worst > limits.whole_copies)
    }

    fn new(mut blocks: Vec<Block>, side: usize, aliasing: f32, packing: f32) -> Self {
        // An edge-on view covers next to no samples. Adding a few keeps its noise from deciding the
        // result.
        let covered = blocks.iter().map(|block| block.covered).sum::<f32>() + 24.0;
        let (mut worst, mut total) = (Vec::new(), Vec::new());
        loop {
            // The covered samples in a block, averaged over the covered samples. That counts as a
            // full block.
            let filled = blocks.iter().map(|block| block.covered.powi(2)).sum::<f32>() / covered;
            let exposure = packing.max(filled * blocks.len() as f32 / (side * side) as f32);
            let errors = || blocks.iter().map(|block| block.error(exposure));
            worst.push(
                errors().fold(0.0, f32::max) / filled.max(MIN_BLOCK_SIDE.pow(2) as f32 / 2.0),
            );
            total.push(errors().sum());
            let across = blocks.len().isqrt() / 2;
            if across == 0 {
                return Self { side, worst, total, covered, aliasing, dither: 0.0 };
            }
            let merged = |index: usize| {
                let first = index / across * 4 * across + index % across * 2;
                let four = [0, 1, 2 * across, 2 * across + 1].map(|offset| blocks[first + offset]);
                Block {
                    difference: four.iter().map(|block| block.difference).sum(),
                    sum: four.iter().map(|block| block.sum).sum(),
                    covered: four.iter().map(|block| block.covered).sum(),
                }
            };
            blocks = (0..across * across).map(merged).collect();
        }
    }
}

/// How far off the mean of 8 by 8 pixels is on average, if each has this `variance`.
fn block_noise(variance: f32) -> f32 {
    0.8 * (variance / 64.0).sqrt()
}

/// The greatest radius in pixels that keeps the rule in all of `views`, which have one size.
/// It is 0 if copies would look wrong however small they were, and may be infinite.
pub fn max_radius(views: &[&BlockErrors], limits: &Limits) -> f32 {
    let covered: f32 = views.iter().map(|view| view.covered).sum();
    let aliasing = views.iter().map(|view| view.aliasing).sum::<f32>() / views.len() as f32;
    let dither = views.iter().map(|view| view.dither).sum::<f32>() / covered;
    let (sizes, mut passed) = (views[0].worst.len(), None);
    // At a radius of 4 pixels the whole image is one block for both parts, and so at any less.
    for size in (1..=sizes).rev() {
        let radius = (8 * views[0].side) as f32 / (MIN_BLOCK_SIDE << (size - 1)) as f32;
        let worst = views.iter().map(|view| view.worst[size.min(sizes - 1)]).fold(0.0, f32::max);
        let mean = views.iter().map(|view| view.total[size - 1]).sum::<f32>() / covered;
        // Full detail has this much noise too. The dithering is subtracted, since only the software
        // rasteriser adds that to it.
        let noise = block_noise((aliasing / radius.max(8.0) - dither).max(0.0));
        let mean = mean.hypot(block_noise(dither));
        let local = worst / if size + 1 >= sizes { limits.whole_copies } else { MAX_BLOCK_ERROR };
        let local = local.max(mean * radius / limits.drift);
        let bias = if size == sizes { mean / limits.bias } else { 0.0 };
        let ratio = local.max(bias).max((mean.hypot(noise) - noise) / limits.mean);
        if ratio > 1.0 {
            return passed.map_or(0.0, |(radius, before, _)| {
                radius * (1.0 + (1.0 - before) / (ratio - before))
            });
        }
        passed = Some((radius, ratio, local));
    }
    // Past what the samples resolve, an edge's share of a block grows with the size.
    passed.map_or(0.0, |(radius, _, local)| radius / local)
}
