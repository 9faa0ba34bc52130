//! The real window, under Xvfb.

use crate::{desktop::Desktop, harness::*};
use instanced_cubes::Picture;
use rustix::process::Signal;

const HELD: &str = "--time 2 --no-overlay --size 640x400";

#[test]
fn the_window_shows_the_originals_picture_whatever_the_scale_factor() {
    let desktop = Desktop::with(24, &[("WINIT_X11_SCALE_FACTOR", "2")]);
    let window = desktop.open("--time 2 --no-overlay");
    let original = Picture::load(reference_path("time-2-amplitude-1.35")).unwrap();
    window.await_picture_of("--time 2 --no-overlay");
    assert!(pixels_apart(&window.picture(), &original, 1) <= 60);
    assert_eq!(
        window.xdotool("search --class '^instanced-cubes$' getwindowname"),
        "GPU Sketchbook | Instanced cubes\n"
    );
    window.close().prints("last frame draws=1; amplitude=1.35; time=2.000");
}

#[test]
fn up_and_down_step_the_amplitude_within_its_limits() {
    let desktop = Desktop::new();
    for (start, keys, end) in
        [(1.35, "Up Up Down", "1.50"), (2.8, "Up Up Up", "3.00"), (0.2, "Down Down Down", "0.00")]
    {
        let window = desktop.open(&format!("{HELD} --amplitude {start}"));
        window.press(keys);
        window.await_picture_of(&format!("{HELD} --amplitude {end}"));
        window.exit().prints(&format!("amplitude={end};"));
    }
}

#[test]
fn repeats_and_keys_held_before_the_focus_came_are_ignored() {
    let desktop = Desktop::new();
    for key in ["Down", "Escape"] {
        desktop.sandbox.shell(&format!("xdotool keydown {key}")).succeeds();
        let window = desktop.adopt(desktop.sandbox.start(HELD));
        // Long enough for the key to repeat.
        window.xdotool(&format!("sleep 1 keyup {key} keydown Up sleep 1.2 keyup Up"));
        window.exit().prints("amplitude=1.50;");
    }
}

#[test]
fn letter_keys_work_under_other_layouts() {
    let desktop = Desktop::new();
    for layout in ["ru", "tr"] {
        let window = desktop.open(HELD);
        // xdotool's keyboard takes on a layout only once it has typed.
        window.press("Shift_L");
        desktop.sandbox.shell(&format!("setxkbmap {layout}")).succeeds();
        // The key where a US keyboard has I.
        window.press("31");
        window.await_frame(layout, |frame| frame["draws"] == 625);
        window.exit();
    }
}

#[test]
fn the_window_names_its_real_draws_and_s_changes_the_samples() {
    let desktop = Desktop::new();
    let window = desktop.open("--time 2 --size 640x400");
    window.press("h s");
    window.await_picture_of("--time 2 --size 640x400 --samples 4");
    let instanced = window.picture();
    window.press("i");
    window.await_change_from(&instanced);
    let individual = window.picture();
    let changed = |y: &u32| (0..640).any(|x| instanced.pixel(x, *y) != individual.pixel(x, *y));
    assert!(
        (0..400).filter(changed).all(|y| (36..82).contains(&y)),
        "only the title and subtitle change"
    );
    window.exit();
}

#[test]
fn space_pauses_and_r_resets_whatever_the_flags_said() {
    let desktop = Desktop::new();
    let window = desktop.open(&format!("{HELD} --time 500 --amplitude 3"));
    let held = window.picture();
    window.press("space");
    window.await_change_from(&held);
    window.press("space i");
    window.await_frame("the keys to arrive", |frame| frame["draws"] == 625);
    let paused = window.picture();
    window.skip_frames(5);
    assert!(window.picture() == paused);

    window.press("r");
    window.await_change_from(&paused);
    window.await_change_from(&window.picture());
    assert!(window.exit().prints("amplitude=1.35;").figure("time=") < 400.0);
}

