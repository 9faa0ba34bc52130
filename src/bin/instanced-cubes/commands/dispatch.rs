use super::{bench, compare, info, run, shaders, verify};
use crate::gl_session::GlOptions;
use anyhow::Result;
use std::path::PathBuf;

pub enum Command {
    Run(run::Options),
    Verify(verify::Options),
    Bench(bench::Options),
    Compare(compare::Options),
    Info(GlOptions),
    Shaders(PathBuf),
}

impl Command {
    /// Returns the exit status.
    pub fn run(self) -> Result<u8> {
        let passed = match self {
            Self::Run(options) => run::run(&options).map(|()| true)?,
            Self::Verify(options) => verify::run(&options)?,
            Self::Bench(options) => bench::run(&options)?,
            Self::Compare(options) => compare::run(&options)?,
            Self::Info(options) => info::run(&options).map(|()| true)?,
            Self::Shaders(folder) => shaders::run(&folder).map(|()| true)?,
        };
        Ok(u8::from(!passed))
    }
}
