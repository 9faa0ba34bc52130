//! What was measured, and what follows from it.

use super::series::Series;
use crate::{frame::Report, quartiles::Quartiles, scenes::Mode};
use glam::UVec2;

pub const FRAME_MS_AT_60_HZ: f64 = 1000.0 / 60.0;

pub struct Results {
    pub renderer: String,
    pub frame: UVec2,
    pub samples: u32,
    pub model: Option<String>,
    /// What the sizes count.
    pub objects: &'static str,
    /// The baseline is first.
    pub series: Vec<Series>,
    pub rows: Vec<Row>,
    /// Every timing, with the brief ones at sizes that have no row.
    pub points: Vec<Point>,
}

pub struct Row {
    pub size: u64,
    pub series: Series,
    pub outcome: Outcome,
}

pub enum Outcome {
    Timed(Box<Timing>),
    TooSlow { predicted_ms: Option<f64> },
    WrongPicture(String),
}

pub struct Timing {
    pub last_frame: Report,
    pub checked: Checked,
    pub frame_ms: Quartiles,
    pub cpu_ms: Option<f64>,
    pub gpu_ms: Option<f64>,
}

/// How much of a picture there was time to hold to the baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Checked {
    Whole,
    Middle,
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub series: Series,
    pub size: u64,
    pub frame_ms: f64,
    /// Building the scene, and its first frame.
    pub warm_up_ms: f64,
}

#[derive(Debug, PartialEq)]
pub enum Capacity {
    /// Read off the line between two timings.
    About(u64),
    AtLeast(u64),
    Under(u64),
}

impl Results {
    /// The size and timing of each row of `series` that was timed, smallest first.
    pub fn timings(&self, series: Series) -> impl Iterator<Item = (u64, &Timing)> {
        self.rows.iter().filter(move |row| row.series == series).filter_map(|row| {
            match &row.outcome {
                Outcome::Timed(timing) => Some((row.size, &**timing)),
                _ => None,
            }
        })
    }

    pub fn timing(&self, series: Series, size: u64) -> Option<&Timing> {
        self.timings(series).find(|&(other, _)| other == size).map(|(_, timing)| timing)
    }

    /// One figure of `series` against size, smallest first.
    pub fn curve(&self, series: Series, figure: fn(&Point) -> f64) -> Vec<(u64, f64)> {
        let points = self.points.iter().filter(|point| point.series == series);
        let mut curve: Vec<_> = points.map(|point| (point.size, figure(point))).collect();
        curve.sort_by_key(|&(size, _)| size);
        curve
    }

    /// The fastest series of a mode at one size, and its milliseconds.
    pub fn best(&self, mode: Mode, size: u64) -> Option<(Series, f64)> {
        let of_mode = self.series.iter().filter(|series| series.mode == mode);
        let timed = of_mode
            .filter_map(|&series| Some((series, self.timing(series, size)?.frame_ms.median)));
        timed.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The largest size that holds 60 Hz.
    pub fn capacity(&self, series: Series) -> Option<Capacity> {
        crossing(&self.curve(series, |point| point.frame_ms))
    }
}

fn crossing(points: &[(u64, f64)]) -> Option<Capacity> {
    let Some(last_held) = points.iter().rposition(|&(_, ms)| ms <= FRAME_MS_AT_60_HZ) else {
        return Some(Capacity::Under(points.first()?.0));
    };
    let (small, fast) = points[last_held];
    let Some(&(large, slow)) = points.get(last_held + 1) else {
        return Some(Capacity::AtLeast(small));
    };
    let size = small + ((large - small) as f64 * (FRAME_MS_AT_60_HZ - fast) / (slow - fast)) as u64;
    // An estimate deserves two digits.
    let unit = 10u64.pow(size.max(10).ilog10() - 1);
    Some(Capacity::About(size / unit * unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capacity_is_never_extrapolated() {
        assert_eq!(crossing(&[(1000, 10.0), (4000, 40.0)]), Some(Capacity::About(1600)));
        assert_eq!(crossing(&[(1000, 1.0), (4000, 4.0)]), Some(Capacity::AtLeast(4000)));
        assert_eq!(crossing(&[(1000, 20.0), (4000, 80.0)]), Some(Capacity::Under(1000)));
        assert_eq!(crossing(&[]), None);
    }
}
