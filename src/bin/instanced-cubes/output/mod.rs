//! Everything that the program writes. No failure leaves a file half written, no output replaces
//! an input, and no run that was cut short replaces an earlier one.

mod collisions;
pub mod console;
mod destination;
mod frames;
mod picture;
mod recorder;
mod stats;
mod video;

pub use collisions::OutputPaths;
pub use destination::{Completion, Destination, extension};
pub use picture::{PictureFile, save_screenshot};
pub use recorder::{FrameReader, Recorder};
pub use stats::StatsFile;
