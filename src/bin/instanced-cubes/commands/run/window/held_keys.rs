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
const BOOST_FACTOR: f32 = 4.0;

#[derive(Default)]
pub struct HeldKeys {
    /// Each key that is down, and the moment up to which it has been reported to the player.
    down: Vec<(Key, Instant)>,
    is_boosted: bool,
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
                Message::Boost(is_boosted) => self.is_boosted = is_boosted,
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
                    self.report_held(at, player)?;
                    self.down.retain(|&(held, _)| ![command, flight].contains(&Some(held)))
                }
            }
        }
        self.report_held(Instant::now(), player)
    }

    fn report_held(&mut self, now: Instant, player: &mut Player) -> Result<()> {
        for &(key, since) in &self.down {
            player.input(self.hold(key, (now - since).as_secs_f32()))?;
        }
        self.down.iter_mut().for_each(|(_, since)| *since = now.max(*since));
        Ok(())
    }

    fn hold(&self, key: Key, seconds: f32) -> Input {
        let is_boosted = self.is_boosted && matches!(key, Key::Fly(_));
        Input::Hold(key, if is_boosted { BOOST_FACTOR * seconds } else { seconds })
    }
}
