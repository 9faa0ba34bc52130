//! `--scene crowd`.

use crate::{clips::write_animated, desktop::Desktop, harness::*, view::SQUARE};

const SMALL: &str = "--scene crowd --count 600 --size 320x200 --no-overlay";

#[test]
fn it_passes_verify_and_shares_draws() {
    let sandbox = Sandbox::new();
    sandbox.run("verify --scene crowd --count 300 --size 320x200 --time 3").succeeds();
    let run = sandbox.run(&format!("{SMALL} --headless --frames 1 --explain --stats s")).succeeds();
    run.prints("models=600").prints("surroundings");
    let [calls, submitted] = figures(&sandbox.json("s"), ["draw_calls", "submitted_draws"]);
    assert!(submitted > 4 * calls);
}

#[test]
fn its_loop_is_seamless() {
    let sandbox = Sandbox::new();
    // Enough for the outer rings to be only part of the way round.
    let at = |time| sandbox.screenshot(&format!("{SMALL} --count 2001 --time {time}"));
    let start = at(0.0);
    assert!(pixels_apart(&start, &at(60.0), 8) < 100);
    assert!(pixels_apart(&start, &at(59.9999), 8) < 300);
    assert!(pixels_apart(&start, &at(0.5), 8) > 10_000);
}

#[test]
fn a_file_walks_and_runs_if_it_can_and_otherwise_plays_its_first_clip_or_glides() {
    let sandbox = Sandbox::new();
    let shot = |flags: &str| sandbox.screenshot(&format!("{SMALL} --time 1 --model {flags}"));
    let (bow, sway) = (("Bow", 1.0, [0.0, 1.0, 0.0]), [1.0, 0.0, 0.0]);
    write_animated(&sandbox, &[bow, ("Sway", 1.0, sway)]);
    assert!(shot("m.gltf") == shot("m.gltf --clip Bow"));
    write_animated(
        &sandbox,
        &[bow, ("walk_backwards", 1.0, [0.0, 2.0, 0.0]), ("a WALK", 1.0, sway)],
    );
    let walking = shot("m.gltf");
    assert!(walking == shot("m.gltf --clip 'a WALK'") && walking != shot("m.gltf --clip Bow"));
    write_animated(&sandbox, &[("a WALK", 1.0, sway), ("Running", 0.5, sway)]);
    assert!(shot("m.gltf") != walking);

    sandbox.write("m.obj", SQUARE);
    assert!(shot("m.obj") != shot("m.obj --count 1"));
}

#[test]
fn a_click_picks_a_character_and_the_camera_can_be_taken_over() {
    let desktop = Desktop::new();
    let window = desktop.open(&format!("{SMALL} --time 1"));
    let before = window.picture();
    let clicks =
        (0..16).map(|step| format!("mousemove --window $W {} 110 click 1 ", 10 + 19 * step));
    window.xdotool(&clicks.collect::<String>());
    eventually("a pick", || window.program.stdout().contains("Picked copy").then_some(()));
    window.xdotool("mousedown 1 mousemove_relative -- -60 9 mouseup 1");
    eventually("a turn", || (pixels_apart(&before, &window.picture(), 8) > 10_000).then_some(()));
    window.exit();
}

#[test]
fn bench_times_it() {
    let arguments = "bench --scene crowd --counts 10 --size 96x60 --seconds 5 --modes instanced";
    Sandbox::new().run(arguments).succeeds().prints("levels");
}
