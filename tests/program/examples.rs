//! The examples, which `cargo test` builds beside the program.

use crate::{
    clips::write_animated,
    debugging::{calls, dump},
    desktop::Desktop,
    harness::*,
};
use instanced_cubes::Picture;
use std::path::Path;

fn example(name: &str) -> String {
    let path = Path::new(PROGRAM).with_file_name("examples").join(name);
    assert!(path.exists(), "run `cargo build --examples` first");
    format!("'{}'", path.display())
}

/// The instanced draws and the plain ones of each traced frame.
fn draws(sandbox: &Sandbox) -> Vec<[usize; 2]> {
    let dump = dump(sandbox);
    let mut frames: Vec<_> = dump.split("glXSwapBuffers(").collect();
    frames.pop();
    frames
        .iter()
        .map(|frame| ["glDrawElementsInstanced(", "glDrawElements("].map(|name| calls(frame, name)))
        .collect()
}

#[test]
fn the_lesson_shows_the_originals_frame_in_both_modes() {
    let desktop = Desktop::new();
    let original = Picture::load(reference_path("time-2-amplitude-1.35")).unwrap();
    let [instanced, individual] = ["", "--individual"].map(|mode| {
        let command = format!("exec {} --time 2 {mode}", example("instancing"));
        let window = desktop.adopt(desktop.sandbox.start_shell(&command));
        eventually(&command, || {
            (pixels_apart(&window.picture(), &original, 1) <= 60).then_some(())
        });
        let picture = window.picture();
        window.exit();
        picture
    });
    assert!(instanced == individual);
}

#[test]
fn the_lesson_makes_1_draw_or_625_and_i_switches_between_them() {
    let desktop = Desktop::new();
    let traced = format!("exec apitrace trace -o calls.trace {}", example("instancing"));
    for (mode, expected) in [("", [1, 0]), ("--individual", [0, 625])] {
        desktop.sandbox.shell(&format!("{traced} --frames 3 {mode}")).succeeds();
        assert_eq!(draws(&desktop.sandbox), [expected; 3]);
    }
    let calls = dump(&desktop.sandbox);
    assert!(calls.contains("glVertexAttribPointer(index = 2, size = 4, type = GL_FLOAT"));
    assert!(calls.contains("glVertexAttribDivisor(index = 2, divisor = 1)"));

    let window = desktop.adopt(desktop.sandbox.start_shell(&traced));
    for key in ["i", "Escape"] {
        // The third change is of a frame that began after any earlier key.
        (0..3).for_each(|_| window.await_change_from(&window.picture()));
        window.press(key);
    }
    window.program.wait().succeeds();
    let mut modes = draws(&desktop.sandbox);
    modes.dedup();
    assert_eq!(modes, [[1, 0], [0, 625]]);
}

#[test]
fn the_lesson_fits_in_200_lines() {
    assert!(include_str!("../../examples/instancing.rs").lines().count() <= 200);
}

#[test]
fn the_window_example_draws_a_world_and_can_ungroup_it() {
    let desktop = Desktop::new();
    let window = desktop.adopt(desktop.sandbox.start_shell(&format!("exec {}", example("window"))));
    window.await_change_from(&window.picture());
    window.press("g");
    eventually("single draws", || {
        window.program.stdout().starts_with("Draws: 1\nDraws: 2500\n").then_some(())
    });
    window.exit();
}

#[test]
fn the_headless_examples_pass_their_own_checks() {
    for name in ["crates", "own_context"] {
        Sandbox::new().shell(&example(name)).succeeds();
    }
}

#[test]
fn a_vertex_hook_makes_the_originals_frame_in_one_draw_with_no_uploads() {
    let desktop = Desktop::new();
    let original = Picture::load(reference_path("time-2-amplitude-1.35")).unwrap();
    let window = desktop
        .adopt(desktop.sandbox.start_shell(&format!("exec {} --time 2", example("vertex_hook"))));
    eventually("the wave", || (pixels_apart(&window.picture(), &original, 1) <= 60).then_some(()));
    eventually("its figures", || {
        (window.program.stdout() == "Draws: 1; bytes uploaded: 0\n").then_some(())
    });
    window.exit();
}

#[test]
fn the_skirmish_selects_by_click_and_by_rectangle_and_sends_units_away() {
    let desktop = Desktop::new();
    let window =
        desktop.adopt(desktop.sandbox.start_shell(&format!("exec {}", example("skirmish"))));
    let mut expected = String::new();
    let mut select = |gesture: &str, count: u32| {
        window.xdotool(&format!("mousemove --window $W {gesture}"));
        expected += &format!("Selected: {count}\n");
        eventually(gesture, || (window.program.stdout() == expected).then_some(()));
    };
    select("5 5 mousedown 1 mousemove --window $W 480 595 mouseup 1", 32);
    select("480 560 click 1", 0);
    select("626 355 click 1", 1);

    let grass = window.picture().pixel(480, 470);
    window.xdotool("mousemove --window $W 480 520 click 3");
    eventually("its arrival", || {
        (window.picture().pixel(480, 470)[2] > grass[2] + 30).then_some(())
    });
    window.exit();
}

#[test]
fn the_skirmish_takes_a_character_from_a_file() {
    let desktop = Desktop::new();
    let command = format!("exec {} m.gltf", example("skirmish"));
    desktop.sandbox.shell(&command).refuses("m.gltf");
    write_animated(&desktop.sandbox, &[("Idle", 1.0, [0.0, 1.0, 0.0])]);
    let window = desktop.adopt(desktop.sandbox.start_shell(&command));
    (0..3).for_each(|_| window.await_change_from(&window.picture()));
    window.exit();
}
