//! The title card, laid out as the original's.

use super::canvas::{Anchor, BOLD, Canvas, Patch, Pen, REGULAR};
use crate::layout;
use glam::{UVec2, Vec2, vec2};

pub const ACCENT: u32 = 0x6ee7dc;
pub const PANEL: u32 = 0x152a35;
pub const PANEL_EDGE: u32 = 0x30525e;

#[derive(Clone, PartialEq)]
pub struct Card {
    pub title: String,
    pub subtitle: String,
    /// A colour to lay under the small text, which keeps it readable over the scene.
    pub backdrop: Option<[u8; 3]>,
    /// For a light background.
    pub has_dark_title: bool,
    pub keys: &'static str,
    pub coverage: Coverage,
}

/// Where the overlay is blended. The pixels are the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Everywhere, as the original does.
    WholeFrame,
    /// Only where something is painted.
    Ink,
}

impl Card {
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: subtitle.into(),
            backdrop: None,
            has_dark_title: false,
            keys: "SPACE  pause     R  reset     ESC  exit",
            coverage: Coverage::Ink,
        }
    }

    /// All but the subtitle.
    pub(super) fn paint(&self, frame: UVec2) -> Vec<Patch> {
        const TITLE_ROOM: f32 = 950.0;
        let [title_ink, heading_ink] =
            if self.has_dark_title { [PANEL, PANEL_EDGE] } else { [0xf2f5ff, 0x94b4c3] };
        let mut title_pen = Pen(&BOLD, 49.0, title_ink);
        title_pen.1 *= (TITLE_ROOM / title_pen.width(&self.title)).min(1.0);
        let mut title =
            Canvas::new(frame, Anchor::TOP_LEFT, [vec2(44.0, 72.0), vec2(1034.0, 133.25)]);
        title.text(vec2(44.0, 72.0), title_pen, &self.title);
        let mut heading =
            Canvas::new(frame, Anchor::TOP_LEFT, [vec2(46.0, 38.0), vec2(400.0, 62.0)]);
        heading.rounded_box([vec2(46.0, 38.0), vec2(54.0, 62.0)], 3.0, ACCENT, 1.0);
        heading.text(vec2(65.0, 38.0), Pen(&BOLD, 16.0, heading_ink), "GPU SKETCHBOOK  /  02");

        let [from, to] = [vec2(1040.0, 42.0), vec2(1233.0, 80.0)];
        let mut pill = Canvas::new(frame, Anchor::TOP_RIGHT, [from, to]);
        pill.rounded_box([from, to], 18.5, PANEL_EDGE, 1.0);
        pill.rounded_box([from + 1.0, to - 1.0], 17.5, PANEL, 1.0);
        pill.rounded_box([vec2(1057.0, 56.0), vec2(1068.0, 67.0)], 5.5, ACCENT, 1.0);
        pill.text(vec2(1080.0, 50.0), Pen(&REGULAR, 15.0, 0xc7e7e6), "Rust / OpenGL");

        let canvases = [
            heading,
            pill,
            title,
            self.small_text(
                frame,
                Anchor::BOTTOM_LEFT,
                vec2(48.0, 751.0),
                Pen(&REGULAR, 15.0, 0xa7b7cb),
                self.keys,
            ),
            self.small_text(
                frame,
                Anchor::BOTTOM_RIGHT,
                vec2(1030.0, 751.0),
                Pen(&REGULAR, 15.0, ACCENT),
                "OpenGL 3.3 instancing",
            ),
        ];
        canvases
            .map(Canvas::into_patch)
            .into_iter()
            .chain([rule(frame)])
            .flat_map(|patch| patch.inked_parts())
            .collect()
    }

    pub(super) fn paint_subtitle(&self, frame: UVec2) -> Vec<Patch> {
        let (at, pen) = (vec2(47.0, 136.0), Pen(&REGULAR, 18.0, 0x97a7bd));
        self.small_text(frame, Anchor::TOP_LEFT, at, pen, &self.subtitle).into_patch().inked_parts()
    }

    fn small_text(&self, frame: UVec2, anchor: Anchor, at: Vec2, pen: Pen, text: &str) -> Canvas {
        let corners = [at - vec2(9.0, 2.0), at + vec2(pen.width(text) + 9.0, pen.1 + 7.0)];
        let mut canvas = Canvas::new(frame, anchor, corners);
        if let Some([red, green, blue]) = self.backdrop {
            canvas.rounded_box(corners, 6.0, u32::from_be_bytes([0, red, green, blue]), 0.9);
        }
        canvas.text(at, pen, text);
        canvas
    }
}

/// The line under the scene, which spans the frame whatever its shape.
fn rule(frame: UVec2) -> Patch {
    let scale = layout::overlay_scale(frame);
    let (margin, footer) = ((48.0 * scale) as u32, (70.0 * scale).round() as u32);
    let size = UVec2::new(frame.x - 2 * margin, (scale.round() as u32).max(1).min(footer));
    let picture = instanced_cubes::Picture::from_fn(size, |_, _| [0x29, 0x34, 0x46, 0xff]);
    Patch { at: UVec2::new(margin, frame.y - footer), picture }
}
