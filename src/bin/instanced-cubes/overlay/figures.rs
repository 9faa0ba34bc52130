//! The live panel: the last frame's figures, and a graph of recent frame times.

use super::{
    canvas::{Anchor, Canvas, Patch, Pen, REGULAR},
    card::{ACCENT, Card, PANEL, PANEL_EDGE},
};
use crate::{
    stage::Report,
    text::{grouped, rounded},
};
use glam::{UVec2, vec2};
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

const GRAPH_BARS: usize = 104;
/// Faster than this the digits cannot be read, and painting them would show in the figures.
const REPAINT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Figures {
    latest: Option<Report>,
    frame_ms: VecDeque<f32>,
    last_frame: Option<Instant>,
    painted: Option<Instant>,
}

impl Figures {
    pub fn note_frame(&mut self) {
        if let Some(previous) = self.last_frame.replace(Instant::now()) {
            self.frame_ms.truncate(GRAPH_BARS - 1);
            self.frame_ms.push_front(previous.elapsed().as_secs_f32() * 1e3);
        }
    }

    pub fn note_report(&mut self, report: Report) {
        if self.latest.replace(report).map(|last| last.drawn) != Some(report.drawn) {
            self.painted = None;
        }
    }

    pub fn is_stale(&self) -> bool {
        self.painted.is_none_or(|painted| painted.elapsed() >= REPAINT_INTERVAL)
    }

    /// The patch has the same place and size for as long as `frame` and `card` stay the same.
    pub fn paint(&mut self, frame: UVec2, card: &Card) -> Patch {
        const LINE: f32 = 17.0;
        self.painted = Some(Instant::now());
        let keys = ["I  mode    H  hide these figures"].iter().chain(card.more_keys);
        let from = vec2(1001.0, 92.0);
        let to = vec2(1233.0, 269.0 + 14.0 * keys.clone().count() as f32);
        let mut canvas = Canvas::new(frame, Anchor::TOP_RIGHT, [from, to]);
        canvas.rounded_box([from, to], 8.0, PANEL, 0.88);

        let mut at = from + vec2(12.0, 9.0);
        for (name, value) in self.lines() {
            canvas.text(at, Pen(&REGULAR, 12.0, 0x97a7bd), name);
            canvas.text(at + vec2(72.0, 0.0), Pen(&REGULAR, 12.0, 0xf2f5ff), &value);
            at.y += LINE;
        }

        let floor = at + vec2(2.0 * GRAPH_BARS as f32, 34.0);
        let tallest = self.frame_ms.iter().fold(f32::MIN_POSITIVE, |most, &ms| most.max(ms));
        canvas.rounded_box([vec2(at.x, floor.y), floor + vec2(0.0, 1.0)], 0.0, PANEL_EDGE, 1.0);
        for (age, ms) in self.frame_ms.iter().enumerate() {
            let foot = floor - vec2(2.0 * age as f32, 0.0);
            canvas.rounded_box([foot - vec2(2.0, 30.0 * ms / tallest), foot], 0.0, ACCENT, 0.7);
        }

        at.y = floor.y + 7.0;
        for line in keys {
            canvas.text(at, Pen(&REGULAR, 11.0, 0xa7b7cb), line);
            at.y += 14.0;
        }
        canvas.into_patch()
    }

    fn lines(&self) -> [(&'static str, String); 7] {
        let known =
            |show: &dyn Fn(&Report) -> String| self.latest.as_ref().map_or("…".into(), show);
        let ms = |ms: f64| format!("{} ms", rounded(ms));
        let recent = self.frame_ms.iter().take(10);
        let mean = recent.clone().sum::<f32>() / recent.len().max(1) as f32;
        let technique = |report: &Report| {
            report.drawn.technique.map_or("entities".into(), |choice| choice.to_string())
        };
        [
            ("mode", known(&|report| report.drawn.mode.name().into())),
            ("technique", known(&technique)),
            ("draws", known(&|report| grouped(report.stats.draws))),
            ("primitives", known(&|report| grouped(report.stats.primitives))),
            ("CPU", known(&|report| ms(report.stats.cpu_ms))),
            ("GPU", known(&|report| report.stats.gpu_ms.map_or("no reliable timer".into(), ms))),
            ("frame", known(&|_| ms(mean.into()))),
        ]
    }
}
