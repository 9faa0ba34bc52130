//! Anti-aliasing for any scene: draw it larger, and average the samples down.
//!
//! Multisampling would shade each pixel once, which smooths no edge that a ray cast finds, and
//! OpenGL 3.3 promises only four samples of it.
//!
//! A long frame's samples may not fit the driver's longest target. It is then drawn in two tiles.

use anyhow::{Result, ensure};
use glam::{BVec2, UVec2};
use instanced_cubes::{
    Gpu,
    gl::{Rect, Target},
};

/// With depth, this many samples take 2 GiB.
const MAX_SAMPLES_IN_A_FRAME: u64 = 1 << 28;
/// Frames over 4096 by 4096 pixels have one sample unless more are asked for.
const MAX_DEFAULT_PIXELS: u64 = 1 << 24;

/// Samples for each pixel, on a square grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Samples {
    One,
    Four,
    Sixteen,
}

impl Samples {
    pub const ALL: [Self; 3] = [Self::One, Self::Four, Self::Sixteen];

    /// Four, where that is cheap.
    pub fn default_for(gpu: &Gpu, frame: UVec2) -> Self {
        let is_large = frame.as_u64vec2().element_product() > MAX_DEFAULT_PIXELS;
        if gpu.capabilities().software || is_large { Self::One } else { Self::Four }
    }

    pub fn name(self) -> &'static str {
        ["1", "4", "16"][self as usize]
    }

    pub fn per_side(self) -> u32 {
        1 << self as u32
    }

    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// These, or as many as a frame of this size can have.
    pub fn limited(self, gpu: &Gpu, frame: UVec2) -> Self {
        let fits = |samples: &Self| {
            let size = frame * samples.per_side();
            *samples <= self
                && samples.fit_one_target(gpu, half(frame))
                && size.as_u64vec2().element_product() <= MAX_SAMPLES_IN_A_FRAME
        };
        Self::ALL.into_iter().rfind(fits).unwrap_or(Self::One)
    }

    pub fn fit_one_target(self, gpu: &Gpu, frame: UVec2) -> bool {
        frame.max_element() * self.per_side() <= gpu.capabilities().max_target_side
    }

    /// The parts of a frame that are drawn in turn: the whole, or the halves of a side that is too
    /// long. They are of one size, so the halves of an odd side overlap.
    pub fn tiles(self, gpu: &Gpu, frame: UVec2) -> impl Iterator<Item = Rect> + use<> {
        let max_side = gpu.capabilities().max_target_side / self.per_side();
        let is_halved = frame.cmpgt(UVec2::splat(max_side)) & BVec2::splat(self != Self::One);
        let size = UVec2::select(is_halved, half(frame), frame);
        let last = UVec2::from(is_halved);
        let corners = (0..=last.y).flat_map(move |y| (0..=last.x).map(move |x| UVec2::new(x, y)));
        corners.map(move |corner| Rect { origin: corner * (frame - size), size })
    }

    pub fn require_fit(self, gpu: &Gpu, frame: UVec2) -> Result<()> {
        let (max, UVec2 { x, y }) = (self.limited(gpu, frame), frame);
        ensure!(max == self, "a {x}x{y} frame can have at most --samples {} here", max.name());
        Ok(())
    }
}

fn half(frame: UVec2) -> UVec2 {
    (frame + 1) / 2
}

/// The targets between a scene and the final frame.
#[derive(Default)]
pub struct Supersampler {
    /// The one that the scene is drawn into first, and then each half the size of the one before.
    /// With one sample there is at most one, of the frame's size.
    targets: Vec<Target>,
    is_supersampled: bool,
}

impl Supersampler {
    /// The offscreen target to draw the scene into, if it needs one. It does for several samples,
    /// and for reversed depth if `destination` lacks that, as a window does.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        destination: Option<&Target>,
        tile: UVec2,
        samples: Samples,
        reversed_depth: bool,
    ) -> Result<Option<&Target>> {
        self.is_supersampled = samples != Samples::One;
        let needs_copy = !self.is_supersampled
            && reversed_depth
            && !destination.is_some_and(Target::has_reversed_depth);
        let sizes =
            (u32::from(!needs_copy)..=samples as u32).rev().map(|halvings| tile << halvings);
        if !sizes.clone().eq(self.targets.iter().map(Target::size)) {
            self.targets.clear();
            let create = if reversed_depth { Target::with_reversed_depth } else { Target::new };
            self.targets = sizes.map(|size| create(gpu, size)).collect::<Result<_, _>>()?;
        }
        Ok(self.targets.first())
    }

    /// Averages the scene into `destination` or the window, at `origin`, and leaves that bound.
    pub fn resolve(&self, gpu: &Gpu, destination: Option<&Target>, origin: UVec2) {
        for (level, target) in self.targets.iter().enumerate() {
            let _pass = gpu.pass("resolve");
            match self.targets.get(level + 1) {
                Some(next) => target.downsample(Some(next)),
                None if self.is_supersampled => target.downsample_at(destination, origin),
                None => target.copy_to(destination),
            }
        }
    }
}
