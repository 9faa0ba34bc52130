//! The program's main job: showing or capturing a scene.

mod clock;
mod headless;
mod journal;
mod player;
mod window;

use crate::{
    cli::{SceneName, SceneOptions, values},
    driver::DriverOptions,
    interrupt::Interrupt,
    output::{Destination, PictureFile, StatsFile, require_distinct},
};
use anyhow::{Result, bail};
use journal::Journal;
use std::path::PathBuf;

#[derive(Clone, Debug, clap::Args)]
pub struct RunOptions {
    /// One draw for each cube or entity, with the same pixels
    #[arg(long)]
    individual: bool,
    /// Stop after N frames; 0 runs until stopped [default: 0, or 1 for a screenshot and 180 for a recording]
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
    looped: bool,
    /// Show the live figures in a capture too
    #[arg(long, conflicts_with = "no_overlay", help_heading = "Capture")]
    figures: bool,

    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    driver: DriverOptions,
}

pub fn run(options: &RunOptions) -> Result<()> {
    let windowed = !options.headless && options.screenshot.is_none() && options.record.is_none();
    options.scene.check()?;
    if options.explain && options.scene.scene == SceneName::Wave {
        bail!("--explain does not apply to --scene wave; it is for groups, models and squares");
    }
    if windowed && options.driver.device.is_some() {
        bail!("--device does not apply to a window; add --headless, --screenshot or --record");
    }

    let screenshot = options.screenshot.as_deref().map(PictureFile::new).transpose()?;
    let stats = Destination::optional(options.stats.as_deref())?;
    require_distinct([screenshot.as_ref().map(|file| &file.destination), stats.as_ref()])?;
    let journal = Journal::new(stats.map(StatsFile::new));

    let interrupt = Interrupt::on_signals()?;
    if windowed {
        window::run(options, journal, &interrupt)
    } else {
        headless::run(options, screenshot, journal, &interrupt)
    }
}
