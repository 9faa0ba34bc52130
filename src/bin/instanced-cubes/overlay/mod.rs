//! The title card and the live figures, in one blended draw.

mod canvas;
mod card;
mod figures;
mod sheet;

pub use card::{Card, Coverage};

use crate::stage::Report;
use figures::Figures;
use glam::UVec2;
use instanced_cubes::{
    Gpu, Result,
    gl::{Cull, Depth, Filter, Program, Recipe},
};
use sheet::Sheet;

pub struct Overlay {
    gpu: Gpu,
    program: Program,
    figures: Option<Figures>,
    /// The card is painted again only when it or the frame's size changes.
    painted: Option<(Sheet, Card, UVec2)>,
}

impl Overlay {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let program = Program::new(gpu, Recipe::files("overlay"))?;
        Ok(Self { gpu: gpu.clone(), program, figures: None, painted: None })
    }

    pub fn toggle_figures(&mut self) {
        self.figures = self.figures.is_none().then(Figures::default);
        self.painted = None;
    }

    pub fn note_report(&mut self, report: Report) {
        if let Some(figures) = &mut self.figures {
            figures.note_report(report);
        }
    }

    pub fn draw(&mut self, frame: UVec2, card: Card) -> Result<()> {
        let _pass = self.gpu.pass("overlay");
        let sheet = match self.painted.take() {
            Some((sheet, painted, size)) if painted == card && size == frame => sheet,
            _ => self.paint(frame, &card)?,
        };
        if let Some(figures) = &mut self.figures {
            figures.note_frame();
            if figures.is_stale() {
                sheet.replace_last(&figures.paint(frame, &card));
            }
        }
        self.gpu.viewport(frame.into());
        self.gpu.depth(Depth::Off);
        self.gpu.blend(true);
        self.gpu.cull(Cull::NONE);
        self.program.bind();
        sheet.draw();
        self.painted = Some((sheet, card, frame));
        Ok(())
    }

    fn paint(&mut self, frame: UVec2, card: &Card) -> Result<Sheet> {
        let ink = card.paint(frame);
        let (mut patches, filter) = match card.coverage {
            Coverage::Ink => (ink, Filter::Nearest),
            Coverage::WholeFrame => (vec![sheet::merge(frame, &ink)], Filter::Linear),
        };
        patches.extend(self.figures.as_mut().map(|figures| figures.paint(frame, card)));
        Sheet::new(&self.gpu, frame, &patches, filter)
    }
}
