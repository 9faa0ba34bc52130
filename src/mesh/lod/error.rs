//! The greatest size on screen at which a stand-in keeps the picture rule.
//!
//! The rule compares the mean colours of blocks of pixels. One pair of images serves every size,
//! since a block of 16 pixels is just a larger block of samples when the mesh is smaller on screen.
//!
//! Nothing is known of the scene. So a gap in the silhouette counts against the worse of a black
//! and a white background, and each block is taken to be filled with copies that all err alike.

use super::raster::{Fragment, Piece, Resolver, Viewport, rasterize};
use crate::picture::srgb;
use glam::{Affine3A, Mat3, Quat, U8Vec3, Vec3, Vec4};
use std::f32::consts::TAU;

/// The levels that one block of 16 by 16 pixels may be off. The rule allows 16.
const MAX_BLOCK_ERROR: f32 = 13.0;
/// The levels that blocks of 8 by 8 may be off on average. Worst cases all through and the noise
/// of one sample a pixel make the rule's own figure a small part of this. To fit it again, run the
/// meadow benchmark, which prints that figure.
const MAX_MEAN_ERROR: f32 = 4.0;
/// In a smaller block, one sample that falls the other side of an edge would decide the outcome.
const MIN_BLOCK_SIDE: usize = 8;
/// Neighbours within this many radii of the surface are layers. Others are left out, as they may
/// not be in the way from a camera inside the model.
const LAYER_DEPTH: f32 = 0.1;
/// A neighbour has a stand-in of its own, which may stray as far in the other direction.
const LAYER_MARGIN: f32 = 2.0;
/// The default light's, in linear terms.
const AMBIENT: f32 = 0.1;

/// The `index`th of `count` directions that are evenly spread over the sphere.
pub fn spread_direction(index: usize, count: usize) -> Vec3 {
    const GOLDEN_TURN: f32 = 0.381_966;
    let y = 1.0 - (2 * index + 1) as f32 / count as f32;
    let (x, z) = (TAU * GOLDEN_TURN * (index as f32 + 0.3)).sin_cos();
    Vec3::new(x, 0.0, z) * (1.0 - y * y).sqrt() + Vec3::Y * y
}

/// A lit sample: its levels, its coverage, and its depth in radii.
#[derive(Clone, Copy)]
struct Pixel {
    color: Vec4,
    depth: f32,
}

const NOTHING: Pixel = Pixel { color: Vec4::ZERO, depth: f32::NEG_INFINITY };

/// The full mesh from one direction.
pub struct Reference {
    viewport: Viewport,
    toward_light: Vec3,
    own: Vec<Pixel>,
    /// Empty if there are no neighbours.
    layers: Vec<Pixel>,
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
            toward_light: camera * Vec3::new(0.8, 0.0, 0.6),
            own: Vec::new(),
            layers: Vec::new(),
        };
        reference.own = reference.draw(own, 1, |_, _| true);
        if !neighbours.is_empty() {
            let is_layer =
                |index: usize, depth: f32| (depth - reference.own[index].depth).abs() < LAYER_DEPTH;
            reference.layers = reference.draw(neighbours, 1, is_layer);
        }
        reference
    }

    /// Compares at every `step`th sample, which is a power of two.
    #[cfg(feature = "levels")]
    pub fn compare_mesh(&self, pieces: &[Piece], step: usize) -> BlockErrors {
        self.compare(&self.draw(pieces, step, |_, _| true), step)
    }

    /// `draw` gives the stand-in's fragments.
    pub fn compare_with(
        &self,
        draw: impl FnOnce(&Viewport) -> Vec<Option<Fragment>>,
    ) -> BlockErrors {
        let pixels: Vec<_> = draw(&self.viewport).into_iter().map(|it| self.shade(it)).collect();
        self.compare(&pixels, 1)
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
        let fragments =
            samples.iter().map(|it| it.as_ref().map(|it| resolver.fragment(it, shrink * shrink)));
        fragments.map(|fragment| self.shade(fragment)).collect()
    }

    /// As `shading.glsl` does, to within what matters for a difference.
    #[inline]
    fn shade(&self, fragment: Option<Fragment>) -> Pixel {
        let Some(Fragment { depth, color, emissive, normal, lit, .. }) = fragment else {
            return NOTHING;
        };
        let facing = if lit { normal.dot(self.toward_light).max(0.0) } else { 1.0 };
        let light = AMBIENT + (1.0 - AMBIENT) * facing;
        let shown = srgb::from_linear(srgb::to_linear(color) * light + srgb::to_linear(emissive));
        Pixel { color: U8Vec3::from(shown).as_vec3().extend(255.0), depth }
    }

    fn compare(&self, pixels: &[Pixel], step: usize) -> BlockErrors {
        let (side, first) = (self.viewport.side / step, MIN_BLOCK_SIDE / 2);
        let mut blocks = vec![Block::default(); (side / first).pow(2)];
        for (y, row) in pixels.chunks(side).enumerate() {
            for (x, pixel) in row.iter().enumerate() {
                let index = (y * self.viewport.side + x) * step;
                let (own, layer) = (self.own[index], self.layers.get(index).unwrap_or(&NOTHING));
                let shown = |color, depth| if layer.depth > depth { layer.color } else { color };
                let strayed = own.depth + LAYER_MARGIN * (pixel.depth - own.depth);
                let block = &mut blocks[y / first * (side / first) + x / first];
                block.difference += shown(pixel.color, strayed) - shown(own.color, own.depth);
                block.covered += own.color.w.max(pixel.color.w) / 255.0;
            }
        }
        BlockErrors::new(blocks, side)
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    /// The sum over its samples, of the levels and of the coverage.
    difference: Vec4,
    covered: f32,
}

