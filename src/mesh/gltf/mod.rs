//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! `schema` names the parts of the JSON that a simply lit picture needs, and serde skips
//! the rest. The `gltf` crate would add little to that: it reads none of instancing, meshopt and
//! Draco, and by default refuses a file that requires them.
//!
//! `container` and `buffers` find the bytes, and `accessors` and `draco` turn them into numbers.
//! `primitives` makes meshes of those, which `skin` and `deform` put at rest. `materials`,
//! `textures` and `bake` give them their looks. `parts` joins the two, `nodes` places the parts in
//! the `hierarchy`, and `fit` centres the whole. `rigging` binds the placements that `clips` move.

mod accessors;
mod bake;
mod buffers;
mod clips;
mod container;
mod deform;
mod draco;
mod fit;
mod hierarchy;
mod interner;
mod materials;
mod meshopt;
mod nodes;
mod parts;
mod primitives;
mod rigging;
mod schema;
mod skin;
mod textures;

pub use container::is_gltf;
pub use nodes::load;
