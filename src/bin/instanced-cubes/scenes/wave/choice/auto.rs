//! The rule behind `--technique auto`.
//!
//! It depends on the view and the driver only, never on a timing or the mode, so a picture can be
//! reproduced. To refit a threshold, run `bench --grid 400 --modes instanced` over a range of
//! `--zoom` or `--eye`, and see where two techniques cross.

use crate::scenes::wave::{
    field::{Camera, TUTORIAL_GRID},
    techniques::{Technique, TechniqueChoice, point_size},
};

/// Cubes this many pixels wide are few enough for triangles, whose pixels are the cheapest: on a
/// GPU, and in software.
const FACES_FROM_WIDTH: [f64; 2] = [9.0, 16.0];
/// Down to this width a point for each cube is faster than walking rays: on a GPU, and in
/// software.
const POINTS_FROM_WIDTH: [f64; 2] = [2.0, 7.5];
/// Below this sine of the camera's elevation, most cubes are hidden behind others. Only `rays`
/// never shades those.
const MIN_ELEVATION: f64 = 0.25;
/// Rays that cross fewer cells than this hit within a few dozen steps.
const HORIZON_FROM_CELLS: f64 = 150.0;
/// In a band of fewer rows, walking every ray costs less than the horizon's passes.
const HORIZON_FROM_ROWS: f64 = 40.0;

/// What the choice needs to know of the driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Driver {
    pub is_software: bool,
    pub max_point_size: f64,
}

pub struct ViewMetrics<'a> {
    pub camera: &'a Camera,
    pub grid: u32,
    /// How far a cube can rise or sink.
    pub reach: f64,
    pub driver: Driver,
}

impl ViewMetrics<'_> {
    /// The named technique if it can draw the view, and otherwise the rule's.
    pub fn choose(&self, choice: TechniqueChoice) -> Technique {
        match choice {
            TechniqueChoice::Named(technique) if self.can_draw(technique) => technique,
            _ => self.auto(),
        }
    }

    /// Whether enough pixels have long rays that it pays to find each column's horizon first.
    pub fn needs_horizon(&self) -> bool {
        let run = self.camera.cells_crossed(self.reach).min(self.grid.into());
        let rows =
            self.camera.rows_covered(self.grid, self.reach).min(self.camera.viewport.size.y.into());
        run >= HORIZON_FROM_CELLS && rows >= HORIZON_FROM_ROWS && self.is_low()
    }

    fn is_low(&self) -> bool {
        self.camera.forward.y.abs() < MIN_ELEVATION
    }

    fn auto(&self) -> Technique {
        let (width, is_low) = (self.camera.cube_width(), self.is_low());
        let [faces_from_width, points_from_width] = [FACES_FROM_WIDTH, POINTS_FROM_WIDTH]
            .map(|widths| widths[usize::from(self.driver.is_software)]);
        if !self.can_draw(Technique::Faces) {
            Technique::Culled
        } else if self.grid <= TUTORIAL_GRID || (!is_low && width >= faces_from_width) {
            Technique::Faces
        } else if !is_low && width >= points_from_width {
            Technique::Points
        } else {
            Technique::Rays
        }
    }

    fn can_draw(&self, technique: Technique) -> bool {
        let fits =
            technique != Technique::Points || point_size(self.camera) <= self.driver.max_point_size;
        // A cube that the near plane cuts open shows its far faces.
        technique.draws_whole_cubes() || (fits && !self.camera.may_cut_cubes(self.grid, self.reach))
    }
}

#[cfg(test)]
mod tests {
    use super::{Technique::*, *};
    use crate::{layout, scenes::wave::field::View};
    use glam::DVec3;

    fn chosen(view: View, reach: f64, choice: TechniqueChoice) -> [Technique; 2] {
        [true, false].map(|is_software| {
            let camera = &Camera::new(&view, layout::FRAME, 1);
            let driver = Driver { is_software, max_point_size: 255.0 };
            ViewMetrics { camera, grid: view.grid, reach, driver }.choose(choice)
        })
    }

    #[test]
    fn auto_follows_the_size_of_a_cube_on_software_and_on_hardware() {
        let (usual, low) = (View::TUTORIAL.eye, DVec3::new(27.0, 4.0, -32.0));
        for (grid, zoom, eye, reach, expected) in [
            (25, 1.0, usual, 1.8, [Faces, Faces]),
            (25, 0.01, low, 1.8, [Faces, Faces]),
            (50, 1.0, usual, 1.8, [Points, Faces]),
            (100, 1.0, usual, 1.8, [Rays, Points]),
            (316, 1.0, usual, 1.8, [Rays, Rays]),
            (4096, 0.001, usual, 1.8, [Rays, Rays]),
            (4096, 200.0, usual, 1.8, [Faces, Faces]),
            (4096, 200.0, low, 0.0, [Rays, Rays]),
            (25, 1.0, usual, 100.0, [Culled, Culled]),
        ] {
            let view = View { grid, zoom, eye, ..View::TUTORIAL };
            assert_eq!(chosen(view, reach, TechniqueChoice::Auto), expected, "{view:?}");
        }
    }

    #[test]
    fn a_named_technique_gives_way_only_where_it_cannot_draw() {
        let points = TechniqueChoice::Named(Points);
        assert_eq!(chosen(View { zoom: 0.001, ..View::TUTORIAL }, 0.0, points), [Points; 2]);
        assert_eq!(chosen(View { zoom: 20.0, ..View::TUTORIAL }, 1.8, points), [Faces; 2]);
        assert_eq!(chosen(View::TUTORIAL, 100.0, points), [Culled; 2]);
    }
}
