//! A comparison as text and as JSON.

use super::comparison::{Comparison, Pair, Renderers};
use crate::{
    quartiles::Quartiles,
    text::{grouped, rounded, table},
};
use serde_json::{Value, json};

pub fn text(comparison: &Comparison) -> String {
    let [a, b] = &comparison.names;
    let row = |pair: &Pair| {
        let draws = pair.draws.map(|[a, b]| format!("draws {a} and {b}"));
        let pixels = pair.differing_pixels.map(|pixels| {
            let percent = 100.0 * pixels as f64 / pair.covered_pixels.max(1) as f64;
            format!("differing pixels: {} ({percent:.1}% of those covered)", grouped(pixels))
        });
        let verdict = pair.fault().map_or("ok".into(), |fault| format!("MISMATCH: {fault}"));
        [Some(pair.case.clone()), draws, pixels, Some(verdict)].into_iter().flatten().collect()
    };
    let mut parts = vec![
        format!("{a} against {b}"),
        table(&comparison.pairs.iter().map(row).collect::<Vec<_>>(), 4),
    ];

    parts.extend(comparison.renderers.as_ref().map(|Renderers { window, our_pictures }| {
        if window == our_pictures {
            return format!("Both ran on {window}.");
        }
        format!(
            "Two renderers: the original's pictures and both timings are from {window}, but our \
             pictures are from {our_pictures}."
        )
    }));

    if !comparison.timings.is_empty() {
        let shown = |ms: &Quartiles| format!("{} {}", rounded(ms.median), ms.plus_or_minus());
        let mut rows = vec![vec!["ms for a frame".into(), a.clone(), b.clone(), "speed-up".into()]];
        rows.extend(comparison.timings.iter().map(|(mode, [theirs, ours])| {
            vec![
                mode.name().into(),
                shown(theirs),
                shown(ours),
                rounded(theirs.median / ours.median) + "x",
            ]
        }));
        parts.push(table(&rows, 1));
    }
    let verdict = if comparison.matches() { "Match" } else { "Mismatch" };
    let masked = match comparison.pairs.iter().any(|pair| pair.masks_overlay) {
        true => "The overlay's heading, title, subtitle, pill, rule and footer were masked.",
        false => "Nothing was masked.",
    };
    parts.push(format!(
        "{verdict}. Up to {} pixels may differ by more than one level: see --tolerance. {masked}",
        grouped(allowed_pixels(comparison))
    ));
    parts.join("\n\n")
}

fn allowed_pixels(comparison: &Comparison) -> u64 {
    comparison.pairs.iter().map(|pair| pair.allowed_pixels).max().unwrap_or(0)
}

pub fn json(comparison: &Comparison) -> Value {
    let pair = |pair: &Pair| {
        json!({
            "case": pair.case,
            "match": pair.fault().is_none(),
            "fault": pair.fault(),
            "differing_pixels": pair.differing_pixels,
            "covered_pixels": pair.covered_pixels,
            "overlay_masked": pair.masks_overlay,
            "draws": pair.draws,
        })
    };
    let timings = comparison.timings.iter().map(|(mode, [theirs, ours])| {
        json!({ "mode": mode.name(), "frame_ms": [theirs.json(), ours.json()], "speedup": theirs.median / ours.median })
    });
    json!({
        "match": comparison.matches(),
        "sides": comparison.names,
        "allowed_pixels": allowed_pixels(comparison),
        "renderers": comparison.renderers.as_ref().map(|it| json!({ "window": it.window, "our_pictures": it.our_pictures })),
        "cases": comparison.pairs.iter().map(pair).collect::<Vec<_>>(),
        "timings": timings.collect::<Vec<_>>(),
    })
}
