//! A camera that starts with a whole box in view.

use super::{orbit::Orbit, settings::CopiesSettings, world::Copies};
use crate::scenes::{
    input::{Input, Key},
    turntable::ZOOMS,
};
use glam::{BVec3, DVec3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, camera::rh};
use instanced_cubes::{Camera, World};

/// The part of the frame, in clip coordinates, that the overlay leaves free.
const FREE_AREA: [Vec2; 2] = [Vec2::new(-0.97, -0.8), Vec2::new(0.97, 0.6)];
const FIELD_OF_VIEW: f32 = 0.6;
/// The greatest ratio of the far plane's distance to the near one's that a 32-bit projection holds.
const MAX_DEPTH_RATIO: f32 = 1e6;
/// Within this ratio to the near plane's distance, 24 bits of depth resolve 1 mm at 10 m.
const FIXED_POINT_DEPTH_RATIO: f32 = 1600.0;
/// The rays along each side of the frame that look for the nearest and farthest surfaces.
const PROBE_RAYS: u32 = 9;

pub struct FittedCamera {
    /// The box is centred on the origin.
    half_size: Vec3,
    /// A sphere of this radius around each of its points is kept in view too.
    margin: f32,
    /// How far from the origin there may be things that are not kept in view.
    stray_distance: f32,
    /// The distances of these two are shares of the fit's.
    at_launch: Orbit,
    orbit: Orbit,
    fit: Option<Fit>,
}

#[derive(Clone, Copy)]
struct Fit {
    aspect_ratio: f32,
    distance: f32,
    /// Moves the picture to the middle of the free area.
    shift: Vec2,
}

impl Fit {
    /// `orbit`, with its distance in the world's units.
    fn scaled(self, orbit: Orbit) -> Orbit {
        Orbit { distance: orbit.distance * f64::from(self.distance), ..orbit }
    }
}

impl FittedCamera {
    pub fn new(half_size: Vec3, margin: f32, usual_eye: DVec3, settings: &CopiesSettings) -> Self {
        let toward_eye = settings.eye.unwrap_or(usual_eye.normalize());
        let orbit = Orbit { target: DVec3::ZERO, toward_eye, distance: settings.zoom.recip() };
        Self { half_size, margin, stray_distance: 0.0, at_launch: orbit, orbit, fit: None }
    }

    /// Fits another box, and keeps what the user has done to the view. It leaves room before the
    /// far plane for things up to `stray_distance` from the origin.
    pub fn refit(&mut self, half_size: Vec3, margin: f32, stray_distance: f32) {
        *self = Self { half_size, margin, stray_distance, fit: None, ..*self };
    }

    pub fn camera(&mut self, aspect_ratio: f32) -> Camera {
        let fit = self.fit(aspect_ratio);
        self.camera_for(self.orbit, fit, 0.0)
    }

    /// The same for depth that is not reversed, whose precision follows the near plane. Zooming in
    /// brings that close, so this moves it out again as far as the surfaces in view allow.
    pub fn camera_for_fixed_point_depth(&mut self, aspect_ratio: f32, world: &mut World) -> Camera {
        let (camera, fit) = (self.camera(aspect_ratio), self.fit(aspect_ratio));
        let [near, far] = self.depth_range(self.orbit, fit, 0.0);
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
        self.camera_for(self.orbit, fit, (farthest / FIXED_POINT_DEPTH_RATIO).min(nearest / 2.0))
    }

    fn fit(&mut self, aspect_ratio: f32) -> Fit {
        let fit = self.fit.filter(|fit| fit.aspect_ratio == aspect_ratio);
        *self.fit.insert(fit.unwrap_or_else(|| self.nearest_fit(aspect_ratio)))
    }

    pub fn input(&mut self, input: Input, copies: &mut Copies) {
        if let Input::Press(Key::Reset) = input {
            self.orbit = self.at_launch;
        } else if let Some(scale) = self.fit.map(|fit| f64::from(fit.distance)) {
            let mut orbit = Orbit { distance: self.orbit.distance * scale, ..self.orbit };
            if copies.steer(&mut orbit, input, scale / ZOOMS.end()..=scale / ZOOMS.start()) {
                self.orbit = Orbit { distance: orbit.distance / scale, ..orbit };
            }
        }
    }

    fn radius(&self) -> f32 {
        self.half_size.length() + self.margin
    }

    /// The distances of the near and far planes.
    fn depth_range(&self, orbit: Orbit, fit: Fit, min_near: f32) -> [f32; 2] {
        let (radius, closeness) = (self.radius(), orbit.distance.min(1.0) as f32);
        let to_middle = fit.scaled(orbit).eye().dot(orbit.toward_eye) as f32;
        // At the greatest ratio, rounding moves the far plane by up to a tenth.
        let far = 1.1 * (to_middle.max(0.0) + radius);
        let near = (to_middle - radius.max(self.stray_distance)).max(0.05 * radius * closeness);
        let near = near.max(min_near).max(far / MAX_DEPTH_RATIO);
        [near, (far + self.stray_distance).min(near * MAX_DEPTH_RATIO).max(far)]
    }

    fn camera_for(&self, orbit: Orbit, fit: Fit, min_near: f32) -> Camera {
        let [near, far] = self.depth_range(orbit, fit, min_near);
        let lens = rh::proj::opengl::perspective(FIELD_OF_VIEW, fit.aspect_ratio, near, far);
        fit.scaled(orbit).camera(Mat4::from_translation(fit.shift.extend(0.0)) * lens)
    }

    /// The nearest camera that keeps the box clear of the overlay.
    fn nearest_fit(&self, aspect_ratio: f32) -> Fit {
        let mut fit = Fit { aspect_ratio, distance: 1.2 * self.radius(), shift: Vec2::ZERO };
        loop {
            let Camera { view, projection } =
                self.camera_for(Orbit { distance: 1.0, ..self.at_launch }, fit, 0.0);
            // Each corner of the box, and around it the square that holds the margin there.
            let (mut least, mut most) = (Vec2::MAX, Vec2::MIN);
            for corner in 0..8 {
                let flips = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
                let centre =
                    view.transform_point3(Vec3::select(flips, -self.half_size, self.half_size));
                for offset in [Vec3::new(-1.1, -1.1, 0.0), Vec3::new(1.1, 1.1, 0.0)] {
                    let spot = projection.project_point3(centre + offset * self.margin).xy();
                    (least, most) = (least.min(spot), most.max(spot));
                }
            }
            let [from, to] = FREE_AREA;
            if !(most - least).cmpgt(to - from).any() {
                return Fit { shift: from.midpoint(to) - least.midpoint(most), ..fit };
            }
            fit.distance *= 1.01;
        }
    }
}
