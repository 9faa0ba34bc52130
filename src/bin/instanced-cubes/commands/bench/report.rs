//! The results as tables and as JSON.

use super::{
    results::{Capacity, Checked, FRAME_MS_AT_60_HZ, Outcome, Results, Row, Timing},
    series::Series,
};
use crate::{
    scenes::Mode,
    text::{counted, grouped, rounded, table},
};
use serde_json::{Value, json};

pub fn text(results: &Results) -> String {
    let Results { renderer, frame, samples, model, objects, series, .. } = results;
    let baseline = format!("vs {}", series[0].name());
    let heads = [
        objects,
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
    for same_size in by_size(results) {
        lines.push(Vec::new());
        lines.extend(same_size.iter().map(|row| cells(results, row)));
    }

    let capacity_row = |&series: &Series| {
        let figure = match results.capacity(series) {
            Some(Capacity::About(size)) => format!("about {}", grouped(size)),
            Some(Capacity::AtLeast(size)) => format!("at least {}", grouped(size)),
            Some(Capacity::Under(size)) => format!("under {}", grouped(size)),
            None => "-".into(),
        };
        vec![series.name(), figure, timings_near_60_hz(results, series)]
    };
    let best_row = |same_size: &[Row]| {
        let size = same_size[0].size;
        let [instanced, individual] =
            [results.best(Mode::Instanced, size)?, results.best(Mode::Individual, size)?];
        let shown = |(series, ms): (Series, f64)| format!("{} {} ms", series.name(), rounded(ms));
        Some(vec![
            grouped(size),
            shown(instanced),
            shown(individual),
            rounded(individual.1 / instanced.1) + "x",
        ])
    };
    let best: Vec<_> = by_size(results).filter_map(best_row).collect();

    let model = model.as_ref().map_or(String::new(), |model| format!("; model {model}"));
    let samples = counted((*samples).into(), "sample", "samples");
    let mut parts = vec![
        format!(
            "Renderer: {renderer}; {}x{}; {samples}{model}; medians of frames timed to glFinish",
            frame.x, frame.y
        ),
        table(&lines, 2),
    ];
    // Among copies of a model only the baseline is individual, so this would repeat the table.
    if !best.is_empty() && model.is_empty() {
        parts.push(format!("The best instanced against the best individual\n{}", table(&best, 0)));
    }
    parts.push(format!(
        "Most {objects} at 60 Hz\n{}",
        table(&series.iter().map(capacity_row).collect::<Vec<_>>(), 3)
    ));
    parts.push(remarks(results).join("\n"));
    parts.join("\n\n").trim_end().into()
}

fn by_size(results: &Results) -> impl Iterator<Item = &[Row]> {
    results.rows.chunk_by(|a, b| a.size == b.size)
}

/// What was not timed, and what was not wholly checked.
fn remarks(results: &Results) -> Vec<String> {
    let counted = |size| counted(size, results.objects.trim_end_matches('s'), results.objects);
    let not_timed = results.rows.iter().filter_map(|row| {
        let reason = match &row.outcome {
            Outcome::WrongPicture(fault) => fault,
            Outcome::Unchecked => "there was no time to check its picture: see --seconds.",
            _ => return None,
        };
        Some(format!("Not timed: {} at {}: {reason}", row.series.name(), counted(row.size)))
    });
    let partly_checked = results.points.iter().filter_map(|point| {
        let has_row = results.timing(point.series, point.size).is_some();
        let remark = match point.checked {
            Checked::Middle => {
                "there was time to check only the middle of the picture: see --seconds"
            }
            Checked::Reduced => {
                "the picture was checked in a smaller frame, so that 16 samples fit"
            }
            Checked::Nothing if has_row => "there was time to check no picture: see --seconds",
            _ => return None,
        };
        Some(format!("At {} {remark}.", counted(point.size)))
    });
    let limit =
        results.limit.iter().map(|(size, why)| format!("Stopped before {}: {why}", counted(*size)));
    let mut remarks: Vec<_> = not_timed.chain(partly_checked).chain(limit).collect();
    remarks.dedup();
    remarks
}

/// The timings on either side of 60 Hz, which may be of sizes that have no row.
fn timings_near_60_hz(results: &Results, series: Series) -> String {
    let times = results.frame_times(series);
    let first_miss = times.iter().take_while(|&&(_, ms)| ms <= FRAME_MS_AT_60_HZ).count();
    let near = times.iter().take(first_miss + 1).skip(first_miss.saturating_sub(1));
    let shown: Vec<_> =
        near.map(|&(size, ms)| format!("{} ms at {}", rounded(ms), grouped(size))).collect();
    shown.join(", ")
}

fn cells(results: &Results, row: &Row) -> Vec<String> {
    let mut cells = vec![grouped(row.size), row.series.name()];
    let or_dash = |figure: Option<String>| figure.unwrap_or_else(|| "-".into());
    match &row.outcome {
        Outcome::TooSlow { predicted_ms } => {
            cells.extend(["too slow", "", "", "", ""].map(String::from));
            cells.extend(predicted_ms.map(|ms| format!("~{}", rounded(ms))));
        }
        Outcome::Unchecked => cells.push("unchecked".into()),
        Outcome::WrongPicture(_) => cells.push("WRONG".into()),
        Outcome::Timed(timing) => {
            let Timing { last_frame, frame_ms, cpu_ms, gpu_ms, .. } = &**timing;
            if let Some(technique) = last_frame.drawn.technique.filter(|it| it.asked != it.used) {
                cells[1] += &format!(" ({})", technique.used);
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
        figures["technique"] = json!(series.technique_name());
        figures["mode"] = json!(series.mode.name());
        figures
    };
    let row = |row: &Row| {
        let mut figures = match &row.outcome {
            Outcome::TooSlow { predicted_ms } => {
                json!({ "outcome": "too slow", "predicted_ms": predicted_ms })
            }
            Outcome::Unchecked => json!({ "outcome": "too slow", "predicted_ms": null }),
            Outcome::WrongPicture(fault) => json!({ "outcome": "wrong picture", "detail": fault }),
            Outcome::Timed(timing) => json!({
                "outcome": "timed",
                "picture_checked": format!("{:?}", timing.checked).to_lowercase(),
                "drawn_with": timing.last_frame.drawn.technique.map(|technique| technique.used),
                "draws": timing.last_frame.stats.draws,
                "triangles": timing.last_frame.stats.triangles,
                "primitives": timing.last_frame.stats.primitives,
                "uploaded_bytes": timing.last_frame.stats.uploaded_bytes,
                "cpu_ms": timing.cpu_ms,
                "gpu_ms": timing.gpu_ms,
                "frame_ms": timing.frame_ms.json(),
                "speedup": speedup(results, row.size, timing),
            }),
        };
        figures[results.objects] = json!(row.size);
        labelled(row.series, figures)
    };
    let capacity = |&series: &Series| {
        let figure = match results.capacity(series)? {
            Capacity::About(size) => json!({ "about": size }),
            Capacity::AtLeast(size) => json!({ "at_least": size }),
            Capacity::Under(size) => json!({ "under": size }),
        };
        Some(labelled(series, figure))
    };
    let best_individual = |same_size: &[Row]| {
        let (series, ms) = results.best(Mode::Individual, same_size[0].size)?;
        Some(labelled(series, json!({ results.objects: same_size[0].size, "frame_ms": ms })))
    };
    json!({
        "renderer": results.renderer,
        "size": results.frame.to_array(),
        "samples": results.samples,
        "model": results.model,
        "results": results.rows.iter().map(row).collect::<Vec<_>>(),
        "best_individual": by_size(results).filter_map(best_individual).collect::<Vec<_>>(),
        "most_at_60_hz": results.series.iter().filter_map(capacity).collect::<Vec<_>>(),
    })
}

fn speedup(results: &Results, size: u64, timing: &Timing) -> Option<f64> {
    Some(results.timing(results.series[0], size)?.frame_ms.median / timing.frame_ms.median)
}
