//! `compare`: this program against the C++ original, or one picture against another.

mod command;
mod comparison;
mod page;
mod programs;
mod report;
mod subprocess;

pub use command::{Options, Sides, run};
pub use comparison::Tolerance;
pub use programs::Original;
