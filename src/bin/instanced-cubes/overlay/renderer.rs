use super::{
    atlas::{self, Atlas},
    canvas::Patch,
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
    /// The card, without its subtitle.
    card: Layer<Card>,
    /// It can hold a count that changes in every frame while the camera moves.
    subtitle: Layer<Card>,
    panel: Layer<Option<Panel>>,
    atlas: Option<Atlas>,
}

/// Painted patches, which are kept until what they show changes.
struct Layer<T> {
    /// The frame's size, and the content.
    shows: Option<(UVec2, T)>,
    patches: Vec<Patch>,
}

impl<T: PartialEq> Layer<T> {
    const EMPTY: Self = Self { shows: None, patches: Vec::new() };

    /// Says whether it was painted again.
    fn update(&mut self, frame: UVec2, content: T, paint: fn(&T, UVec2) -> Vec<Patch>) -> bool {
        let wanted = (frame, content);
        let is_stale = self.shows.as_ref() != Some(&wanted);
        if is_stale {
            self.patches = paint(&wanted.1, frame);
            self.shows = Some(wanted);
        }
        is_stale
    }
}

impl Overlay {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        gpu.add_shaders(SHADERS);
        Ok(Self {
            gpu: gpu.clone(),
            program: Program::new(gpu, Recipe::files("overlay/overlay"))?,
            card: Layer::EMPTY,
            subtitle: Layer::EMPTY,
            panel: Layer::EMPTY,
            atlas: None,
        })
    }

    pub fn draw(&mut self, frame: UVec2, card: Card, panel: Option<&Panel>) -> Result<()> {
        let _pass = self.gpu.pass("overlay");
        let (coverage, panel_area) = (card.coverage, self.panel.patches.first().map(Patch::area));
        self.card.update(frame, Card { subtitle: String::new(), ..card.clone() }, Card::paint);
        let card_changed = self.subtitle.update(frame, card, Card::paint_subtitle);
        let panel_changed = self.panel.update(frame, panel.cloned(), |panel, frame| {
            panel.iter().map(|panel| panel.paint(frame)).collect()
        });
        let panel = self.panel.patches.first();
        let same_layout = !card_changed && panel.map(Patch::area) == panel_area;
        let atlas = match self.atlas.take().filter(|_| same_layout) {
            Some(atlas) => {
                if let Some(panel) = panel.filter(|_| panel_changed) {
                    atlas.replace_last(panel);
                }
                atlas
            }
            None => self.new_atlas(frame, coverage)?,
        };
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
        self.atlas.insert(atlas).draw();
        Ok(())
    }

    fn new_atlas(&self, frame: UVec2, coverage: Coverage) -> Result<Atlas> {
        let ink: Vec<_> = self.card.patches.iter().chain(&self.subtitle.patches).collect();
        let merged;
        let (mut patches, filter) = match coverage {
            Coverage::Ink => (ink, Filter::Nearest),
            Coverage::WholeFrame => {
                merged = atlas::merge(frame, &ink);
                (vec![&merged], Filter::Linear)
            }
        };
        patches.extend(&self.panel.patches);
        Atlas::new(&self.gpu, frame, &patches, filter)
    }
}
