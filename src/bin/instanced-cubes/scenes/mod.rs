//! What can be shown. A new scene implements [`Scene`] and joins [`SceneSettings`].

mod copies;
pub mod crowd;
mod entity_scene;
pub mod field;
mod flags;
mod groups;
mod input;
pub mod models;
mod outdoors;
mod palette;
mod pointer;
mod scene;
mod settings;
mod squares;
mod viewer;
pub mod wave;

pub use copies::{CameraSettings, ClipChoice, CopiesSettings, MAX_COPIES, ModelFile};
pub use entity_scene::{Detail, Light};
pub use flags::Flag;
pub use input::{Direction, Input, Key};
pub use palette::BACKGROUND;
pub use pointer::{ZOOMS, unit};
pub use scene::{DrawRequest, Drawn, Mode, Scene, TechniqueUsed};
pub use settings::SceneSettings;
pub use viewer::Turntable;
