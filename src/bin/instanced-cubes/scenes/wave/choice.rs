//! Which technique draws a view: the one asked for if it can be right, or else the fastest.

use super::{
    camera::Camera,
    cost,
    grid::{HALF_SIDE, PITCH, TUTORIAL_GRID},
    technique::{Rung, Technique, point_size},
};
use glam::{DVec3, Vec3Swizzles};
use instanced_cubes::gl::Capabilities;

pub struct Situation<'a> {
    pub camera: &'a Camera,
    pub grid: u32,
    /// How far a cube can rise or sink.
    pub reach: f64,
    pub driver: &'a Capabilities,
}

/// Where `points` and `rays` must imitate the rasteriser's rounding: see `shaders/snap.glsl`.
#[derive(Default)]
pub struct Snap {
    pub outline: bool,
    pub shading: bool,
}

impl Situation<'_> {
    pub fn choose(&self, technique: Technique) -> Rung {
        technique.rung().filter(|&rung| self.can_be_right(rung)).unwrap_or_else(|| {
            let rungs = [Rung::Culled, Rung::Faces, Rung::Points, Rung::Rays];
            cost::cheapest(self, rungs.into_iter().filter(|&rung| self.can_be_right(rung)))
        })
    }

    /// The box that holds a square of so many `cells` a side, at any time.
    pub fn slab(&self, cells: u32) -> DVec3 {
        let across = f64::from(cells) * PITCH;
        DVec3::new(across, 2.0 * (self.reach + HALF_SIDE), across)
    }

    /// The macros that `rung`'s shaders are compiled with.
    pub fn defines(&self, rung: Rung) -> Vec<&'static str> {
        let snap = self.snap(rung);
        // Rounding an outline as the rasteriser does needs the very same heights.
        let quick_trig =
            self.driver.software && !matches!(rung, Rung::Tutorial | Rung::Culled) && !snap.outline;
        let all = [
            ("SNAP_OUTLINE", snap.outline),
            ("SNAP_SHADING", snap.shading),
            ("QUICK_TRIG", quick_trig),
        ];
        all.into_iter().filter_map(|(name, on)| on.then_some(name)).collect()
    }

    pub fn snap(&self, rung: Rung) -> Snap {
        if !matches!(rung, Rung::Points | Rung::Rays) {
            return Snap::default();
        }
        let cube_width = self.camera.cube_width();
        let crowded_edges = cube_width < 0.135 || (cube_width >= 0.5 && self.is_grazing());
        // Edges that line up with the pixels all round the same way, so nothing averages out.
        let along_axis = self.camera.forward.xz().abs().min_element() < 1e-3;
        let repeating_edges = cube_width < 1.0 && (along_axis || self.is_flat());
        Snap {
            // The original's own frames are matched to 60 pixels, which outlines alone exceed.
            outline: self.grid <= TUTORIAL_GRID
                || self.is_thin()
                || crowded_edges
                || repeating_edges,
            // A GPU interpolates between the rounded corners, and llvmpipe between the exact ones.
            // That shows once the rounding is a fair part of the width of a cube's rim.
            shading: !self.driver.software && cube_width < if self.is_thin() { 12.0 } else { 5.5 },
        }
    }

    fn is_flat(&self) -> bool {
        self.reach < HALF_SIDE
    }

    /// One line of pixels is a large part of the picture.
    fn is_thin(&self) -> bool {
        self.camera.outline(self.slab(self.grid)).min_element() < 150.0
    }

    /// The tops of the cubes show, but each is a sliver of a pixel.
    fn is_grazing(&self) -> bool {
        self.top_height() < 0.22 && self.top_height() * f64::from(self.grid) > 1.0
    }

    /// The pixels that a cube's top takes on screen, from front to back.
    fn top_height(&self) -> f64 {
        self.camera.cube_width() * self.camera.forward.y.abs()
    }

    /// On a flat field seen from low down, rounding folds the slivers of the tops over each other,
    /// the same way in row after row. Only triangles do likewise.
    fn tops_fold(&self) -> bool {
        let is_low = self.is_thin() || (self.camera.forward.y.abs() < 0.3 && !self.driver.software);
        self.is_flat() && is_low && self.top_height() < 1.0
    }

    fn can_be_right(&self, rung: Rung) -> bool {
        // Far faces show when a cube is cut open, or so squashed that they fold through it.
        let needs_whole_cubes = self.camera.may_cut_cubes(self.grid, self.reach)
            || (self.tops_fold() && self.is_thin());
        // Not far below this width, rounding would move a ray past `snap_slack`.
        let needs_triangles =
            needs_whole_cubes || self.tops_fold() || self.camera.cube_width() < 0.045;
        match rung {
            Rung::Tutorial | Rung::Culled => true,
            Rung::Faces => !needs_whole_cubes,
            Rung::Points => {
                !needs_triangles && point_size(self.camera) <= self.driver.max_point_size.into()
            }
            Rung::Rays => !needs_triangles,
        }
    }
}
