//! Screenshots, recordings and statistics: whole, or not at all.

use crate::harness::*;
use rustix::process::Signal;
use std::fs;

const SMALL: &str = "--size 160x100";

/// A file-size limit of 10 KiB or so stands in for a disk that fills up.
fn on_a_full_disk(sandbox: &Sandbox, arguments: &str) -> Ended {
    sandbox
        .shell(&format!("ulimit -f 20; MESA_SHADER_CACHE_DISABLE=true exec \"$CUBES\" {arguments}"))
}

fn frame_names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let mut names = sandbox.list(folder);
    names.retain(|name| name != ".instanced-cubes-frames");
    names
}

fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("frame-{index:04}.ppm")).collect()
}

#[test]
fn the_name_decides_the_format_and_odd_sizes_keep_their_rows() {
    let sandbox = Sandbox::new();
    for (name, start) in [
        ("a.png", &b"\x89PNG"[..]),
        ("b.PNG", b"\x89PNG"),
        ("c.ppm", b"P6\n333 211\n255\n"),
        ("d", b"P6\n"),
    ] {
        sandbox
            .run(&format!("--time 2 --size 333x211 --screenshot {name}"))
            .succeeds()
            .prints("Completed 1 frames");
        assert!(fs::read(sandbox.path(name)).unwrap().starts_with(start));
        assert!(sandbox.picture(name) == sandbox.picture("a.png"));
    }
    // The rule is one straight line, which skewed rows would break.
    assert!((13..320).all(|x| sandbox.picture("d").pixel(x, 193) == [0x29, 0x34, 0x46, 255]));
}

#[test]
fn extreme_sizes_work() {
    for (width, height) in [(1, 1), (8192, 3), (2, 8192), (4000, 2500)] {
        let picture = Sandbox::new().screenshot(&format!("--size {width}x{height} --figures"));
        assert_eq!(picture.size().to_array(), [width, height]);
    }
}

#[test]
fn pipes_devices_and_links_are_written_through() {
    let sandbox = Sandbox::new();
    let expected = sandbox.screenshot(&format!("{SMALL} --time 1"));
    sandbox.run("--screenshot /dev/null").succeeds();
    sandbox
        .shell(&format!("\"$CUBES\" {SMALL} --time 1 --screenshot /dev/stdout | cat >piped"))
        .prints("Completed");
    sandbox
        .shell(&format!("ln -s linked link && \"$CUBES\" {SMALL} --time 1 --screenshot link"))
        .succeeds();
    assert!(sandbox.picture("piped") == expected && sandbox.picture("linked") == expected);
    assert!(sandbox.path("link").is_symlink());
}

#[test]
fn frame_k_of_a_recording_is_at_t_plus_k_over_the_rate() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("{SMALL} --time 1 --record deep/er --screenshot last"))
        .succeeds()
        .prints("Completed 180 frames");
    assert_eq!(frame_names(&sandbox, "deep/er"), numbered(180));
    assert!(
        sandbox.picture("deep/er/frame-0015.ppm")
            == sandbox.screenshot(&format!("{SMALL} --time 1.5"))
    );
    assert!(sandbox.picture("deep/er/frame-0179.ppm") == sandbox.picture("last"));

    sandbox.run(&format!("{SMALL} --record slow --fps 2 --frames 2")).succeeds();
    assert!(
        sandbox.picture("slow/frame-0001.ppm")
            == sandbox.screenshot(&format!("{SMALL} --time 0.5"))
    );
}

#[test]
fn a_loop_is_exactly_one_period() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SMALL} --record loop --loop --fps 1")).succeeds();
    assert_eq!(frame_names(&sandbox, "loop"), numbered(31));
    let step_before_start =
        sandbox.screenshot(&format!("{SMALL} --time {}", -10.0 * std::f64::consts::PI / 31.0));
    assert!(pixels_apart(&sandbox.picture("loop/frame-0030.ppm"), &step_before_start, 1) < 10);
}

#[test]
fn a_new_recording_replaces_only_our_own_frames() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SMALL} --record r --frames 5")).succeeds();
    sandbox.write("r/notes.txt", "mine");
    sandbox.run("--size 64x40 --record r --frames 2").succeeds();
    assert_eq!(frame_names(&sandbox, "r"), ["frame-0000.ppm", "frame-0001.ppm", "notes.txt"]);
    assert_eq!(sandbox.picture("r/frame-0001.ppm").size().x, 64);

    sandbox.write("r/frame-0001.ppm", "retouched");
    sandbox
        .run("--record r --frames 1")
        .refuses("frame-0001.ppm, which this program did not write");
    assert_eq!(sandbox.text("r/frame-0001.ppm"), "retouched");
}

