//! A camera that starts with a whole box in view.

use super::{navigator::Limits, orbit::Orbit, settings::CameraSettings, world::Copies};
use crate::scenes::pointer::ZOOMS;
use glam::{BVec3, DVec3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, camera::rh};
use instanced_cubes::Camera;
use std::f32::consts::TAU;

/// The part of the frame, in clip coordinates, that the overlay leaves free.
const FREE_AREA: [Vec2; 2] = [Vec2::new(-0.97, -0.8), Vec2::new(0.97, 0.6)];
const FIELD_OF_VIEW: f32 = 0.6;
/// The greatest ratio of the far plane's distance to the near one's that a 32-bit projection holds.
const MAX_DEPTH_RATIO: f32 = 1e6;
/// Within this ratio to the near plane's distance, 24 bits of depth resolve 1 mm at 10 m.
const FIXED_POINT_DEPTH_RATIO: f32 = 1600.0;
/// The rays along each side of the frame that look for the nearest and farthest surfaces.
const PROBE_RAYS: u32 = 9;
/// A box that turns is fitted at so many angles.
const TURN_STEPS: u16 = 32;
/// A flight starts at this share of the box's radius in a second.
const FLYING_SPEED: f64 = 1.0 / 3.0;

/// A box that is centred on the origin.
#[derive(Clone, Copy, Default)]
pub struct Subject {
    pub half_size: Vec3,
    /// A sphere of this radius around each of its points is kept in view too.
    pub margin: f32,
    /// How far from the origin there may be things that are not kept in view.
    pub stray_distance: f32,
    /// It turns about Y.
    pub turns: bool,
}

impl Subject {
    fn radius(&self) -> f32 {
        self.half_size.length() + self.margin
    }

    fn corners(&self) -> impl Iterator<Item = Vec3> {
        (0..if self.turns { 8 * TURN_STEPS } else { 8 }).map(|index| {
            let flips = BVec3::new(index & 1 > 0, index & 2 > 0, index & 4 > 0);
            let angle = TAU * f32::from(index / 8) / f32::from(TURN_STEPS);
            Vec3::select(flips, -self.half_size, self.half_size).rotate_y(angle)
        })
    }
}

pub struct FittedCamera {
    subject: Subject,
    settings: CameraSettings,
    /// The direction from which the subject is fitted.
    toward_eye: DVec3,
    fit: Option<Fit>,
}

#[derive(Clone, Copy)]
struct Fit {
    aspect_ratio: f32,
    distance: f32,
    /// Moves the picture to the middle of the free area.
    shift: Vec2,
}

impl FittedCamera {
    pub fn new(subject: Subject, usual_eye: DVec3, settings: CameraSettings) -> Self {
        let toward_eye = settings.eye.unwrap_or(usual_eye.normalize());
        Self { subject, settings, toward_eye, fit: None }
    }

    pub fn refit(&mut self, subject: Subject) {
        (self.subject, self.fit) = (subject, None);
    }

    /// Takes a direction from the fitted camera's view space to world space.
    pub fn to_world(&self, direction: Vec3) -> Vec3 {
        self.fitted_orbit(1.0).camera(Mat4::IDENTITY).view.transpose().transform_vector3(direction)
    }

    pub fn camera(&mut self, aspect_ratio: f32, copies: &mut Copies) -> Camera {
        let (orbit, fit) = self.orbit(aspect_ratio, copies);
        self.camera_for(orbit, fit, 0.0)
    }

