//! A panel of named values, with a bar graph and lines of help.

use super::{
    canvas::{Canvas, Patch, Pen, REGULAR},
    card::{ACCENT, PANEL, PANEL_EDGE},
};
use crate::layout;
use glam::{UVec2, Vec2, vec2};

const ROW_HEIGHT: f32 = 17.0;
const HELP_HEIGHT: f32 = 14.0;

#[derive(Clone, PartialEq)]
pub struct Panel {
    pub rows: Vec<(&'static str, String)>,
    /// Newest first.
    pub bars: Vec<f32>,
    pub help: Vec<&'static str>,
}

impl Panel {
    pub const MAX_BARS: usize = 104;

    fn size(&self) -> Vec2 {
        vec2(
            232.0,
            58.0 + ROW_HEIGHT * self.rows.len() as f32 + HELP_HEIGHT * self.help.len() as f32,
        )
    }

    pub(super) fn paint(&self, frame: UVec2) -> Patch {
        let (size, card_scale) = (self.size(), layout::overlay_scale(frame));
        // Its text does not shrink with the card, so in a small frame it goes below the title.
        let margin = (vec2(47.0, if card_scale < 1.0 { 168.0 } else { 92.0 }) * card_scale).round();
        let scale = card_scale.max(1.0).min(((frame.as_vec2() - margin) / size).min_element());
        let corner = vec2(frame.x as f32 - margin.x - size.x * scale, margin.y).round();
        let mut canvas = Canvas::placed(frame, corner, scale, [Vec2::ZERO, size]);
        canvas.rounded_box([Vec2::ZERO, size], 8.0, PANEL, 0.88);

        let mut at = vec2(12.0, 9.0);
        for (name, value) in &self.rows {
            canvas.text(at, Pen(&REGULAR, 12.0, 0x97a7bd), name);
            canvas.text(at + vec2(80.0, 0.0), Pen(&REGULAR, 12.0, 0xf2f5ff), value);
            at.y += ROW_HEIGHT;
        }

        let floor = at + vec2(2.0 * Self::MAX_BARS as f32, 34.0);
        let tallest = self.bars.iter().fold(f32::MIN_POSITIVE, |max, &bar| max.max(bar));
        canvas.rounded_box([vec2(at.x, floor.y), floor + vec2(0.0, 1.0)], 0.0, PANEL_EDGE, 1.0);
        for (age, bar) in self.bars.iter().enumerate() {
            let foot = floor - vec2(2.0 * age as f32, 0.0);
            canvas.rounded_box([foot - vec2(2.0, 30.0 * bar / tallest), foot], 0.0, ACCENT, 0.7);
        }

        at.y = floor.y + 7.0;
        for line in &self.help {
            canvas.text(at, Pen(&REGULAR, 11.0, 0xa7b7cb), line);
            at.y += HELP_HEIGHT;
        }
        canvas.into_patch()
    }
}
