use super::values::one_of;
use crate::gl_session::GlOptions;
use instanced_cubes::gl::Severity;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Driver")]
pub struct GlArguments {
    /// The EGL device to use without a window, as `info` numbers them [default: the first that
    /// works, hardware first]
    #[arg(long, value_name = "N")]
    device: Option<usize>,
    /// Print the driver's messages on standard error, and fail if there is a GL error
    #[arg(long)]
    gl_debug: bool,
    /// The least severity that --gl-debug prints [default: low]
    #[arg(long, value_name = "LEVEL", requires = "gl_debug", value_parser = one_of([
        (Severity::Notification, "notification", ""),
        (Severity::Low, "low", ""),
        (Severity::Medium, "medium", ""),
        (Severity::High, "high", ""),
    ]))]
    gl_debug_severity: Option<Severity>,
    /// Load the shaders from DIR, and reload them when they are saved
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
}

impl From<GlArguments> for GlOptions {
    fn from(GlArguments { device, gl_debug, gl_debug_severity, shaders }: GlArguments) -> Self {
        let debug = gl_debug.then(|| gl_debug_severity.unwrap_or(Severity::Low));
        Self { device, debug, shader_folder: shaders }
    }
}
