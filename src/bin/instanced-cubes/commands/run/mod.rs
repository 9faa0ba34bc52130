//! The program's main job: showing or capturing a scene.

mod clock;
mod command;
mod context;
mod figures;
mod headless;
mod options;
mod player;
mod results;
mod window;

pub use command::run;
pub use options::Options;
