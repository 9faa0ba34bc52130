//! Standard output and error. `println!` would panic on a closed pipe.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::{
    fmt::Display,
    io::{Write, stderr, stdout},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

static STDOUT_CARRIES_A_FILE: AtomicBool = AtomicBool::new(false);

/// Moves results to standard error, so that they do not land in the middle of a file.
pub(super) fn yield_stdout() {
    STDOUT_CARRIES_A_FILE.store(true, Relaxed);
}

/// Prints a result.
pub fn say(text: impl Display) -> Result<()> {
    let out: &mut dyn Write =
        if STDOUT_CARRIES_A_FILE.load(Relaxed) { &mut stderr() } else { &mut stdout() };
    writeln!(out, "{text}").context("cannot write to standard output")
}

/// Prints a remark. If standard error is closed, there is nowhere left to complain.
pub fn note(text: impl Display) {
    let _ = writeln!(stderr(), "{}", printable(text));
}

/// A file's name or contents may hold escape codes, which must not reach a terminal as such.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// The status that `outcome` holds, or `on_error` once its error has been printed.
pub fn exit_status(outcome: Result<u8>, on_error: u8) -> u8 {
    outcome.unwrap_or_else(|error| {
        let mut message = String::from("instanced-cubes");
        for cause in error.chain() {
            message += &format!(": {cause}");
            // The library's messages already say what their sources do.
            if cause.is::<instanced_cubes::Error>() {
                break;
            }
        }
        note(message);
        on_error
    })
}

/// Shows only on a terminal, and leaves nothing behind.
pub fn progress(steps: Option<u64>) -> ProgressBar {
    let (bar, template) = match steps {
        Some(steps) => (ProgressBar::new(steps), "{bar:40} {percent:>3}%  {msg}"),
        None => (ProgressBar::no_length(), "{msg}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
