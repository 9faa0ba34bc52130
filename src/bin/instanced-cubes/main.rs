//! The `instanced-cubes` program. `docs/architecture.md` is the map.
#![forbid(unsafe_code)]
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod app;
mod cli;
mod commands;
mod driver;
mod interrupt;
mod layout;
mod output;
mod overlay;
mod scenes;
mod stage;
mod text;

use anyhow::{Result, anyhow};
use signal_hook::consts::SIGXFSZ;
use std::{
    process::ExitCode,
    sync::{Arc, atomic::AtomicBool},
};

/// The status for a command line that cannot be understood, and for a check that cannot be made.
const TROUBLE: u8 = 2;

fn main() -> ExitCode {
    // Past `ulimit -f`, a write should fail like any other, not end the process mid-file.
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)));
    keep_freed_memory();

    ExitCode::from(match cli::parse() {
        Ok(cli::Cli { command: Some(command), .. }) => exit_status(command.run(), TROUBLE),
        Ok(cli::Cli { run, .. }) => exit_status(app::run(&run).map(|()| 0), 1),
        Err(error) if error.use_stderr() => {
            exit_status(Err(anyhow!(cli::one_line(&error))), TROUBLE)
        }
        Err(help) => exit_status(help.print().map(|()| 0).map_err(Into::into), 1),
    })
}

/// llvmpipe allocates and frees megabytes in every frame. If glibc hands them back to the kernel
/// each time, the page faults add up to a third to a frame of many triangles. Freeing one large,
/// untouched block raises the threshold for that: see `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}

/// The status that `outcome` holds, or `on_error` once its error has been printed.
fn exit_status(outcome: Result<u8>, on_error: u8) -> u8 {
    outcome.unwrap_or_else(|error| {
        output::console::note(format_args!("instanced-cubes: {error:#}"));
        on_error
    })
}
