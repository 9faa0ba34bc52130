//! The camera: on a closed loop, until the user takes it over.

use super::terrain::Terrain;
use crate::scenes::input::{Input, Key};
use glam::{EulerRot, Quat, Vec2, Vec3, Vec3Swizzles, camera::rh};
use instanced_cubes::Camera;
use std::f32::consts::{FRAC_PI_2, TAU};

const UNITS_PER_SECOND: f32 = 9.0;
const TURN_PER_SECOND: f32 = 1.0;
const TURN_PER_PIXEL: f32 = 0.003;
const CRUISING_HEIGHT: f32 = 9.0;
/// Above the tallest copy.
const LEAST_HEIGHT: f32 = 5.0;
/// The loop's radius, in sides of the terrain.
const LOOP_RADIUS: f32 = 0.22;

#[derive(Clone, Copy)]
struct Pose {
    ground: Vec2,
    /// Above the ground.
    height: f32,
    yaw: f32,
    pitch: f32,
}

pub struct Flight {
    terrain: Terrain,
    /// The last frame's.
    pose: Pose,
    is_manual: bool,
}

impl Flight {
    pub fn new(terrain: Terrain) -> Self {
        Self { terrain, pose: on_loop(terrain, 0.0), is_manual: false }
    }

    pub fn period(&self) -> f64 {
        f64::from(TAU * LOOP_RADIUS * self.terrain.side / UNITS_PER_SECOND).max(20.0).round()
    }

    pub fn camera(&mut self, time: f64, aspect_ratio: f32) -> Camera {
        if !self.is_manual {
            self.pose = on_loop(self.terrain, (time / self.period()).rem_euclid(1.0) as f32);
        }
        let Pose { ground, height, yaw, pitch } = self.pose;
        let eye = Vec3::new(ground.x, self.terrain.height(ground) + height, ground.y);
        let lens = rh::proj::opengl::perspective(
            50f32.to_radians(),
            aspect_ratio,
            0.5,
            12.0 * self.terrain.side,
        );
        Camera::looking_to(
            eye.as_dvec3(),
            Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0) * Vec3::NEG_Z,
            lens,
        )
    }

    pub fn input(&mut self, input: Input) {
        let Pose { ground, height, yaw, pitch } = &mut self.pose;
        // The higher it is, the faster it goes.
        let ahead = (Quat::from_rotation_y(*yaw) * Vec3::NEG_Z).xz() * *height / CRUISING_HEIGHT;
        match input {
            Input::Hold(Key::Up, seconds) => *ground += ahead * 3.0 * UNITS_PER_SECOND * seconds,
            Input::Hold(Key::Down, seconds) => *ground -= ahead * 3.0 * UNITS_PER_SECOND * seconds,
            Input::Hold(Key::Left, seconds) => *yaw += TURN_PER_SECOND * seconds,
            Input::Hold(Key::Right, seconds) => *yaw -= TURN_PER_SECOND * seconds,
            Input::Orbit(pixels) => {
                (*yaw, *pitch) = (Vec2::new(*yaw, *pitch) + pixels * TURN_PER_PIXEL).into()
            }
            Input::Pan(pixels) => *ground += (ahead * pixels.y - ahead.perp() * pixels.x) * 0.05,
            Input::Zoom { notches, .. } => *height *= 1.2f32.powf(-notches),
            Input::Press(Key::Reset) => return self.is_manual = false,
            _ => return,
        }
        let side = self.terrain.side;
        *ground = ground.clamp(Vec2::splat(-side / 2.0), Vec2::splat(side / 2.0));
        (*height, *pitch) =
            (height.clamp(LEAST_HEIGHT, side), pitch.clamp(0.01 - FRAC_PI_2, FRAC_PI_2 - 0.01));
        self.is_manual = true;
    }
}

/// It looks a little into the turn, across the middle of the field.
fn on_loop(terrain: Terrain, turns: f32) -> Pose {
    let angle = TAU * turns;
    let ground = Vec2::new(angle.cos(), -angle.sin()) * LOOP_RADIUS * terrain.side;
    Pose { ground, height: CRUISING_HEIGHT + 0.008 * terrain.side, yaw: angle + 0.6, pitch: -0.17 }
}
