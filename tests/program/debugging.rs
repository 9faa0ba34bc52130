//! The GL stream: traces, debug output, a strict context, and edited shaders.

use crate::{desktop::Desktop, harness::*};
use instanced_cubes::gl::ShaderSet;

const OTHER_SCENES: [&str; 5] = [
    "--scene field --count 9000",
    "--grid 160 --eye 1,0,1 --zoom 20",
    "--scene groups --particles 50",
    "--scene models --count 9",
    "--scene squares --samples 16",
];

pub fn dump(sandbox: &Sandbox) -> String {
    sandbox
        .shell("apitrace dump --verbose --color=never --multiline=false calls.trace")
        .succeeds()
        .stdout
}

/// How many calls to any function whose name starts with `prefix`.
pub fn calls(dump: &str, prefix: &str) -> usize {
    dump.lines()
        .filter(|line| line.split(' ').nth(1).is_some_and(|call| call.starts_with(prefix)))
        .count()
}

#[test]
fn apitrace_counts_the_draws_that_the_program_reports() {
    let desktop = Desktop::new();
    for (flags, draws) in [("", 2), ("--individual", 626), ("--scene groups --particles 50", 6)] {
        desktop
            .sandbox
            .shell(&format!(
                "apitrace trace -o calls.trace \"$CUBES\" --frames 3 --stats s {flags}"
            ))
            .succeeds();
        let dump = dump(&desktop.sandbox);
        let frames = dump.split("glXSwapBuffers(").take(3);
        let traced: Vec<_> = frames
            .map(|frame| calls(frame, "glDrawElements") + calls(frame, "glDrawArrays"))
            .collect();
        let reported: Vec<_> = desktop
            .sandbox
            .json_lines("s")
            .iter()
            .map(|frame| figures(frame, ["draws"])[0] as usize)
            .collect();
        assert_eq!((traced, reported), (vec![draws; 3], vec![draws; 3]));
        if flags.is_empty() {
            assert!(dump.contains("glVertexAttribPointer(index = 3, size = 4, type = GL_FLOAT"));
            assert!(
                dump.contains("glVertexAttribDivisor(index = 3, divisor = 1)")
                    && dump.contains("instancecount = 625")
            );
        }
    }
}

const KINDS: [&str; 6] =
    ["Buffers", "VertexArrays", "Textures", "Queries", "Framebuffers", "Renderbuffers"];

#[test]
fn under_a_tracer_every_object_has_a_label_and_every_pass_a_group() {
    let sandbox = Sandbox::new();
    for scene in [""].into_iter().chain(OTHER_SCENES) {
        sandbox
            .shell(&format!(
                "apitrace trace --api egl -o calls.trace \"$CUBES\" --screenshot /dev/null {scene}"
            ))
            .succeeds();
        let dump = dump(&sandbox);
        let made: usize = KINDS.iter().map(|kind| calls(&dump, &format!("glGen{kind}"))).sum();
        assert_eq!(calls(&dump, "glObjectLabel"), made + calls(&dump, "glCreate"));
        assert_eq!(calls(&dump, "glPushDebugGroup"), calls(&dump, "glPopDebugGroup"));
        assert!(
            ["frame", "scene", "overlay", "readback"]
                .iter()
                .all(|pass| dump.contains(&format!("message = \"{pass}\"")))
        );
    }
}

#[test]
fn resizing_and_switching_leak_no_gl_object() {
    let desktop = Desktop::new();
    let window = desktop.open_through("apitrace trace -o calls.trace", "--size 320x200");
    for round in 0..12 {
        window.xdotool(&format!(
            "windowsize $W {} 200 key t i h {}",
            300 + round,
            ["Right", "Left"][round % 2]
        ));
        window.skip_frames(2);
    }
    window.exit();
    let dump = dump(&desktop.sandbox);
    assert!(calls(&dump, "glCreateProgram") > 8);
    assert_eq!(calls(&dump, "glCreateProgram"), calls(&dump, "glDeleteProgram"));
    for kind in KINDS {
        assert_eq!(
            calls(&dump, &format!("glGen{kind}")),
            calls(&dump, &format!("glDelete{kind}")),
            "{kind}"
        );
    }
}

#[test]
fn everything_runs_without_a_gl_error_and_the_same_on_a_strict_3_3_context() {
    let (usual, strict) = (Sandbox::new(), Sandbox::new().with(&STRICT_3_3));
    let waves = TECHNIQUES.map(|technique| format!("--grid 30 --technique {technique}"));
    for scene in waves.iter().map(String::as_str).chain(OTHER_SCENES) {
        for mode in ["", "--individual"] {
            let arguments = format!(
                "--gl-debug --time 1 --size 320x200 --frames 2 --screenshot a {scene} {mode}"
            );
            usual.run(&arguments).succeeds().prints(", 0 errors");
            strict.run(&arguments).succeeds().prints(", 0 errors").prints("OpenGL 3.3");
            assert!(usual.picture("a") == strict.picture("a"), "{arguments}");
        }
    }
}

