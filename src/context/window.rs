use super::{ThreadClaim, core_3_3};
use crate::{Cause, Error, Gpu, Result, gl::DebugSink};
use glam::UVec2;
use glutin::{
    config::{Config, ConfigTemplateBuilder},
    context::PossiblyCurrentContext,
    display::GetGlDisplay,
    prelude::*,
    surface::{self, SurfaceAttributesBuilder, SwapInterval},
};
use glutin_winit::{DisplayBuilder, GlWindow as _};
use raw_window_handle::HasWindowHandle;
use std::{
    ffi::{c_int, c_void},
    num::NonZeroU32,
    rc::Rc,
    sync::{Arc, OnceLock},
};
use winit::{
    event_loop::{ActiveEventLoop, EventLoop},
    platform::x11::{EventLoopBuilderExtX11, register_xlib_error_hook},
    window::{Window, WindowAttributes},
};
use x11_dl::xlib;

/// Connects to the X server. It can be called once.
pub fn event_loop() -> Result<EventLoop<()>> {
    let display = std::env::var("DISPLAY").unwrap_or_default();
    if display.is_empty() {
        return Err(Error::Context("there is no X11 display (DISPLAY is not set)".into()));
    }
    // winit panics without these.
    if xkbcommon_dl::xkbcommon_option().and(xkbcommon_dl::x11::xkbcommon_x11_option()).is_none() {
        return Err(Error::Context("a window needs the package libxkbcommon-x11-0".into()));
    }
    register_xlib_error_hook(Box::new(|_, event| says_window_is_gone(event)));
    // X11 has no rule about the main thread, and winit would panic to enforce one.
    EventLoop::builder().with_any_thread(true).build().map_err(|error| {
        // winit's message starts with a place in its own source.
        let message = error.to_string();
        let cause = message.split_once(": ").map_or(&*message, |(_, cause)| cause);
        let packages = ", which libx11-xcb1, libxcursor1 and libxi6 provide";
        let advice = if cause.contains("libraries") { packages } else { "" };
        let message = format!("cannot open the X11 display {display} ({cause}{advice})");
        Error::Context(Cause::new(message, error))
    })
}

/// Runs `hook` if the connection to the X server breaks. Xlib then ends the process with status 1
/// and runs no destructor, so this is the last chance to save anything. Only the first hook counts.
pub fn on_display_lost(hook: impl Fn() + Send + Sync + 'static) -> Result<()> {
    static HOOK: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();
    extern "C" fn handler(_: *mut xlib::Display) -> c_int {
        HOOK.get().inspect(|hook| hook());
        0
    }
    let xlib = xlib::Xlib::open().map_err(no_window)?;
    let _ = HOOK.set(Box::new(hook));
    // SAFETY: the handler has the signature that Xlib expects, and does not call Xlib.
    unsafe { (xlib.XSetIOErrorHandler)(Some(handler)) };
    Ok(())
}

/// If another program destroys the window, drawing into it raises X errors until winit reports
/// the loss. winit would take them for failures of its own calls, and panic.
fn says_window_is_gone(event: *mut c_void) -> bool {
    // SAFETY: winit passes its hooks Xlib's own error event.
    let code = unsafe { (*event.cast::<xlib::XErrorEvent>()).error_code };
    matches!(code, xlib::BadWindow | xlib::BadDrawable)
}

/// A window that can be sent to the thread that will draw in it.
#[derive(Debug)]
pub struct GlWindow {
    window: Arc<Window>,
    config: Config,
}

impl GlWindow {
    /// Opens an opaque window with a depth buffer and no multisampling.
    pub fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        let template = ConfigTemplateBuilder::new().with_alpha_size(0).with_stencil_size(0);
        let plainest = |configs: Box<dyn Iterator<Item = Config> + '_>| {
            let extras = |config: &Config| {
                (config.supports_transparency(), config.num_samples(), config.depth_size())
            };
            configs.min_by_key(extras).expect("GLX reports an empty list as an error")
        };
        let built = DisplayBuilder::new().build(event_loop, template, plainest);
        // glutin-winit boxes its errors without `Send`, so only glutin's own can be kept whole.
        let (_, config) =
            built.map_err(|error| match error.downcast::<glutin::error::Error>() {
                Ok(error) => no_window(*error),
                Err(other) => no_window(other.to_string()),
            })?;
        let window =
            glutin_winit::finalize_window(event_loop, attributes, &config).map_err(no_window)?;
        Ok(Self { window: Arc::new(window), config })
    }

    /// The winit window.
    pub fn window(&self) -> &Arc<Window> {
        &self.window
    }

    /// Makes a context for the window, current on this thread. With `debug` it is a debug context.
    pub fn make_current(self, debug: Option<DebugSink>) -> Result<(Gpu, WindowSurface)> {
        let claim = ThreadClaim::take()?;
        let Self { window, config } = self;
        let display = config.display();
        let handle = window.window_handle().map_err(no_window)?.as_raw();
        let wanted = core_3_3(debug.is_some()).build(Some(handle));
        let attributes =
            window.build_surface_attributes(SurfaceAttributesBuilder::new()).map_err(no_window)?;
        // SAFETY: `Current` keeps the window alive for longer than the context.
        let context = unsafe { display.create_context(&config, &wanted) }.map_err(no_window)?;
        // SAFETY: likewise for the surface.
        let surface =
            unsafe { display.create_window_surface(&config, &attributes) }.map_err(no_window)?;
        let context = context.make_current(&surface).map_err(no_window)?;

        let current = Rc::new(Current { context, surface, window, _claim: claim });
        let owned = Box::new(current.clone());
        // SAFETY: the context was made current above, and the claim keeps it so.
        let gpu = unsafe { Gpu::own(owned, |name| display.get_proc_address(name), debug) }?;
        Ok((gpu, WindowSurface(current)))
    }
}

fn no_window(source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    let (source, needs) = (source.into(), "GLX, 24-bit colour, libgl1 and a driver");
    let message = format!("no OpenGL 3.3 window can be had ({source}): it takes {needs}");
    Error::Context(Cause::new(message, source))
}

#[derive(Debug)]
struct Current {
    context: PossiblyCurrentContext,
    surface: surface::Surface<surface::WindowSurface>,
    window: Arc<Window>,
    _claim: ThreadClaim,
}

impl Drop for Current {
    fn drop(&mut self) {
        // GLX frees a context only once it is not current. If this fails, it merely leaks.
        let _ = self.context.make_not_current_in_place();
    }
}

/// The window's framebuffer. It follows the window's size by itself, and
/// [`Gpu::bind_window`] makes it the one drawn to.
#[derive(Debug)]
pub struct WindowSurface(Rc<Current>);

impl WindowSurface {
    /// The size in physical pixels.
    pub fn size(&self) -> UVec2 {
        let size = self.0.window.inner_size();
        UVec2::new(size.width, size.height)
    }

    /// Asks that [`Self::present`] wait for the monitor, or not. Says whether the driver agreed.
    pub fn set_vsync(&self, on: bool) -> bool {
        let interval =
            if on { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
        self.0.surface.set_swap_interval(&self.0.context, interval).is_ok()
    }

    /// Shows what has been drawn, and waits until the next frame has a buffer to go to.
    pub fn present(&self) -> Result<()> {
        self.0.surface.swap_buffers(&self.0.context).map_err(|error| {
            Error::Context(Cause::new(format!("cannot show the frame ({error})"), error))
        })?;
        // Mesa waits for vsync when it next needs a back buffer. Asking for that buffer's age
        // takes the wait here, where it is not counted as the next frame's CPU time.
        self.0.surface.buffer_age();
        Ok(())
    }
}
