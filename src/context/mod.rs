//! OpenGL 3.3 core contexts: headless through EGL, or in an X11 window through GLX.
//!
//! A thread has one current context, so it can have one [`Gpu`](crate::Gpu) from here at a time.
#![allow(unsafe_code)]

mod headless;
#[cfg(feature = "window")]
mod keyboard;
#[cfg(feature = "window")]
mod simple_window;
#[cfg(feature = "window")]
mod window;

pub use headless::{Device, HeadlessOptions, devices, headless};
#[cfg(feature = "window")]
pub use {
    keyboard::{KeyName, Keyboard},
    simple_window::{Event, SimpleWindow},
    window::{GlWindow, WindowSurface, event_loop, on_display_lost},
    winit::event::MouseButton,
};

use crate::{Error, Result};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use std::cell::Cell;

fn core_3_3(debug: bool) -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core)
        .with_debug(debug)
}

thread_local! {
    static CLAIMED: Cell<bool> = const { Cell::new(false) };
}

/// The right to make a context current on this thread. A second context would silently
/// receive the calls meant for the first.
#[derive(Debug)]
struct ThreadClaim(());

impl ThreadClaim {
    fn take() -> Result<Self> {
        if CLAIMED.replace(true) {
            let advice = "drop the first Gpu and all that was made from it, or use another thread";
            let cause = format!("this thread already has a context: {advice}");
            return Err(Error::Context(cause.into()));
        }
        Ok(Self(()))
    }
}

impl Drop for ThreadClaim {
    fn drop(&mut self) {
        CLAIMED.set(false);
    }
}
