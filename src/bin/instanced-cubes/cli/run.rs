use super::values;
use crate::{
    commands::{
        ShowOptions,
        run::{CommandLine, Options},
    },
    gl_session::GlOptions,
    output::extension,
    scenes::{Mode, SceneSettings},
};
use anyhow::{Result, bail};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct RunArguments {
    /// One draw for each cube or entity, with the same pixels
    #[arg(long)]
    individual: bool,
    /// Stop after N frames; 0 runs until stopped [default: 0, or 1 for a screenshot and 180 for a
    /// recording]
    #[arg(long, value_name = "N", value_parser = values::whole)]
    frames: Option<u64>,
    /// Render without a display, as fast as possible
    #[arg(long)]
    headless: bool,
    /// Do not wait for the monitor between the window's frames
    #[arg(long)]
    no_vsync: bool,
    /// Write one line of JSON for each frame
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// At exit, say why each of the last frame's single draws was not grouped
    #[arg(long)]
    explain: bool,

    /// Save the last frame as .png, or as binary PPM for .ppm or no extension
    #[arg(long, value_name = "FILE", help_heading = "Capture")]
    screenshot: Option<PathBuf>,
    /// Save every frame: to a folder as PPM, or through ffmpeg to .mp4, .webm or .gif
    #[arg(long, value_name = "PATH", help_heading = "Capture")]
    record: Option<PathBuf>,
    /// The recording's frames for each second [default: 30]
    #[arg(long, value_name = "N", requires = "record", value_parser = values::fps, help_heading = "Capture")]
    fps: Option<f64>,
    /// Record exactly one period, so that the recording repeats seamlessly
    #[arg(long = "loop", requires = "record", conflicts_with = "frames", help_heading = "Capture")]
    pub looped: bool,
    /// Show the live figures in a capture too
    #[arg(long, conflicts_with = "no_overlay", help_heading = "Capture")]
    figures: bool,
    /// Leave the background out of a PNG screenshot
    #[arg(long, help_heading = "Capture")]
    transparent: bool,
}

impl RunArguments {
    pub fn into_options(
        self,
        mut show: ShowOptions,
        gl: GlOptions,
        command_line: CommandLine,
    ) -> Result<Options> {
        if self.transparent {
            let is_png = self.screenshot.as_deref().is_none_or(|path| extension(path) == "png");
            if !is_png || self.record.is_some() {
                bail!("--transparent needs a .png screenshot: PPM files and recordings are opaque");
            }
            // A background of the user's takes the place of the sky.
            let background = show.scene.background();
            show.scene = show.scene.with_copies(|it| it.background = background);
        }
        let options = Options {
            show,
            gl,
            mode: if self.individual { Mode::Individual } else { Mode::Instanced },
            frames: self.frames,
            windowed: !self.headless && self.screenshot.is_none() && self.record.is_none(),
            vsync: !self.no_vsync,
            stats: self.stats,
            explain: self.explain,
            screenshot: self.screenshot,
            record: self.record,
            fps: self.fps,
            looped: self.looped,
            figures: self.figures,
            transparent: self.transparent,
            command_line,
        };
        if options.explain && matches!(options.show.scene, SceneSettings::Wave(_)) {
            bail!("--explain does not apply to --scene wave; it is for the scenes of entities");
        }
        if options.windowed && options.gl.device.is_some() {
            bail!("--device does not apply to a window; add --headless, --screenshot or --record");
        }
        Ok(options)
    }
}
