//! The three scenes that are built on the library.

use crate::harness::*;

const COUNTS: [&str; 5] =
    ["draws", "draw_calls", "instanced_draws", "submitted_draws", "instance_groups"];

#[test]
fn each_scene_draws_as_much_as_it_should() {
    let sandbox = Sandbox::new();
    for (scene, expected) in [
        ("groups", [4, 3, 2, 121, 2]),
        ("groups --individual", [122, 121, 0, 121, 0]),
        ("squares", [2, 1, 1, 11, 1]),
        ("models --lod-error 0", [2, 1, 1, 1000, 1]),
        ("models --count 4097 --size 200x900 --lod-error 0", [3, 2, 1, 4097, 1]),
        ("models --count 1 --size 900x20", [2, 1, 0, 1, 0]),
    ] {
        assert_eq!(
            figures(&sandbox.frames(&format!("--frames 1 --scene {scene}"))[0], COUNTS),
            expected,
            "{scene}"
        );
    }
}

#[test]
fn each_scene_passes_verify() {
    for scene in [
        "groups",
        "groups --particles 500",
        "squares",
        "models --count 300",
        "field --count 3000 --size 640x400",
    ] {
        Sandbox::new().run(&format!("verify --scene {scene}")).succeeds();
    }
}

#[test]
fn particles_are_counted_for_every_frame_and_follow_from_the_time() {
    let sandbox = Sandbox::new();
    for frame in sandbox.frames("--frames 5 --scene groups --particles 10000 --individual") {
        let [draws, calls, instanced, submitted, groups] = figures(&frame, COUNTS);
        assert_eq!([draws, calls, instanced, groups], [124, 122, 1, 0]);
        assert!((8000..9000).contains(&(submitted - 121)));
    }
    let at = |time| sandbox.screenshot(&format!("--scene groups --particles 300 --time {time}"));
    assert!(at(1) == at(1) && at(1) != at(2));
}

#[test]
fn matrices_are_uploaded_every_frame_unless_time_is_held() {
    let uploads = |flags| {
        figures(
            &Sandbox::new()
                .frames(&format!("--scene models --count 10 --lod-error 0 --frames 3 {flags}"))[2],
            ["uploaded_bytes"],
        )
    };
    assert_eq!((uploads(""), uploads("--time 1")), ([520], [0]));
}

#[test]
fn squares_spin_anticlockwise_with_an_upright_texture_and_later_over_earlier() {
    let sandbox = Sandbox::new();
    // Three texels wide, as a test of row alignment: red, green, green, over three blue.
    sandbox.write(
        "t.ppm",
        [&b"P6 3 2 255\n"[..], &[255, 0, 0, 0, 255, 0, 0, 255, 0], &[0, 0, 255].repeat(3)].concat(),
    );
    let at = |time: f64| {
        sandbox.screenshot(&format!("--scene squares --no-overlay --texture t.ppm --time {time}"))
    };
    let strongest = |[red, green, blue, _]: [u8; 4]| [red, green, blue].map(|level| level > 200);
    // The second square spans 160 to 480, and its red texel's centre is at (213, 320).
    let start = at(0.0);
    assert_eq!(strongest(start.pixel(213, 320)), [true, false, false]);
    assert_eq!(strongest(start.pixel(213, 480)), [false, false, true]);
    assert_eq!(start.pixel(640, 230), [0, 0, 0, 255]);
    let quarter_turn = at(std::f64::consts::FRAC_PI_2 / 0.6);
    assert_eq!(strongest(quarter_turn.pixel(240, 507)), [true, false, false]);
}

#[test]
fn a_model_far_from_its_origin_shows_and_its_blended_part_is_explained() {
    let sandbox = Sandbox::new();
    let corners = "v 9000000 0 0\nv 9000000.1 0 0\nv 9000000 0.1 0\n";
    sandbox.write(
        "m.obj",
        format!("mtllib m.mtl gone.mtl\n{corners}usemtl red\nf 1 2 3\nusemtl glass\nf 3 2 1\n"),
    );
    sandbox.write("m.mtl", "newmtl red\nKd 1 0 0\nnewmtl glass\nd 0.5\n");
    let run = sandbox
        .run("--scene models --model m.obj --count 3 --time 0 --explain --screenshot a")
        .succeeds();
    run.prints("warning: m.obj: cannot find the material file gone.mtl")
        .prints("\"glass\"  3 draws  blended");
    assert!(
        sandbox
            .picture("a")
            .pixels()
            .iter()
            .filter(|pixel| pixel[0] > 100 && pixel[1] == 0)
            .count()
            > 5000
    );
}

#[test]
fn the_field_draws_a_small_share_of_its_triangles_and_its_flight_is_a_closed_loop() {
    let sandbox = Sandbox::new();
    let field = "--scene field --count 20000 --size 320x200";
    let keys = ["triangles", "full_detail_triangles", "submitted_draws"];
    let [drawn, full, in_view] =
        figures(&sandbox.frames(&format!("{field} --time 1 --frames 1"))[0], keys);
    assert!(20 * drawn < full && (2000..10_000).contains(&in_view));
    assert_eq!(
        figures(&sandbox.frames(&format!("{field} --time 1 --frames 1 --lod-error 0"))[0], keys),
        [full, full, in_view]
    );

    let period = sandbox.run(&format!("{field} --record r --loop --fps 0.1")).succeeds();
    let frames = period.figure("Completed ");
    let after_one_loop = sandbox.screenshot(&format!(
        "{field} --time {}",
        period.figure("time=") * frames / (frames - 1.0)
    ));
    assert!(pixels_apart(&sandbox.picture("r/frame-0000.ppm"), &after_one_loop, 8) < 3000);
    assert!(pixels_apart(&sandbox.picture("r/frame-0001.ppm"), &after_one_loop, 8) > 20_000);
}

#[test]
fn verify_fails_levels_that_are_too_coarse() {
    let run = Sandbox::new()
        .run("verify --scene models --count 100 --time 1 --size 640x400 --lod-error 8")
        .exits(1);
    assert!(
        run.stdout
            .lines()
            .any(|line| line.starts_with("FAIL") && line.contains("matches full detail"))
    );
}

#[test]
fn a_default_count_shrinks_to_fit_a_model_of_many_parts_and_a_named_one_does_not() {
    let sandbox = Sandbox::new();
    let part = |n| format!("usemtl m{n}\nv {n} 0 0\nv {n} 1 0\nv {n} 0 1\nf -3 -2 -1\n");
    sandbox.write("m.obj", (0..5000).map(part).collect::<String>());
    let field = "--scene field --model m.obj --headless --frames 1 --size 32x20 --zoom 50";
    sandbox.run(field).succeeds().prints("lowered to 800 copies").prints("models=800");
    sandbox.run(&format!("{field} --count 3201")).refuses("at most 3200");
}
