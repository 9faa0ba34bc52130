//! `compare`. Scripts stand in for the original, whose own frames are in `tests/reference`.

use crate::{desktop::Desktop, harness::*};

fn against_original(sandbox: &Sandbox, reference: &str, ours: &str) -> Ended {
    sandbox.run(&format!("{ours} --screenshot ours.ppm")).succeeds();
    sandbox.run(&format!(
        "compare '{}' ours.ppm --json result.json",
        reference_path(reference).display()
    ))
}

#[test]
fn the_originals_frame_matches_ours_but_not_a_twentieth_of_a_second_later() {
    let sandbox = Sandbox::new();
    against_original(&sandbox, "with-overlay", "--time 2").succeeds().prints("Match");
    assert!(sandbox.json("result.json")["cases"][0]["differing_pixels"].as_u64().unwrap() <= 60);
    against_original(&sandbox, "with-overlay", "--time 2.05").exits(1).prints("MISMATCH");
    assert_eq!(sandbox.json("result.json")["match"], false);
    against_original(&sandbox, "with-overlay", "--size 640x400").exits(1).prints("640x400");
}

#[test]
fn a_flat_field_with_a_cube_missing_does_not_match() {
    let sandbox = Sandbox::new();
    sandbox.run("shaders glsl").succeeds();
    let whole = sandbox.text("glsl/wave/tile.glsl");
    for cell in ["0, 0", "-12, -12", "-12, 12", "12, -12", "12, 12", "-12, 3", "5, -7"] {
        sandbox.write(
            "glsl/wave/tile.glsl",
            whole.replace("<= last_cell;", &format!("<= last_cell && cell != vec2({cell});")),
        );
        against_original(
            &sandbox,
            "time-0-amplitude-0",
            "--amplitude 0 --technique faces --shaders glsl",
        )
        .exits(1);
    }
}

#[test]
fn blank_pictures_never_match_and_unreadable_ones_are_trouble() {
    let sandbox = Sandbox::new();
    sandbox.run("--amplitude 1e9 --time 1 --screenshot blank.png").succeeds();
    sandbox.run("compare blank.png blank.png").exits(1).prints("blank");
    sandbox.write("short.ppm", "P6\n1280 800\n255\nabc");
    sandbox.run("compare blank.png short.ppm").exits(2).refuses("short.ppm");
    sandbox.run("compare blank.png").exits(2);
}

#[test]
fn the_page_stands_alone_and_keeps_file_names_as_text() {
    let sandbox = Sandbox::new();
    let name = "'\"><script>&.png'";
    sandbox.run(&format!("--size 160x100 --screenshot {name}")).succeeds();
    sandbox.run(&format!("compare {name} {name} --html page.html")).succeeds();
    let page = sandbox.text("page.html");
    assert!(page.contains("&quot;&gt;&lt;script&gt;&amp;.png") && !page.contains("<script"));
    assert_eq!(
        (page.matches("src=").count(), page.matches("src=\"data:image/png").count()),
        (3, 3)
    );
}

#[test]
fn an_original_is_run_by_its_real_path_through_every_case_and_timed() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.write_script(
        "original",
        r#"[ ! -L "$0" ] && [ "$vblank_mode$__GL_SYNC_TO_VBLANK" = 00 ] || exit 9
        echo "ATTENTION: default value of option vblank_mode overridden by environment." >&2
        exec "$CUBES" --technique tutorial --no-vsync "$@""#,
    );
    sandbox.shell("ln -s original link").succeeds();
    sandbox
        .run("compare --original link --runs 1 --seconds 0.2 --json result.json")
        .succeeds()
        .prints("speed-up");
    let result = sandbox.json("result.json");
    let draws: Vec<_> =
        result["cases"].as_array().unwrap().iter().map(|case| case["draws"].to_string()).collect();
    assert_eq!(draws, ["[2,2]", "[626,626]"].repeat(4));
    assert!(result["timings"][1]["frame_ms"][0]["median"].as_f64().unwrap() > 0.0);

    sandbox.write_script("original", r#"exec "$CUBES" "$@" --individual"#);
    sandbox.run("compare --original original --runs 0").exits(1).prints("the draws differ");
}

#[test]
fn a_misbehaving_original_is_trouble_with_a_clear_message() {
    let sandbox = Sandbox::new().with(&[("DISPLAY", ":4321")]);
    let last_argument = "for file; do :; done;";
    for (script, cause) in [
        ("kill -SEGV $$", "crashed"),
        ("echo no shaders >&2; exit 3", "failed (exit status: 3): no shaders"),
        ("exit 0", "wrote no screenshot"),
        ("yes", "over 1 MiB"),
        (&format!("{last_argument} echo junk >\"$file\""), "not a picture"),
        ("\"$CUBES\" \"$@\" >/dev/null", "did not print"),
    ] {
        sandbox.write_script("original", script);
        sandbox.run("compare --original original").exits(2).refuses(cause);
    }
    sandbox.write_script("original", "sleep 600");
    sandbox.run("compare --original original --timeout 0.3").exits(2).refuses("hangs");
    sandbox.run("compare --original missing").exits(2).refuses("cannot find the original");
    Sandbox::new().run("compare --original /bin/true").exits(2).refuses("needs an X11 display");
}

#[test]
fn only_the_overlay_is_masked_and_the_tolerance_can_be_a_share() {
    let sandbox = Sandbox::new();
    let plain = sandbox.screenshot("--time 2 --no-overlay");
    let mut edited = plain.clone();
    edited.pixels_mut()[..1280 * 2].iter_mut().skip(1).for_each(|pixel| *pixel = [255; 4]);
    edited.save(sandbox.path("edited.png")).unwrap();
    let compare = "compare shot.ppm edited.png";
    sandbox
        .run(&format!("{compare} --diff d.png"))
        .exits(1)
        .prints("2,559")
        .prints("Nothing was masked");
    assert_eq!(sandbox.picture("d.png").pixel(9, 1), [255, 40, 200, 255]);
    sandbox.run(&format!("{compare} --tolerance 2%")).succeeds();
    sandbox.run(&format!("{compare} --tolerance 2558")).exits(1);
    against_original(&sandbox, "with-overlay", "--time 2").succeeds().prints("footer were masked");
}

#[test]
fn the_renderer_of_each_side_is_named() {
    let desktop = Desktop::new();
    desktop.sandbox.write_script("original", r#"exec "$CUBES" "$@""#);
    desktop.sandbox.run("compare --original original --runs 0").succeeds().prints("Both ran on ");
    let offloaded = Sandbox::new().with(&[("DRI_PRIME", "1")]);
    offloaded.run("--screenshot /dev/null").succeeds().prints("DRI_PRIME only moves a window");
}
