//! Every JSON key that versions 0.1 and 0.2 wrote is still written, since scripts read them.

use crate::{desktop::Desktop, harness::*};
use serde_json::Value;

/// `keys` are separated by white space.
#[track_caller]
fn assert_has(object: &Value, keys: &str) {
    for key in keys.split_whitespace() {
        assert!(object.get(key).is_some(), "no {key} in {object}");
    }
}

#[test]
fn the_statistics_keep_their_keys() {
    assert_has(
        &Sandbox::new().frames("--frames 1 --size 64x40")[0],
        "frame draws draw_calls instanced_draws instances submitted_draws instance_groups
         primitives triangles full_detail_triangles uploaded_bytes cpu_ms gpu_ms",
    );
}

#[test]
fn the_report_of_verify_keeps_its_keys() {
    let sandbox = Sandbox::new();
    sandbox.run("verify --scene squares --size 160x100 --json report.json").succeeds();
    let report = sandbox.json("report.json");
    assert_has(&report, "passed renderer scene diff");
    assert_has(&report["checks"][0], "case check passed detail");
}

#[test]
fn the_report_of_bench_keeps_its_keys() {
    let sandbox = Sandbox::new();
    // The smallest size is timed however little time there is.
    for (sizes, objects) in [("--grids 1", "cubes"), ("--scene models --counts 1", "models")] {
        sandbox
            .run(&format!("bench {sizes} --size 64x40 --seconds 0.1 --json report.json"))
            .succeeds();
        let report = sandbox.json("report.json");
        assert_has(&report, "renderer size samples model");
        let row = &report["results"][0];
        assert_has(
            row,
            "outcome picture_checked drawn_with draws triangles primitives uploaded_bytes cpu_ms
             gpu_ms speedup",
        );
        assert_has(&row["frame_ms"], "median quartiles samples");
        for row in [row, &report["best_individual"][0]] {
            assert_has(row, &format!("technique mode frame_ms {objects}"));
        }
        let capacity = &report["most_at_60_hz"][0];
        assert_has(capacity, "technique mode");
        assert!(["about", "at_least", "under"].iter().any(|key| capacity[key].is_u64()));
    }
}

#[test]
fn the_report_of_compare_keeps_its_keys() {
    let sandbox = &Desktop::new().sandbox;
    let compare = r#"compare --original "$CUBES" --runs 1 --seconds 0.1"#;
    sandbox.run(&format!("{compare} --json report.json")).succeeds();
    let report = sandbox.json("report.json");
    assert_has(&report, "match sides allowed_pixels");
    assert_has(&report["renderers"], "window our_pictures");
    assert_has(
        &report["cases"][0],
        "case match fault differing_pixels covered_pixels overlay_masked draws",
    );
    assert_has(&report["timings"][0], "mode speedup");
    assert_has(&report["timings"][0]["frame_ms"][0], "median quartiles samples");
}
