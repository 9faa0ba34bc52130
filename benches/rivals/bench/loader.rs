//! The current context's functions, for what the library's glow does not cover.

use crate::Result;
use glutin::{api::egl, prelude::*};
use std::ffi::{CStr, c_void};

pub fn loader() -> Result<impl Fn(&CStr) -> *const c_void> {
    // SAFETY: no native display is passed.
    let start = |device| unsafe { egl::display::Display::with_device(&device, None) }.ok();
    // EGL gives the same functions for every display.
    let display = egl::device::Device::query_devices()?.find_map(start).ok_or("no EGL device")?;
    Ok(move |name: &CStr| display.get_proc_address(name))
}
