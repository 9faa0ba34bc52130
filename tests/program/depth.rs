//! Thin layers, seen from far away.

use crate::{desktop::Desktop, harness::*};

const NO_CLIP_CONTROL: [(&str, &str); 1] = [("MESA_EXTENSION_OVERRIDE", "-GL_ARB_clip_control")];

fn square(material: &str, half: f32, z: f32) -> String {
    let corners = [(-half, -half), (half, -half), (half, half), (-half, half)];
    let vertices = corners.map(|(x, y)| format!("v {x} {y} {z}\n")).concat();
    format!("usemtl {material}\n{vertices}f -4 -3 -2 -1\n")
}

fn write_model(sandbox: &Sandbox, faces: &[String]) {
    sandbox.write("m.obj", format!("mtllib m.mtl\n{}", faces.concat()));
    sandbox.write("m.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
}

/// A red wall 10 m from the middle of a room, which a blue picture 3 mm before it hides.
fn write_room(sandbox: &Sandbox) {
    let faces = [square("red", 9.0, -10.0), square("blue", 8.0, -9.997), square("red", 9.0, 10.0)];
    write_model(sandbox, &faces);
}

fn require_picture_hides_wall(sandbox: &Sandbox, options: &str) {
    write_room(sandbox);
    for zoom in [30, 1000, 30_000, 1_000_000] {
        let view = "view m.obj --eye 0.1,0.05,1 --size 160x100 --no-overlay";
        let picture = sandbox.screenshot(&format!("{view} --zoom {zoom} {options}"));
        let wrong = picture.pixels().iter().filter(|pixel| pixel[2] < 100).count();
        assert_eq!(wrong, 0, "at zoom {zoom}");
    }
}

#[test]
fn without_clip_control_a_picture_on_a_far_wall_holds_at_any_zoom() {
    require_picture_hides_wall(&Sandbox::new().with(&NO_CLIP_CONTROL), "");
}

#[test]
fn with_reversed_depth_it_holds_at_any_zoom_and_sample_count() {
    for samples in ["--samples 1", "--samples 16"] {
        require_picture_hides_wall(&Sandbox::new(), samples);
    }
}

#[test]
fn far_copies_in_the_field_keep_their_cladding() {
    let sandbox = Sandbox::new();
    // Red, with blue a ten-thousandth of its size before and behind it. The blue reaches further,
    // so that no red shows from the side, and comes last, so that it loses a tie.
    let faces = [square("red", 0.9, 0.0), square("blue", 1.0, 1e-4), square("blue", 1.0, -1e-4)];
    write_model(&sandbox, &faces);
    let field = "--scene field --model m.obj --count 20000 --lod-error 0 --background 0,0,0";
    let picture = sandbox.screenshot(&format!("{field} --time 1 --size 320x200 --no-overlay"));
    let count = |channel: usize| {
        let is_pure = |pixel: &&[u8; 4]| pixel[channel] > 50 && pixel[1] < 10;
        picture.pixels().iter().filter(is_pure).count()
    };
    assert!(count(0) < count(2) / 100, "{} red, {} blue", count(0), count(2));
}

#[test]
fn a_window_shows_what_a_capture_does() {
    let desktop = Desktop::new();
    write_room(&desktop.sandbox);
    for samples in [1, 4] {
        let view = "view m.obj --eye 0.1,0.05,1 --zoom 5 --size 640x400 --no-overlay --time 0";
        let arguments = format!("{view} --samples {samples}");
        let window = desktop.adopt(desktop.sandbox.start(&arguments));
        window.await_picture_of(&arguments);
        window.exit();
    }
}
