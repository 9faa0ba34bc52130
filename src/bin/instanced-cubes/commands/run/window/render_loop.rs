//! The drawing thread.

use super::{
    controls::{Message, Stroke},
    held_keys::HeldKeys,
};
use crate::commands::run::{
    context::RunContext,
    player::{Player, SLOW_FRAME},
};
use anyhow::{Result, anyhow};
use instanced_cubes::context::{GlWindow, WindowSurface};
use std::{
    cell::RefCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::Receiver,
    },
    thread,
    time::{Duration, Instant},
};

/// How often the event thread looks for a signal, or for the end of the drawing thread.
pub const POLL_INTERVAL: Duration = Duration::from_millis(15);

pub fn without_a_window(error: instanced_cubes::Error) -> anyhow::Error {
    anyhow!(
        "{error}; to run without a window, add --screenshot wave.png or --headless --frames 100"
    )
}

pub struct RenderLoop {
    pub context: RunContext,
    pub messages: Receiver<Message>,
    /// Raised after each frame, for the event thread to lower.
    pub frame_shown: Arc<AtomicBool>,
    pub refresh_hz: f64,
}

impl RenderLoop {
    pub fn run(self, window: GlWindow) -> Result<()> {
        let RunContext { session, results, .. } = &self.context;
        let (gpu, surface) = window.make_current(session.sink()).map_err(without_a_window)?;
        session.run_on(&gpu, |shaders| {
            let mut player = Player::new(&gpu, &self.context, None, shaders)?;
            self.draw_until_stopped(&mut player, &surface)?;
            player.finish()?;
            results.conclude(None)
        })
    }

    fn draw_until_stopped(&self, player: &mut Player, surface: &WindowSurface) -> Result<()> {
        let RunContext { options, results, interrupt, .. } = &self.context;
        let shortest_frame = self.shortest_frame(surface);
        let limit = options.frames.filter(|&frames| frames > 0);
        results.plan(limit);
        let mut held_keys = HeldKeys::default();
        let unread = RefCell::new(vec![Message::Resize(surface.size())]);
        let mut due = Instant::now();

        while Some(player.frames_issued()) != limit {
            // Read first: keys pressed just before Esc still count.
            let stopping = interrupt.is_raised();
            held_keys.deliver(unread.take().into_iter().chain(self.messages.try_iter()), player)?;
            if stopping {
                break;
            }

            let started = Instant::now();
            let is_cancelled = || {
                let mut unread = unread.borrow_mut();
                unread.extend(self.messages.try_iter());
                let key_waits = unread.iter().any(|message| {
                    matches!(message, Message::Press(Stroke { command: Some(_), .. }))
                });
                interrupt.is_raised() || (key_waits && started.elapsed() > SLOW_FRAME)
            };
            if player.render(&is_cancelled)? {
                self.present(surface)?;
                self.frame_shown.store(true, Relaxed);
                due = (due + shortest_frame).max(Instant::now());
                thread::sleep(due.saturating_duration_since(Instant::now()));
                player.end_frame();
            }
            player.collect()?;
        }
        Ok(())
    }

    /// A window that another program destroys fails here before the event thread hears of it.
    /// That is a way of closing it, and no error.
    fn present(&self, surface: &WindowSurface) -> Result<()> {
        surface.present().or_else(|error| {
            thread::sleep(4 * POLL_INTERVAL);
            if self.context.interrupt.is_raised() { Ok(()) } else { Err(error.into()) }
        })
    }

    /// Sets vsync, and returns how fast the loop may run by its own timer.
    fn shortest_frame(&self, surface: &WindowSurface) -> Duration {
        let wanted = self.context.options.vsync;
        let refresh = Duration::from_secs_f64(self.refresh_hz.recip());
        match (wanted, surface.set_vsync(wanted)) {
            (false, _) => Duration::ZERO,
            (true, false) => refresh,
            // Xvfb agrees to wait and then does not, nor may a hidden window's swaps. This
            // stays just clear of swaps that do wait.
            (true, true) => refresh.mul_f64(0.98),
        }
    }
}