    /// The same for depth that is not reversed, whose precision follows the near plane. Zooming in
    /// brings that close, so this moves it out again as far as the surfaces in view allow.
    pub fn camera_for_fixed_point_depth(
        &mut self,
        aspect_ratio: f32,
        copies: &mut Copies,
    ) -> Camera {
        let (orbit, fit) = self.orbit(aspect_ratio, copies);
        let (camera, world) = (self.camera_for(orbit, fit, 0.0), &mut copies.scene.world);
        let [near, far] = self.depth_range(orbit, fit, 0.0);
        if far <= FIXED_POINT_DEPTH_RATIO * near {
            return camera;
        }
        let depths = (0..PROBE_RAYS * PROBE_RAYS).filter_map(|ray| {
            let spot = UVec2::new(ray % PROBE_RAYS, ray / PROBE_RAYS).as_vec2();
            let hit = world.pick(&camera, UVec2::splat(PROBE_RAYS - 1), spot).ok()??;
            Some((camera.precise_view_projection() * hit.point.extend(1.0)).w as f32)
        });
        let (nearest, farthest) =
            depths.fold((f32::MAX, 0.0), |(min, max), depth| (depth.min(min), depth.max(max)));
        // Half leaves room for what stands between the rays.
        self.camera_for(orbit, fit, (farthest / FIXED_POINT_DEPTH_RATIO).min(nearest / 2.0))
    }

    fn orbit(&mut self, aspect_ratio: f32, copies: &mut Copies) -> (Orbit, Fit) {
        let fit = self.fit.filter(|fit| fit.aspect_ratio == aspect_ratio);
        let fit = *self.fit.insert(fit.unwrap_or_else(|| self.nearest_fit(aspect_ratio)));
        let (fitted, radius) = (self.fitted_orbit(fit.distance), f64::from(self.subject.radius()));
        let limits = Limits {
            min_distance: fitted.distance / ZOOMS.end(),
            max_distance: fitted.distance / ZOOMS.start(),
            max_target: f64::INFINITY,
            flying_speed: FLYING_SPEED * radius,
            interior_radius: (copies.count == 1).then_some(radius),
        };
        (copies.navigator.orbit(self.settings.applied_to(fitted), limits), fit)
    }

    fn fitted_orbit(&self, distance: f32) -> Orbit {
        Orbit { target: DVec3::ZERO, toward_eye: self.toward_eye, distance: distance.into() }
    }

    /// The distances of the near and far planes.
    fn depth_range(&self, orbit: Orbit, fit: Fit, min_near: f32) -> [f32; 2] {
        let (radius, stray_distance) = (self.subject.radius(), self.subject.stray_distance);
        let closeness = (orbit.distance as f32 / fit.distance).min(1.0);
        let to_middle = orbit.eye().dot(orbit.toward_eye) as f32;
        // At the greatest ratio, rounding moves the far plane by up to a tenth.
        let far = 1.1 * (to_middle.max(0.0) + radius);
        let near = (to_middle - radius.max(stray_distance)).max(0.05 * radius * closeness);
        let near = near.max(min_near).max(far / MAX_DEPTH_RATIO);
        [near, (far + stray_distance).min(near * MAX_DEPTH_RATIO).max(far)]
    }

    fn camera_for(&self, orbit: Orbit, fit: Fit, min_near: f32) -> Camera {
        let [near, far] = self.depth_range(orbit, fit, min_near);
        let lens = rh::proj::opengl::perspective(FIELD_OF_VIEW, fit.aspect_ratio, near, far);
        orbit.camera(Mat4::from_translation(fit.shift.extend(0.0)) * lens)
    }

    /// The nearest camera that keeps the box clear of the overlay.
    fn nearest_fit(&self, aspect_ratio: f32) -> Fit {
        let mut fit =
            Fit { aspect_ratio, distance: 1.2 * self.subject.radius(), shift: Vec2::ZERO };
        loop {
            let Camera { view, projection } =
                self.camera_for(self.fitted_orbit(fit.distance), fit, 0.0);
            // Each corner of the box, and around it the square that holds the margin there.
            let (mut min, mut max) = (Vec2::MAX, Vec2::MIN);
            for centre in self.subject.corners().map(|corner| view.transform_point3(corner)) {
                for offset in [Vec3::new(-1.1, -1.1, 0.0), Vec3::new(1.1, 1.1, 0.0)] {
                    let spot =
                        projection.project_point3(centre + offset * self.subject.margin).xy();
                    (min, max) = (min.min(spot), max.max(spot));
                }
            }
            let [from, to] = FREE_AREA;
            if !(max - min).cmpgt(to - from).any() {
                return Fit { shift: from.midpoint(to) - min.midpoint(max), ..fit };
            }
            fit.distance *= 1.01;
        }
    }
}
