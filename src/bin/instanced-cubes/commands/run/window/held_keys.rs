//! Hands the window's messages to the player, and tells it how long each key has been held.

use super::controls::{Message, Stroke};
use crate::{
    commands::run::player::Player,
    layout::MAX_FRAME_SIDE,
    scenes::{Input, Key},
};
use anyhow::Result;
use glam::UVec2;
use std::time::Instant;

/// What a tap counts as, however brief.
const TAP_SECONDS: f32 = 1.0 / 30.0;
/// How many times as fast a flight is with Shift.
const HURRY: f32 = 4.0;

#[derive(Default)]
pub struct HeldKeys {
    /// Each key that is down, and the moment up to which it has been accounted for.
    down: Vec<(Key, Instant)>,
    is_hurried: bool,
}

impl HeldKeys {
    pub fn deliver(
        &mut self,
        messages: impl Iterator<Item = Message>,
        player: &mut Player,
    ) -> Result<()> {
        for message in messages {
            match message {
                Message::Exit => {}
                Message::Resize(size) => {
                    player.resize(size.clamp(UVec2::ONE, UVec2::splat(MAX_FRAME_SIDE)))
                }
                Message::Hurry(is_hurried) => self.is_hurried = is_hurried,
                Message::Input(input) => player.input(input)?,
                Message::Press(Stroke { command, flight, at }) => {
                    let key =
                        if player.is_flying() { flight.or(command) } else { command.or(flight) };
                    if let Some(key) = key {
                        player.input(Input::Press(key))?;
                        player.input(self.hold(key, TAP_SECONDS))?;
                        self.down.push((key, at));
                    }
                }
                Message::Release(Stroke { command, flight, at }) => {
                    self.account(at, player)?;
                    self.down.retain(|&(held, _)| ![command, flight].contains(&Some(held)))
                }
            }
        }
        self.account(Instant::now(), player)
    }

    fn account(&mut self, now: Instant, player: &mut Player) -> Result<()> {
        for &(key, since) in &self.down {
            player.input(self.hold(key, (now - since).as_secs_f32()))?;
        }
        self.down.iter_mut().for_each(|(_, since)| *since = now.max(*since));
        Ok(())
    }

    fn hold(&self, key: Key, seconds: f32) -> Input {
        let is_hurried = self.is_hurried && matches!(key, Key::Fly(_));
        Input::Hold(key, if is_hurried { HURRY * seconds } else { seconds })
    }
}
