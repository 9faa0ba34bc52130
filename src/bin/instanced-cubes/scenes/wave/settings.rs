use super::{
    field::{Camera, MAX_GRID, Order, Tiles, View},
    techniques::TechniqueChoice,
};
use crate::scenes::{
    input::{Input, Key},
    pointer::{ZOOM_PER_NOTCH, ZOOMS, turned},
};
use glam::{DVec2, UVec2};

pub const DEFAULT_AMPLITUDE: f64 = 1.35;

const AMPLITUDE_STEP: f64 = 0.15;
const MAX_KEYED_AMPLITUDE: f64 = 3.0;
const GRID_STEPS: [u32; 12] = [1, 5, 10, 25, 50, 100, 200, 316, 500, 1000, 2000, MAX_GRID];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub view: View,
    pub amplitude: f64,
    pub technique: TechniqueChoice,
    /// The most bytes of instance data. Below the need, the cubes are drawn one by one.
    pub instance_budget: u64,
    /// Only this many pixels in the middle of the viewport need to be right.
    pub crop: Option<UVec2>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            view: View::TUTORIAL,
            amplitude: DEFAULT_AMPLITUDE,
            technique: TechniqueChoice::Auto,
            instance_budget: u64::MAX,
            crop: None,
        }
    }
}

impl Settings {
    pub fn cube_count(&self) -> u64 {
        u64::from(self.view.grid).pow(2)
    }

    /// About how many cubes the view, or its crop, takes in.
    pub fn cubes_in_view(&self, frame: UVec2) -> usize {
        let camera = self.camera(frame, 1);
        Tiles::in_view(self.view.grid, 1, &camera, self.amplitude.abs(), Order::NearestFirst)
            .count()
    }

    pub fn camera(&self, frame: UVec2, scale: u32) -> Camera {
        let mut camera = Camera::new(&self.view, frame, scale);
        if let Some(crop) = self.crop {
            camera.cull_extent = (crop * scale).as_dvec2() / 2.0 * camera.pixel_size();
        }
        camera
    }

    /// Follows the user's keys and pointer, in a frame of this size.
    pub fn apply(&mut self, input: Input, frame: UVec2) {
        let Self { view, amplitude, technique, .. } = self;
        let camera = Camera::new(view, frame, 1);
        match input {
            Input::Press(Key::Up) => {
                *amplitude = (*amplitude + AMPLITUDE_STEP).min(MAX_KEYED_AMPLITUDE)
            }
            Input::Press(Key::Down) => *amplitude = (*amplitude - AMPLITUDE_STEP).max(0.0),
            Input::Press(key @ (Key::Left | Key::Right)) => {
                let grid = match key {
                    Key::Left => GRID_STEPS.into_iter().rfind(|&grid| grid < view.grid),
                    _ => GRID_STEPS.into_iter().find(|&grid| grid > view.grid),
                };
                let grid = grid.unwrap_or(view.grid);
                // The same part of the field stays in view.
                view.target *= f64::from(grid) / f64::from(view.grid);
                view.grid = grid;
            }
            Input::Press(Key::Technique) => *technique = technique.next(),
            Input::Orbit(pixels) => view.eye = turned(-view.forward(), pixels),
            Input::Pan(pixels) => {
                view.pan(camera.world_offset(pixels.as_dvec2() * DVec2::new(-1.0, 1.0)))
            }
            Input::Zoom { notches, pointer } => {
                let wanted = view.zoom * ZOOM_PER_NOTCH.powf(notches.into());
                let zoom = wanted.clamp(*ZOOMS.start(), *ZOOMS.end());
                // What is under the pointer stays there.
                let pointer =
                    DVec2::new(pointer.x.into(), f64::from(frame.y) - f64::from(pointer.y));
                let to_pointer = camera.world_offset(pointer - camera.viewport_centre());
                view.pan(to_pointer * (1.0 - view.zoom / zoom));
                view.zoom = zoom;
            }
            _ => {}
        }
    }
}
