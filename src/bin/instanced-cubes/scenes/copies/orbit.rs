//! A perspective camera as a target and a place around it, and the ways in which it can move.

use crate::scenes::{input::Direction, pointer::turned};
use glam::{DVec3, Mat4, Vec2};
use instanced_cubes::Camera;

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

    pub fn right(&self) -> DVec3 {
        DVec3::Y.cross(self.toward_eye).normalize_or(DVec3::X)
    }

    /// Of length 1.
    pub fn along(&self, direction: Direction) -> DVec3 {
        match direction {
            Direction::Forward => -self.toward_eye,
            Direction::Back => self.toward_eye,
            Direction::Left => -self.right(),
            Direction::Right => self.right(),
            Direction::Up => DVec3::Y,
            Direction::Down => DVec3::NEG_Y,
        }
    }

    pub fn moved(self, by: DVec3) -> Self {
        Self { target: self.target + by, ..self }
    }

    pub fn with_eye_at(self, eye: DVec3) -> Self {
        Self { target: eye - self.toward_eye * self.distance, ..self }
    }

    /// The same picture, with the target at another distance.
    pub fn refocused(self, distance: f64) -> Self {
        Self { distance, ..self }.with_eye_at(self.eye())
    }

    /// About the target, by a drag of so many `pixels`.
    pub fn turned(self, pixels: Vec2) -> Self {
        // A right-handed camera sees the world mirrored from the wave's left-handed one.
        Self { toward_eye: turned(self.toward_eye, pixels * Vec2::new(-1.0, 1.0)), ..self }
    }

    /// Shrunk or grown about `point`, which therefore stays where it is on screen.
    pub fn zoomed(self, point: DVec3, distance: f64) -> Self {
        Self { target: point.lerp(self.target, distance / self.distance), distance, ..self }
    }
}
