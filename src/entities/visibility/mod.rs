//! What a camera or a ray meets. Plain data, without GL.
//!
//! Each instance is tested on its own, and listed in slot order. The spatial index only says which
//! ones need testing, so the lists depend on the world and the camera alone.

mod chunk;
mod cull;
mod frustum;
mod index;
mod lists;
#[cfg(test)]
mod tests;
mod view;

pub use index::SpatialIndex;
pub use lists::{DrawList, Visible};
pub use view::View;
