//! `view`, and the options and gestures that it shares with the scenes of copies.

use crate::{desktop::Desktop, harness::*};
use instanced_cubes::{Picture, glam::UVec2};

const SMALL: &str = "--size 640x400 --no-overlay --time 0";
pub const SQUARE: &str =
    "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/2 4/2\n";

/// Three blended triangles in a row, with one mesh and a partly clear texture.
fn write_row(sandbox: &Sandbox) {
    let corners: [f32; 9] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    sandbox.write("row.bin", bytemuck::bytes_of(&corners));
    Picture::from_fn(UVec2::ONE, |_, _| [0, 200, 0, 200]).save(sandbox.path("leaf.png")).unwrap();
    let node = |(name, x)| serde_json::json!({"name": name, "mesh": 0, "translation": [x, 0, 0]});
    let nodes = [("left", -3), ("mid\u{1b}dle", 0), ("right", 3)].map(node);
    let file = serde_json::json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "leaf.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "row.bin", "byteLength": 36}],
    });
    sandbox.write("row.gltf", file.to_string());
}

fn covered(picture: &Picture) -> usize {
    picture.pixels().iter().filter(|&&pixel| pixel != picture.pixel(0, 0)).count()
}

#[test]
fn the_subtitle_follows_the_draws_from_frame_to_frame() {
    let sandbox = Sandbox::new();
    write_row(&sandbox);
    // Close up, the outer two are out of view until the row has turned to point at the camera.
    let view = "view row.gltf --size 640x400 --turntable --position 0,0.1,0.3 --target 0,0,0";
    sandbox.run(&format!("{view} --record r --frames 2 --fps 0.4")).succeeds();
    for (frame, time, draws) in [(0, 0.0, "1 draw with"), (1, 2.5, "2 draws with")] {
        sandbox.run(&format!("{view} --time {time} --screenshot a")).succeeds().prints(draws);
        assert!(sandbox.picture("a") == sandbox.picture(&format!("r/frame-000{frame}.ppm")));
    }
}

#[test]
fn it_says_what_instancing_saves_and_suggests_cut_outs() {
    let sandbox = Sandbox::new();
    write_row(&sandbox);
    sandbox
        .run("view row.gltf --screenshot a --explain")
        .succeeds()
        .prints("3 objects; 1 distinct mesh; 3 triangles; 3 draws with instancing, 3 without")
        .prints("add --cutout");
    sandbox
        .run("view row.gltf --cutout --screenshot a")
        .succeeds()
        .prints("1 draw with instancing, 3 without");
    sandbox.run("view row.gltf --cutout --individual --screenshot b").succeeds();
    sandbox
        .run("view row.gltf --cutout --individual --shadows off --screenshot c")
        .succeeds()
        .prints("draws=4");
    assert!(sandbox.picture("a") == sandbox.picture("b"));
    sandbox.run("view row.gltf --screenshot leaf.png").refuses("leaf.png");
    sandbox.run("view row.gltf --texture leaf.png --screenshot a").refuses("--texture needs");
    sandbox.run("view gone.glb --screenshot a").refuses("gone.glb").exits(1);
    sandbox.run("--scene models --up z --screenshot a").refuses("--up needs --model");
}

#[test]
fn every_scene_of_copies_takes_the_camera_and_model_options() {
    let sandbox = Sandbox::new();
    write_row(&sandbox);
    sandbox.write("m.obj", SQUARE);
    for scene in [
        "view m.obj",
        "--scene models --count 4 --model m.obj",
        "--scene field --count 50 --model m.obj",
    ] {
        let shot = |options: &str| sandbox.screenshot(&format!("{scene} {SMALL} {options}"));
        let usual = shot("");
        for options in ["--eye 1,3,-1", "--zoom 2", "--up z", "--texture leaf.png"] {
            assert!(pixels_apart(&usual, &shot(options), 8) > 1000, "{scene} {options}");
        }
        assert_eq!(shot("--background '#102030'").pixel(0, 0), [16, 32, 48, 255]);
    }
    let from_above = |up| sandbox.screenshot(&format!("view m.obj {SMALL} --eye 0,1,0 --up {up}"));
    assert!(covered(&from_above("y")) == 0 && covered(&from_above("z")) > 50_000);
}

#[test]
fn a_far_stray_does_not_shrink_the_model_to_nothing() {
    let sandbox = Sandbox::new();
    let write = |x: i32| {
        let marker = format!("v {x} 0 0\nv {x} 0.5 0\nv {} 0 0\nf -3 -2 -1\n", x + 1);
        sandbox.write("stray.obj", format!("{SQUARE}{marker}"));
    };
    sandbox.write("m.obj", SQUARE);
    let alone = covered(&sandbox.screenshot(&format!("view m.obj {SMALL}")));
    for distance in [-100, 5000, 200_000] {
        write(distance);
        let run = sandbox.run(&format!("view stray.obj {SMALL} --screenshot a"));
        run.succeeds().prints("Far objects make the whole");
        assert!(covered(&sandbox.picture("a")).abs_diff(alone) < alone / 20, "{distance}");
    }
    write(6);
    assert!(!sandbox.run("view stray.obj --screenshot a").succeeds().stdout.contains("Far"));
}

