//! `bench`: modes and techniques, timed side by side over a range of sizes.

mod command;
mod measure;
mod picture_check;
mod plot;
mod report;
mod results;
mod runner;
mod schedule;
mod series;

pub use command::{Options, run};
