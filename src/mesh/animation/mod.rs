//! What moves a model, evaluated exactly and without GL.
//!
//! A `clip` holds keyframes. A `rig` turns a clip and a time into a pose: joint matrices and morph
//! weights. A `deformation` is what one mesh needs to follow them. A mesh that moves as a whole has
//! none, and follows a single joint. `baked` samples a clip for the shaders, and an `envelope`
//! bounds a mesh through it.

pub mod baked;
pub mod clip;
pub mod deformation;
pub mod envelope;
pub mod rig;