#[test]
fn what_was_there_survives_a_full_disk() {
    let sandbox = Sandbox::new();
    sandbox.run("--size 64x40 --record r --frames 3").succeeds();
    for (name, arguments) in [
        ("a.png", "--screenshot a.png"),
        ("clip.mp4", "--record clip.mp4 --frames 20"),
        ("stats", "--headless --size 16x16 --frames 900 --stats stats"),
    ] {
        sandbox.write(name, "earlier");
        on_a_full_disk(&sandbox, arguments).refuses(name);
        assert_eq!(sandbox.text(name), "earlier");
    }
    on_a_full_disk(&sandbox, "--record r").refuses("File too large");
    assert_eq!(frame_names(&sandbox, "r"), numbered(3));
    assert_eq!(sandbox.list("."), ["a.png", "clip.mp4", "r", "stats"]);

    on_a_full_disk(&sandbox, "--headless --size 16x16 --frames 900 --stats new")
        .refuses("File too large");
    assert!(sandbox.json_lines("new").len() > 10);
}

#[test]
fn a_signal_leaves_whole_frames_statistics_and_screenshot() {
    for signal in [Signal::INT, Signal::TERM] {
        let sandbox = Sandbox::new();
        let running =
            sandbox.start(&format!("{SMALL} --frames 0 --record r --stats s --screenshot last"));
        eventually("some frames", || sandbox.path("r/frame-0005.ppm").exists().then_some(()));
        let frames = running.signal(signal).succeeds().figure("Completed ") as usize;
        assert_eq!(
            (frame_names(&sandbox, "r"), sandbox.json_lines("s").len()),
            (numbered(frames), frames)
        );
        assert!(
            sandbox.picture(&format!("r/frame-{:04}.ppm", frames - 1)) == sandbox.picture("last")
        );
    }
}

fn frames_in_video(sandbox: &Sandbox, name: &str) -> Ended {
    let entries = "-show_entries stream=codec_name,nb_read_frames -of csv=p=0";
    sandbox.shell(&format!("ffprobe -v error -count_frames {entries} ./{name}")).succeeds()
}

#[test]
fn videos_hold_every_frame() {
    let sandbox = Sandbox::new();
    for (name, codec) in [("a.mp4", "h264"), ("-b:c.webm", "vp9"), ("d.gif", "gif")] {
        sandbox.run(&format!("--size 161x101 --frames 12 --record={name}")).succeeds();
        frames_in_video(&sandbox, name).prints(&format!("{codec},12"));
    }
    let running = sandbox.start(&format!("{SMALL} --frames 0 --record cut.mp4 --stats s"));
    eventually("a frame", || sandbox.path("s").exists().then_some(()));
    let frames = running.signal(Signal::INT).succeeds().figure("Completed ");
    frames_in_video(&sandbox, "cut.mp4").prints(&format!("h264,{frames}"));
}

#[test]
fn a_video_without_ffmpeg_says_so() {
    let sandbox = Sandbox::new().with(&[("PATH", "/nonexistent")]);
    sandbox.run("--record wave.mp4").refuses("needs ffmpeg");
    assert_eq!(sandbox.list("."), [""; 0]);
}

#[test]
fn videos_play_at_their_speed_with_their_colours_and_never_in_a_lesser_codec() {
    let sandbox = Sandbox::new();
    let probe = |entries: &str, name: &str| {
        sandbox
            .shell(&format!("ffprobe -v error -show_entries {entries} -of csv=p=0 {name}"))
            .succeeds()
            .stdout
    };
    sandbox
        .run(&format!("{SMALL} --fps 200 --frames 40 --record a.gif"))
        .succeeds()
        .prints("at most 50");
    assert_eq!(probe("packet=duration", "a.gif"), "2\n".repeat(10));
    for name in ["a.mp4", "a.webm"] {
        sandbox.run(&format!("{SMALL} --frames 2 --record {name}")).succeeds();
        assert_eq!(
            probe("stream=color_space,color_transfer,color_primaries", name),
            "bt709,bt709,bt709\n"
        );
    }

    let real = sandbox.shell("command -v ffmpeg").succeeds().stdout;
    sandbox.write_script(
        "ffmpeg",
        &format!("exec {} $(echo \"$@\" | sed s/libx264/absent/)", real.trim()),
    );
    sandbox
        .shell(&format!("PATH=.:$PATH \"$CUBES\" {SMALL} --record b.mp4"))
        .refuses("Unknown encoder");
    assert!(!sandbox.path("b.mp4").exists());
}

#[test]
fn figures_in_a_first_frame_have_values_and_keep_their_size_in_small_frames() {
    let sandbox = Sandbox::new();
    for size in ["1280x800", "640x400", "400x900"] {
        let shot =
            |flags| sandbox.screenshot(&format!("--amplitude 1e9 --time 1 --size {size} {flags}"));
        let (plain, with_figures) = (shot(""), shot("--figures --stats s"));
        let pairs = plain.pixels().iter().zip(with_figures.pixels());
        // Only the values are this bright. Nine ellipses have under 60 such pixels.
        let ink = pairs.filter(|(before, after)| before != after && after[0] > 190).count();
        assert!(ink > 300, "{size}: {ink}");
        assert_eq!(
            sandbox
                .json_lines("s")
                .iter()
                .map(|frame| figures(frame, ["frame"]))
                .collect::<Vec<_>>(),
            [[0]]
        );
    }
}
