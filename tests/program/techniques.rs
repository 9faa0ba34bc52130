//! Every technique gives the tutorial's picture, and pays only for what is in view.

use crate::harness::*;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

/// `verify` holds the modes to each other exactly, and the technique to `tutorial`.
fn holds(view: &str, techniques: &[&str]) {
    let sandbox = Sandbox::new();
    for technique in techniques {
        let run = sandbox.run(&format!("verify --no-overlay --technique {technique} {view}"));
        if run.stdout.contains("a blank scene") {
            // `verify` fails any blank frame, but the camera can truly be looking at a gap.
            let [ours, tutorial] = [technique, "tutorial"]
                .map(|name| sandbox.screenshot(&format!("--no-overlay --technique {name} {view}")));
            assert!(ours == tutorial, "{technique} {view}");
        } else {
            run.succeeds();
        }
    }
}

fn eye_part() -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(0.0), 3 => -1.0..1.0]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(625), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn any_view_matches_the_tutorial(
        grid in prop_oneof![1..26u32, 26..110u32, 110..300u32],
        eye in [eye_part(), eye_part(), eye_part()].prop_filter("has a direction", |eye| *eye != [0.0; 3]),
        zoom in prop_oneof![Just(1.0), (-1.5..4.0f64).prop_map(f64::exp)],
        time in -100.0..100.0,
        amplitude in prop_oneof![Just(0.0), -3.0..3.0, -3.0..3.0, 3.0..25.0],
        size in select(vec!["333x211", "640x400", "301x517", "900x200"]),
    ) {
        let [x, y, z] = eye;
        let view = format!("--grid {grid} --eye {x},{y},{z} --zoom {zoom} --time {time} --amplitude {amplitude} --size {size}");
        holds(&view, &["culled", "faces", "points", "rays"]);
    }
}

#[test]
fn awkward_views_match_the_tutorial() {
    for view in [
        "--grid 1",
        "--grid 2 --eye 0,-1,0 --zoom 9",
        "--grid 31 --eye 0,1,0",
        "--grid 64 --eye -1,0,0 --zoom 3",
        "--grid 257 --eye 1,0.02,0 --zoom 2",
        "--grid 37 --zoom 300",
        "--grid 29 --eye 0,1,0 --amplitude 45",
        "--grid 40 --zoom 0.02",
        "--grid 549 --eye 0,1,0 --amplitude 0 --size 333x211",
        "--grid 26 --amplitude 1e300",
    ] {
        holds(
            &format!("--time 2 --amplitude 1.35 --size 640x400 {view}"),
            &["auto", "culled", "faces", "points", "rays"],
        );
    }
}

#[test]
fn a_technique_that_cannot_be_right_says_what_stands_in() {
    let run = Sandbox::new().run("--headless --frames 1 --technique points --zoom 900");
    run.succeeds().prints("`points` cannot draw this view correctly");
}

#[test]
fn a_still_camera_uploads_once() {
    let sandbox = Sandbox::new();
    for technique in ["culled", "faces", "points", "rays"] {
        let frames = sandbox.frames(&format!("--frames 3 --technique {technique}"));
        let uploads: Vec<_> =
            frames.iter().map(|frame| figures(frame, ["uploaded_bytes", "instances"])).collect();
        assert_eq!(uploads, [[10_000, 625], [0, 625], [0, 625]], "{technique}");
    }
}

#[test]
fn cubes_off_screen_cost_nothing() {
    let sandbox = Sandbox::new();
    for flags in [
        "--technique culled",
        "--technique faces",
        "--technique points",
        "--individual --technique points",
    ] {
        let [huge, small] = ["--grid 4096 --zoom 160", "--grid 256 --zoom 10"].map(|view| {
            figures(
                &sandbox.frames(&format!("--frames 1 {flags} {view}"))[0],
                ["draws", "primitives", "submitted_draws"],
            )
        });
        assert!(huge == small && huge[2] < 3000, "{flags}: {huge:?} against {small:?}");
    }
}

#[test]
fn the_largest_grid_is_one_small_draw() {
    let frame = &Sandbox::new().frames("--frames 1 --grid 4096")[0];
    assert_eq!(
        figures(frame, ["draws", "submitted_draws", "uploaded_bytes"]),
        [2, 4096 * 4096, 4096]
    );
}
