//! The public API, on a real headless context.

mod context;
mod editing;
mod grouping;
mod harness;
mod looks;
mod obj;
mod particles;
