use glam::{Mat4, Vec2, Vec3, Vec4};
use glow::{HasContext, UniformLocation};

/// One uniform of the program in use.
pub struct Uniform<'a> {
    pub(super) gl: &'a glow::Context,
    pub(super) location: Option<UniformLocation>,
}

impl Uniform<'_> {
    /// `glUniform*`.
    pub fn set(&self, value: impl UniformValue) {
        value.store(self);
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
                unsafe { uniform.gl.$call(uniform.location.as_ref(), $($argument),+) };
            }
        }
    )+};
}

uniform_values! {
    bool => uniform_1_i32(flag: flag.into());
    u32 => uniform_1_u32(number: number);
    f32 => uniform_1_f32(number: number);
    Vec2 => uniform_2_f32(v: v.x, v.y);
    Vec3 => uniform_3_f32(v: v.x, v.y, v.z);
    Vec4 => uniform_4_f32(v: v.x, v.y, v.z, v.w);
    Mat4 => uniform_matrix_4_f32_slice(matrix: false, matrix.as_ref());
}
