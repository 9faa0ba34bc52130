//! A camera that starts with a whole box in view.

use super::{orbit::Orbit, settings::CopiesSettings, world::Copies};
use crate::scenes::{
    input::{Input, Key},
    turntable::ZOOMS,
};
use glam::{BVec3, DVec3, Mat4, Vec2, Vec3, Vec3Swizzles, camera::rh};
use instanced_cubes::Camera;

/// The part of the frame, in clip coordinates, that the overlay leaves free.
const FREE_AREA: [Vec2; 2] = [Vec2::new(-0.97, -0.8), Vec2::new(0.97, 0.6)];
const FIELD_OF_VIEW: f32 = 0.6;

pub struct FittedCamera {
    /// The box is centred on the origin.
    half_size: Vec3,
    /// A sphere of this radius around each of its points is kept in view too.
    margin: f32,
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

impl FittedCamera {
    pub fn new(half_size: Vec3, margin: f32, usual_eye: DVec3, settings: &CopiesSettings) -> Self {
        let toward_eye = settings.eye.unwrap_or(usual_eye.normalize());
        let orbit = Orbit { target: DVec3::ZERO, toward_eye, distance: settings.zoom.recip() };
        Self { half_size, margin, at_launch: orbit, orbit, fit: None }
    }

    pub fn camera(&mut self, aspect_ratio: f32) -> Camera {
        let fit = self.fit.filter(|fit| fit.aspect_ratio == aspect_ratio);
        let fit = *self.fit.insert(fit.unwrap_or_else(|| self.nearest_fit(aspect_ratio)));
        self.camera_for(self.orbit, fit)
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

    fn camera_for(&self, orbit: Orbit, Fit { aspect_ratio, distance, shift }: Fit) -> Camera {
        let (radius, closeness) = (self.radius(), orbit.distance.min(1.0) as f32);
        let orbit = Orbit { distance: orbit.distance * f64::from(distance), ..orbit };
        let to_middle = orbit.eye().dot(orbit.toward_eye) as f32;
        let near = (to_middle - radius).max(0.05 * radius * closeness);
        let far = (to_middle + radius).max(near + radius);
        let lens = rh::proj::opengl::perspective(FIELD_OF_VIEW, aspect_ratio, near, far);
        orbit.camera(Mat4::from_translation(shift.extend(0.0)) * lens)
    }

    /// The nearest camera that keeps the box clear of the overlay.
    fn nearest_fit(&self, aspect_ratio: f32) -> Fit {
        let mut fit = Fit { aspect_ratio, distance: 1.2 * self.radius(), shift: Vec2::ZERO };
        loop {
            let Camera { view, projection } =
                self.camera_for(Orbit { distance: 1.0, ..self.at_launch }, fit);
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
