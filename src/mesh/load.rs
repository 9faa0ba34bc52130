//! Picks the reader for a model file by its content.

use super::{
    gltf,
    model::{Model, message},
    obj,
};
use crate::{Error, Result, picture::read_file};
use std::{borrow::Cow, collections::HashSet, path::Path};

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

    /// Reads a GLB file, a glTF file with embedded data, or an OBJ file, from memory. No other file
    /// is read, so a texture or a material library that it names is missing, with a warning. What
    /// is wrong with the bytes is an [`Error::Invalid`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        // An empty path has no folder, so nothing is found beside it.
        parse(Path::new(""), bytes.into(), false).map_err(|error| Error::Invalid(message(&error)))
    }
}

fn load(path: &Path, fit: bool) -> Result<Model> {
    let mut model = parse(path, read_file(path)?.into(), fit)?;
    let mut seen = HashSet::new();
    model.files.insert(0, path.into());
    model.files.retain(|file| seen.insert(file.clone()));
    Ok(model)
}

fn parse(path: &Path, bytes: Cow<[u8]>, fit: bool) -> Result<Model> {
    if bytes.is_empty() {
        return Err(Error::file(path, "it is empty"));
    }
    let mut model = if gltf::is_gltf(&bytes) {
        gltf::load(path, &bytes, fit)
    } else {
        obj::load(path, bytes, fit)
    }?;
    model.resolve_alpha_modes();
    model.limit_mipmaps();
    Ok(model)
}
