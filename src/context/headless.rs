use super::{ThreadClaim, core_3_3};
use crate::{Cause, Error, Gpu, Result, gl::DebugSink};
use glutin::{
    api::egl,
    config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder},
    error::ErrorKind,
    prelude::*,
};

const INSTALL_ADVICE: &str = "on Debian or Ubuntu, install libegl1 and libgl1-mesa-dri";

/// A device that EGL lists. Not every one can start.
#[derive(Clone, Debug)]
pub struct Device {
    /// The best name that the driver offers.
    pub name: String,
    /// It renders on the CPU.
    pub software: bool,
    egl: egl::device::Device,
}

/// The devices that [`headless`] can try, in EGL's order.
pub fn devices() -> Result<Vec<Device>> {
    let listed = egl::device::Device::query_devices().map_err(|error| {
        Error::Context(Cause::new(format!("no usable EGL ({error}); {INSTALL_ADVICE}"), error))
    })?;
    let describe = |egl: egl::device::Device| {
        let software = egl.extensions().contains("EGL_MESA_device_software");
        let node = egl.drm_device_node_path().and_then(|path| path.to_str());
        let fallback = if software { "Mesa software renderer" } else { "unnamed GPU" };
        Device { name: egl.name().or(node).unwrap_or(fallback).into(), software, egl }
    };
    Ok(listed.map(describe).collect())
}

/// How [`headless`] makes its context.
#[derive(Default)]
pub struct HeadlessOptions {
    /// An index into [`devices`]. Without one, each is tried, hardware first unless
    /// `LIBGL_ALWAYS_SOFTWARE` is 1.
    pub device: Option<usize>,
    /// Asks for a debug context, whose messages go here.
    pub debug: Option<DebugSink>,
}

impl std::fmt::Debug for HeadlessOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("HeadlessOptions");
        fields.field("device", &self.device).field("debug", &self.debug.is_some()).finish()
    }
}

/// A context that needs no display. It has no framebuffer: draw into a
/// [`Target`](crate::gl::Target).
pub fn headless(options: HeadlessOptions) -> Result<Gpu> {
    let claim = ThreadClaim::take()?;
    let mut candidates = devices()?;
    if let Some(index) = options.device {
        let count = candidates.len();
        let missing =
            || format!("there is no EGL device {index}: EGL lists {count}, from 0").into();
        candidates = vec![candidates.get(index).cloned().ok_or_else(|| Error::Context(missing()))?];
    }
    // Mesa leaves this variable to the caller once a device is named.
    let wants_software = std::env::var("LIBGL_ALWAYS_SOFTWARE")
        .is_ok_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "yes"));
    candidates.sort_by_key(|device| device.software != wants_software);

    let (mut failures, mut last_error) = (String::new(), None);
    for device in candidates {
        match start(&device, options.debug.is_some()) {
            Ok((display, context)) => {
                let owned = Box::new(Current { context, _claim: claim });
                // SAFETY: `start` made the context current, and the claim keeps it so.
                return unsafe {
                    Gpu::own(owned, |name| display.get_proc_address(name), options.debug)
                };
            }
            Err(error) => {
                failures += &format!(" ({}: {error})", device.name);
                last_error = Some(error);
            }
        }
    }
    let message = format!("no EGL device offers OpenGL 3.3 core{failures}; {INSTALL_ADVICE}");
    Err(Error::Context(match last_error {
        Some(error) => Cause::new(message, error),
        None => message.into(),
    }))
}

fn start(
    device: &Device,
    debug: bool,
) -> glutin::error::Result<(egl::display::Display, egl::context::PossiblyCurrentContext)> {
    // A device has no window configurations, which the default template asks for.
    let template = ConfigTemplateBuilder::new()
        .with_surface_type(ConfigSurfaceTypes::empty())
        .with_api(Api::OPENGL)
        .build();
    // SAFETY: no native display or window is passed, so none can dangle.
    unsafe {
        let display = egl::display::Display::with_device(&device.egl, None)?;
        let config = display.find_configs(template)?.next().ok_or(ErrorKind::BadConfig)?;
        let context = display.create_context(&config, &core_3_3(debug).build(None))?;
        Ok((display, context.make_current_surfaceless()?))
    }
}

struct Current {
    context: egl::context::PossiblyCurrentContext,
    _claim: ThreadClaim,
}

impl Drop for Current {
    fn drop(&mut self) {
        // EGL frees a context only once it is not current. If this fails, it merely leaks.
        let _ = self.context.make_not_current_in_place();
    }
}
