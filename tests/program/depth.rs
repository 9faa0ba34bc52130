//! Thin layers, seen from far away.

use crate::harness::*;

const NO_CLIP_CONTROL: [(&str, &str); 1] = [("MESA_EXTENSION_OVERRIDE", "-GL_ARB_clip_control")];

/// A red wall 10 m from the middle of a room, which a blue picture 3 mm before it hides.
fn write_room(sandbox: &Sandbox) {
    let square = |material, half: f32, z: f32| {
        let corners = [(-half, -half), (half, -half), (half, half), (-half, half)];
        let vertices = corners.map(|(x, y)| format!("v {x} {y} {z}\n")).concat();
        format!("usemtl {material}\n{vertices}f -4 -3 -2 -1\n")
    };
    let faces = [square("red", 9.0, -10.0), square("blue", 8.0, -9.997), square("red", 9.0, 10.0)];
    sandbox.write("room.obj", format!("mtllib room.mtl\n{}", faces.concat()));
    sandbox.write("room.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
}

fn require_picture_hides_wall(sandbox: &Sandbox, options: &str) {
    write_room(sandbox);
    for zoom in [30, 1000, 30_000, 1_000_000] {
        let view = "view room.obj --eye 0.1,0.05,1 --size 160x100 --no-overlay";
        let picture = sandbox.screenshot(&format!("{view} --zoom {zoom} {options}"));
        let wrong = picture.pixels().iter().filter(|pixel| pixel[2] < 100).count();
        assert_eq!(wrong, 0, "at zoom {zoom}");
    }
}

#[test]
fn without_clip_control_a_picture_on_a_far_wall_holds_at_any_zoom() {
    require_picture_hides_wall(&Sandbox::new().with(&NO_CLIP_CONTROL), "");
}
