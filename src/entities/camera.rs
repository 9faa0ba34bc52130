use glam::{Mat4, Vec3, camera::rh};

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
        let (sight, fov) = (target - eye, 50f32.to_radians());
        let up = if sight.x == 0.0 && sight.z == 0.0 { Vec3::NEG_Z } else { Vec3::Y };
        let (near, far) = (sight.length() / 100.0, sight.length() * 100.0);
        Self {
            view: rh::view::look_at_mat4(eye, target, up),
            projection: rh::proj::opengl::perspective(fov, aspect_ratio, near, far),
        }
    }

    /// From the world to clip coordinates.
    pub fn view_projection(&self) -> Mat4 {
        self.projection * self.view
    }

    /// A left-handed camera shows front faces clockwise.
    pub(super) fn is_left_handed(&self) -> bool {
        (self.projection.as_dmat4().determinant() > 0.0) == (self.view.determinant() > 0.0)
    }
}