#[test]
fn a_black_model_stands_out_from_the_background() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", format!("mtllib m.mtl\nusemtl coal\n{SQUARE}"));
    sandbox.write("m.mtl", "newmtl coal\nKd 0 0 0");
    for scene in ["view m.obj", "--scene models --count 1 --model m.obj --eye 0,0,-1"] {
        let picture = sandbox.screenshot(&format!("{scene} {SMALL}"));
        assert!(picture.pixel(320, 220)[0] >= picture.pixel(0, 0)[0] + 30);
    }
}

#[test]
fn a_click_names_and_marks_an_object_and_a_drag_does_not() {
    let desktop = Desktop::new();
    write_row(&desktop.sandbox);
    let arguments = format!("view row.gltf {SMALL} --eye 0,0,1");
    let window = desktop.adopt(desktop.sandbox.start(&arguments));
    for gesture in [
        "click 1",
        "click 4",
        "mousedown 1 mousemove_relative 40 9 mouseup 1",
        "mousedown 3 mousemove_relative 40 9 mouseup 3",
    ] {
        window.await_picture_of(&arguments);
        let before = window.picture();
        window.xdotool(&format!("mousemove --window $W 320 220 sleep 0.2 {gesture}"));
        window.await_change_from(&before);
        window.press("r");
    }
    let run = window.exit().prints(r#"Picked object 2 of 3: "mid\u{1b}dle""#);
    assert_eq!(run.stdout.matches("Picked").count(), 1);
}

#[test]
fn a_click_on_an_obj_names_its_object_or_group_and_else_its_material() {
    let desktop = Desktop::new();
    let left = "usemtl oak\nv -9 0 0\nv -8 0 0\nv -8 1 0\nv 9 0 0\nv 8 1 0\nv 8 0 0\nf -6 -5 -4\nf -3 -2 -1\n";
    for (first, second, picked) in [
        ("o chairs\ng legs", "o dining table\ng top", r#"1 of 1: "dining table""#),
        ("g chairs", "g table", r#"1 of 1: "table""#),
        ("", "", r#"1 of 1: "oak""#),
    ] {
        desktop.sandbox.write(
            "m.obj",
            SQUARE.replace("f ", "#") + &format!("{first}\n{left}{second}\nf 1 2 3 4\n"),
        );
        let window = desktop.open(&format!("view m.obj {SMALL} --eye 0,0,1"));
        window.xdotool("mousemove --window $W 320 220 sleep 0.2 click 1");
        window.exit().prints(&format!("Picked object {picked}"));
    }
}

#[test]
fn a_loop_of_a_still_model_is_one_turn_that_stays_in_the_frame() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", SQUARE.replace("v 1 ", "v 9 "));
    let view = "view m.obj --size 160x100 --no-overlay --eye 1,0.3,0";
    sandbox
        .run(&format!("{view} --record r --loop --fps 0.8"))
        .succeeds()
        .prints("Completed 8 frames");
    let frames = Vec::from_iter((0..8).map(|it| sandbox.picture(&format!("r/frame-000{it}.ppm"))));
    for (frame, next) in frames.iter().zip(&frames[1..]) {
        assert!(pixels_apart(frame, next, 8) > 100);
        assert!((0..100).all(|y| [0, 159].map(|x| frame.pixel(x, y)) == [frame.pixel(0, 0); 2]));
    }
    assert!(sandbox.screenshot(&format!("{view} --turntable --time 11.25")) == frames[1]);
}

#[test]
fn the_objects_of_an_obj_share_a_draw_for_each_material() {
    let sandbox = Sandbox::new();
    let faces: String = (1..50).map(|object| format!("o {object}\nf 1 2 3\n")).collect();
    sandbox.write("m.obj", format!("{SQUARE}{faces}"));
    let view = "view m.obj --size 16x10 --lod-error 0 --shadows off --screenshot a";
    sandbox.run(view).succeeds().prints("1 draw with instancing");
}

#[test]
fn a_small_model_has_levels_only_on_request() {
    let sandbox = Sandbox::new();
    let is_simplified = |side: u32, flags: &str| {
        let vertices = (0..side * side).map(|at| format!("v {} {} 0\n", at % side, at / side));
        let corners = (1..side * (side - 1)).filter(|at| at % side > 0);
        let faces =
            corners.map(|at| format!("f {at} {} {} {}\n", at + 1, at + side + 1, at + side));
        sandbox.write("m.obj", String::from_iter(vertices.chain(faces)));
        sandbox
            .run(&format!("view m.obj --size 64x40 --screenshot a --stats s {flags}"))
            .succeeds();
        let frame = sandbox.json("s");
        frame["triangles"] != frame["full_detail_triangles"]
    };
    assert!(!is_simplified(224, ""), "99,458 triangles");
    assert!(is_simplified(225, ""), "100,352 triangles");
    assert!(is_simplified(20, "--lod-error 0.5"));
}
