//! What `verify` catches among entities, and what it must let pass.

use crate::{harness::*, view::SQUARE};

/// Small enough for most of the trees to be impostors.
pub const FAR_FIELD: &str = "--scene field --count 3000 --size 256x160 --time 1";

/// The line of the check that is called `name`, which must have failed.
#[track_caller]
fn failure(run: Ended, name: &str) -> String {
    let run = run.exits(1);
    let line = run.stdout.lines().find(|line| line.starts_with("FAIL") && line.contains(name));
    line.unwrap_or_else(|| panic!("{name} did not fail: {run:#?}")).into()
}

fn figure(line: &str, label: &str) -> f64 {
    line.split_once(label).unwrap().1.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_shader_that_draws_everything_black_fails() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", SQUARE);
    sandbox.append_to_shaders(&["entity.frag", "impostor.frag"], "OUTPUT.rgb = vec3(0.0);");
    for scene in [
        "--scene field --count 100",
        "--scene field --count 100 --background 9,99,199",
        "--scene models --count 9",
        "--scene groups",
        "m.obj --zoom 0.2",
    ] {
        let run = sandbox.run(&format!("verify {scene} --size 160x100 --time 1 --shaders glsl"));
        assert!(failure(run, "picture").contains("one colour, 0,0,0"));
    }
}

#[test]
fn a_small_or_flat_coloured_model_passes() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", format!("mtllib m.mtl\nusemtl paint\n{SQUARE}"));
    for (color, options) in [("0 0 0", "--zoom 0.1"), ("1 1 1", "--up z"), ("0 1 0", "--zoom 2")] {
        sandbox.write("m.mtl", format!("newmtl paint\nKd {color}"));
        let run = sandbox.run(&format!("verify m.obj {options} --size 160x100 --json r.json"));
        run.succeeds().prints("overall 0.00 of 2 allowed; worst block 0.0 of 16 allowed");
        assert_eq!(sandbox.json("r.json")["scene"], "view");
    }
    sandbox.run("verify m.obj --json m.mtl").refuses("m.mtl");
    sandbox.run("verify m.obj --scene field").refuses("--scene");
    sandbox.run("verify m.obj --count 5").refuses("--count");
    sandbox.run("verify gone.obj").refuses("gone.obj");
}

#[test]
fn a_frame_so_narrow_that_it_shows_one_surface_passes() {
    for size in ["8192x40", "1x8192", "2x2"] {
        Sandbox::new().run(&format!("verify --scene groups --size {size} --time 1")).succeeds();
    }
}

#[test]
fn particles_pass_in_a_frame_that_is_drawn_in_halves() {
    Sandbox::new()
        .run("verify --scene groups --particles 100 --size 4200x40 --samples 16 --time 1")
        .succeeds();
}

#[test]
fn missing_impostors_fail() {
    let sandbox = Sandbox::new();
    sandbox.append_to_shaders(&["impostor.frag"], "discard;");
    let run = sandbox.run(&format!("verify {FAR_FIELD} --shaders glsl"));
    assert!(figure(&failure(run, "matches full detail"), "worst block ") > 16.0);
}

#[test]
fn one_wrong_far_patch_fails_though_the_picture_is_right_overall() {
    let sandbox = Sandbox::new();
    // These are 8 columns of the frame at 16 samples, and lie outside it at one.
    let patch = "if (abs(gl_FragCoord.x - 544.0) < 16.0) OUTPUT.rgb = vec3(1.0, 0.0, 1.0);";
    sandbox.append_to_shaders(&["impostor.frag"], patch);
    let run = sandbox.run(&format!("verify {FAR_FIELD} --shaders glsl"));
    let line = failure(run, "matches full detail");
    assert!(figure(&line, "overall ") <= 2.0 && figure(&line, "worst block ") > 16.0, "{line}");
    assert!(line.contains("at 128,"), "{line}");
}

#[test]
fn a_frame_too_large_for_16_samples_is_checked_smaller_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", SQUARE);
    sandbox.run("verify m.obj --size 8192x16").succeeds().prints("checked at 4096x8");
}
