//! Contexts, and the GL wrappers' guards.

use instanced_cubes::{
    Error, context,
    gl::{Buffer, Target, Usage},
    glam::UVec2,
    glow::{self, HasContext},
};
use std::sync::{Arc, Mutex};

#[test]
fn a_thread_has_one_context_for_as_long_as_anything_uses_it() {
    let target = Target::new(&context::headless(Default::default()).unwrap(), UVec2::ONE).unwrap();
    assert!(matches!(context::headless(Default::default()), Err(Error::Context(_))));
    drop(target);
    context::headless(Default::default()).unwrap();
}

#[test]
fn what_the_gpu_cannot_hold_is_an_error() {
    let gpu = context::headless(Default::default()).unwrap();
    assert!(matches!(Target::new(&gpu, UVec2::new(1 << 20, 1)), Err(Error::Invalid(_))));
    let buffer = Buffer::new(&gpu, "too much").unwrap();
    assert!(matches!(buffer.allocate(1 << 40, Usage::Static), Err(Error::OutOfMemory(_))));
    gpu.check().unwrap();
}

#[test]
#[allow(unsafe_code)]
fn a_real_error_reaches_the_sink_with_its_pass() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let sink = Box::new(move |message: &instanced_cubes::gl::DebugMessage| {
        log.lock().unwrap().push(message.clone())
    });
    let gpu =
        context::headless(context::HeadlessOptions { device: None, debug: Some(sink) }).unwrap();
    {
        let _passes = (gpu.pass("outer"), gpu.pass("inner"));
        // SAFETY: GL refuses an unknown capability and does nothing.
        unsafe { gpu.raw().enable(glow::RGBA) };
    }
    let errors: Vec<_> = heard
        .lock()
        .unwrap()
        .iter()
        .filter(|message| message.is_error())
        .map(|message| message.pass.clone())
        .collect();
    assert_eq!(errors, ["outer/inner"]);
    assert!(gpu.check().unwrap_err().to_string().contains("GL_INVALID_ENUM"));
}
