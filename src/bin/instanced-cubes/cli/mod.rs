//! Turns the command line into the plain options of `commands`. Only `main` uses it.

mod frame;
mod gl;
mod light;
mod model;
mod parser;
mod run;
mod scene;
mod subcommands;
mod values;

pub use parser::{one_line, parse};
