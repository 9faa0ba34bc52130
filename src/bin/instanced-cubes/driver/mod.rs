//! Getting a GPU as the options ask, and hearing what its driver has to say.

mod debug_log;
mod shader_folder;

pub use shader_folder::ShaderFolder;

use crate::output::console::note;
use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use debug_log::DebugLog;
use instanced_cubes::{
    Gpu,
    context::{self, HeadlessOptions},
    gl::{DebugSink, Severity},
};
use std::path::PathBuf;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Driver")]
pub struct DriverOptions {
    /// The EGL device to use without a window, as `info` numbers them [default: the first that works, hardware first]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// Print the driver's messages on standard error, and fail if there is a GL error
    #[arg(long)]
    pub gl_debug: bool,
    /// The least severity that --gl-debug prints [default: low]
    #[arg(long, value_name = "LEVEL", requires = "gl_debug", value_parser = severities())]
    pub gl_debug_severity: Option<Severity>,
    /// Load the shaders from DIR, and reload them when they are saved
    #[arg(long, value_name = "DIR")]
    pub shaders: Option<PathBuf>,
}

fn severities() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(["notification", "low", "medium", "high"]).map(|name| match &*name {
        "notification" => Severity::Notification,
        "low" => Severity::Low,
        "medium" => Severity::Medium,
        _ => Severity::High,
    })
}

#[derive(Clone)]
pub struct Driver {
    options: DriverOptions,
    log: Option<DebugLog>,
}

impl Driver {
    pub fn new(options: &DriverOptions) -> Self {
        let least_shown = options.gl_debug_severity.unwrap_or(Severity::Low);
        Self { options: options.clone(), log: options.gl_debug.then(|| DebugLog::new(least_shown)) }
    }

    /// Runs `work` on a headless context, then reports on the driver.
    pub fn run_headless<T>(
        &self,
        work: impl FnOnce(&Gpu, Option<ShaderFolder>) -> Result<T>,
    ) -> Result<T> {
        let gpu =
            context::headless(HeadlessOptions { device: self.options.device, debug: self.sink() })?;
        let outcome = self.run_on(&gpu, |shaders| work(&gpu, shaders));
        self.conclude().and(outcome)
    }

    pub fn sink(&self) -> Option<DebugSink> {
        self.log.as_ref().map(DebugLog::sink)
    }

    /// Readies `gpu` for `work`, and fails afterwards if any GL call did.
    pub fn run_on<T>(
        &self,
        gpu: &Gpu,
        work: impl FnOnce(Option<ShaderFolder>) -> Result<T>,
    ) -> Result<T> {
        if self.log.is_some() && !gpu.capabilities().khr_debug {
            note(
                "gl: this driver lacks KHR_debug, so glGetError is checked around each pass instead",
            );
        }
        let shaders = self.options.shaders.as_deref().map(|folder| ShaderFolder::load(gpu, folder));
        let result = work(shaders.transpose()?)?;
        gpu.check().context("a GL call failed (--gl-debug shows which)")?;
        Ok(result)
    }

    /// Prints the summary of `--gl-debug`, and fails if it counted an error.
    pub fn conclude(&self) -> Result<()> {
        self.log.as_ref().map_or(Ok(()), DebugLog::conclude)
    }
}
