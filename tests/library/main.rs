//! The public API, on a real headless context.

mod context;
mod editing;
mod gl_state;
mod grouping;
mod harness;
mod large_worlds;
mod levels;
mod looks;
mod obj;
mod particles;
mod wrappers;
