//! The options that every scene takes.

use super::values;
use crate::{commands::ShowOptions, frame::Samples, scenes::SceneSettings};
use glam::UVec2;

#[derive(clap::Args)]
#[command(next_help_heading = "Frame")]
pub struct FrameArguments {
    /// The frame's size in physical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = values::size, allow_hyphen_values = true)]
    size: UVec2,
    /// Hold time at T seconds; a recording starts there
    #[arg(long, value_name = "T", value_parser = values::finite, allow_hyphen_values = true)]
    time: Option<f64>,
    /// Draw the scene alone, with one draw fewer
    #[arg(long)]
    no_overlay: bool,
    /// Samples for each pixel [default: 4 on a GPU; 1 on a software renderer, up to grid 25, and
    /// in a subcommand]
    #[arg(long, value_name = "N", value_parser = values::samples())]
    samples: Option<Samples>,
}

impl FrameArguments {
    pub fn showing(self, scene: SceneSettings) -> ShowOptions {
        let Self { size, time, samples, no_overlay } = self;
        ShowOptions { scene, size, time, samples, overlay: !no_overlay }
    }
}
