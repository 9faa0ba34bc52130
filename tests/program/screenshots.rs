//! The P key: a screenshot, and the command that gives it again.

use crate::{clips::write_animated, desktop::Desktop, harness::*};

#[test]
fn every_scene_prints_a_command_for_the_view_that_was_found() {
    let desktop = Desktop::new();
    let drag = "mousemove --window $W 99 99 sleep 0.2 mousedown 1 mousemove_relative 40 9 mouseup 1 click 4";
    for (scene, keys) in [
        ("--zoom 2", "Up Right t s"),
        ("--scene models --count 9 --zoom 2", "l w"),
        ("--scene field --count 300 --transparent", "e d"),
        ("--scene crowd --count 30 --no-overlay", "o Up"),
        ("--scene squares", "o"),
    ] {
        let window = desktop.open(&format!("{scene} --size 320x200"));
        window.xdotool(&format!("{drag} key {keys}"));
        window.reproduced_screenshot();
        let frames = window.exit().figure("Completed ");
        let lines = desktop.sandbox.json_lines("live");
        assert_eq!(lines.last().unwrap()["frame"], frames as u64 - 1, "{scene}");
    }
    let window = desktop.open("--scene groups --size 320x200");
    window.press("Up p");
    window.exit().prints("No flags give this view");
}

#[test]
fn the_command_survives_any_file_or_clip_name_and_no_file_is_replaced() {
    let desktop = Desktop::new();
    let (sandbox, file) = (&desktop.sandbox, "-it's $(a) `b` \u{1b};*.gltf");
    let names = ["-a b'$(touch c)", "none", "nul\0"];
    write_animated(sandbox, &[0, 1, 2].map(|it| (names[it], 1.5, [it as f32 + 1.0, 1.0, 0.0])));
    std::fs::rename(sandbox.path("m.gltf"), sandbox.path(file)).unwrap();
    sandbox.write("screenshot-0001.png", "mine");
    let window = desktop.adopt(sandbox.start("view --turntable --size 320x200 -- -it*"));
    eventually("the first frame", || window.program.stdout().contains("Clip 1").then_some(()));
    for clip in ["--clip='-a", "--clip '#2'", "--clip '#3'", "--clip none"] {
        let (_, command) = window.reproduced_screenshot();
        assert!(command.contains(clip) && !command.contains(char::is_control), "{command}");
        window.press("n");
    }
    window.exit().prints("screenshot-0005.png");
    assert_eq!(sandbox.text("screenshot-0001.png"), "mine");
    assert!(!sandbox.list(".").iter().any(|name| name == "c" || name.contains("partial")));
}

#[test]
fn a_screenshot_that_cannot_be_written_leaves_nothing_and_the_window_goes_on() {
    let desktop = Desktop::new();
    let window = desktop.adopt(
        desktop
            .sandbox
            .start_shell("mkdir gone; cd gone; rmdir ../gone; exec \"$CUBES\" --size 320x200"),
    );
    window.xdotool("sleep 0.5 key p");
    eventually("the message", || window.program.stderr().contains("not saved").then_some(()));
    window.exit().prints("--samples 1").prints("Completed");
    assert!(desktop.sandbox.list(".").is_empty());
}

#[test]
fn o_hides_and_shows_all_the_text() {
    let desktop = Desktop::new();
    let window = desktop.open("--time 2 --size 640x400");
    window.press("o");
    window.await_picture_of("--time 2 --size 640x400 --no-overlay");
    window.press("o h");
    window.await_picture_of("--time 2 --size 640x400");
    window.exit();
}
