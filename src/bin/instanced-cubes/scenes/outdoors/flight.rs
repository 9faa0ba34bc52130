//! The camera: on a closed loop, until the user takes it over.

use crate::scenes::{
    copies::{CameraSettings, Limits, Navigator, Orbit},
    scene::DrawRequest,
};
use glam::{DQuat, DVec3, EulerRot, Vec2, Vec3, Vec3Swizzles, camera::rh};
use instanced_cubes::Camera;
use std::f32::consts::TAU;

const MIN_HEIGHT: f32 = 1.0;
const FIELD_OF_VIEW: f32 = 50f32.to_radians();
/// No point of a copy is higher than this above the ground under it, even on a slope.
const TALLEST_COPY: f32 = 6.0;
/// The cosine of any ground's steepest slope, rounded down.
const SLOPE_COSINE: f32 = 0.7;
const CLOSEST_NEAR_PLANE: f32 = 0.5;
/// In units for each second, at which a tree is about 4 high.
const FLYING_SPEED: f64 = 12.0;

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
    settings: CameraSettings,
}

impl Flight {
    pub fn new(route: Route, settings: CameraSettings) -> Self {
        Self { route, settings }
    }

    pub fn camera(&self, request: &DrawRequest, navigator: &mut Navigator) -> Camera {
        let (aspect_ratio, side) = (request.aspect_ratio(), self.route.side);
        let limits = Limits {
            min_distance: 1.0,
            max_distance: (3.0 * side).into(),
            max_target: side.into(),
            flying_speed: FLYING_SPEED,
            interior_radius: None,
        };
        let on_loop = self.on_loop(request.turns(self.route.lap_seconds));
        let orbit = navigator.orbit(self.settings.applied_to(on_loop), limits);
        // The whole camera rises where the ground would hide it.
        let eye = orbit.eye().as_vec3();
        let below = eye.xz().clamp(Vec2::splat(-side / 2.0), Vec2::splat(side / 2.0));
        let clearance = eye.y - (self.route.ground_height)(below);
        let orbit = orbit.moved(DVec3::Y * f64::from((MIN_HEIGHT - clearance).max(0.0)));
        if navigator.is_flying {
            // Or it would have to climb back through the ground before it rose.
            navigator.replace(orbit);
        }
        let (near, far) = (near_plane(clearance, aspect_ratio), 12.0 * side + eye.length());
        orbit.camera(rh::proj::opengl::perspective(FIELD_OF_VIEW, aspect_ratio, near, far))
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
        Orbit { target: eye - toward_eye * distance, toward_eye, distance }
    }
}

/// As far out as it can be without cutting a copy, for an eye that is `clearance` above the ground.
/// The precision of depth that is not reversed grows with it.
fn near_plane(clearance: f32, aspect_ratio: f32) -> f32 {
    let half_height = (FIELD_OF_VIEW / 2.0).tan();
    let to_corner = Vec3::new(aspect_ratio * half_height, half_height, 1.0).length();
    (SLOPE_COSINE * (clearance - TALLEST_COPY) / to_corner).max(CLOSEST_NEAR_PLANE)
}
