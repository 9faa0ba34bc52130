use crate::{Error, Result, gl::Gpu};
use glow::HasContext;
use std::cell::Cell;

/// A query object. GL ties it to the target that it is first used with.
#[derive(Debug)]
pub struct Query {
    gpu: Gpu,
    handle: glow::Query,
    /// Waits here for the first use, before which GL has no object to label.
    label: Cell<Option<&'static str>>,
}

impl Query {
    pub fn new(gpu: &Gpu, label: &'static str) -> Result<Self> {
        // SAFETY: takes no arguments.
        let handle = unsafe { gpu.raw().create_query() }.map_err(Error::Gl)?;
        Ok(Self { gpu: gpu.clone(), handle, label: Cell::new(Some(label)) })
    }

    /// Counts the primitives that `draw` generates.
    pub fn count_primitives<T>(&self, draw: impl FnOnce() -> T) -> T {
        // SAFETY: the query is alive.
        unsafe { self.gpu.raw().begin_query(glow::PRIMITIVES_GENERATED, self.handle) };
        self.label_once();
        let result = draw();
        // SAFETY: ends the query begun above.
        unsafe { self.gpu.raw().end_query(glow::PRIMITIVES_GENERATED) };
        result
    }

    /// Notes when the GPU gets here. Unlike `GL_TIME_ELAPSED`, this can nest in a host's query.
    pub fn timestamp(&self) {
        // SAFETY: the query is alive.
        unsafe { self.gpu.raw().query_counter(self.handle, glow::TIMESTAMP) };
        self.label_once();
    }

    pub fn is_available(&self) -> bool {
        let available = glow::QUERY_RESULT_AVAILABLE;
        // SAFETY: the query is alive.
        unsafe { self.gpu.raw().get_query_parameter_u32(self.handle, available) != 0 }
    }

    /// Waits, unless the result is available. Nanoseconds overflow 32 bits, so this reads 64.
    pub fn result(&self) -> u64 {
        // SAFETY: the query is alive.
        unsafe { self.gpu.raw().get_query_parameter_u64(self.handle, glow::QUERY_RESULT) }
    }

    fn label_once(&self) {
        if let Some(label) = self.label.take() {
            self.gpu.label(glow::QUERY, self.handle.0, label);
        }
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        // SAFETY: this is the query's only owner.
        unsafe { self.gpu.raw().delete_query(self.handle) };
    }
}
