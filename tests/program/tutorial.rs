//! The original's interface and picture.

use crate::harness::*;
use instanced_cubes::Picture;
use std::collections::HashSet;

#[test]
fn the_tutorials_check_holds() {
    let sandbox = Sandbox::new();
    let [flat_0, flat_2, wave_0, wave_2] = [(0, 0.0), (2, 0.0), (0, 1.35), (2, 1.35)].map(|(time, amplitude)| {
        let [instanced, individual] = [("", 2, [8, 0]), ("--individual", 626, [0, 8])].map(|(flag, draws, [a, b])| {
            let run = sandbox.run(&format!("--frames 8 --time {time} --amplitude {amplitude} --screenshot f {flag}"));
            let (opening, closing) = run.stdout.split_once('\n').unwrap();
            assert!(opening.starts_with("Renderer: ") && opening.ends_with("cubes=625"));
            let expected = format!(
                "Completed 8 frames; last frame draws={draws}; amplitude={amplitude:.2}; time={time}.000\n\
                 Instanced frames={a}; individual frames={b}\n"
            );
            assert_eq!((closing, run.stderr.as_str(), run.code), (expected.as_str(), "", Some(0)));
            sandbox.picture("f")
        });
        assert_eq!(instanced.size().to_array(), [1280, 800]);
        assert!(instanced.pixels().iter().collect::<HashSet<_>>().len() > 100);
        assert!(instanced == individual);
        instanced
    });
    assert!(flat_0 == flat_2);
    assert!(pixels_apart(&wave_0, &wave_2, 8) > 10_000);
}

#[test]
fn every_technique_draws_the_originals_frames() {
    let sandbox = Sandbox::new();
    let on_llvmpipe = sandbox.run("info").succeeds().stdout.contains("renderer  llvmpipe");
    for (time, amplitude) in [(0.0, 0.0), (0.0, 1.35), (2.0, 1.35), (7.3, 3.0)] {
        let original =
            Picture::load(reference_path(&format!("time-{time}-amplitude-{amplitude}"))).unwrap();
        for technique in TECHNIQUES {
            let ours = sandbox.screenshot(&format!(
                "--no-overlay --time {time} --amplitude {amplitude} --technique {technique}"
            ));
            let covered =
                original.pixels().iter().filter(|pixel| pixel[..3] != [11, 16, 32]).count();
            let allowed = match technique {
                "tutorial" if on_llvmpipe => 10,
                // A ray does not round corners as the original's rasteriser did.
                "points" | "rays" => covered / 50,
                _ => 60,
            };
            let apart = pixels_apart(&original, &ours, 1);
            assert!(apart <= allowed, "{technique} at {time}, {amplitude}: {apart} pixels");
        }
    }
}

#[test]
fn the_overlay_is_where_the_originals_is_however_it_is_blended() {
    let sandbox = Sandbox::new();
    let whole_frame = sandbox.screenshot("--time 2 --technique tutorial");
    assert!(
        pixels_apart(&whole_frame, &sandbox.screenshot("--time 2 --technique culled"), 1) <= 60
    );
    let original = Picture::load(reference_path("with-overlay")).unwrap();
    // The bar, a stem of the title, the pill, its dot, and the rule.
    for (x, y) in [(50, 50), (52, 102), (1210, 60), (1062, 61), (640, 730)] {
        assert_eq!(whole_frame.pixel(x, y), original.pixel(x, y), "at {x}, {y}");
    }
    assert!(
        pixels_apart(
            &whole_frame,
            &sandbox.screenshot("--time 2 --technique tutorial --figures"),
            1
        ) > 10_000
    );
}

#[test]
fn the_last_of_a_repeated_flag_wins_and_values_may_be_negative() {
    let run = Sandbox::new().run("--headless --frames 9 --frames 2 --time 1 --time -1.5 --amplitude -2e0 --individual --individual");
    run.succeeds().prints("Completed 2 frames; last frame draws=626; amplitude=-2.00; time=-1.500");
}

#[test]
fn a_late_time_still_follows_the_wave() {
    let sandbox = Sandbox::new();
    let late = 2.0 + 1e7 * 10.0 * std::f64::consts::PI;
    assert!(
        pixels_apart(
            &sandbox.screenshot("--time 2"),
            &sandbox.screenshot(&format!("--time {late}")),
            1
        ) <= 60
    );
}

#[test]
fn without_an_instance_buffer_every_cube_is_drawn_singly() {
    let sandbox = Sandbox::new();
    sandbox
        .run("--time 2 --instance-budget 10000 --screenshot a")
        .prints("draws=2;")
        .prints("Instanced frames=1;");
    sandbox
        .run("--time 2 --instance-budget 9999 --screenshot b")
        .prints("draws=626;")
        .prints("individual frames=1");
    assert!(sandbox.picture("a") == sandbox.picture("b"));
}

#[test]
fn statistics_cover_every_frame_in_order() {
    let sandbox = Sandbox::new();
    let keys = [
        "draws",
        "draw_calls",
        "instanced_draws",
        "instances",
        "submitted_draws",
        "instance_groups",
        "primitives",
        "uploaded_bytes",
    ];
    for (flags, expected) in [
        ("", [2, 1, 1, 625, 625, 1, 7500, 10_000]),
        ("--no-overlay", [1, 1, 1, 625, 625, 1, 7500, 10_000]),
        ("--individual", [626, 625, 0, 625, 625, 0, 7500, 0]),
    ] {
        let frames = sandbox.frames(&format!("--frames 7 --technique tutorial {flags}"));
        assert_eq!(frames.len(), 7);
        for (frame, number) in frames.iter().zip(0..) {
            assert_eq!((figures(frame, ["frame"]), figures(frame, keys)), ([number], expected));
            assert!(frame["cpu_ms"].as_f64().unwrap() > 0.0 && frame.get("gpu_ms").is_some());
        }
    }
}

#[test]
fn verify_passes_and_reports() {
    let sandbox = Sandbox::new();
    sandbox
        .run("verify --json report.json")
        .succeeds()
        .prints("18 of 18 checks passed")
        .prints("2 instanced, 626 individual");
    assert_eq!(sandbox.json("report.json")["passed"], true);
    assert_eq!(sandbox.list("."), ["report.json"]);
}

#[test]
fn verify_fails_with_a_diff_when_the_modes_disagree() {
    let sandbox = Sandbox::new();
    sandbox.run("shaders glsl").succeeds();
    sandbox.edit("glsl/wave/placement.glsl", "? placement.xz :", "? placement.xz + 1.12 :");
    sandbox.run("verify --time 2 --shaders glsl --json report.json").exits(1).prints("FAIL");
    assert_eq!(sandbox.json("report.json")["passed"], false);
    assert!(sandbox.picture("verify-diff.png").pixels().contains(&[255, 40, 200, 255]));
}
