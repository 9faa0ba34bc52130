//! `info`: what the program would run on.

use crate::{
    frame::shader_files,
    gl_session::{GlOptions, GlSession},
    output::console::say,
    text::table,
};
use anyhow::Result;
use instanced_cubes::context;

pub fn run(options: &GlOptions) -> Result<()> {
    // The devices come first: they matter most when none of them starts.
    let devices = context::devices()?.into_iter().enumerate().map(|(index, device)| {
        (
            index.to_string(),
            format!("{} ({})", device.name, if device.software { "CPU" } else { "hardware" }),
        )
    });
    section("EGL devices, for --device", devices)?;

    GlSession::new(options, shader_files()).run_headless(|gpu, _| {
        let driver = gpu.capabilities();
        section(
            "\nHeadless context",
            [
                ("vendor", &driver.vendor),
                ("renderer", &driver.renderer),
                ("version", &driver.version),
                ("GLSL", &driver.glsl_version),
            ],
        )?;
        section(
            "\nLimits, in pixels",
            [
                ("frame side", driver.max_target_side),
                ("texture side", driver.max_texture_side),
                ("point size", driver.max_point_size as u32),
            ],
        )?;
        let feature =
            |present, without| if present { "in use".into() } else { format!("no: {without}") };
        section(
            "\nOptional features",
            [
                ("GL_KHR_debug", feature(driver.khr_debug, "--gl-debug uses glGetError")),
                (
                    "GL_ARB_base_instance",
                    feature(driver.base_instance, "instance attributes are moved instead"),
                ),
                (
                    "GL_ARB_clip_control",
                    feature(
                        driver.clip_control,
                        "depth is not reversed, and so less precise far away",
                    ),
                ),
                (
                    "GPU timer",
                    feature(!driver.software, "a software renderer's timer misses most of a frame"),
                ),
                ("tracer", feature(driver.traced, "labels and groups need --gl-debug")),
            ],
        )
    })
}

fn section(
    title: &str,
    rows: impl IntoIterator<Item = (impl ToString, impl ToString)>,
) -> Result<()> {
    let row = |(name, value): (String, String)| vec![String::new(), name, value];
    let rows: Vec<_> =
        rows.into_iter().map(|(name, value)| row((name.to_string(), value.to_string()))).collect();
    say(format_args!("{title}\n{}", table(&rows, 3)))
}
