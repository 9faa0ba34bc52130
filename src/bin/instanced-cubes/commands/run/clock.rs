use std::time::Instant;

/// The scene's time in seconds.
#[derive(Clone, Copy)]
pub struct Clock {
    /// The time when it was last started or paused.
    base: f64,
    running_since: Option<Instant>,
}

impl Clock {
    /// Paused at `held`, or else running from 0.
    pub fn new(held: Option<f64>) -> Self {
        Self { base: held.unwrap_or(0.0), running_since: held.is_none().then(Instant::now) }
    }

    pub fn now(&self) -> f64 {
        self.base + self.running_since.map_or(0.0, |since| since.elapsed().as_secs_f64())
    }

    pub fn toggle_pause(&mut self) {
        self.base = self.now();
        self.running_since = self.running_since.is_none().then(Instant::now);
    }
}
