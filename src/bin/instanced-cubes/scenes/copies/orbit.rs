//! A perspective camera that the pointer turns, moves and zooms about a target.

use crate::scenes::{
    input::{Input, Key},
    turntable::{ZOOM_PER_NOTCH, turned},
};
use glam::{DVec3, Mat4, Vec2};
use instanced_cubes::Camera;
use std::ops::RangeInclusive;

/// An arrow key counts as a drag of this speed.
const PIXELS_PER_SECOND: f32 = 250.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    pub target: DVec3,
    /// Of length 1.
    pub toward_eye: DVec3,
    pub distance: f64,
}

impl Orbit {
    pub fn eye(&self) -> DVec3 {
        self.target + self.toward_eye * self.distance
    }

    pub fn camera(&self, projection: Mat4) -> Camera {
        Camera::looking_to(self.eye(), -self.toward_eye.as_vec3(), projection)
    }

    /// Follows the pointer and the arrow keys. `point_under` finds what a pixel shows, and
    /// `pixel_size` is a pixel's height at a distance of 1.
    pub fn apply(
        &mut self,
        input: Input,
        pixel_size: f64,
        distances: RangeInclusive<f64>,
        point_under: impl FnOnce(Vec2) -> DVec3,
    ) {
        let right = DVec3::Y.cross(self.toward_eye).normalize_or(DVec3::X);
        let pixel = pixel_size * self.distance;
        match input {
            Input::Orbit(pixels) => self.turn(pixels),
            Input::Hold(Key::Left, seconds) => self.turn(Vec2::X * PIXELS_PER_SECOND * seconds),
            Input::Hold(Key::Right, seconds) => {
                self.turn(Vec2::NEG_X * PIXELS_PER_SECOND * seconds)
            }
            Input::Hold(key @ (Key::Up | Key::Down), seconds) => {
                let ahead = DVec3::Y.cross(right) * if key == Key::Up { 1.0 } else { -1.0 };
                self.target += ahead * pixel * f64::from(PIXELS_PER_SECOND * seconds);
            }
            Input::Pan(pixels) => {
                let pixels = pixels.as_dvec2();
                self.target += (self.toward_eye.cross(right) * pixels.y - right * pixels.x) * pixel;
            }
            Input::Zoom { notches, pointer } => {
                // The camera shrinks toward what is under the pointer, which so stays there and is
                // never passed.
                let wanted = self.distance / ZOOM_PER_NOTCH.powf(notches.into());
                let distance = wanted.clamp(*distances.start(), *distances.end());
                self.target = point_under(pointer).lerp(self.target, distance / self.distance);
                self.distance = distance;
            }
            _ => {}
        }
    }

    fn turn(&mut self, pixels: Vec2) {
        // A right-handed camera sees the world mirrored from the wave's left-handed one.
        self.toward_eye = turned(self.toward_eye, pixels * Vec2::new(-1.0, 1.0));
    }
}