#[test]
fn keys_switch_the_mode_technique_grid_and_figures() {
    let desktop = Desktop::new();
    let window = desktop.open("--time 2 --technique tutorial");
    let with_figures = window.picture();
    window.press("h");
    window.await_picture_of("--time 2");
    assert!(pixels_apart(&with_figures, &window.picture(), 1) > 10_000);

    for (keys, expected) in [
        ("i", [626, 7500]),
        ("t t", [626, 3750]),
        ("I t", [2, 625]),
        ("Left", [2, 100]),
        ("Right Right", [2, 56 * 56]),
    ] {
        window.press(keys);
        window.await_frame(keys, |frame| figures(frame, ["draws", "primitives"]) == expected);
    }
    window.await_picture_of("--time 2 --grid 50 --technique points");
    window.press("r");
    window.await_frame("the reset", |frame| frame["primitives"] == 7500);
    let run = window.exit();
    assert!(run.figure("Instanced frames=") > 0.0 && run.figure("individual frames=") > 0.0);
}

#[test]
fn dragging_orbits_or_pans_and_a_notch_zooms_once_toward_the_pointer() {
    let desktop = Desktop::new();
    let window = desktop.open(&format!("{HELD} --eye 0,0,-1"));
    window.xdotool("mousemove --window $W 300 100 sleep 0.2 mousedown 1 mousemove --window $W 200 200 mouseup 1");
    let (sin, cos) = 0.5f64.sin_cos();
    let turned = format!("{HELD} --eye {},{sin},{}", cos * sin, -cos * cos);
    window.await_picture_of(&turned);
    window.exit();

    // From above, a pixel is 50/640 units across, and 23.64/303 high.
    let above = format!("{HELD} --eye 0,1,0");
    let window = desktop.open(&above);
    window.xdotool("mousemove --window $W 300 100 sleep 0.2 mousedown 3 mousemove --window $W 172 100 mouseup 3");
    window.await_picture_of(&format!("{above} --target 10,0,0"));
    window.xdotool("mousemove --window $W 384 214 sleep 0.2 click 4");
    let z = -0.5 * 23.64 / 303.0 / 5.0;
    window.await_picture_of(&format!("{above} --target 11,0,{z} --zoom 1.25"));
    window.xdotool("click 5");
    window.await_picture_of(&format!("{above} --target 10,0,0"));
    window.exit();
}

#[test]
fn the_window_survives_any_size_and_being_hidden() {
    let desktop = Desktop::new();
    let window = desktop.open("--time 2 --gl-debug");
    window.xdotool("windowsize --sync $W 1 1");
    window.skip_frames(3);
    window.xdotool("windowunmap --sync $W");
    window.skip_frames(3);
    window.xdotool("windowmap --sync $W windowsize --sync $W 701 333 windowfocus --sync $W");
    // A key that is down as the focus arrives does not count as pressed.
    window.skip_frames(3);
    window.xdotool("key h");
    window.await_picture_of("--time 2 --size 701x333");
    window.exit().prints("0 errors");
}

#[test]
fn signals_end_the_run_with_its_summary_and_statistics() {
    let desktop = Desktop::new();
    for signal in [Signal::INT, Signal::TERM] {
        let frames = desktop.open(HELD).program.signal(signal).succeeds().figure("Completed ");
        assert_eq!(desktop.sandbox.json_lines("live").len(), frames as usize);
    }
}

#[test]
fn a_window_that_is_destroyed_counts_as_closed() {
    let desktop = Desktop::new();
    for flags in ["", "--no-vsync"] {
        let window = desktop.open(&format!("{HELD} {flags}"));
        window.xdotool("windowclose $W");
        window.program.wait().succeeds().prints("Completed");
    }
}

#[test]
fn without_swap_control_the_loop_paces_itself() {
    let run = Desktop::new().sandbox.run("--size 64x40 --frames 30").succeeds();
    assert!(run.figure("time=") >= 0.4, "{run:?}");
}

