//! A generated person, 1.8 tall, who stands on the origin and faces +Z.
//!
//! `examples/skirmish.rs` includes this folder, so it uses nothing else of the program's.

mod body;
mod glb;
mod motion;
mod skeleton;

use instanced_cubes::{Result, mesh::Model};

/// The placement that has all but the shirt. The shirt is white, ready for a tint.
pub const BODY: usize = 1;

/// It has the clips "Walk", "Run" and "Idle".
pub fn model() -> Result<Model> {
    let meshes = [("shirt", body::shirt()), ("body", body::body())];
    Model::from_bytes(&glb::write(&meshes, &motion::CLIPS))
}
