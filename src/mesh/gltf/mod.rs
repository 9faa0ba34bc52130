//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! `schema` names the parts of the JSON that a still, simply lit picture needs, and serde skips
//! the rest. The `gltf` crate would add little to that: it reads none of instancing, meshopt and
//! Draco, and by default refuses a file that requires them.
//!
//! `container` and `buffers` find the bytes, and `accessors` and `draco` turn them into numbers.
//! `primitives` and `skin` make meshes of those. `materials`, `textures` and `bake` give them their
//! looks. `parts` joins the two, `nodes` places the parts, and `fit` centres the whole.

mod accessors;
mod bake;
mod buffers;
mod container;
mod draco;
mod fit;
mod materials;
mod meshopt;
mod nodes;
mod parts;
mod primitives;
mod schema;
mod skin;
mod textures;

pub use container::is_gltf;
pub use nodes::load;
