//! Driver messages, GL errors, and the labels and groups that make a trace readable.

use super::Gpu;
use crate::{Error, Result};
use glow::HasContext;
use std::{
    cell::Cell,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// Receives each message during the GL call that caused it.
pub type DebugSink = Box<dyn Fn(&DebugMessage) + Send + Sync>;

/// How much a message matters, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Information only.
    Notification,
    /// Redundant or slightly slow use of GL.
    Low,
    /// Slow or deprecated use of GL.
    Medium,
    /// An error, or undefined behaviour.
    High,
}

/// One message from the driver, or one result of `glGetError` where it lacks `GL_KHR_debug`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DebugMessage {
    /// Who speaks: `api`, `shader-compiler` and so on.
    pub source: &'static str,
    /// The message's type: `error`, `performance` and so on.
    pub kind: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The open passes, outermost first, joined by `/`. Empty outside any pass.
    pub pass: String,
    /// The driver's words.
    pub text: String,
}

impl DebugMessage {
    /// Whether a GL call failed. A shader that does not compile is not a GL error.
    pub fn is_error(&self) -> bool {
        self.kind == "error" && self.source != "shader-compiler"
    }
}

#[derive(Default)]
pub(super) struct DebugState {
    listener: Option<Arc<Listener>>,
    /// Reading an error clears it in GL, so the first is kept for [`Gpu::check`].
    first_error: Cell<Option<u32>>,
}

struct Listener {
    sink: DebugSink,
    passes: Mutex<Vec<&'static str>>,
}

impl Listener {
    fn passes(&self) -> MutexGuard<'_, Vec<&'static str>> {
        self.passes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, source: u32, kind: u32, severity: u32, text: &str) {
        let source = match source {
            glow::DEBUG_SOURCE_API => "api",
            glow::DEBUG_SOURCE_WINDOW_SYSTEM => "window-system",
            glow::DEBUG_SOURCE_SHADER_COMPILER => "shader-compiler",
            glow::DEBUG_SOURCE_THIRD_PARTY => "third-party",
            glow::DEBUG_SOURCE_APPLICATION => "application",
            _ => "other",
        };
        let kind = match kind {
            glow::DEBUG_TYPE_PUSH_GROUP | glow::DEBUG_TYPE_POP_GROUP => return,
            glow::DEBUG_TYPE_ERROR => "error",
            glow::DEBUG_TYPE_DEPRECATED_BEHAVIOR => "deprecated",
            glow::DEBUG_TYPE_UNDEFINED_BEHAVIOR => "undefined-behavior",
            glow::DEBUG_TYPE_PORTABILITY => "portability",
            glow::DEBUG_TYPE_PERFORMANCE => "performance",
            glow::DEBUG_TYPE_MARKER => "marker",
            _ => "other",
        };
        let severity = match severity {
            glow::DEBUG_SEVERITY_HIGH => Severity::High,
            glow::DEBUG_SEVERITY_MEDIUM => Severity::Medium,
            glow::DEBUG_SEVERITY_LOW => Severity::Low,
            _ => Severity::Notification,
        };
        let pass = self.passes().join("/");
        (self.sink)(&DebugMessage { source, kind, severity, pass, text: text.trim().into() });
    }
}

#[cfg(feature = "headless")]
impl DebugState {
    /// # Safety
    ///
    /// The context must be current.
    pub(super) unsafe fn install(gl: &mut glow::Context, sink: Option<DebugSink>) -> Self {
        let listener = sink.map(|sink| Arc::new(Listener { sink, passes: Mutex::default() }));
        if let Some(listener) = listener.clone()
            && super::capabilities::has_khr_debug(gl)
        {
            // SAFETY: the extension is present, and glow removes the callback before freeing it.
            unsafe {
                gl.enable(glow::DEBUG_OUTPUT);
                // Without this, a message could arrive after its pass has ended.
                gl.enable(glow::DEBUG_OUTPUT_SYNCHRONOUS);
                // Low-severity messages start disabled.
                let any = glow::DONT_CARE;
                gl.debug_message_control(any, any, any, &[], true);
                gl.debug_message_callback(move |source, kind, _, severity, text| {
                    listener.report(source, kind, severity, text);
                });
            }
        }
        Self { listener, first_error: Cell::default() }
    }
}

/// A named stretch of GL calls, which ends when this drops.
#[must_use = "the pass ends when this drops"]
#[derive(Debug)]
pub struct Pass(Gpu);

impl Gpu {
    /// Opens a debug group. Does nothing unless a debug sink or a tracer is listening.
    pub fn pass(&self, name: &'static str) -> Pass {
        if let Some(listener) = &self.0.debug.listener {
            self.poll_errors_for_sink();
            listener.passes().push(name);
        }
        if self.annotates() {
            // SAFETY: `annotates` checked the extension.
            unsafe { self.raw().push_debug_group(glow::DEBUG_SOURCE_APPLICATION, 0, name) };
        }
        Pass(self.clone())
    }

