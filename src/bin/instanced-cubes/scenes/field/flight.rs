//! The camera: on a closed loop, until the user takes it over.

use super::{shapes::GUST_SECONDS, terrain::Terrain};
use crate::scenes::{
    copies::{Copies, CopiesSettings, Orbit},
    input::{Input, Key},
};
use glam::{DQuat, DVec3, EulerRot, Vec2, Vec3, Vec3Swizzles, camera::rh};
use instanced_cubes::Camera;
use std::f32::consts::TAU;

const UNITS_PER_SECOND: f32 = 9.0;
const CRUISING_HEIGHT: f32 = 7.5;
const LEAST_HEIGHT: f32 = 1.0;
const FIELD_OF_VIEW: f32 = 50f32.to_radians();
/// No point of a copy is higher than this above the ground under it, even on a slope.
const TALLEST_COPY: f32 = 6.0;
/// The cosine of the terrain's steepest slope, rounded down.
const SLOPE_COSINE: f32 = 0.7;
const CLOSEST_NEAR_PLANE: f32 = 0.5;
const PITCH: f64 = -0.13;
/// The loop's radius, in sides of the terrain.
const LOOP_RADIUS: f32 = 0.22;

pub struct Flight {
    terrain: Terrain,
    eye: Option<DVec3>,
    zoom: f64,
    /// The last frame's.
    orbit: Option<Orbit>,
    is_manual: bool,
}

impl Flight {
    pub fn new(terrain: Terrain, &CopiesSettings { eye, zoom, .. }: &CopiesSettings) -> Self {
        Self { terrain, eye, zoom, orbit: None, is_manual: false }
    }

    /// A whole number of gusts, so that the trees come round too.
    pub fn period(&self) -> f64 {
        let seconds = f64::from(TAU * LOOP_RADIUS * self.terrain.side / UNITS_PER_SECOND).max(20.0);
        (seconds / GUST_SECONDS).round() * GUST_SECONDS
    }

    pub fn camera(&mut self, time: f64, aspect_ratio: f32) -> Camera {
        let orbit = self
            .orbit
            .filter(|_| self.is_manual)
            .unwrap_or_else(|| self.on_loop((time / self.period()) as f32));
        self.orbit = Some(orbit);
        // The whole camera rises where the ground would hide it.
        let (eye, side) = (orbit.eye().as_vec3(), self.terrain.side);
        let below = eye.xz().clamp(Vec2::splat(-side / 2.0), Vec2::splat(side / 2.0));
        let clearance = eye.y - self.terrain.height(below);
        let target = orbit.target + DVec3::Y * f64::from((LEAST_HEIGHT - clearance).max(0.0));
        let (near, far) = (near_plane(clearance, aspect_ratio), 12.0 * side + eye.length());
        Orbit { target, ..orbit }.camera(rh::proj::opengl::perspective(
            FIELD_OF_VIEW,
            aspect_ratio,
            near,
            far,
        ))
    }

    pub fn input(&mut self, input: Input, copies: &mut Copies) {
        if let Input::Press(Key::Reset) = input {
            self.is_manual = false;
        } else if let Some(orbit) = &mut self.orbit {
            let side = f64::from(self.terrain.side);
            self.is_manual |= copies.steer(orbit, input, 1.0..=3.0 * side);
            orbit.target = orbit.target.clamp(DVec3::splat(-side), DVec3::splat(side));
        }
    }

    /// It looks a little into the turn, across the middle of the field.
    fn on_loop(&self, turns: f32) -> Orbit {
        let (angle, terrain) = (TAU * turns, self.terrain);
        let (ground, height) = (
            Vec2::new(angle.cos(), -angle.sin()) * LOOP_RADIUS * terrain.side,
            CRUISING_HEIGHT + 0.003 * terrain.side,
        );
        let eye = Vec3::new(ground.x, terrain.height(ground) + height, ground.y).as_dvec3();
        let toward_eye =
            DQuat::from_euler(EulerRot::YXZ, f64::from(angle) + 0.6, PITCH, 0.0) * DVec3::Z;
        let distance = f64::from(height) / toward_eye.y;
        Orbit {
            target: eye - toward_eye * distance,
            toward_eye: self.eye.unwrap_or(toward_eye),
            distance: distance / self.zoom,
        }
    }
}

/// As far out as it can be without cutting a copy, for an eye that is `clearance` above the ground.
/// The precision of depth that is not reversed grows with it.
fn near_plane(clearance: f32, aspect_ratio: f32) -> f32 {
    let half_height = (FIELD_OF_VIEW / 2.0).tan();
    let to_corner = Vec3::new(aspect_ratio * half_height, half_height, 1.0).length();
    (SLOPE_COSINE * (clearance - TALLEST_COPY) / to_corner).max(CLOSEST_NEAR_PLANE)
}
