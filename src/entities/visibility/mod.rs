//! What a camera, the sun or a ray meets. Plain data, without GL.
//!
//! Each instance is tested on its own, and listed in slot order. The spatial index only says which
//! ones need testing, so the lists depend on the world and the camera alone.

mod cascades;
mod chunk;
mod cull;
mod extent;
mod frustum;
mod index;
mod lists;
mod receiver_mask;
mod receivers;
#[cfg(test)]
mod tests;
mod view;

pub use cascades::{Cascades, DEPTH_TEXELS, Window, sun_rotation};
pub use chunk::ListKey;
pub use index::SpatialIndex;
pub use lists::{DrawList, Visible};
pub use receivers::{Receivers, Triangles};
pub use view::View;
