//! Wavefront OBJ, as exporters and people write it.
//!
//! The parser is our own because tobj, the usual crate, fails on Latin-1 comments, loses the first
//! vertex after a byte-order mark, knows no `\` continuation, and fans out concave faces wrongly.
//!
//! `parse` reads the statements, `triangulate` and `normals` fill in what the file leaves out,
//! `assemble` makes a mesh for each material, and `mtl` finds the materials.

mod assemble;
mod locate;
mod mtl;
mod normals;
mod parse;
mod text;
mod triangulate;

use super::{Level, Mesh, levels_of_parts};
use crate::{Error, Picture, Result};
use glam::DVec3;
use std::path::{Path, PathBuf};

/// The contents of an OBJ file and of the files that it names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// One for each material that has faces.
    pub parts: Vec<Part>,
    /// The diffuse textures, each once.
    pub textures: Vec<Picture>,
    /// Materials and textures that could not be found. The parts show without them.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

/// The faces of a [`Model`] that share a material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// The faces, as triangles.
    pub mesh: Mesh,
    /// The diffuse colour.
    pub color: [u8; 3],
    /// From 0 to 1.
    pub opacity: f32,
    /// An index into [`Model::textures`].
    pub texture: Option<usize>,
}

impl Model {
    /// The largest OBJ or MTL file.
    pub const MAX_FILE_BYTES: u64 = 1 << 30;
    /// The most triangles in a model, and the most of each kind of vertex data.
    pub const MAX_TRIANGLES: usize = 20_000_000;
    /// The most corners of one face.
    pub const MAX_FACE_CORNERS: usize = 20_000;
    /// The most pixels in all of a model's textures together.
    pub const MAX_TEXTURE_PIXELS: usize = 1 << 29;

    /// Reads a model in its own coordinates. An error names the file, the line and the cause.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path.as_ref(), |_| {})
    }

    /// Reads a model, centred on the origin and scaled to fit a sphere of radius 1. That is done
    /// in double precision, so a model far from its origin loses no detail.
    pub fn load_fitted(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path.as_ref(), |obj| {
            // A stray vertex that no face uses must not shrink the model.
            let mut is_used = vec![false; obj.positions.len()];
            obj.corners.iter().for_each(|corner| is_used[corner.position as usize] = true);
            let used = || {
                obj.positions
                    .iter()
                    .zip(&is_used)
                    .filter_map(|(&position, &used)| used.then_some(position))
            };
            let centre =
                used().fold(DVec3::MAX, DVec3::min).midpoint(used().fold(DVec3::MIN, DVec3::max));
            let radius =
                used().map(|position| position.distance_squared(centre)).fold(0.0, f64::max).sqrt();
            let scale = if radius > 0.0 { radius.recip() } else { 1.0 };
            obj.positions.iter_mut().for_each(|position| *position = (*position - centre) * scale);
        })
    }

    /// The triangles of all the parts.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.triangles().len()).sum()
    }

    /// The levels of detail of each part: see [`levels_of_parts`].
    pub fn levels(&self, progress: impl Fn(f32) + Sync) -> Vec<Vec<Level>> {
        levels_of_parts(&self.parts.iter().map(|part| &part.mesh).collect::<Vec<_>>(), progress)
    }

    fn load_with(path: &Path, adjust: impl FnOnce(&mut parse::Obj)) -> Result<Self> {
        let mut obj = text::read(path, parse::parse)?;
        adjust(&mut obj);
        let mut library = mtl::Library::load(path, &obj.libraries)?;
        let mut parts = Vec::new();
        for assemble::Surface { material, mut vertices, triangles } in assemble::assemble(&obj) {
            if triangles.is_empty() {
                continue;
            }
            let has_colors = !obj.colors.is_empty();
            let (color, opacity, texture) =
                library.apply_material(material, &mut vertices, has_colors)?;
            let mesh = Mesh::new(vertices, triangles)
                .map_err(|error| Error::file(path, error.to_string()))?;
            parts.push(Part { mesh, color, opacity, texture });
        }
        if parts.is_empty() {
            return Err(Error::file(path, "none of its faces has any area"));
        }
        let mtl::Library { textures, warnings, files, .. } = library;
        Ok(Self { parts, textures, warnings, files })
    }
}
