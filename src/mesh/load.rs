//! Picks the reader for a model file by its content.

use super::{gltf, locate::read_file, model::Model, obj};
use crate::{Error, Result};
use std::path::Path;

impl Model {
    /// Reads glTF, GLB or OBJ, in the file's own coordinates. An error names the file, the place
    /// in it and the cause.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), false)
    }

    /// Reads a model, centred on the origin and scaled to fit a sphere of radius 1. That is done
    /// in double precision, so a model far from its origin loses no detail.
    pub fn load_fitted(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), true)
    }
}

fn load(path: &Path, fit: bool) -> Result<Model> {
    let bytes = read_file(path)?;
    if bytes.is_empty() {
        return Err(Error::file(path, "it is empty"));
    }
    if gltf::is_gltf(&bytes) { gltf::load(path, &bytes, fit) } else { obj::load(path, bytes, fit) }
}
