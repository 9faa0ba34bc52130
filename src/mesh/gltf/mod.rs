//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! `schema` names the parts of the JSON that a still, simply lit picture needs, and serde skips
//! the rest. The `gltf` crate would add little to that: it reads none of instancing, meshopt and
//! Draco, and by default refuses a file that requires them.
//!
//! `container` and `buffers` find the bytes, `accessors` and `draco` turn them into numbers,
//! `primitives` and `materials` make the `parts`, and `nodes` places them.

mod accessors;
mod buffers;
mod container;
mod draco;
mod materials;
mod meshopt;
mod nodes;
mod parts;
mod primitives;
mod schema;

pub use container::is_gltf;
pub use nodes::load;
