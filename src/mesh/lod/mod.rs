//! Stand-ins for distant meshes, and the measurement of how far off each one looks.
//!
//! No stand-in is trusted on an estimate. `raster` draws it on the CPU beside the full mesh, from
//! many directions, in its own material and among its `neighbours` in the model. `error` finds the
//! greatest size on screen at which the two still look alike, and it is only used below that.
//! A mesh that deforms is measured again in each clip, by `animated`.

pub mod animated;
pub mod animated_impostor;
mod error;
pub mod impostor;
mod key_poses;
#[cfg(feature = "levels")]
pub mod levels;
mod measure;
mod moments;
pub mod neighbours;
pub mod raster;
mod scene;
mod segments;
#[cfg(feature = "levels")]
mod simplify;
#[cfg(feature = "levels")]
mod skinning;
mod subdivision;
pub mod surface;

/// The default `lod_error`. A stand-in's error is defined as the length that covers this many
/// pixels at the greatest size at which it keeps the picture rule. So at this setting, each is used
/// up to exactly that size.
pub const DEFAULT_PIXEL_ERROR: f32 = 0.5;
