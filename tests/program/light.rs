//! The flags for the sun, shadows and fog.

use crate::harness::*;

const FIELD: &str = "--scene field --count 400 --size 200x120 --time 1 --no-overlay";

#[test]
fn shadows_are_on_only_in_the_field_the_crowd_and_the_viewer_unless_a_flag_says() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for (scene, by_default) in [
        ("--scene groups", false),
        ("--scene models --count 9", false),
        ("--scene field --count 9", true),
        ("--scene crowd --count 9 --model m.obj", true),
        ("view m.obj", true),
    ] {
        let has_maps = |flag| {
            sandbox
                .run(&format!(
                    "{scene} {flag} --size 99x60 --no-overlay --headless --frames 1 --stats s"
                ))
                .succeeds();
            let [all, of_colour] = figures(&sandbox.json_lines("s")[0], ["draws", "draw_calls"]);
            all > of_colour
        };
        assert_eq!(
            ["", "--shadows on", "--shadows off"].map(has_maps),
            [by_default, true, false],
            "{scene}"
        );
    }
}

#[test]
fn the_sun_and_the_fog_follow_their_flags() {
    let sandbox = Sandbox::new();
    let ground =
        |flags| sandbox.screenshot(&format!("--scene groups --no-overlay {flags}")).pixel(640, 790);
    assert_eq!(ground("--sun 0,5,0"), [60, 80, 55, 255]);
    assert_eq!(ground("--sun 0,-1,0"), [27, 36, 25, 255]);
    assert_eq!(ground("--fog 0.1"), [20, 30, 50, 255]);
    let [hazy, clear] = ["", "--fog 0"].map(|flag| sandbox.screenshot(&format!("{FIELD} {flag}")));
    assert!(pixels_apart(&hazy, &clear, 8) > 2000);

    sandbox.run("--headless --shadows on").refuses("does not apply to --scene wave");
    sandbox.run("--scene field --shadows maybe").refuses("on, off");
    sandbox.run("--scene field --sun 0,0,0").refuses("not all 0");
    sandbox.run("--scene field --fog -1").refuses("a distance from 0");
}

#[test]
fn every_driver_draws_the_same_shadows_on_plain_opengl_without_an_error() {
    let draw = |variables, flags| {
        let sandbox = Sandbox::new().with(variables).with(&STRICT_3_3);
        sandbox.run(&format!("{FIELD} {flags} --gl-debug --screenshot a")).succeeds();
        sandbox.picture("a")
    };
    let (expected, unshadowed) = (draw(&[], ""), draw(&[], "--shadows off"));
    let in_shadow = pixels_apart(&expected, &unshadowed, 24);
    assert!(in_shadow > 1000 && expected == draw(&[], "--individual"), "{in_shadow}");
    for variables in [&SOFTPIPE[..], &ZINK] {
        let apart = pixels_apart(&draw(variables, ""), &expected, 24);
        assert!(apart < in_shadow / 4, "{variables:?}: {apart} of {in_shadow}");
    }
}
