//! The drawing thread.

use super::{HEARTBEAT, controls::Message, without_a_window};
use crate::{
    app::{RunOptions, journal::Journal, player::Player},
    cli::values::MAX_FRAME_SIDE,
    driver::Driver,
    interrupt::Interrupt,
    scenes::{Input, Key},
};
use anyhow::Result;
use glam::UVec2;
use instanced_cubes::context::{GlWindow, WindowSurface};
use std::{
    cell::RefCell,
    sync::mpsc::Receiver,
    thread,
    time::{Duration, Instant},
};

/// A frame that has taken this long is given up when a key is pressed.
const SLOW_FRAME: Duration = Duration::from_millis(250);

pub struct RenderLoop {
    pub options: RunOptions,
    pub driver: Driver,
    pub journal: Journal,
    pub interrupt: Interrupt,
    pub messages: Receiver<Message>,
    pub refresh_hz: f64,
}

impl RenderLoop {
    pub fn run(self, window: GlWindow) -> Result<()> {
        let (gpu, surface) = window.make_current(self.driver.sink()).map_err(without_a_window)?;
        self.driver.run_on(&gpu, |shaders| {
            let mut player = Player::new(&gpu, shaders, &self.options, self.journal.clone())?;
            player.input(Input::Press(Key::Figures))?;
            self.draw_until_stopped(&mut player, &surface)?;
            player.finish()?;
            self.journal.conclude()
        })
    }

    fn draw_until_stopped(&self, player: &mut Player, surface: &WindowSurface) -> Result<()> {
        let shortest_frame = self.shortest_frame(surface);
        let limit = self.options.frames.filter(|&frames| frames > 0);
        let mut inputs = Inputs { size: surface.size(), held: Vec::new() };
        let unread = RefCell::new(Vec::new());
        let mut due = Instant::now();

        while Some(player.frames_issued()) != limit {
            // Read first: keys pressed just before Esc still count.
            let stopping = self.interrupt.is_raised();
            inputs.deliver(unread.take().into_iter().chain(self.messages.try_iter()), player)?;
            if stopping {
                break;
            }

            let started = Instant::now();
            let give_up = || {
                let mut unread = unread.borrow_mut();
                unread.extend(self.messages.try_iter());
                let key_waits =
                    unread.iter().any(|message| matches!(message, Message::Input(Input::Press(_))));
                self.interrupt.is_raised() || (key_waits && started.elapsed() > SLOW_FRAME)
            };
            let size = inputs.size.clamp(UVec2::ONE, UVec2::splat(MAX_FRAME_SIDE));
            if player.render(size, &give_up)? {
                self.present(surface)?;
            }
            player.collect()?;

            due = (due + shortest_frame).max(Instant::now());
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    /// A window that another program destroys fails here before the event thread hears of it.
    /// That is a way of closing it, and no error.
    fn present(&self, surface: &WindowSurface) -> Result<()> {
        surface.present().or_else(|error| {
            thread::sleep(4 * HEARTBEAT);
            if self.interrupt.is_raised() { Ok(()) } else { Err(error.into()) }
        })
    }

    /// Sets vsync, and returns how fast the loop may run by its own timer.
    fn shortest_frame(&self, surface: &WindowSurface) -> Duration {
        let wanted = !self.options.no_vsync;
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

struct Inputs {
    size: UVec2,
    /// The keys that are down, and the moment up to which each has been accounted for.
    held: Vec<(Key, Instant)>,
}

impl Inputs {
    fn deliver(
        &mut self,
        messages: impl Iterator<Item = Message>,
        player: &mut Player,
    ) -> Result<()> {
        /// What a tap counts as, however brief.
        const TAP_SECONDS: f32 = 1.0 / 30.0;
        for message in messages {
            match message {
                Message::Resize(size) => self.size = size,
                Message::Release(key) => self.held.retain(|&(held, _)| held != key),
                Message::Input(input) => {
                    player.input(input)?;
                    if let Input::Press(key) = input {
                        player.input(Input::Hold(key, TAP_SECONDS))?;
                        self.held.push((key, Instant::now()));
                    }
                }
            }
        }
        for (key, since) in &mut self.held {
            let seconds = std::mem::replace(since, Instant::now()).elapsed().as_secs_f32();
            player.input(Input::Hold(*key, seconds))?;
        }
        Ok(())
    }
}
