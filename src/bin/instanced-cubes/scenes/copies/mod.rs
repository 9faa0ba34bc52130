//! What the scenes that show a model, or many copies of one, have in common.

mod clips;
mod fit;
mod navigator;
mod orbit;
mod poses;
mod probe;
mod read;
mod scene;
mod settings;
mod strays;
mod template;
mod world;

pub use clips::{clip_argument, common_period, looped_playback};
pub use fit::{FittedCamera, Subject};
pub use navigator::{Limits, Navigator};
pub use orbit::Orbit;
pub use poses::{POSE_STEPS, sample_poses};
pub use scene::{Arrangement, CopiesScene};
pub use settings::{CameraSettings, ClipChoice, CopiesSettings, ModelFile};
pub use template::{MAX_COPIES, Template};
pub use world::Copies;
