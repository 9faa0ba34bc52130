//! The one [`Scene`] behind every arrangement of copies.

use super::{template::Template, world::Copies};
use crate::{
    overlay::Card,
    scenes::{
        flags::Flag,
        input::Input,
        scene::{DrawRequest, Drawn, Mode, Scene},
    },
};
use anyhow::Result;
use instanced_cubes::{Camera, gl::query::Frame};
use std::path::PathBuf;

/// How the copies stand and move, and how they are seen.
pub trait Arrangement {
    /// Readies the copies for a frame, and returns its camera. The time may be beyond the period.
    fn prepare(&mut self, copies: &mut Copies, request: &DrawRequest) -> Result<Camera>;

    fn input(&mut self, _: &mut Copies, _: Input) -> Result<()> {
        Ok(())
    }

    /// The flags that give what its own keys have changed.
    fn changed_flags(&self, _: &Copies) -> Vec<Flag> {
        Vec::new()
    }

    fn card(&self, copies: &Copies) -> Card;

    /// The seconds after which it repeats.
    fn period(&self) -> f64;

    fn is_still(&self) -> bool {
        false
    }

    /// What to print once the first frame is drawn.
    fn summary(&self, _: &Copies) -> Option<String> {
        None
    }
}

pub struct CopiesScene<A> {
    copies: Copies,
    arrangement: A,
    has_drawn: bool,
}

impl<A> CopiesScene<A> {
    pub fn new(mut copies: Copies, arrangement: A) -> Self {
        copies.templates.iter_mut().for_each(Template::forget_parts);
        Self { copies, arrangement, has_drawn: false }
    }
}

impl<A: Arrangement> Scene for CopiesScene<A> {
    fn draw(&mut self, frame: &mut Frame, request: &DrawRequest) -> Result<Option<Drawn>> {
        let camera = self.arrangement.prepare(&mut self.copies, request)?;
        // A vertex hook's time is a float, which a long run would round.
        let request = &DrawRequest { time: request.time.rem_euclid(self.period()), ..*request };
        let drawn = self.copies.draw(frame, request, camera)?;
        if !std::mem::replace(&mut self.has_drawn, true) {
            self.copies.notice = self.arrangement.summary(&self.copies);
        }
        Ok(drawn)
    }

    fn card(&self, _: Mode) -> Card {
        self.copies.adapt(self.arrangement.card(&self.copies))
    }

    fn period(&self) -> f64 {
        self.arrangement.period()
    }

    fn is_still(&self) -> bool {
        self.arrangement.is_still()
    }

    fn key_help(&self) -> &'static [&'static str] {
        const LEVELS: &str = "L  levels of detail    C  colour them";
        match self.is_flying() {
            true => &[
                LEVELS,
                "W A S D Q E  move    SHIFT  faster",
                "DRAG  look    WHEEL  speed    F  stop",
            ],
            false => {
                &[LEVELS, "DRAG  orbit    RIGHT DRAG  pan", "WHEEL  zoom    CLICK  pick    F  fly"]
            }
        }
    }

    fn is_flying(&self) -> bool {
        self.copies.navigator.is_flying
    }

    fn changed_flags(&self) -> Option<Vec<Flag>> {
        let mut flags = self.copies.navigator.changed_flags();
        flags.extend(self.arrangement.changed_flags(&self.copies));
        flags.extend((self.copies.scene.lod_error() == 0.0).then(|| Flag::new("lod-error", 0)));
        Some(flags)
    }

    fn input(&mut self, input: Input) -> Result<()> {
        self.arrangement.input(&mut self.copies, input)?;
        self.copies.input(input)
    }

    fn explanation(&self) -> Result<String> {
        self.copies.explanation()
    }

    fn object_count(&self) -> Option<u64> {
        Some(self.copies.count.into())
    }

    fn input_files(&self) -> &[PathBuf] {
        &self.copies.templates[0].files
    }

    fn warnings(&self) -> &[String] {
        &self.copies.templates[0].warnings
    }

    fn take_notice(&mut self) -> Option<String> {
        self.copies.notice.take()
    }
}
