use super::{
    debug_log::DebugLog,
    shader_folder::{ShaderFiles, ShaderFolder},
};
use crate::output::console::note;
use anyhow::{Context, Result};
use instanced_cubes::{
    Gpu,
    context::{self, HeadlessOptions},
    gl::{DebugSink, Severity},
};
use std::{env, path::PathBuf};

/// These move a window to another GPU, and have no effect on EGL's list of devices.
const OFFLOAD_VARIABLES: [&str; 2] = ["DRI_PRIME", "__NV_PRIME_RENDER_OFFLOAD"];

#[derive(Clone, Debug, Default)]
pub struct GlOptions {
    /// An index into EGL's devices.
    pub device: Option<usize>,
    /// Print the driver's messages, from this severity up.
    pub debug: Option<Severity>,
    pub shader_folder: Option<PathBuf>,
}

#[derive(Clone)]
pub struct GlSession {
    options: GlOptions,
    shaders: ShaderFiles,
    log: Option<DebugLog>,
}

impl GlSession {
    pub fn new(options: &GlOptions, shaders: ShaderFiles) -> Self {
        Self { options: options.clone(), shaders, log: options.debug.map(DebugLog::new) }
    }

    /// The shader files that it reads.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let in_folder = |folder: &PathBuf| {
            self.shaders.embedded.iter().map(|(name, _)| folder.join(name)).collect()
        };
        self.options.shader_folder.as_ref().map(in_folder).unwrap_or_default()
    }

    /// Runs `work` on a headless context, then reports on the driver.
    pub fn run_headless<T>(
        &self,
        work: impl FnOnce(&Gpu, Option<ShaderFolder>) -> Result<T>,
    ) -> Result<T> {
        let device = self.options.device;
        let gpu = context::headless(HeadlessOptions { device, debug: self.sink() })?;
        let is_set = |name: &&str| env::var_os(name).is_some_and(|value| value != "0");
        if let Some(variable) =
            OFFLOAD_VARIABLES.into_iter().find(is_set).filter(|_| device.is_none())
        {
            let renderer = &gpu.capabilities().renderer;
            note(format_args!(
                "{variable} only moves a window. This runs on {renderer}: see --device"
            ));
        }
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
        let load = |folder| ShaderFolder::load(gpu, folder, self.shaders.clone());
        let result = work(self.options.shader_folder.as_deref().map(load).transpose()?)?;
        self.require_no_error(gpu).map(|()| result)
    }

    /// Call it before saving what was drawn.
    pub fn require_no_error(&self, gpu: &Gpu) -> Result<()> {
        gpu.check().context("a GL call failed (--gl-debug shows which)")
    }

    /// Prints the summary of `--gl-debug`, and fails if it counted an error.
    pub fn conclude(&self) -> Result<()> {
        self.log.as_ref().map_or(Ok(()), DebugLog::conclude)
    }
}
