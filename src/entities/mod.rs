//! A program places entities, and the [`World`] decides the draws.
//!
//! Entities share a draw when they have the same mesh handle and equal materials. Transform,
//! colour and visibility never split a group, except that mirrored entities form a second one.
//! Opaque groups are drawn in the order in which their meshes and then their materials were
//! added, unmirrored first, each in spawn order. Particles follow, and then blended entities,
//! back to front. With [`Settings::grouping`] off, the order and the arithmetic are the same.
//!
//! `roster`, `group`, `frustum` and `explain` plan a frame as plain data. `assets`, `buffers`,
//! `painter` and `particles` carry the plan out in GL.

mod assets;
mod buffers;
mod camera;
mod explain;
mod frustum;
mod group;
mod handles;
mod material;
mod painter;
mod particles;
mod roster;
mod world;

pub use camera::Camera;
pub use explain::{Reason, Single};
pub use handles::{EmitterId, EntityId, MaterialId, MeshId, TextureId};
pub use material::{Material, Shader};
pub use particles::Emitter;
pub use world::World;

use glam::{Affine3A, Vec3};
use std::num::NonZeroU32;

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
    /// A hidden entity is neither drawn nor counted.
    pub visible: bool,
}

impl Entity {
    /// White and visible, at the origin.
    pub fn new(mesh: MeshId, material: MaterialId) -> Self {
        Self { mesh, material, transform: Affine3A::IDENTITY, color: [255; 3], visible: true }
    }
}

/// How a [`World`] is drawn. Any of it may change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Off, every entity has a draw of its own. Particles stay instanced.
    pub grouping: bool,
    /// Leave out entities whose bounds are outside the view.
    pub culling: bool,
    /// The most entities in one draw: 4,096 by default.
    pub max_instances: NonZeroU32,
    /// The direction in which the one light shines.
    pub light_direction: Vec3,
    /// The brightness of a surface that the light misses, from 0 to 1.
    pub ambient: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            grouping: true,
            culling: true,
            max_instances: const { NonZeroU32::new(4096).unwrap() },
            light_direction: Vec3::new(-0.4, -0.8, -0.45),
            ambient: 0.35,
        }
    }
}
