//! Which entities a camera sees, and at which level of detail. Plain data, without GL.
//!
//! Each entity is judged on its own, and listed in slot order. The spatial index and the edit logs
//! only say which entities need judging, so the lists depend on the world and the camera alone.

mod bvh;
mod classify;
mod frustum;
mod index;
mod ray;
mod selection;
mod view;

pub use bvh::Bvh;
pub use classify::{Detail, ViewTests};
pub use index::WorldIndex;
pub use ray::Ray;
pub use selection::Selection;
pub use view::View;
