//! Everything that the program writes. No failure leaves a file half written.

mod clip;
pub mod console;
mod destination;
mod frames;
mod picture;
mod recorder;
mod stats;

pub use destination::{Destination, extension, require_distinct};
pub use picture::{PictureFile, write_png};
pub use recorder::{Recorder, Sink};
pub use stats::StatsFile;
