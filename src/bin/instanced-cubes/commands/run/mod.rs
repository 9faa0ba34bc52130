//! The program's main job: showing or capturing a scene.

mod clock;
mod command;
mod command_line;
mod context;
mod figures;
mod headless;
mod options;
mod player;
mod results;
mod window;

pub use command::run;
pub use command_line::CommandLine;
pub use options::Options;
