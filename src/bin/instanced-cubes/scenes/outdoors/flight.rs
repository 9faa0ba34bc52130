//! The camera: on a closed loop, until the user takes it over.

use crate::scenes::{
    copies::{Copies, CopiesSettings, Orbit},
    input::{Input, Key},
    scene::DrawRequest,
};
use glam::{DQuat, DVec3, EulerRot, Vec2, Vec3, Vec3Swizzles, camera::rh};
use instanced_cubes::Camera;
use std::f32::consts::TAU;

const LEAST_HEIGHT: f32 = 1.0;
const FIELD_OF_VIEW: f32 = 50f32.to_radians();
/// No point of a copy is higher than this above the ground under it, even on a slope.
const TALLEST_COPY: f32 = 6.0;
/// The cosine of any ground's steepest slope, rounded down.
const SLOPE_COSINE: f32 = 0.7;
const CLOSEST_NEAR_PLANE: f32 = 0.5;

/// A circle about the origin, over some ground.
pub struct Route {
    /// Of the square that holds the ground.
    pub side: f32,
    /// The ground's Y at (x, z).
    pub ground_height: Box<dyn Fn(Vec2) -> f32>,
    pub radius: f32,
    /// Above the ground.
    pub altitude: f32,
    /// How far it looks into the turn, in radians: at a right angle, it faces the middle.
    pub yaw: f64,
    /// In radians, and below 0.
    pub pitch: f64,
    pub lap_seconds: f64,
}

pub struct Flight {
    route: Route,
    eye: Option<DVec3>,
    zoom: f64,
    /// The last frame's.
    orbit: Option<Orbit>,
    is_manual: bool,
}

impl Flight {
    pub fn new(route: Route, &CopiesSettings { eye, zoom, .. }: &CopiesSettings) -> Self {
        Self { route, eye, zoom, orbit: None, is_manual: false }
    }

    pub fn camera(&mut self, request: &DrawRequest) -> Camera {
        let aspect_ratio = request.aspect_ratio();
        let orbit = self
            .orbit
            .filter(|_| self.is_manual)
            .unwrap_or_else(|| self.on_loop(request.turns(self.route.lap_seconds)));
        self.orbit = Some(orbit);
        // The whole camera rises where the ground would hide it.
        let (eye, side) = (orbit.eye().as_vec3(), self.route.side);
        let below = eye.xz().clamp(Vec2::splat(-side / 2.0), Vec2::splat(side / 2.0));
        let clearance = eye.y - (self.route.ground_height)(below);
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
            let side = f64::from(self.route.side);
            self.is_manual |= copies.steer(orbit, input, 1.0..=3.0 * side);
            orbit.target = orbit.target.clamp(DVec3::splat(-side), DVec3::splat(side));
        }
    }

    fn on_loop(&self, turns: f32) -> Orbit {
        let (angle, route) = (TAU * turns, &self.route);
        let below = Vec2::new(angle.cos(), -angle.sin()) * route.radius;
        let eye =
            Vec3::new(below.x, (route.ground_height)(below) + route.altitude, below.y).as_dvec3();
        let toward_eye =
            DQuat::from_euler(EulerRot::YXZ, f64::from(angle) + route.yaw, route.pitch, 0.0)
                * DVec3::Z;
        let distance = f64::from(route.altitude) / toward_eye.y;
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
