//! Between sRGB levels, as colours are stored and shown, and linear light, in which they mix.

use glam::{Vec3, Vec3A, Vec4};
use std::sync::LazyLock;

/// Steps of linear light in the encoding table: enough for every level to come back as itself.
const STEPS: usize = 4095;

/// From 0 to 1, to linear light.
pub fn decode(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// From linear light, to 0 to 1.
pub fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// A colour in linear light.
#[inline]
pub fn to_linear(color: [u8; 3]) -> Vec3 {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|level| decode(level as f32 / 255.0)));
    let table = &*TABLE;
    color.map(|level| table[usize::from(level)]).into()
}

/// The same, with its alpha from 0 to 1.
#[inline]
pub fn rgba_to_linear([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    to_linear([red, green, blue]).extend(f32::from(alpha) / 255.0)
}

/// The levels of a colour in linear light, to within one.
#[inline]
pub fn from_linear(color: Vec3) -> [u8; 3] {
    static TABLE: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|step| (encode(step as f32 / STEPS as f32) * 255.0 + 0.5) as u8)
    });
    let table = &*TABLE;
    color.to_array().map(|linear| table[((linear * STEPS as f32 + 0.5) as usize).min(STEPS)])
}

/// Levels from 0 to 255, by the fit that `shaders/entities/color.glsl` uses.
#[inline]
pub fn encode_quickly(color: Vec3A) -> Vec3A {
    // With four lanes, each square root is one instruction.
    let root = color.extend(0.0).max(Vec4::ZERO).sqrt();
    let curve = root * (211.07 - 13.326 * root) + 77.037 * root.sqrt() - 19.779;
    let levels = Vec4::select(root.cmplt(Vec4::splat(0.055_95)), 3294.6 * root * root, curve);
    Vec3A::from_vec4(levels.min(Vec4::splat(255.0)))
}

/// The product of two colours in linear light. White changes nothing.
#[inline]
pub fn multiply(a: [u8; 3], b: [u8; 3]) -> [u8; 3] {
    if b == [255; 3] { a } else { from_linear(to_linear(a) * to_linear(b)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_comes_back_as_itself() {
        (0..=255).for_each(|level| assert_eq!(from_linear(to_linear([level; 3])), [level; 3]));
    }
}
