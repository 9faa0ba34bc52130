use crate::{image_diff, layout, quartiles::Quartiles, scenes::Mode, text::grouped};
use glam::UVec2;
use instanced_cubes::Picture;

/// The left, top, right and bottom of each thing that the original's overlay paints. Its text is
/// rasterised differently from ours, and two labels name bgfx.
const ORIGINALS_OVERLAY: [[u32; 4]; 6] = [
    [44, 36, 286, 64],
    [44, 78, 640, 124],
    [45, 136, 498, 160],
    [1038, 40, 1235, 82],
    [46, 728, 1235, 733],
    [46, 750, 1235, 772],
];

/// How many pixels may be more than one level apart.
#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    Pixels(u64),
    /// Of the pixels that are not background.
    Percent(f64),
}

pub struct Comparison {
    pub names: [String; 2],
    pub pairs: Vec<Pair>,
    /// Each side's milliseconds for a frame.
    pub timings: Vec<(Mode, [Quartiles; 2])>,
    pub renderers: Option<Renderers>,
}

/// The original always draws in a window. Our pictures are drawn without one.
pub struct Renderers {
    pub window: String,
    pub our_pictures: String,
}

impl Comparison {
    pub fn matches(&self) -> bool {
        self.pairs.iter().all(|pair| pair.fault().is_none())
    }
}

pub struct Pair {
    pub case: String,
    pub pictures: [Picture; 2],
    pub draws: Option<[u64; 2]>,
    pub masks_overlay: bool,
    /// `None` if the sizes differ.
    pub differing_pixels: Option<u64>,
    pub covered_pixels: u64,
    pub allowed_pixels: u64,
}

impl Pair {
    pub fn new(
        case: String,
        pictures: [Picture; 2],
        draws: Option<[u64; 2]>,
        tolerance: Tolerance,
    ) -> Self {
        let masks_overlay = pictures.iter().any(has_overlay);
        let mut pair = Self {
            case,
            pictures,
            draws,
            masks_overlay,
            differing_pixels: None,
            covered_pixels: 0,
            allowed_pixels: 0,
        };
        let [a, b] = &pair.pictures;
        pair.covered_pixels = pair.covered(a);
        if a.size() == b.size() {
            pair.differing_pixels = Some(pair.count(a.size(), |x, y| pair.differs_at(x, y)));
        }
        pair.allowed_pixels = match tolerance {
            Tolerance::Pixels(pixels) => pixels,
            Tolerance::Percent(percent) => (pair.covered_pixels as f64 * percent / 100.0) as u64,
        };
        pair
    }

    /// The first picture, with the differences marked. `None` if the sizes differ.
    pub fn diff(&self) -> Option<Picture> {
        let differs = |x, y| !self.is_masked(x, y) && self.differs_at(x, y);
        self.differing_pixels.map(|_| image_diff::marked(&self.pictures[0], differs))
    }

    /// Why the two do not match.
    pub fn fault(&self) -> Option<String> {
        let [a, b] = self.pictures.each_ref().map(Picture::size);
        Some(match self.differing_pixels {
            None => format!("one is {}x{} and the other {}x{}", a.x, a.y, b.x, b.y),
            Some(_) if self.pictures.iter().any(is_blank) => "a scene is blank".into(),
            Some(pixels) if pixels > self.allowed_pixels => {
                format!("over {} pixels differ", grouped(self.allowed_pixels))
            }
            Some(_) if self.draws.is_some_and(|[a, b]| a != b) => "the draws differ".into(),
            Some(_) => return None,
        })
    }

    fn is_masked(&self, x: u32, y: u32) -> bool {
        let holds = |&[left, top, right, bottom]: &[u32; 4]| {
            (left..right).contains(&x) && (top..bottom).contains(&y)
        };
        self.masks_overlay && ORIGINALS_OVERLAY.iter().any(holds)
    }

    fn differs_at(&self, x: u32, y: u32) -> bool {
        image_diff::distance(self.pictures[0].pixel(x, y), self.pictures[1].pixel(x, y)) > 1
    }

    /// The top-left pixel is taken for the background.
    fn covered(&self, picture: &Picture) -> u64 {
        self.count(picture.size(), |x, y| picture.pixel(x, y) != picture.pixel(0, 0))
    }

    fn count(&self, size: UVec2, holds: impl Fn(u32, u32) -> bool) -> u64 {
        let all = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
        all.filter(|&(x, y)| holds(x, y) && !self.is_masked(x, y)).count() as u64
    }
}

/// Whether it has a title card, of any size, which is known by the colour of its bar.
fn has_card(picture: &Picture) -> bool {
    let bar = (50.0 * layout::overlay_scale(picture.size())) as u32;
    image_diff::distance(picture.pixel(bar, bar), [0x6e, 0xe7, 0xdc, 0xff]) <= 1
}

fn has_overlay(picture: &Picture) -> bool {
    picture.size() == layout::FRAME && has_card(picture)
}

/// All one colour, but for a card.
fn is_blank(picture: &Picture) -> bool {
    if !has_card(picture) {
        return image_diff::is_one_color(picture);
    }
    // The subtitle reaches into the top fourteenth of the scene.
    let mut scene = layout::scene_viewport(picture.size());
    scene.size.y -= scene.size.y / 14;
    image_diff::is_one_color(&image_diff::crop(picture, scene))
}
