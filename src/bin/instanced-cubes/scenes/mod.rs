//! What can be shown. A new scene implements [`Scene`] and joins [`SceneSettings`].

mod copies;
pub mod crowd;
mod entity_scene;
pub mod field;
mod groups;
mod input;
pub mod models;
mod outdoors;
mod palette;
mod scene;
mod settings;
mod squares;
mod turntable;
mod viewer;
pub mod wave;

pub use copies::{ClipChoice, CopiesSettings, MAX_COPIES, ModelFile};
pub use entity_scene::{Detail, Light};
pub use input::{Input, Key};
pub use palette::BACKGROUND;
pub use scene::{DrawRequest, Drawn, Mode, Scene, TechniqueUsed};
pub use settings::SceneSettings;
pub use turntable::{ZOOMS, unit};
