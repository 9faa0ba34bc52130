use super::{
    atlas::{self, Atlas},
    card::{Card, Coverage},
    panel::Panel,
};
use glam::UVec2;
use instanced_cubes::{
    Gpu, Result,
    gl::{Cull, Depth, Filter, Program, Recipe},
};

pub const SHADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/overlay_shaders.rs"));

pub struct Overlay {
    gpu: Gpu,
    program: Program,
    painted: Option<Painted>,
}

/// The atlas, and what it shows. Only what differs is painted again.
struct Painted {
    atlas: Atlas,
    frame: UVec2,
    card: Card,
    panel: Option<Panel>,
}

impl Overlay {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        gpu.add_shaders(SHADERS);
        let program = Program::new(gpu, Recipe::files("overlay/overlay"))?;
        Ok(Self { gpu: gpu.clone(), program, painted: None })
    }

    pub fn draw(&mut self, frame: UVec2, card: Card, panel: Option<&Panel>) -> Result<()> {
        let _pass = self.gpu.pass("overlay");
        let same_layout = |painted: &Painted| {
            (painted.frame, &painted.card) == (frame, &card)
                && painted.panel.as_ref().map(Panel::size) == panel.map(Panel::size)
        };
        let mut painted = match self.painted.take().filter(same_layout) {
            Some(painted) => painted,
            None => self.paint(frame, card, panel)?,
        };
        if let Some(panel) = panel.filter(|&panel| painted.panel.as_ref() != Some(panel)) {
            painted.atlas.replace_last(&panel.paint(frame));
            painted.panel = Some(panel.clone());
        }
        // softpipe blends with the unrounded colours of whichever tiles it still has cached, so
        // the two modes would differ. A flush rounds them all.
        if self.gpu.capabilities().renderer == "softpipe" {
            self.gpu.flush();
        }
        self.gpu.viewport(frame.into());
        self.gpu.depth(Depth::Off);
        self.gpu.blend(true);
        self.gpu.cull(Cull::NONE);
        self.program.bind();
        self.painted.insert(painted).atlas.draw();
        Ok(())
    }

    fn paint(&self, frame: UVec2, card: Card, panel: Option<&Panel>) -> Result<Painted> {
        let ink = card.paint(frame);
        let (mut patches, filter) = match card.coverage {
            Coverage::Ink => (ink, Filter::Nearest),
            Coverage::WholeFrame => (vec![atlas::merge(frame, &ink)], Filter::Linear),
        };
        patches.extend(panel.map(|panel| panel.paint(frame)));
        let atlas = Atlas::new(&self.gpu, frame, &patches, filter)?;
        Ok(Painted { atlas, frame, card, panel: panel.cloned() })
    }
}
