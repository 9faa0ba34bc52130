use glam::{DMat4, DVec2, DVec3, Mat4, UVec2, Vec2, Vec3, camera::rh};

/// Any view and any projection with OpenGL's depth range, left- or right-handed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// From the world to the camera.
    pub view: Mat4,
    /// From the camera to clip coordinates.
    pub projection: Mat4,
}

impl Camera {
    /// A right-handed perspective camera, 50° high, with +Y up (or -Z, if it looks along Y). It
    /// sees from a hundredth of the distance to `target` to a hundred times that distance.
    pub fn looking_at(eye: Vec3, target: Vec3, aspect_ratio: f32) -> Self {
        let (direction, fov) = (target - eye, 50f32.to_radians());
        let (near, far) = (direction.length() / 100.0, direction.length() * 100.0);
        Self::looking_to(
            eye.as_dvec3(),
            direction,
            rh::proj::opengl::perspective(fov, aspect_ratio, near, far),
        )
    }

    /// A right-handed camera with any `projection`, and +Y up (or -Z, if it looks along Y).
    ///
    /// It stays steady far from the origin, where a view matrix alone would round the eye's
    /// position. The rounding error is folded into the projection.
    pub fn looking_to(eye: DVec3, direction: Vec3, projection: Mat4) -> Self {
        let up = if direction.x == 0.0 && direction.z == 0.0 { Vec3::NEG_Z } else { Vec3::Y };
        let mut view = rh::view::look_to_mat4(Vec3::ZERO, direction.normalize(), up);
        let shift = view.as_dmat4().transform_vector3(-eye);
        view.w_axis = shift.as_vec3().extend(1.0);
        let remainder = (shift - shift.as_vec3().as_dvec3()).as_vec3();
        Self { view, projection: projection * Mat4::from_translation(remainder) }
    }

    /// From the world to clip coordinates.
    pub fn view_projection(&self) -> Mat4 {
        self.projection * self.view
    }

    /// The point of the world under `pixel`, which counts from the top-left corner of a viewport of
    /// this `size`. `depth` runs from -1 on the near plane to 1 on the far one.
    pub fn unproject(&self, size: UVec2, pixel: Vec2, depth: f64) -> DVec3 {
        let ndc = (2.0 * pixel.as_dvec2() / size.as_dvec2() - 1.0) * DVec2::new(1.0, -1.0);
        self.precise_view_projection().inverse().project_point3(ndc.extend(depth))
    }

    /// [`Self::view_projection`], without the rounding that shows far from the origin.
    pub fn precise_view_projection(&self) -> DMat4 {
        self.projection.as_dmat4() * self.view.as_dmat4()
    }

    /// From positions relative to `origin` to clip coordinates.
    pub(super) fn view_projection_from(&self, origin: Vec3) -> Mat4 {
        (self.precise_view_projection() * DMat4::from_translation(origin.as_dvec3())).as_mat4()
    }

    /// The same camera, with depth running from 1 on the near plane to 0 on the far one.
    pub(super) fn with_reversed_depth(&self) -> Self {
        let mut rows = self.projection.transpose();
        rows.z_axis = (rows.w_axis - rows.z_axis) / 2.0;
        Self { projection: rows.transpose(), ..*self }
    }

    /// A left-handed camera shows front faces clockwise.
    pub(super) fn is_left_handed(&self) -> bool {
        (self.projection.as_dmat4().determinant() > 0.0) == (self.view.determinant() > 0.0)
    }
}
