//! The subcommands. Like `diff`, each exits with 0 if all is well, 1 if a check fails, and 2 if
//! it could not be carried out.

mod bench;
mod compare;
mod info;
mod likeness;
mod shaders;
mod spread;
mod verify;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the tutorial's check: both modes, the same pixels, the expected draws
    Verify(verify::Options),
    /// Time the modes and techniques side by side
    Bench(bench::Options),
    /// Compare with the C++ original, or compare two pictures
    Compare(compare::Options),
    /// Describe the context, the EGL devices and the driver's limits
    Info(info::Options),
    /// Write the embedded shaders to a folder, to edit and load with --shaders
    Shaders(shaders::Options),
}

impl Command {
    /// Returns the exit status.
    pub fn run(self) -> Result<u8> {
        let passed = match self {
            Self::Verify(options) => verify::run(&options)?,
            Self::Bench(options) => bench::run(&options)?,
            Self::Compare(options) => compare::run(&options)?,
            Self::Info(options) => info::run(&options).map(|()| true)?,
            Self::Shaders(options) => shaders::run(&options).map(|()| true)?,
        };
        Ok(u8::from(!passed))
    }
}
