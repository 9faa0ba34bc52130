//! A run in a window. The main thread only handles events and another thread draws, so the
//! window answers however slow a frame is.

mod controls;
mod event_loop;
mod held_keys;
mod render_loop;

pub use event_loop::run;
