//! What the program can be asked to do. Like `diff`, a check exits with 0 if all is well, 1 if it
//! fails, and 2 if it could not be carried out.

pub mod bench;
mod blank_scene;
pub mod compare;
mod detail_reference;
mod dispatch;
mod info;
pub mod run;
mod shaders;
mod show_options;
pub mod verify;
mod wave_reference;

pub use dispatch::Command;
pub use show_options::ShowOptions;