impl Block {
    fn error(&self) -> f32 {
        let on_black = self.difference.truncate();
        on_black.abs().max((on_black - self.difference.w).abs()).max_element()
    }
}

/// One comparison, for blocks from half of `MIN_BLOCK_SIDE` up to the whole image, by doubling.
pub struct BlockErrors {
    side: usize,
    worst: Vec<f32>,
    /// The sum of the blocks' errors.
    total: Vec<f32>,
    covered: f32,
}

impl BlockErrors {
    fn new(mut blocks: Vec<Block>, side: usize) -> Self {
        // A few more samples keep an edge-on view, which has next to none, from deciding all.
        let covered = blocks.iter().map(|block| block.covered).sum::<f32>() + 24.0;
        let (mut worst, mut total) = (Vec::new(), Vec::new());
        loop {
            // What a typical covered sample's block holds stands for a full block.
            let filled = blocks.iter().map(|block| block.covered.powi(2)).sum::<f32>() / covered;
            let errors = || blocks.iter().map(Block::error);
            worst.push(
                errors().fold(0.0, f32::max) / filled.max(MIN_BLOCK_SIDE.pow(2) as f32 / 2.0),
            );
            total.push(errors().sum());
            let across = blocks.len().isqrt() / 2;
            if across == 0 {
                return Self { side, worst, total, covered };
            }
            let merged = |index: usize| {
                let first = index / across * 4 * across + index % across * 2;
                let four = [0, 1, 2 * across, 2 * across + 1].map(|offset| blocks[first + offset]);
                Block {
                    difference: four.iter().map(|block| block.difference).sum(),
                    covered: four.iter().map(|block| block.covered).sum(),
                }
            };
            blocks = (0..across * across).map(merged).collect();
        }
    }
}

/// The greatest radius in pixels that keeps the rule in all of `views`, which have one size.
/// It is 0 if copies would look wrong however small they were, and may be infinite.
pub fn max_radius(views: &[&BlockErrors]) -> f32 {
    let covered: f32 = views.iter().map(|view| view.covered).sum();
    let mut passed: Option<(f32, f32, f32)> = None;
    for size in (1..views[0].worst.len()).rev() {
        let radius = (8 * views[0].side / (MIN_BLOCK_SIDE << (size - 1))) as f32;
        let local = views.iter().map(|view| view.worst[size]).fold(0.0, f32::max) / MAX_BLOCK_ERROR;
        let mean = views.iter().map(|view| view.total[size - 1]).sum::<f32>() / covered;
        let share = local.max(mean / MAX_MEAN_ERROR);
        if std::env::var_os("IC_DEBUG2").is_some() {
            eprintln!("   r {radius} local {:.1} mean {mean:.1}", local * MAX_BLOCK_ERROR);
        }
        if share > 1.0 {
            return match passed {
                Some((radius, before, _)) => radius * (1.0 + (1.0 - before) / (share - before)),
                // At half that radius, the whole mesh is one block for the mean too.
                None if local <= 1.0 => {
                    let mean = views.iter().map(|view| view.total[size]).sum::<f32>() / covered;
                    let before = mean / MAX_MEAN_ERROR;
                    if before > 1.0 {
                        0.0
                    } else {
                        radius / 2.0 * (1.0 + (1.0 - before) / (share - before))
                    }
                }
                None => 0.0,
            };
        }
        passed = Some((radius, share, local));
    }
    // Past what the samples resolve, an edge's share of a block grows with the size.
    passed.map_or(0.0, |(radius, _, local)| radius / local)
}
