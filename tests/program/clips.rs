//! A file's clips, in `view` and in the scenes of copies.

use crate::{desktop::Desktop, harness::*, view::SQUARE};
use instanced_cubes::Picture;
use serde_json::{Value, json};

const SMALL: &str = "--size 320x200 --no-overlay";

/// A clip's name, its duration, and how far it moves the model at its middle.
type Clip<'a> = (&'a str, f32, [f32; 3]);

const CLIPS: [Clip; 2] = [("Slide", 1.5, [6.0, 0.0, 0.0]), ("Ho\u{1b}p", 6.8, [0.0, 2.0, 0.0])];

/// Writes `m.gltf`: a white triangle that each clip moves away and back.
pub fn write_animated(sandbox: &Sandbox, clips: &[Clip]) {
    let (mut numbers, mut accessors) = (Vec::<f32>::new(), Vec::new());
    let mut add = |kind: &str, values: &[f32]| {
        let offset = 4 * numbers.len();
        numbers.extend(values);
        accessors.push(json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 3}));
        accessors.len() - 1
    };
    add("VEC3", &[-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0]);
    let animation = |&(name, seconds, offset): &Clip| {
        let input = add("SCALAR", &[0.0, seconds / 2.0, seconds]);
        let output = add("VEC3", &[[0.0; 3], offset, [0.0; 3]].concat());
        json!({
            "name": name,
            "samplers": [{"input": input, "output": output}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        })
    };
    let animations: Value = clips.iter().map(animation).collect();
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"doubleSided": true}],
        "animations": animations,
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": 4 * numbers.len()}],
        "buffers": [{"uri": "m.bin", "byteLength": 4 * numbers.len()}],
    });
    sandbox.write("m.bin", bytemuck::cast_slice(&numbers));
    sandbox.write("m.gltf", file.to_string());
}

fn animated() -> Sandbox {
    let sandbox = Sandbox::new();
    write_animated(&sandbox, &CLIPS);
    sandbox
}

/// The first and last columns that show something.
fn columns(picture: &Picture) -> [u32; 2] {
    let shows =
        |&x: &u32| (0..picture.size().y).any(|y| picture.pixel(x, y) != picture.pixel(0, 0));
    let columns: Vec<_> = (0..picture.size().x).filter(shows).collect();
    [columns[0], columns[columns.len() - 1]]
}

#[test]
fn view_plays_the_first_clip_at_the_scenes_time_and_fits_all_of_it() {
    let sandbox = animated();
    let shot =
        |flags: &str| sandbox.screenshot(&format!("view m.gltf {SMALL} --eye 0,0,1 {flags}"));
    let [start, middle] = ["--time 0", "--time 0.75"].map(shot);
    let ([left, right], [far_left, far_right]) = (columns(&start), columns(&middle));
    assert!(0 < left && right < 160 && 160 < far_left && far_right < 319);
    assert!(shot("--time -0.75") == middle && shot("--time 2.25 --clip Slide") == middle);
    assert!(shot("--time 0.75 --clip none") == shot("--time 0 --clip none"));

    let run = sandbox.run(&format!("view m.gltf {SMALL} --record r --loop --fps 4")).succeeds();
    run.prints(r#"Clip 1 of 2: "Slide""#).prints("Completed 6 frames").prints("time=1.250");
}

#[test]
fn n_steps_through_the_clips_and_the_rest_pose_and_r_goes_back() {
    let desktop = Desktop::new();
    write_animated(&desktop.sandbox, &CLIPS);
    let arguments = format!("view m.gltf {SMALL} --time 0.5");
    let window = desktop.adopt(desktop.sandbox.start(&arguments));
    window.await_picture_of(&arguments);
    for clip in ["Ho\u{1b}p", "none", "Slide", "Ho\u{1b}p"] {
        window.press("n");
        window.await_picture_of(&format!("{arguments} --clip '{clip}'"));
    }
    window.press("r");
    eventually("the first clip", || {
        (window.program.stdout().matches("Slide").count() == 3).then_some(())
    });
    window.exit().prints("Clip 2 of 2: \"Ho\\u{1b}p\"\nThe rest pose\n");
}

#[test]
fn a_clip_that_cannot_play_is_refused_with_those_that_can() {
    let sandbox = animated();
    sandbox.write("m.obj", SQUARE);
    let listed = r#"m.gltf: there is no clip "Fly"; it has "Slide", "Ho\u{1b}p""#;
    for (arguments, cause) in [
        ("view m.gltf --headless", listed),
        ("verify m.gltf", listed),
        ("bench --scene models --model m.gltf", listed),
        ("--scene crowd --model m.gltf --headless", listed),
        ("view m.obj --headless", "it has none"),
        ("--scene field --headless", "--clip needs --model"),
        ("--scene groups --headless", "--clip does not apply to --scene groups"),
    ] {
        sandbox.run(&format!("{arguments} --clip Fly")).refuses(cause);
    }
    let names: Vec<_> = (0..500).map(|number| format!("{number}{}", "x".repeat(300))).collect();
    write_animated(&sandbox, &Vec::from_iter(names.iter().map(|name| (&name[..], 1.0, [1.0; 3]))));
    assert!(
        sandbox.run("view m.gltf --headless --clip Fly").refuses("493 more").stderr.len() < 600
    );
}

#[test]
fn copies_play_a_clip_without_a_jump_where_the_scene_repeats() {
    let sandbox = animated();
    // The second clip does not go into either scene's own period.
    for (scene, period) in [("models --count 6", 20.0), ("field --count 60", 20.0)] {
        let scene = format!("--scene {scene} --model m.gltf {SMALL}");
        let shot = |clip: &str, time: f64| {
            sandbox.screenshot(&format!("{scene} --clip '{clip}' --time {time}"))
        };
        let hop = CLIPS[1].0;
        let run =
            sandbox.run(&format!("{scene} --clip '{hop}' --record r --loop --fps 0.1")).succeeds();
        let frames = run.figure("Completed ");
        assert_eq!(run.figure("time=") * frames / (frames - 1.0), period, "{scene}");
        let start = shot(hop, 0.0);
        assert!(pixels_apart(&start, &shot(hop, period - 1e-4), 8) < 100, "{scene}");
        assert!(pixels_apart(&start, &shot("none", 0.0), 8) > 1000, "{scene}");
    }
}

#[test]
fn verify_looks_at_two_moments_of_a_clip_and_one_of_the_rest_pose() {
    let sandbox = animated();
    sandbox.run("verify m.gltf --size 320x200").succeeds().prints("time=0.6").prints("8 of 8");
    sandbox.run("verify m.gltf --size 320x200 --clip none").succeeds().prints("4 of 4");
}

#[test]
fn a_turntable_comes_round_together_with_the_clip() {
    let sandbox = animated();
    let view = format!("view m.gltf {SMALL} --turntable");
    // Seven cycles of 1.5 s.
    sandbox
        .run(&format!("{view} --record r --loop --fps 2"))
        .succeeds()
        .prints("Completed 21 frames");
    let shot = |time: f64| sandbox.screenshot(&format!("{view} --time {time}"));
    let start = shot(0.0);
    assert!(pixels_apart(&start, &shot(10.5 - 1e-4), 8) < 20);
    assert!(pixels_apart(&start, &shot(1.5), 8) > 200);
}
