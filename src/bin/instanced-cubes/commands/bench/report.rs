//! The results as tables and as JSON.

use super::measure::{Outcome, Results, Row, Series, Timing};
use crate::{
    scenes::{Choice, wave::Technique},
    text::{grouped, rounded, table},
};
use serde_json::{Value, json};

pub const FRAME_MS_AT_60_HZ: f64 = 1000.0 / 60.0;

pub fn text(results: &Results) -> String {
    let Results { renderer, frame, things, series, rows } = results;
    let baseline = format!("vs {}", series[0].name());
    let heads = [
        things,
        "method",
        "draws",
        "primitives",
        "uploaded",
        "CPU ms",
        "GPU ms",
        "frame ms",
        "spread",
        &baseline,
    ];
    let mut lines = vec![heads.map(String::from).to_vec()];
    let mut faults = String::new();
    for same_size in rows.chunk_by(|a, b| a.size == b.size) {
        lines.push(Vec::new());
        lines.extend(same_size.iter().map(|row| cells(results, row)));
    }
    for row in rows {
        if let Outcome::WrongPicture(fault) = &row.outcome {
            faults += &format!(
                "\nNot timed: {} at {} {things}: {fault}",
                row.series.name(),
                grouped(row.size)
            );
        }
    }

    let capacity_row = |&series: &Series| {
        let figure = match capacity(results, series) {
            Some(Capacity::About(size)) => format!("about {}", grouped(size)),
            Some(Capacity::AtLeast(size)) => format!("at least {}", grouped(size)),
            Some(Capacity::Under(size)) => format!("under {}", grouped(size)),
            None => "-".into(),
        };
        vec![series.name(), figure]
    };
    let capacities = table(&series.iter().map(capacity_row).collect::<Vec<_>>(), 1);
    format!(
        "Renderer: {renderer}; {}x{}; medians of frames timed to glFinish\n\n{}\n\nMost {things} at 60 Hz\n{capacities}{faults}",
        frame.x,
        frame.y,
        table(&lines, 2)
    )
}

fn cells(results: &Results, row: &Row) -> Vec<String> {
    let mut cells = vec![grouped(row.size), row.series.name()];
    let or_dash = |figure: Option<String>| figure.unwrap_or_else(|| "-".into());
    match &row.outcome {
        Outcome::TooSlow => cells.push("too slow".into()),
        Outcome::WrongPicture(_) => cells.push("WRONG".into()),
        Outcome::Timed(timing @ Timing { last_frame, frame_ms, cpu_ms, gpu_ms }) => {
            if let Some(Choice { asked, used }) = last_frame.drawn.technique
                && asked.name() != used
            {
                cells[1] += &format!(" ({used})");
            }
            let stats = last_frame.stats;
            cells.extend([stats.draws, stats.primitives, stats.uploaded_bytes].map(grouped));
            cells.extend([cpu_ms, gpu_ms].map(|ms| or_dash(ms.map(rounded))));
            cells.extend([rounded(frame_ms.median), frame_ms.plus_or_minus()]);
            cells.push(or_dash(
                speedup(results, row.size, timing).map(|ratio| rounded(ratio) + "x"),
            ));
        }
    }
    cells
}

pub fn json(results: &Results) -> Value {
    let labelled = |series: Series, mut figures: Value| {
        figures["technique"] = json!(series.technique.map(Technique::name));
        figures["mode"] = json!(series.mode.name());
        figures
    };
    let row = |row: &Row| {
        let mut figures = match &row.outcome {
            Outcome::TooSlow => json!({ "outcome": "too slow" }),
            Outcome::WrongPicture(fault) => json!({ "outcome": "wrong picture", "detail": fault }),
            Outcome::Timed(timing) => json!({
                "outcome": "timed",
                "drawn_with": timing.last_frame.drawn.technique.map(|choice| choice.used),
                "draws": timing.last_frame.stats.draws,
                "primitives": timing.last_frame.stats.primitives,
                "uploaded_bytes": timing.last_frame.stats.uploaded_bytes,
                "cpu_ms": timing.cpu_ms,
                "gpu_ms": timing.gpu_ms,
                "frame_ms": timing.frame_ms.json(),
                "speedup": speedup(results, row.size, timing),
            }),
        };
        figures[results.things] = json!(row.size);
        labelled(row.series, figures)
    };
    let capacity = |&series: &Series| {
        let figure = match capacity(results, series)? {
            Capacity::About(size) => json!({ "about": size }),
            Capacity::AtLeast(size) => json!({ "at_least": size }),
            Capacity::Under(size) => json!({ "under": size }),
        };
        Some(labelled(series, figure))
    };
    json!({
        "renderer": results.renderer,
        "size": results.frame.to_array(),
        "results": results.rows.iter().map(row).collect::<Vec<_>>(),
        "most_at_60_hz": results.series.iter().filter_map(capacity).collect::<Vec<_>>(),
    })
}

fn speedup(results: &Results, size: u64, timing: &Timing) -> Option<f64> {
    let (_, baseline) = results.timings(results.series[0]).find(|&(other, _)| other == size)?;
    Some(baseline.frame_ms.median / timing.frame_ms.median)
}

#[derive(Debug, PartialEq)]
enum Capacity {
    /// Read off the line between two timings.
    About(u64),
    AtLeast(u64),
    Under(u64),
}

fn capacity(results: &Results, series: Series) -> Option<Capacity> {
    crossing(
        &results
            .timings(series)
            .map(|(size, timing)| (size, timing.frame_ms.median))
            .collect::<Vec<_>>(),
    )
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
