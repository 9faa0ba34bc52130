use super::{MaterialId, MeshId};
use glam::{Affine3A, Vec4};

/// One object to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entity {
    /// Its shape.
    pub mesh: MeshId,
    /// Its surface.
    pub material: MaterialId,
    /// From the mesh's coordinates to the world's.
    pub transform: Affine3A,
    /// Multiplied into the material's colour.
    pub color: [u8; 3],
    /// From 0, clear, to 255. Multiplied into a blended material's, and ignored by any other.
    pub opacity: u8,
    /// Yours, for the material's [`VertexHook`](super::VertexHook).
    pub data: Vec4,
    /// A hidden entity is neither drawn nor counted.
    pub visible: bool,
}

impl Entity {
    /// White and visible, at the origin.
    pub fn new(mesh: MeshId, material: MaterialId) -> Self {
        Self {
            mesh,
            material,
            transform: Affine3A::IDENTITY,
            color: [255; 3],
            opacity: 255,
            data: Vec4::ZERO,
            visible: true,
        }
    }
}
