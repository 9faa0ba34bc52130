use super::command_line::CommandLine;
use crate::{commands::show_options::ShowOptions, gl_session::GlOptions, scenes::Mode};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Options {
    pub show: ShowOptions,
    pub gl: GlOptions,
    pub mode: Mode,
    /// 0 runs until stopped.
    pub frames: Option<u64>,
    pub windowed: bool,
    pub vsync: bool,
    pub stats: Option<PathBuf>,
    pub explain: bool,
    pub screenshot: Option<PathBuf>,
    pub record: Option<PathBuf>,
    pub fps: Option<f64>,
    /// Record exactly one period.
    pub looped: bool,
    /// Show the live figures in a capture too.
    pub figures: bool,
    pub transparent: bool,
    /// The arguments that decide the picture.
    pub command_line: CommandLine,
}
