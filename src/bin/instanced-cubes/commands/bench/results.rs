//! What was measured, and what follows from it.

use super::series::Series;
use crate::{frame::Report, quartiles::Quartiles, scenes::Mode};
use glam::UVec2;

pub const FRAME_MS_AT_60_HZ: f64 = 1000.0 / 60.0;
/// Timings of a few frames that are closer than this ratio do not rank two series.
const CLEAR_RATIO: f64 = 1.15;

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
    /// The first of the default sizes that the scene cannot hold, and why.
    pub limit: Option<(u64, anyhow::Error)>,
}

pub struct Row {
    pub size: u64,
    pub series: Series,
    pub outcome: Outcome,
}

pub enum Outcome {
    Timed(Box<Timing>),
    TooSlow {
        predicted_ms: Option<f64>,
    },
    /// There was no time to check the picture of the levels of detail.
    Unchecked,
    WrongPicture(String),
}

pub struct Timing {
    pub last_frame: Report,
    pub checked: Checked,
    pub frame_ms: Quartiles,
    pub cpu_ms: Option<f64>,
    pub gpu_ms: Option<f64>,
}

/// How much of a picture there was time to compare with its reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Checked {
    Whole,
    Middle,
    /// In a smaller frame, since this one is too large for 16 samples.
    Reduced,
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub series: Series,
    pub size: u64,
    pub frame_ms: f64,
    /// Building the scene, and its first frame.
    pub warm_up_ms: f64,
    pub checked: Checked,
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

    /// Each timing of `series` as a size and its milliseconds, smallest first.
    pub fn frame_times(&self, series: Series) -> Vec<(u64, f64)> {
        self.curve(series, |point| point.frame_ms)
    }

    /// The largest size that holds 60 Hz, as far as the timings tell.
    pub fn capacity(&self, series: Series) -> Option<Capacity> {
        let all: Vec<_> = self.series.iter().map(|&other| self.frame_times(other)).collect();
        capacity_among(&self.frame_times(series), &all)
    }
}

/// Interpolating between two timings is only a guess, and levels of detail are far from linear.
/// Where the guess would rank a series under one that it beat, only a timed size is given.
fn capacity_among(own: &[(u64, f64)], others: &[Vec<(u64, f64)>]) -> Option<Capacity> {
    let capacity = crossing(own)?;
    let (Capacity::About(size) | Capacity::Under(size)) = capacity else { return Some(capacity) };
    let is_contradicted = others.iter().any(|other| {
        let holds_more = matches!(
            crossing(other),
            Some(Capacity::About(more) | Capacity::AtLeast(more)) if more >= size
        );
        holds_more && is_ever_faster(own, other) && !is_ever_faster(other, own)
    });
    if is_contradicted { held_throughout(own) } else { Some(capacity) }
}

fn is_ever_faster(curve: &[(u64, f64)], than: &[(u64, f64)]) -> bool {
    curve.iter().any(|&(size, ms)| than.iter().any(|it| it.0 == size && it.1 > CLEAR_RATIO * ms))
}

fn holds(&(_, ms): &(u64, f64)) -> bool {
    ms <= FRAME_MS_AT_60_HZ
}

/// The largest size up to which every timing held.
fn held_throughout(points: &[(u64, f64)]) -> Option<Capacity> {
    points.iter().copied().take_while(holds).last().map(|(size, _)| Capacity::AtLeast(size))
}

fn crossing(points: &[(u64, f64)]) -> Option<Capacity> {
    let Some(last_held) = points.iter().rposition(holds) else {
        return Some(Capacity::Under(points.first()?.0));
    };
    let (small, fast) = points[last_held];
    // After a miss at a smaller size, a timing that holds may be luck.
    let is_steady = points[..last_held].iter().all(holds);
    let Some(&(large, slow)) = points.get(last_held + 1).filter(|_| is_steady) else {
        return held_throughout(points);
    };
    let size = small + ((large - small) as f64 * (FRAME_MS_AT_60_HZ - fast) / (slow - fast)) as u64;
    // An estimate deserves two digits.
    let unit = 10u64.pow(size.max(10).ilog10() - 1);
    Some(Capacity::About((size / unit * unit).max(small)))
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

    #[test]
    fn capacity_agrees_with_every_timing() {
        assert_eq!(crossing(&[(625, 16.6), (10_000, 900.0)]), Some(Capacity::About(625)));
        let uneven = [(1, 16.0), (10, 17.0), (100, 16.0), (1000, 30.0)];
        assert_eq!(crossing(&uneven), Some(Capacity::AtLeast(1)));
        assert_eq!(crossing(&uneven[1..]), None);
    }

    #[test]
    fn an_estimate_never_ranks_a_series_under_one_that_it_beat() {
        let individual = vec![(10, 15.0), (100, 60.0)];
        let levels = vec![(10, 16.5), (100, 30.0)];
        let idle_at_first = vec![(10, 5.0), (100, 90.0)];
        let both = [individual.clone(), levels.clone()];
        assert_eq!(capacity_among(&individual, &both), Some(Capacity::About(13)));
        assert_eq!(capacity_among(&levels, &both), Some(Capacity::AtLeast(10)));
        assert_eq!(capacity_among(&levels, &[idle_at_first]), Some(Capacity::About(11)));
    }
}
