use super::Gpu;
use glam::{Mat4, Vec2, Vec3, Vec4};
use glow::{HasContext, UniformLocation};

/// One uniform of one program.
#[derive(Debug)]
pub struct Uniform<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) program: glow::Program,
    pub(super) location: Option<UniformLocation>,
}

impl Uniform<'_> {
    /// `glUniform*`.
    pub fn set(&self, value: impl UniformValue) {
        value.store(self);
    }

    /// `glUniform*` writes to the program in use, which may have changed since this was found.
    #[inline]
    fn with_program(&self, store: impl FnOnce(&glow::Context, Option<&UniformLocation>)) {
        let in_use = self.gpu.0.bound_program.get();
        let is_other = in_use != Some(self.program);
        if is_other {
            self.gpu.use_program(Some(self.program));
        }
        store(self.gpu.raw(), self.location.as_ref());
        if is_other {
            self.gpu.use_program(in_use);
        }
    }
}

/// A Rust value with a GLSL counterpart.
pub trait UniformValue {
    /// Gives `uniform` this value.
    fn store(self, uniform: &Uniform);
}

macro_rules! uniform_values {
    ($($type:ty => $call:ident($value:ident: $($argument:expr),+);)+) => {$(
        impl UniformValue for $type {
            fn store(self, uniform: &Uniform) {
                let $value = self;
                // SAFETY: GL checks the value's type against the uniform's.
                uniform.with_program(|gl, location| unsafe { gl.$call(location, $($argument),+) });
            }
        }
    )+};
}

uniform_values! {
    bool => uniform_1_i32(flag: flag.into());
    i32 => uniform_1_i32(number: number);
    u32 => uniform_1_u32(number: number);
    f32 => uniform_1_f32(number: number);
    Vec2 => uniform_2_f32(v: v.x, v.y);
    Vec3 => uniform_3_f32(v: v.x, v.y, v.z);
    Vec4 => uniform_4_f32(v: v.x, v.y, v.z, v.w);
    &[Vec4] => uniform_4_f32_slice(array: bytemuck::cast_slice(array));
    Mat4 => uniform_matrix_4_f32_slice(matrix: false, matrix.as_ref());
}
