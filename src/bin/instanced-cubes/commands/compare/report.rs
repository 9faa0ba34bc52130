//! A comparison as text and as JSON.

use super::{Comparison, Pair};
use crate::{
    commands::{likeness::ALLOWED_PIXELS, spread::Spread},
    text::{grouped, rounded, table},
};
use serde_json::{Value, json};

pub fn text(comparison: &Comparison) -> String {
    let [a, b] = &comparison.names;
    let row = |pair: &Pair| {
        let draws = pair.draws.map(|[a, b]| format!("draws {a} and {b}"));
        let pixels = pair
            .differing_pixels
            .map(|pixels| format!("differing scene pixels: {}", grouped(pixels)));
        let verdict = pair.fault().map_or("ok".into(), |fault| format!("MISMATCH: {fault}"));
        [Some(pair.case.clone()), draws, pixels, Some(verdict)].into_iter().flatten().collect()
    };
    let mut parts = vec![
        format!("{a} against {b}"),
        table(&comparison.pairs.iter().map(row).collect::<Vec<_>>(), 4),
    ];

    if !comparison.timings.is_empty() {
        let shown = |ms: &Spread| format!("{} {}", rounded(ms.median), ms.plus_or_minus());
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
    parts.push(format!(
        "{verdict}. Up to {ALLOWED_PIXELS} scene pixels may differ by more than one level."
    ));
    parts.join("\n\n")
}

pub fn json(comparison: &Comparison) -> Value {
    let pair = |pair: &Pair| {
        json!({
            "case": pair.case,
            "match": pair.fault().is_none(),
            "fault": pair.fault(),
            "differing_pixels": pair.differing_pixels,
            "draws": pair.draws,
        })
    };
    let timings = comparison.timings.iter().map(|(mode, [theirs, ours])| {
        json!({ "mode": mode.name(), "frame_ms": [theirs.json(), ours.json()], "speedup": theirs.median / ours.median })
    });
    json!({
        "match": comparison.matches(),
        "sides": comparison.names,
        "allowed_pixels": ALLOWED_PIXELS,
        "cases": comparison.pairs.iter().map(pair).collect::<Vec<_>>(),
        "timings": timings.collect::<Vec<_>>(),
    })
}
