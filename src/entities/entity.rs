use super::{Binding, MaterialId, MeshId};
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
    /// Yours, for the material's [`VertexHook`](super::VertexHook) and its surface shader.
    pub data: Vec4,
    /// A hidden entity is neither drawn nor counted.
    pub visible: bool,
    /// A bit for each layer that it is on: the first, by default. It is drawn and picked only if
    /// one of them is in [`Settings::layers`](super::Settings::layers).
    pub layers: u32,
    /// Off, rays and picks pass through it.
    pub pickable: bool,
    /// It is drawn with [`Settings::highlight`](super::Settings::highlight) laid over it.
    pub highlighted: bool,
    /// Off, [`World::set_model_color`](super::World::set_model_color) leaves this part of a model
    /// as it is. Turn it off for all but a character's tabard to give it a team's colour.
    pub takes_model_color: bool,
    /// Yours, such as the number of the game object that it shows. The library only keeps it.
    pub tag: u64,
    /// What moves this part of a model when that [plays](super::World::play) a clip. `add_model`
    /// sets it. Give a part of yours the binding of a sword, and it moves as that sword does.
    pub binding: Option<Binding>,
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
            layers: 1,
            pickable: true,
            highlighted: false,
            takes_model_color: true,
            tag: 0,
            binding: None,
        }
    }
}