    /// Fails if any GL call on this context has failed, other than an allocation that returned
    /// [`Error::OutOfMemory`] itself.
    pub fn check(&self) -> Result<()> {
        self.poll_errors(false);
        match self.0.debug.first_error.get() {
            None => Ok(()),
            Some(glow::OUT_OF_MEMORY) => Err(Error::OutOfMemory("a draw or an upload".into())),
            Some(code) => Err(Error::Gl(error_name(code))),
        }
    }

    /// Runs `allocate`, and fails if it ran out of memory, which its caller may recover from.
    pub(super) fn allocating(
        &self,
        label: &str,
        allocate: impl FnOnce(&glow::Context),
    ) -> Result<()> {
        // An earlier call's failure must not pass for this one's.
        self.poll_errors(false);
        allocate(self.raw());
        if self.poll_errors(true) { Err(Error::OutOfMemory(label.into())) } else { Ok(()) }
    }

    /// `object` must have been bound once: until then GL has only reserved its name.
    pub(super) fn label(&self, kind: u32, object: std::num::NonZeroU32, label: &str) {
        if self.annotates() {
            // The shortest limit that the extension allows is 255 bytes.
            let label: String = label.chars().take(63).collect();
            // SAFETY: `annotates` checked the extension.
            unsafe { self.raw().object_label(kind, object.get(), Some(label)) };
        }
    }

    fn annotates(&self) -> bool {
        let capabilities = self.capabilities();
        capabilities.khr_debug && (capabilities.traced || self.0.debug.listener.is_some())
    }

    fn poll_errors_for_sink(&self) {
        if !self.capabilities().khr_debug {
            self.poll_errors(false);
        }
    }

    /// Drains GL's error flags, and keeps the first for `check`. After an allocation,
    /// `GL_OUT_OF_MEMORY` is not kept: the result says whether it came.
    fn poll_errors(&self, after_allocation: bool) -> bool {
        let debug = &self.0.debug;
        let mut out_of_memory = false;
        // SAFETY: takes no arguments.
        let codes = std::iter::repeat_with(|| unsafe { self.raw().get_error() });
        // GL has eight error codes. The bound matters for a lost context, which never runs dry.
        for code in codes.take(8).take_while(|&code| code != glow::NO_ERROR) {
            if code == glow::OUT_OF_MEMORY && after_allocation {
                out_of_memory = true;
            } else if debug.first_error.get().is_none() {
                debug.first_error.set(Some(code));
            }
            if let Some(listener) = &debug.listener
                && !self.capabilities().khr_debug
            {
                let (source, kind) = (glow::DEBUG_SOURCE_API, glow::DEBUG_TYPE_ERROR);
                listener.report(source, kind, glow::DEBUG_SEVERITY_HIGH, &error_name(code));
            }
        }
        out_of_memory
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let gpu = &self.0;
        if gpu.annotates() {
            // SAFETY: matches the push in `Gpu::pass`.
            unsafe { gpu.raw().pop_debug_group() };
        }
        if let Some(listener) = &gpu.0.debug.listener {
            gpu.poll_errors_for_sink();
            listener.passes().pop();
        }
    }
}

fn error_name(code: u32) -> String {
    match code {
        glow::INVALID_ENUM => "GL_INVALID_ENUM".into(),
        glow::INVALID_VALUE => "GL_INVALID_VALUE".into(),
        glow::INVALID_OPERATION => "GL_INVALID_OPERATION".into(),
        glow::INVALID_FRAMEBUFFER_OPERATION => "GL_INVALID_FRAMEBUFFER_OPERATION".into(),
        glow::OUT_OF_MEMORY => "GL_OUT_OF_MEMORY".into(),
        _ => format!("error {code:#06x}"),
    }
}

#[cfg(all(test, feature = "headless"))]
mod tests {
    use super::*;
    use crate::context::{HeadlessOptions, headless};

    /// Mesa will not hide `GL_KHR_debug`, so this silences it and forgets that it is there.
    #[test]
    fn without_the_extension_errors_come_from_get_error_with_their_pass() {
        let (sender, heard) = std::sync::mpsc::channel();
        let sink = Box::new(move |message: &DebugMessage| sender.send(message.clone()).unwrap());
        let mut gpu = headless(HeadlessOptions { device: None, debug: Some(sink) }).unwrap();
        gpu.set_enabled(glow::DEBUG_OUTPUT, false);
        std::rc::Rc::get_mut(&mut gpu.0).unwrap().capabilities.khr_debug = false;

        let outer = gpu.pass("outer");
        gpu.set_enabled(glow::RGBA, true);
        let inner = gpu.pass("inner");
        gpu.set_enabled(glow::RGBA, true);
        drop((inner, outer));

        let errors = heard.try_iter().filter(DebugMessage::is_error);
        let errors: Vec<_> =
            errors.map(|error| format!("{}: {}", error.pass, error.text)).collect();
        assert_eq!(errors, ["outer: GL_INVALID_ENUM", "outer/inner: GL_INVALID_ENUM"]);
        assert!(gpu.check().is_err());
    }
}
