//! No output replaces an input, another output, or an earlier run that was more complete.

use crate::{desktop::Desktop, harness::*};
use rustix::process::Signal;
use std::fs;

const SMALL: &str = "--size 64x40";

/// The one name in `folder` that starts with `start`.
fn only(sandbox: &Sandbox, folder: &str, start: &str) -> String {
    let mut names = sandbox.list(folder);
    names.retain(|name| name.starts_with(start));
    assert_eq!(names.len(), 1, "{start} in {:?}", sandbox.list(folder));
    names.remove(0)
}

#[test]
fn an_output_may_not_be_an_input_under_any_name() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3");
    sandbox.write("m.mtl", "newmtl a\nmap_Kd t.png");
    sandbox.run(&format!("{SMALL} --screenshot t.png --record r --frames 1")).succeeds();
    sandbox.run("shaders glsl").succeeds();
    sandbox
        .shell("ln -s m.obj soft && ln m.obj hard && cp t.png q.png && cp t.png verify-diff.png")
        .succeeds();
    let contents = || sandbox.shell("find . -type f | sort | xargs cksum").succeeds().stdout;
    let before = contents();
    let model = "--scene models --count 1 --model m.obj";
    for arguments in [
        &format!("--headless --frames 1 {model} --stats m.obj"),
        &format!("--headless --frames 1 {model} --stats soft"),
        &format!("--headless --frames 1 {model} --stats hard"),
        &format!("--headless --frames 1 {model} --stats ./r/../m.mtl"),
        &format!("{model} --screenshot t.png"),
        &format!("bench {model} --plot t.png"),
        &format!("verify {model} --json m.obj"),
        "--scene squares --texture t.png --screenshot t.png",
        "--scene squares --texture r/frame-0000.ppm --record r",
        "verify --scene squares --texture verify-diff.png",
        "--headless --frames 1 --shaders glsl --stats glsl/wave/wave.glsl",
        "compare t.png q.png --json t.png",
        "compare t.png q.png --diff q.png",
        "compare --original m.obj --html soft",
    ] {
        sandbox.run(arguments).refuses("is an input");
    }
    assert_eq!(contents(), before);
}

#[test]
fn two_outputs_may_not_share_a_file() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir r && ln -s r/frame-0007.ppm link").succeeds();
    for arguments in [
        "--record a.mp4 --stats a.mp4",
        "--record r --screenshot r/frame-0000.ppm",
        "--record r/ --screenshot link",
        "--record r --stats r/.instanced-cubes-frames",
        "--record new/ --stats new",
        "--screenshot /dev/stdout --stats /dev/stdout",
        "bench --json a --plot ./a",
    ] {
        sandbox.run(arguments).refuses("two outputs");
    }
    assert_eq!((sandbox.list("."), sandbox.list("r")), (vec!["link".into(), "r".into()], vec![]));
    sandbox
        .run(&format!("{SMALL} --frames 1 --record r --screenshot r/last.png --stats /dev/null"))
        .succeeds();
}

#[test]
fn a_run_cut_short_leaves_the_earlier_one_and_says_where_its_own_part_is() {
    for (recording, signal) in [("r", Signal::INT), ("r.mp4", Signal::HUP)] {
        let sandbox = Sandbox::new();
        let arguments = format!("{SMALL} --record {recording} --stats s --screenshot last.png");
        sandbox.run(&format!("{arguments} --frames 3")).succeeds();
        let earlier = || sandbox.shell("cksum s last.png r.mp4 r/frame-* 2>/dev/null").stdout;
        let before = earlier();

        let running = sandbox.start(&format!("{arguments} --frames 100000000"));
        let lines = || fs::read_to_string(sandbox.path("s")).unwrap_or_default().lines().count();
        eventually("some frames", || (lines() > 5).then_some(()));
        let run = running.signal(signal).succeeds();
        assert_eq!(earlier(), before);
        let frames = run.figure("Completed ") as usize;
        let stats = only(&sandbox, ".", "s.");
        assert_eq!(sandbox.json_lines(&stats).len(), frames);
        let part = match recording {
            "r" => only(&sandbox, "r", "partial-"),
            _ => only(&sandbox, ".", "r.partial-"),
        };
        if recording == "r" {
            assert_eq!(sandbox.list(&format!("r/{part}")).len(), frames + 1);
        }
        run.prints(&part).prints(&stats).prints(&only(&sandbox, ".", "last.partial-"));
    }
}

#[test]
fn under_nohup_a_hang_up_is_ignored() {
    let sandbox = Sandbox::new();
    let running =
        sandbox.start_shell(&format!("trap '' HUP; exec \"$CUBES\" {SMALL} --headless --stats s"));
    let lines = || fs::read_to_string(sandbox.path("s")).unwrap_or_default().lines().count();
    eventually("a frame", || (lines() > 0).then_some(()));
    running.send(Signal::HUP);
    let at_signal = lines();
    eventually("more frames", || (lines() > at_signal + 2000).then_some(()));
    running.signal(Signal::TERM).succeeds();
}

#[test]
fn losing_the_x_server_closes_the_files_as_a_signal_would() {
    let mut desktop = Desktop::new();
    desktop.sandbox.write("s", "earlier");
    let running = desktop.sandbox.start(&format!("{SMALL} --frames 100000000 --stats s"));
    let text = || fs::read_to_string(desktop.sandbox.path("s")).unwrap_or_default();
    eventually("a frame", || text().contains("draws").then_some(()));
    desktop.stop_server();
    running.wait().exits(1).prints("X server was lost");
    let sandbox = &desktop.sandbox;
    assert_eq!((sandbox.text("s"), sandbox.list(".").len()), ("earlier".into(), 2));
    assert!(!sandbox.json_lines(&only(sandbox, ".", "s.partial-")).is_empty());
}

/// The frame takes many seconds, and none completes.
#[test]
fn a_second_signal_ends_a_slow_frame_and_leaves_earlier_files() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", "earlier");
    for (flags, code, text) in
        [("--headless", 0, "Completed 0 frames"), ("--screenshot a.png", 1, "a.png was not saved")]
    {
        let running = sandbox.start(&format!("--grid 4096 --technique tutorial {flags}"));
        eventually("the start", || running.stdout().contains("cubes=").then_some(()));
        running.send(Signal::INT);
        running.signal(Signal::TERM).exits(code).prints(text);
    }
    assert_eq!((sandbox.text("a.png"), sandbox.list(".").len()), ("earlier".into(), 1));
}

#[test]
fn one_signal_ends_the_loading_of_a_model() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo slow.obj; printf earlier >a.png").succeeds();
    let running = sandbox.start("view slow.obj --screenshot a.png");
    // This returns once the program is reading.
    let _pipe = std::fs::File::create(sandbox.path("slow.obj")).unwrap();
    running.signal(Signal::TERM).exits(1).prints("a.png was not saved");
    assert_eq!(sandbox.text("a.png"), "earlier");
}

#[test]
fn a_recording_folder_of_format_1_is_recognised() {
    let sandbox = Sandbox::new();
    let list = "printf 'frame-0000.ppm 3 1700000000.250000000\\n' >r/.instanced-cubes-frames";
    sandbox
        .shell(&format!(
            "mkdir r; printf old >r/frame-0000.ppm; touch -d @1700000000.25 r/*; {list}"
        ))
        .succeeds();
    sandbox.run(&format!("{SMALL} --record r --frames 1")).succeeds();
    assert_eq!(sandbox.picture("r/frame-0000.ppm").size().x, 64);
}
