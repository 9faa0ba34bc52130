//! The `instanced-cubes` program. `docs/architecture.md` is the map.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod cli;
mod commands;
mod frame;
mod gl_session;
mod image_diff;
mod interrupt;
mod layout;
mod out_of_memory;
mod output;
mod overlay;
mod quartiles;
mod scenes;
mod text;

use anyhow::anyhow;
use output::console::exit_status;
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
        Ok(cli) => {
            let on_error = if cli.is_run() { 1 } else { TROUBLE };
            out_of_memory::install(on_error);
            match cli.into_command() {
                Ok(command) => exit_status(command.run(), on_error),
                Err(error) => exit_status(Err(error), TROUBLE),
            }
        }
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
    let mut block = Vec::<u8>::new();
    drop(std::hint::black_box((block.try_reserve_exact(30 << 20), block)));
}
