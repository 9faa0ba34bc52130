//! The examples, which `cargo test` builds beside the program.

use crate::{
    clips::write_animated,
    debugging::{calls, dump},
    desktop::Desktop,
    harness::*,
};
use instanced_cubes::Picture;
use std::path::Path;

const INSTANCING: &str = include_str!("../../examples/instancing.rs");
const MATRICES: &str = include_str!("../../examples/matrices.rs");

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
    assert!(INSTANCING.lines().count() <= 200);
}

#[test]
fn the_matrices_example_moves_coloured_cubes_in_one_draw() {
    let desktop = Desktop::new();
    let traced = format!("exec apitrace trace -o calls.trace {}", example("matrices"));
    let window = desktop.adopt(desktop.sandbox.start_shell(&traced));
    (0..3).for_each(|_| window.await_change_from(&window.picture()));
    let picture = window.picture();
    window.exit();

    // Red cubes and blue ones are each spread out, so both colours and matrices vary by instance.
    let columns_led_by = |channel: usize, other: usize| -> Vec<_> {
        let leads = |pixel: [u8; 4]| pixel[channel].saturating_sub(pixel[other]) > 100;
        (0..1280).filter(|&x| (0..800).any(|y| leads(picture.pixel(x, y)))).collect()
    };
    let (red, blue) = (columns_led_by(0, 2), columns_led_by(2, 0));
    assert!(red.len() > 100 && blue.len() > 100, "{} and {} columns", red.len(), blue.len());
    let mut frames = draws(&desktop.sandbox);
    frames.dedup();
    assert_eq!(frames, [[1, 0]]);
}

/// The lesson's code blocks in one language.
fn lesson_blocks(language: &str) -> Vec<&'static str> {
    let fenced = include_str!("../../docs/instancing.md").split("```").skip(1).step_by(2);
    let blocks: Vec<_> =
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(!blocks.is_empty(), "the lesson has no {language}");
    blocks
}

/// How many times `source` has these whole lines in a row, however they are indented.
fn occurrences<'a>(source: &str, lines: impl Iterator<Item = &'a str>) -> usize {
    let source: Vec<_> = source.lines().map(str::trim).collect();
    let lines: Vec<_> = lines.map(str::trim).collect();
    source.windows(lines.len()).filter(|&run| run == lines).count()
}

#[test]
fn the_lesson_quotes_the_examples() {
    for block in [lesson_blocks("rust"), lesson_blocks("glsl")].concat() {
        let is_quoted = |source| occurrences(source, block.lines()) > 0;
        assert!(is_quoted(INSTANCING) || is_quoted(MATRICES), "no example has:\n{block}");
    }
}

#[test]
fn the_lessons_edits_fit_the_first_example_and_come_from_the_second() {
    for block in lesson_blocks("diff") {
        let marked =
            |marks: &'static [char]| block.lines().filter_map(move |it| it.strip_prefix(marks));
        assert_eq!(occurrences(INSTANCING, marked(&[' ', '-'])), 1, "no one place for:\n{block}");
        for line in marked(&['+']) {
            assert!(occurrences(MATRICES, [line].into_iter()) > 0, "matrices.rs lacks: {line}");
        }
    }
}

#[test]
fn the_lesson_lists_the_dependencies_that_the_examples_use() {
    let manifest = include_str!("../../Cargo.toml");
    let dependencies = manifest.split_once("\n[dependencies]\n").unwrap().1;
    let is_used = |name: &str| {
        let path = format!("{}::", name.replace('-', "_"));
        INSTANCING.contains(&path) || MATRICES.contains(&path)
    };
    let used = (dependencies.lines().take_while(|line| !line.starts_with('[')))
        .filter(|line| line.split_once(" = ").is_some_and(|(name, _)| is_used(name)));
    let library = r#"instanced-cubes = { path = "../instanced-cubes", default-features = false, features = ["window"] }"#;
    // `cargo new` writes the heading, and a second one is an error.
    let expected: Vec<_> = used.chain([library]).collect();
    assert_eq!(lesson_blocks("toml").concat().lines().collect::<Vec<_>>(), expected);
    for name in ["instancing", "matrices"] {
        assert!(manifest.contains(&format!("\"{name}\"\nrequired-features = [\"window\"]\n")));
    }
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
