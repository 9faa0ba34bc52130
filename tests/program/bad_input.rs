//! One clear line and a failing status, before anything is rendered where that is knowable.

use crate::harness::*;

#[test]
fn bad_options_are_refused_before_rendering() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("--frames", "a value is required"),
        ("--frames 2x", "whole number"),
        ("--frames -1", "whole number"),
        ("--time nan", "finite"),
        ("--amplitude -inf", "finite"),
        ("--grid 0", "1 to 4096"),
        ("--grid 4097", "1 to 4096"),
        ("--size 8193x1", "1 to 8192"),
        ("--size 0x0", "WIDTHxHEIGHT"),
        ("--size 640", "WIDTHxHEIGHT"),
        ("--eye 0,0,0", "not all 0"),
        ("--eye 1,2", "X,Y,Z"),
        ("--zoom 0", "0.001 to 1000000"),
        ("--zoom 1000001", "0.001 to 1000000"),
        ("--target 0,1.1e9,0", "-1e9 to 1e9"),
        ("--size 4097x4096 --samples 16", "at most --samples 4"),
        ("--record r --fps 0.09", "0.1 to 1000"),
        ("--record r --fps 1001", "0.1 to 1000"),
        ("--technique fast", "possible values"),
        ("--indivdual", "--individual"),
        ("--fps 30", "--record"),
        ("--record r --loop --frames 3", "cannot be used with"),
        ("--record r.avi", ".mp4, .webm or .gif"),
        ("--screenshot a.jpg", ".png or .ppm"),
        ("--screenshot missing/a.png", "No such file"),
        ("--screenshot .", "Is a directory"),
        ("--screenshot same --stats same", "two outputs"),
        ("--record /dev/null/frames", "cannot record into"),
        ("--stats missing/s", "cannot write missing/s"),
        ("--device 99", "no EGL device 99"),
        ("--shaders missing", "cannot load shaders from missing"),
        ("--count 5", "--count does not apply to --scene wave"),
        ("--explain", "--explain does not apply"),
        ("--scene groups --grid 5", "--grid does not apply to --scene groups"),
        ("--scene models --count 4000001", "1 to 4000000"),
        ("--scene groups --particles 16777217", "0 to 16777216"),
        ("--scene models --model missing.obj", "missing.obj: No such file"),
        ("--scene squares --texture missing.png", "missing.png: No such file"),
    ] {
        let run = sandbox.run(&format!("--headless {arguments}")).refuses(cause);
        assert_eq!(run.stdout, "", "{arguments}");
    }
    assert_eq!(sandbox.list("."), [""; 0]);
}

#[test]
fn flags_that_do_not_go_together_are_a_bad_command_line() {
    for (arguments, cause) in [
        ("--count 5", "does not apply"),
        ("--device 0", "does not apply"),
        ("--scene field --cutout", "needs --model"),
        ("--transparent --screenshot a.ppm", "needs a .png"),
        ("view m.obj --position 1,1,1 --target 1,1,1", "different points"),
    ] {
        Sandbox::new().run(arguments).refuses(cause).exits(2);
    }
}

#[test]
fn with_no_display_the_message_says_what_to_run() {
    Sandbox::new().run("").refuses("--screenshot wave.png");
    Sandbox::new()
        .with(&[("DISPLAY", ":4321")])
        .run("")
        .refuses("cannot open the X11 display :4321");
}

#[test]
fn with_no_usable_gl_the_message_says_what_to_install() {
    let no_driver = Sandbox::new().with(&[("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent")]);
    no_driver.run("--screenshot a.png").refuses("libgl1-mesa-dri");
    assert_eq!(no_driver.list("."), [""; 0]);
}

#[test]
fn a_closed_pipe_or_full_device_is_an_error_and_no_panic() {
    let sandbox = Sandbox::new();
    sandbox.run("--headless --frames 1 >/dev/full").refuses("cannot write to standard output");
    sandbox.run("--screenshot /dev/full").refuses("No space left");
    sandbox.run("--headless --frames 9 --stats /dev/full").refuses("No space left");
    sandbox.run("--frames x 2>/dev/full").exits(2);
    let piped = sandbox
        .shell("{ \"$CUBES\" --screenshot /dev/stdout; echo \"status $?\" >&2; } | head -c 1");
    piped.prints("Broken pipe").prints("status 1");
}

#[test]
fn help_and_version_succeed() {
    Sandbox::new().run("--help").succeeds().prints("--instance-budget").prints("verify");
    Sandbox::new().run("--version").succeeds().prints(env!("CARGO_PKG_VERSION"));
}
