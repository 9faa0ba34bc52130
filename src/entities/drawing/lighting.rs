//! The sun, the sky, shadows and fog, as the uniforms of one frame.

use super::shadow_maps::ShadowLookup;
use crate::{
    entities::{
        camera::Camera,
        settings::Settings,
        visibility::{View, sun_rotation},
    },
    gl::BoundProgram,
    picture::srgb,
};
use glam::{Mat4, Vec3, Vec4};

/// Which parts of `shading.glsl` a frame needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LightSwitches {
    /// The sun, the sky or the ground is not white.
    pub has_colors: bool,
    pub has_shadows: bool,
    pub has_fog: bool,
    pub lifts_dark: bool,
}

pub struct Lighting<'a> {
    settings: &'a Settings,
    shadows: Option<ShadowLookup<'a>>,
    /// Shaders find shadows and fog from one position, which is turned to face the sun.
    to_sun: Mat4,
    /// For fog, in those coordinates: the camera's place, and the way it looks if it is orthographic.
    eye: Vec3,
    parallel_sight: Option<Vec3>,
}

impl<'a> Lighting<'a> {
    pub fn new(
        settings: &'a Settings,
        camera: &Camera,
        view: &View,
        shadows: Option<ShadowLookup<'a>>,
    ) -> Self {
        let to_sun = Mat4::from_mat3(sun_rotation(settings.light_direction).as_mat3());
        let (eye, parallel_sight) = match (settings.fog_distance > 0.0).then(|| view.eye()) {
            None => (Vec3::ZERO, None),
            Some(eye) if eye.w == 0.0 => {
                let place = camera.view.as_dmat4().inverse().w_axis.truncate();
                ((place - view.origin.as_dvec3()).as_vec3(), Some(-eye.truncate()))
            }
            Some(eye) => (eye.truncate() / eye.w, None),
        };
        let turned = |vector| to_sun.transform_vector3(vector);
        Self {
            settings,
            shadows,
            to_sun,
            eye: turned(eye),
            parallel_sight: parallel_sight.map(turned),
        }
    }

    pub fn switches(&self) -> LightSwitches {
        let &Settings { sun_color, sky_color, ground_color, .. } = self.settings;
        LightSwitches {
            has_colors: [sun_color, sky_color, ground_color] != [[255; 3]; 3],
            has_shadows: self.shadows.is_some(),
            has_fog: self.settings.fog_distance > 0.0,
            lifts_dark: self.settings.least_brightness > 0.0,
        }
    }

    pub fn set_uniforms(&self, program: &BoundProgram, switches: LightSwitches) {
        let (settings, ambient) = (self.settings, srgb::decode(self.settings.ambient));
        program.set("ic_ambient", ambient);
        if switches.has_colors {
            program.set("ic_sun_color", srgb::to_linear(settings.sun_color));
            program.set("ic_sky_color", srgb::to_linear(settings.sky_color) * ambient);
            program.set("ic_ground_color", srgb::to_linear(settings.ground_color) * ambient);
        }
        if switches.has_shadows || switches.has_fog {
            program.set("ic_to_sun", self.to_sun);
        }
        if let Some(shadows) = self.shadows.as_ref().filter(|_| switches.has_shadows) {
            shadows.set_uniforms(program);
        }
        if switches.has_fog {
            let measure = self.parallel_sight.map_or(Vec4::W, |sight| sight.extend(0.0));
            program.set("ic_fog_color", srgb::to_linear(settings.fog_color));
            program.set("ic_fog_eye", self.eye);
            program.set("ic_fog_measure", measure / settings.fog_distance);
        }
        if switches.lifts_dark {
            program.set("ic_min_brightness", settings.least_brightness);
        }
    }
}