/// The program sets `time` as a float, so declaring it otherwise is a real `GL_INVALID_OPERATION`.
fn provoke_an_error(sandbox: &Sandbox, flags: &str) -> Ended {
    sandbox.run("shaders glsl").succeeds();
    sandbox.edit("glsl/wave/wave.glsl", "uniform float time;", "uniform int time;");
    sandbox.run(&format!("--headless --frames 3 --shaders glsl {flags}")).exits(1)
}

#[test]
fn a_gl_error_is_shown_once_with_its_pass_and_fails_the_run() {
    let message = "source=api type=error severity=high pass=frame/scene: GL_INVALID_OPERATION";
    let run = provoke_an_error(&Sandbox::new(), "--gl-debug --gl-debug-severity high")
        .prints("OpenGL reported");
    assert_eq!(run.stderr.matches(&format!("gl: {message}")).count(), 1, "{run:?}");

    run.prints(&format!("3 times: {message}")).prints("3 errors");
    provoke_an_error(&Sandbox::new(), "").refuses("--gl-debug shows which");
}

#[test]
fn each_experiment_is_one_edit_that_every_technique_follows() {
    let view = "--grid 40 --zoom 2 --time 2 --amplitude 1.35 --size 400x250";
    let plain = Sandbox::new().screenshot(view);
    for (file, from, to) in [
        ("wave", "rings + swell", "rings"),
        ("wave", "0.65 * length", "1.3 * length"),
        ("palette", "0.055 * world.y", "0.0 * world.y"),
        ("wave", "WAVE_REACH = 1.35", "WAVE_REACH = 0.5"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run("shaders glsl").succeeds();
        sandbox.edit(&format!("glsl/wave/{file}.glsl"), from, to);
        assert!(
            pixels_apart(&plain, &sandbox.screenshot(&format!("{view} --shaders glsl")), 1) > 1000
        );
        for technique in ["culled", "faces", "points", "rays"] {
            sandbox
                .run(&format!("verify {view} --shaders glsl --technique {technique}"))
                .succeeds();
        }
        sandbox.run("shaders glsl").refuses("has been changed");
    }
}

fn shader_names(sandbox: &Sandbox) -> Vec<String> {
    let in_folder = |owner: String| {
        sandbox
            .list(&format!("glsl/{owner}"))
            .into_iter()
            .map(move |name| format!("{owner}/{name}"))
    };
    sandbox.list("glsl").into_iter().flat_map(in_folder).collect()
}

#[test]
fn a_shader_outside_its_subfolder_is_never_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.run("shaders glsl").succeeds();
    assert_eq!(sandbox.list("glsl"), ["entities", "overlay", "wave"]);
    // Version 0.1 kept every file at the top.
    sandbox.shell("mkdir flat && cp glsl/*/* flat && cp glsl/wave/palette.glsl glsl").succeeds();
    for (folder, file) in [("flat", ".glsl"), ("glsl", "palette.glsl")] {
        let run = sandbox.run(&format!("--shaders {folder} --screenshot a.png"));
        run.refuses(&format!("{file} belongs in the subfolder wave/")).prints("shaders NEW");
    }
}

#[test]
fn shaders_saved_on_windows_load() {
    let sandbox = Sandbox::new();
    sandbox.run("shaders glsl").succeeds();
    for name in shader_names(&sandbox).iter().map(|name| format!("glsl/{name}")) {
        sandbox.write(&name, format!("\u{feff}{}", sandbox.text(&name).replace('\n', "\r\n")));
    }
    assert!(sandbox.screenshot("--time 2 --shaders glsl") == sandbox.screenshot("--time 2"));
}

#[test]
fn info_describes_the_chosen_device() {
    let run = Sandbox::new().run("info --device 0").succeeds();
    run.prints("EGL devices").prints("renderer").prints("point size").prints("GL_KHR_debug");
}

/// The reference compiler is stricter about GLSL 330 than drivers are.
#[test]
fn every_embedded_shader_is_valid_glsl_with_its_switches_off_and_on() {
    let sandbox = Sandbox::new();
    sandbox.run("shaders glsl").succeeds();
    let names = shader_names(&sandbox);
    let set: ShaderSet =
        names.iter().map(|name| (name, sandbox.text(&format!("glsl/{name}")))).collect();
    let stages: Vec<_> = names.iter().filter(|name| !name.ends_with(".glsl")).collect();
    assert!(stages.len() >= 16);
    for path in stages {
        let (name, text) = (path.rsplit('/').next().unwrap(), set.stage(path).unwrap());
        let switches = text
            .lines()
            .filter_map(|line| line.strip_prefix("#ifdef ").or(line.strip_prefix("#ifndef ")));
        let defines: String = switches.map(|switch| format!("\n#define {switch}")).collect();
        for defines in ["", &defines] {
            sandbox.write(
                name,
                text.replace("#version 330 core", &format!("#version 330 core{defines}")),
            );
            sandbox.shell(&format!("glslangValidator {name}")).succeeds();
        }
    }
}
