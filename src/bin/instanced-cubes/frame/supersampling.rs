//! Anti-aliasing for any scene: draw it larger, and average the samples down.
//!
//! Multisampling would shade each pixel once, which smooths no edge that a ray cast finds, and
//! OpenGL 3.3 promises only four samples of it.

use anyhow::{Result, ensure};
use glam::UVec2;
use instanced_cubes::{Gpu, gl::Target};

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
                && size.max_element() <= gpu.capabilities().max_target_side
                && size.as_u64vec2().element_product() <= MAX_SAMPLES_IN_A_FRAME
        };
        Self::ALL.into_iter().rfind(fits).unwrap_or(Self::One)
    }

    pub fn require_fit(self, gpu: &Gpu, frame: UVec2) -> Result<()> {
        let (most, UVec2 { x, y }) = (self.limited(gpu, frame), frame);
        ensure!(most == self, "a {x}x{y} frame can have at most --samples {} here", most.name());
        Ok(())
    }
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
    /// Readies the frame that the scene is drawn into, if it is not the final one. That takes
    /// several samples, or reversed depth that `destination` lacks, as a window does.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        destination: Option<&Target>,
        frame: UVec2,
        samples: Samples,
        reversed_depth: bool,
    ) -> Result<Option<&Target>> {
        self.is_supersampled = samples != Samples::One;
        let needs_copy = !self.is_supersampled
            && reversed_depth
            && !destination.is_some_and(Target::has_reversed_depth);
        let sizes =
            (u32::from(!needs_copy)..=samples as u32).rev().map(|halvings| frame << halvings);
        if !sizes.clone().eq(self.targets.iter().map(Target::size)) {
            self.targets.clear();
            let create = if reversed_depth { Target::with_reversed_depth } else { Target::new };
            self.targets = sizes.map(|size| create(gpu, size)).collect::<Result<_, _>>()?;
        }
        Ok(self.targets.first())
    }

    /// Averages the scene into `destination`, or else the window, and leaves that bound.
    pub fn resolve(&self, gpu: &Gpu, destination: Option<&Target>) {
        for (level, target) in self.targets.iter().enumerate() {
            let _pass = gpu.pass("resolve");
            let next = self.targets.get(level + 1).or(destination);
            if self.is_supersampled { target.downsample(next) } else { target.copy_to(next) }
        }
    }
}