/// No frame completes in these, which shows that Esc did not wait for one.
#[test]
fn escape_works_in_the_middle_of_a_slow_frame() {
    let desktop = Desktop::new();
    for flags in ["--individual", ""] {
        let window = desktop
            .adopt(desktop.sandbox.start(&format!("--grid 4096 --technique tutorial {flags}")));
        eventually("the start", || {
            window.program.stdout().contains("cubes=16777216").then_some(())
        });
        eventually("the title", || {
            window.xdotool("getwindowname $W").contains("drawing one frame").then_some(())
        });
        window.exit().prints("Completed 0 frames");
    }
}

#[test]
fn a_key_cuts_millions_of_individual_draws_short() {
    let desktop = Desktop::new();
    let window = desktop.adopt(desktop.sandbox.start("--grid 4096 --individual --stats live"));
    window.xdotool("sleep 0.5 key i");
    window.await_frame("an instanced frame", |frame| frame["draws"] == 2);
    window.exit().prints("individual frames=0");
}

#[test]
fn a_16_bit_display_works_or_says_why() {
    let run = Desktop::with(16, &[]).sandbox.run("--frames 2");
    if run.code != Some(0) {
        run.refuses("24-bit colour");
    } else {
        run.prints("Completed 2 frames");
    }
}

#[test]
fn a_saved_shader_is_reloaded_and_a_broken_one_leaves_the_last_good_one() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.run("shaders glsl").succeeds();
    let window = desktop.open(&format!("{HELD} --shaders glsl"));
    let before = window.picture();
    sandbox.edit("glsl/wave/wave.glsl", "0.65 * length", "1.3 * length");
    window.await_change_from(&before);
    window.await_picture_of(&format!("{HELD} --shaders glsl"));
    let edited = window.picture();

    sandbox.edit("glsl/wave/wave.glsl", "float swell", "flaot swell");
    let line = sandbox
        .text("glsl/wave/wave.glsl")
        .lines()
        .position(|line| line.contains("flaot"))
        .unwrap()
        + 1;
    eventually("the error", || {
        window.program.stderr().contains(&format!("wave.glsl:{line}:")).then_some(())
    });
    window.skip_frames(5);
    assert!(window.picture() == edited);
    // A technique that is first used now must come from the last good files too.
    window.press("t");
    window.await_frame("the tutorial", |frame| frame["primitives"] == 7500);
    assert!(pixels_apart(&window.picture(), &edited, 1) <= 60);
    window.exit();
}

#[test]
fn in_groups_space_hides_the_orbs_and_arrows_move_the_camera() {
    let desktop = Desktop::new();
    let view = "--scene groups --no-overlay --size 640x400";
    let window = desktop.open(view);
    window.await_frame("the start", |frame| frame["instanced_draws"] == 2);
    for expected in [1, 2] {
        window.press("space");
        window.await_frame("space", |frame| frame["instanced_draws"] == expected);
    }
    for key in ["Up", "Left", "Down", "Right"] {
        let before = window.picture();
        window.press(key);
        window.await_change_from(&before);
    }
    window.press("r");
    window.await_picture_of(view);
    window.exit();
}

#[test]
fn in_the_field_keys_switch_and_colour_the_levels_and_take_over_the_camera() {
    let desktop = Desktop::new();
    let view = "--scene field --count 2000 --time 1 --no-overlay --size 320x200";
    let window = desktop.open(view);
    let is_full_detail =
        |frame: &serde_json::Value| frame["triangles"] == frame["full_detail_triangles"];
    for expected in [true, false] {
        window.press("l");
        window.await_frame("l", |frame| is_full_detail(frame) == expected);
    }
    for keys in ["key c", "key c", "key Up", "mousemove --window $W 99 99 click 5"] {
        let before = window.picture();
        window.xdotool(keys);
        window.await_change_from(&before);
    }
    window.exit();
}
