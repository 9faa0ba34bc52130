//! Every technique gives the tutorial's picture, and pays only for what is in view.

use crate::harness::*;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

/// `verify` holds the modes to each other exactly, and the technique to `tutorial`. Returns what
/// it printed.
fn holds_on(sandbox: &Sandbox, view: &str, technique: &str) -> String {
    let run = sandbox.run(&format!("verify --technique {technique} {view}"));
    if run.stdout.contains("a blank scene") {
        // `verify` fails any blank frame, but the camera can truly be looking at a gap.
        let [ours, tutorial] = [technique, "tutorial"]
            .map(|name| sandbox.screenshot(&format!("--no-overlay --technique {name} {view}")));
        assert!(ours == tutorial, "{technique} {view}");
        return run.stdout;
    }
    run.succeeds().stdout
}

/// Each technique must also be the one that drew, unless the view `needs_fallback`.
fn holds(view: &str, techniques: &[&str], needs_fallback: impl Fn(&str) -> bool) {
    for technique in techniques {
        let report = holds_on(&Sandbox::new(), view, technique);
        let drew = report.contains(&format!(" {technique}: ")) || *technique == "auto";
        assert_eq!(drew, !needs_fallback(technique), "{technique} {view}\n{report}");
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
        zoom in prop_oneof![Just(1.0), (-1.5..1.7f64).prop_map(f64::exp)],
        time in -100.0..100.0,
        amplitude in prop_oneof![Just(0.0), -3.0..3.0, -3.0..3.0, 3.0..15.0],
        size in select(vec!["333x211", "640x400", "301x517", "900x200"]),
    ) {
        let [x, y, z] = eye;
        let view = format!("--grid {grid} --eye {x},{y},{z} --zoom {zoom} --time {time} --amplitude {amplitude} --size {size}");
        holds(&view, &["culled", "faces", "points", "rays"], |_| false);
    }
}

#[test]
fn awkward_views_match_the_tutorial() {
    const CUT_OPEN: &[&str] = &["faces", "points", "rays"];
    for (view, fallbacks) in [
        ("--grid 1", &[][..]),
        ("--grid 2 --eye 0,-1,0 --zoom 9", &[]),
        ("--grid 31 --eye 0,1,0", &[]),
        ("--grid 128 --eye 0,1,0 --size 1280x800", &[]),
        ("--grid 64 --eye -1,0,0 --zoom 3", &[]),
        ("--grid 257 --eye 1,0.02,0 --zoom 2", &[]),
        ("--grid 256 --eye 1,0.2,0 --zoom 2", &[]),
        ("--grid 300 --eye 1,0.003,0.002 --zoom 40", &[]),
        ("--grid 300 --eye 0.35,0,-0.5 --zoom 20 --amplitude 3", &[]),
        ("--grid 200 --zoom 20 --target 90,1,-70", &[]),
        ("--grid 37 --zoom 300", &["points"]),
        ("--grid 29 --eye 0,1,0 --amplitude 45", CUT_OPEN),
        ("--grid 40 --zoom 0.02", &[]),
        ("--grid 300 --eye 27,4,-32 --amplitude 0", &[]),
        ("--grid 549 --eye 0,1,0 --amplitude 0 --size 333x211", &[]),
        ("--grid 256 --eye 0,1,0 --amplitude -0.72 --time 7.06 --size 96x64", &[]),
        ("--grid 456 --eye 0,1,0", &[]),
        ("--grid 26 --amplitude 1e300", CUT_OPEN),
    ] {
        holds(
            &format!("--time 2 --amplitude 1.35 --size 640x400 {view}"),
            &["auto", "culled", "faces", "points", "rays"],
            |technique| fallbacks.contains(&technique),
        );
    }
}

#[test]
fn the_default_matches_the_tutorial_on_softpipe_and_zink() {
    for (name, variables) in [("softpipe", &SOFTPIPE[..]), ("zink", &ZINK)] {
        for view in [
            "--grid 25",
            "--grid 100",
            "--grid 128 --eye 0.2,-0.1,-0.7 --zoom 12 --amplitude 17",
            "--grid 128 --eye 0,1,0",
            "--grid 250 --eye 0,1,-1",
            "--grid 64 --eye 1,0.2,0 --zoom 2 --amplitude 0",
            "--grid 150 --eye -3,0.4,1 --zoom 5 --amplitude 20",
        ] {
            let view = format!("--time 2 --amplitude 1.35 --size 320x200 {view}");
            let report = holds_on(&Sandbox::new().with(variables), &view, "auto");
            assert!(report.starts_with(&format!("Renderer: {name}")), "{report}");
        }
    }
}

/// The first view is held to the nudged rule, and the second to the supersampled one too.
#[test]
fn the_check_fails_a_missing_tile_a_late_clock_and_a_wrongly_lit_face() {
    for (file, from, to) in [
        (
            "rays.frag",
            "if (!found)",
            "if (!found || all(lessThan(abs(gl_FragCoord.xy - viewport_centre), vec2(40, 20))))",
        ),
        (
            "wave.glsl",
            "uniform float amplitude;",
            "uniform float amplitude;\n#ifdef QUICK_TRIG\n#define time (time - 0.03)\n#endif",
        ),
        ("hit.glsl", "vec3(-away.x, 0.0, 0.0)", "vec3(away.x, 0.0, 0.0)"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run("shaders glsl").succeeds();
        sandbox.edit(&format!("glsl/wave/{file}"), from, to);
        // Where the tops are under half a pixel, no rule can tell two moments of the wave apart.
        for grid in if file == "wave.glsl" { [100, 200] } else { [100, 700] } {
            let view = format!("--grid {grid} --size 640x400 --time 2 --amplitude 1.35");
            let run =
                sandbox.run(&format!("verify {view} --technique rays --shaders glsl")).exits(1);
            assert!(
                run.stdout
                    .lines()
                    .any(|line| line.starts_with("FAIL") && line.contains("matches tutorial"))
            );
        }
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

/// `points` casts the same rays at every cube, and skips none.
#[test]
fn starting_from_the_horizon_skips_no_cube() {
    let sandbox = Sandbox::new();
    for eye in ["0.35,0,-0.5", "1,0.002,0.0005", "-27,-0.3,32", "0,0.01,1"] {
        let view = format!(
            "--grid 300 --zoom 15 --amplitude 3 --time 1 --size 400x250 --no-overlay --eye {eye}"
        );
        let [rays, points] = ["rays", "points"]
            .map(|name| sandbox.screenshot(&format!("{view} --technique {name}")));
        assert!(pixels_apart(&rays, &points, 1) <= 2, "{eye}");
        assert_eq!(
            figures(&sandbox.frames(&format!("{view} --frames 1"))[0], ["draws", "draw_calls"]),
            [4, 1]
        );
    }
}
