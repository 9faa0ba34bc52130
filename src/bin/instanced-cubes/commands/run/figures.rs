//! The live figures: means over the last few frames that were drawn in the same way.

use crate::{
    frame::{Report, Samples},
    overlay::Panel,
    text::{grouped, rounded},
};
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// Faster than this the digits cannot be read, and painting them would show in the figures.
const REPAINT_INTERVAL: Duration = Duration::from_millis(200);
const MAX_FRAMES_AVERAGED: usize = 10;

/// A finished frame.
#[derive(Clone, Copy)]
pub struct Measurement {
    pub report: Report,
    pub timing: Timing,
}

/// What is known of a frame before the GPU has finished it.
#[derive(Clone, Copy)]
pub struct Timing {
    /// From the end of the frame before, so its CPU time is a part of this.
    pub frame_ms: f64,
    pub samples: Samples,
    pub counted_primitives: bool,
    /// Rises with every change to the settings or the view.
    pub revision: u64,
}

#[derive(Default)]
pub struct Figures {
    /// The frames that are averaged, newest first.
    recent: VecDeque<Measurement>,
    primitives: Option<u64>,
    graph: VecDeque<f32>,
    /// Frames of an older revision no longer describe what is shown.
    oldest_revision: u64,
    panel: Option<(Panel, Instant)>,
}

impl Figures {
    pub fn add(&mut self, new: Measurement) {
        self.graph.truncate(Panel::MAX_BARS - 1);
        self.graph.push_front(new.timing.frame_ms as f32);
        if new.timing.revision < self.oldest_revision {
            return;
        }
        match self.recent.front() {
            Some(last) if last.report.drawn != new.report.drawn => {
                self.forget_before(new.timing.revision)
            }
            Some(last) if last.timing.revision != new.timing.revision => self.recent.clear(),
            Some(_) => self.recent.truncate(MAX_FRAMES_AVERAGED - 1),
            None => self.panel = None,
        }
        self.recent.push_front(new);
        if new.timing.counted_primitives {
            self.primitives = Some(new.report.stats.primitives);
        }
    }

    pub fn forget_before(&mut self, revision: u64) {
        *self = Self {
            oldest_revision: revision,
            graph: std::mem::take(&mut self.graph),
            ..Self::default()
        };
    }

    /// Primitives are counted only as often as they are shown, since counting can slow a frame.
    pub fn wants_primitives(&self) -> bool {
        self.primitives.is_none() || self.is_due()
    }

    pub fn panel(&mut self, scene_help: &[&'static str]) -> &Panel {
        let current = self.panel.clone().filter(|_| !self.is_due()).unwrap_or_else(|| {
            let help = [
                &["I  mode    S  samples    H  hide this", "O  hide all text    P  screenshot"],
                scene_help,
            ]
            .concat();
            (
                Panel { rows: self.rows(), bars: self.graph.iter().copied().collect(), help },
                Instant::now(),
            )
        });
        &self.panel.insert(current).0
    }

    fn is_due(&self) -> bool {
        self.panel.as_ref().is_none_or(|(_, painted)| painted.elapsed() >= REPAINT_INTERVAL)
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let newest = |show: fn(&Measurement) -> String| self.recent.front().map(show);
        let mean = |ms: fn(&Measurement) -> Option<f64>| {
            let total: Option<f64> = self.recent.iter().map(ms).sum();
            let shown =
                total.map(|total| format!("{} ms", rounded(total / self.recent.len() as f64)));
            (!self.recent.is_empty()).then(|| shown.unwrap_or("no reliable timer".into()))
        };
        [
            ("mode", newest(|it| it.report.drawn.mode.name().into())),
            (
                "technique",
                newest(|it| {
                    it.report.drawn.technique.map_or("entities".into(), |it| it.to_string())
                }),
            ),
            ("samples", newest(|it| it.timing.samples.name().into())),
            ("draws", newest(|it| grouped(it.report.stats.draws))),
            ("instances", newest(|it| grouped(it.report.stats.instances))),
            ("primitives", self.primitives.map(grouped)),
            ("triangles", newest(|it| grouped(it.report.stats.triangles))),
            ("full detail", newest(|it| grouped(it.report.stats.full_detail_triangles))),
            ("CPU", mean(|it| Some(it.report.stats.cpu_ms))),
            ("GPU", mean(|it| it.report.stats.gpu_ms)),
            ("frame", mean(|it| Some(it.timing.frame_ms))),
        ]
        .map(|(name, value)| (name, value.unwrap_or("…".into())))
        .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenes::{Drawn, Mode};
    use instanced_cubes::FrameStats;

    fn frame(mode: Mode, revision: u64, frame_ms: f64) -> Measurement {
        let mut stats = FrameStats::default();
        stats.cpu_ms = frame_ms / 2.0;
        Measurement {
            report: Report {
                stats,
                drawn: Drawn { mode, technique: None, objects_per_instance: 1 },
            },
            timing: Timing { frame_ms, samples: Samples::One, counted_primitives: true, revision },
        }
    }

    fn shown(figures: &Figures) -> [String; 3] {
        let rows = figures.rows();
        ["mode", "CPU", "frame"]
            .map(|name| rows.iter().find(|row| row.0 == name).unwrap().1.clone())
    }

    #[test]
    fn no_mean_spans_a_change() {
        let mut figures = Figures::default();
        figures.add(frame(Mode::Individual, 0, 1000.0));
        figures.add(frame(Mode::Individual, 0, 1200.0));
        assert_eq!(shown(&figures), ["individual", "550 ms", "1100 ms"]);

        figures.forget_before(1);
        figures.add(frame(Mode::Individual, 0, 1000.0));
        assert_eq!(shown(&figures), ["…"; 3]);
        figures.add(frame(Mode::Instanced, 1, 24.0));
        assert_eq!(shown(&figures), ["instanced", "12.0 ms", "24.0 ms"]);
        figures.add(frame(Mode::Instanced, 2, 4.0));
        assert_eq!(shown(&figures), ["instanced", "2.00 ms", "4.00 ms"]);
    }
}
