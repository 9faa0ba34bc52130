//! Whether a technique draws the tutorial's picture, for `verify` and `bench`.
//!
//! A rasteriser rounds corners, each driver differently, and a ray does not. That rounding is no
//! part of the scene, so where pictures differ by it, `rules` has two more ways to match.

mod reference;
mod rules;

pub use reference::WaveReference;
