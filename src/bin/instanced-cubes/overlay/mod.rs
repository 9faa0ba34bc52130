//! The title card and a panel of figures, in one blended draw.

mod atlas;
mod canvas;
mod card;
mod panel;
mod renderer;

pub use card::{Card, Coverage};
pub use panel::Panel;
pub use renderer::{Overlay, SHADERS};
