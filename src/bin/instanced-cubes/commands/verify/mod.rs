//! `verify`: the tutorial's check, and each technique against the tutorial's own.

mod checks;
mod command;

pub use command::{Options, run};
