use super::frustum::Frustum;
use crate::{
    Error, Result,
    entities::{camera::Camera, settings::Settings},
    gl::Rect,
};
use glam::{DMat4, DVec3, DVec4, Mat4, Vec3, Vec4};

/// Nearer than this to the world's origin, a float holds a position to a hundred-thousandth.
const FAR_FROM_ORIGIN: f32 = 128.0;

/// All that decides which entities show, and at which level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// A point near the camera, which positions are taken from: see `record.glsl`.
    pub origin: Vec3,
    /// From positions taken from `origin` to clip coordinates.
    pub view_projection: Mat4,
    pub viewport: Rect,
    pub culling: bool,
    pub lod_error: f32,
    pub layers: u32,
    /// In pixels: what the driver's widest point can hold.
    pub max_impostor_radius: f32,
    /// `Some` for the sun's view, which lists what casts a shadow and has at least this radius.
    pub min_caster_radius: Option<f32>,
}

impl View {
    pub fn new(
        camera: &Camera,
        viewport: Rect,
        settings: &Settings,
        max_point_size: f32,
    ) -> Result<Self> {
        settings.validate()?;
        let whole = camera.precise_view_projection();
        let is_far = camera.view.w_axis.truncate().length() > FAR_FROM_ORIGIN;
        let origin = is_far
            .then(|| origin_for(whole).as_vec3())
            .filter(|origin| origin.is_finite())
            .unwrap_or_default();
        let view_projection = camera.view_projection_from(origin);
        if !view_projection.is_finite() {
            return Err(Error::Invalid("the camera's matrices must be finite".into()));
        }
        Ok(Self {
            origin,
            view_projection,
            viewport,
            culling: settings.culling,
            lod_error: settings.lod_error * settings.supersampling.get() as f32,
            min_caster_radius: None,
            layers: settings.layers,
            // A point must hold the picture's corners, whichever way they turn. They are up to √3
            // radii from its middle.
            max_impostor_radius: max_point_size / 3.5,
        })
    }

    pub fn frustum(&self) -> Frustum {
        Frustum::new(
            self.origin.into(),
            self.culling.then_some(self.view_projection),
            self.min_caster_radius,
        )
    }

    pub fn is_suns(&self) -> bool {
        self.min_caster_radius.is_some()
    }

    /// The least clip w of anything in view.
    pub fn min_w(&self) -> f32 {
        // Unprojecting gives one over a corner's w.
        let row = self.view_projection.as_dmat4().inverse().row(3);
        (row.truncate().abs().element_sum() + row.w).recip() as f32
    }

    /// For a perspective view: its eye, and a vector along each of its four edges.
    pub fn edges(&self) -> (Vec3, [Vec3; 4]) {
        let inverse = self.view_projection.as_dmat4().inverse();
        let eye = inverse.z_axis.truncate() / inverse.z_axis.w;
        let edge = |(x, y)| (inverse.project_point3(DVec3::new(x, y, 0.0)) - eye).as_vec3();
        (eye.as_vec3(), [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(edge))
    }

    /// Homogeneous: from a point p, `xyz - w * p` points toward the camera.
    pub fn eye(&self) -> Vec4 {
        homogeneous_eye(self.view_projection.as_dmat4()).normalize_or_zero().as_vec4()
    }

    /// The pixels that a length of 1 takes where clip w is 1.
    pub fn pixels_per_unit(&self) -> f32 {
        let along = |axis: usize| {
            self.view_projection.row(axis).truncate().length() * self.viewport.size[axis] as f32
        };
        along(0).max(along(1)) / 2.0
    }
}

fn homogeneous_eye(view_projection: DMat4) -> DVec4 {
    -view_projection.inverse().z_axis
}

/// The eye. An orthographic camera has none, and may stand any distance back, so there it is the
/// point on its axis that is in view and nearest to the world's origin.
fn origin_for(view_projection: DMat4) -> DVec3 {
    if view_projection.row(3).truncate() != DVec3::ZERO {
        let eye = homogeneous_eye(view_projection);
        return eye.truncate() / eye.w;
    }
    let [near, far] = [-1.0, 1.0].map(|z| view_projection.inverse().project_point3(DVec3::Z * z));
    near.lerp(far, (near.dot(near - far) / near.distance_squared(far)).clamp(0.0, 1.0))
}
