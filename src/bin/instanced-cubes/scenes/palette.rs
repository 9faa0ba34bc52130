//! Colours that several scenes use.

/// The original's.
pub const BACKGROUND: [u8; 3] = [0x0b, 0x10, 0x20];

/// A bright colour for generated models and textures. It comes round again after one turn.
pub fn rainbow(turns: f32) -> [u8; 3] {
    [0.0, 1.0, 2.0]
        .map(|third| (165.0 + 90.0 * (std::f32::consts::TAU * (turns - third / 3.0)).cos()) as u8)
}
