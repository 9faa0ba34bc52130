//! Paints text and rounded boxes on the CPU, in the original's coordinates.

use crate::layout;
use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{IVec2, UVec2, Vec2, Vec3};
use instanced_cubes::Picture;
use std::sync::LazyLock;

pub static REGULAR: LazyLock<FontRef> = LazyLock::new(|| embedded(dejavu::sans::regular()));
pub static BOLD: LazyLock<FontRef> = LazyLock::new(|| embedded(dejavu::sans::bold()));

fn embedded(font: &'static [u8]) -> FontRef<'static> {
    FontRef::try_from_slice(font).expect("the embedded font is valid")
}

/// A font, its size in pixels to the em, and a colour as `0xRRGGBB`.
#[derive(Clone, Copy)]
pub struct Pen(pub &'static FontRef<'static>, pub f32, pub u32);

impl Pen {
    /// How wide `text` is, without kerning.
    pub fn width(self, text: &str) -> f32 {
        let Self(font, em, _) = self;
        let advance = |letter| font.h_advance_unscaled(font.glyph_id(letter));
        text.chars().map(advance).sum::<f32>() * em / font.units_per_em().unwrap_or(1.0)
    }
}

/// The corner of the frame that a canvas stays near when the frame's shape changes.
#[derive(Clone, Copy)]
pub struct Anchor(Vec2);

impl Anchor {
    pub const TOP_LEFT: Self = Self(Vec2::ZERO);
    pub const TOP_RIGHT: Self = Self(Vec2::X);
    pub const BOTTOM_LEFT: Self = Self(Vec2::Y);
    pub const BOTTOM_RIGHT: Self = Self(Vec2::ONE);
}

/// Painted pixels, and where their top-left corner goes in the frame.
pub struct Patch {
    pub at: UVec2,
    pub picture: Picture,
}

impl Patch {
    /// Its top-left corner and its size.
    pub fn area(&self) -> [UVec2; 2] {
        [self.at, self.picture.size()]
    }

    /// The smallest patches that hold all of this one's ink, cut at blank columns.
    pub fn inked_parts(&self) -> Vec<Self> {
        let size = self.picture.size();
        let inked_rows = |x: u32| {
            let inked = |&y: &u32| self.picture.pixel(x, y)[3] > 0;
            Some((x, (0..size.y).find(inked)?, (0..size.y).rfind(inked)?))
        };
        // A triangle costs about as much as this many columns of blending.
        const NARROWEST_CUT: u32 = 8;
        let columns: Vec<_> = (0..size.x).filter_map(inked_rows).collect();
        let parts = columns.chunk_by(|left, right| right.0 - left.0 <= NARROWEST_CUT).map(|run| {
            let (mut from, mut to) = (UVec2::MAX, UVec2::ZERO);
            for &(x, top, bottom) in run {
                (from, to) = (from.min(UVec2::new(x, top)), to.max(UVec2::new(x, bottom)));
            }
            let picture =
                Picture::from_fn(to - from + 1, |x, y| self.picture.pixel(from.x + x, from.y + y));
            Self { at: self.at + from, picture }
        });
        parts.collect()
    }
}

pub struct Canvas {
    patch: Patch,
    scale: f32,
    /// Where the original's top-left corner falls on the patch.
    origin: Vec2,
}

impl Canvas {
    /// A transparent canvas between two corners.
    pub fn new(frame: UVec2, anchor: Anchor, corners: [Vec2; 2]) -> Self {
        let scale = layout::overlay_scale(frame);
        let shift = (anchor.0 * (frame.as_vec2() - layout::FRAME.as_vec2() * scale)).round();
        Self::placed(frame, shift, scale, corners)
    }

    /// The same, with the corners scaled and then shifted by so many pixels.
    pub fn placed(frame: UVec2, shift: Vec2, scale: f32, [from, to]: [Vec2; 2]) -> Self {
        let [from, to] =
            [from, to].map(|corner| (corner * scale + shift).round().as_uvec2().min(frame));
        let picture = Picture::from_fn(to - from, |_, _| [0; 4]);
        Self { patch: Patch { at: from, picture }, scale, origin: shift - from.as_vec2() }
    }

    pub fn into_patch(self) -> Patch {
        self.patch
    }

    pub fn rounded_box(&mut self, corners: [Vec2; 2], radius: f32, color: u32, opacity: f32) {
        let [from, to] = corners.map(|corner| corner * self.scale + self.origin);
        let (middle, radius) = ((from + to) / 2.0, radius * self.scale);
        let straight = (to - from) / 2.0 - radius;
        for y in from.y.floor() as i32..to.y.ceil() as i32 {
            for x in from.x.floor() as i32..to.x.ceil() as i32 {
                let beyond = (IVec2::new(x, y).as_vec2() + 0.5 - middle).abs() - straight;
                let outside =
                    beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - radius;
                self.paint(IVec2::new(x, y), color, (0.5 - outside).clamp(0.0, 1.0) * opacity);
            }
        }
    }

    /// Writes one line, with the top-left of its ascent `at`.
    pub fn text(&mut self, at: Vec2, Pen(font, em, color): Pen, text: &str) {
        let height = em * self.scale * font.height_unscaled() / font.units_per_em().unwrap_or(1.0);
        let font = font.as_scaled(height);
        let start = at * self.scale + self.origin;
        let mut caret = Vec2::new(start.x, start.y.round() + font.ascent().ceil());
        let mut previous = None;
        for id in text.chars().map(|letter| font.glyph_id(letter)) {
            caret.x += previous.replace(id).map_or(0.0, |previous| font.kern(previous, id));
            if let Some(glyph) =
                font.outline_glyph(id.with_scale_and_position(height, (caret.x, caret.y)))
            {
                let corner = glyph.px_bounds().min;
                let corner = Vec2::new(corner.x, corner.y).as_ivec2();
                glyph.draw(|x, y, cover| {
                    self.paint(corner + UVec2::new(x, y).as_ivec2(), color, cover)
                });
            }
            caret.x += font.h_advance(id);
        }
    }

    /// Lays `color` over one pixel. The canvas keeps straight alpha, as GL's blend expects.
    fn paint(&mut self, at: IVec2, color: u32, opacity: f32) {
        let size = self.patch.picture.size().as_ivec2();
        if opacity < 1.0 / 512.0 || at.min_element() < 0 || at.cmpge(size).any() {
            return;
        }
        let pixel = &mut self.patch.picture.pixels_mut()[(at.y * size.x + at.x) as usize];
        let levels = |[red, green, blue]: [u8; 3]| Vec3::new(red.into(), green.into(), blue.into());
        let ([_, over @ ..], [under @ .., under_alpha]) = (color.to_be_bytes(), *pixel);
        let opacity = opacity.min(1.0);
        let alpha = opacity + f32::from(under_alpha) / 255.0 * (1.0 - opacity);
        let mixed = levels(under).lerp(levels(over), opacity / alpha);
        *pixel = (mixed.extend(alpha * 255.0) + 0.5).to_array().map(|level| level as u8);
    }
}
