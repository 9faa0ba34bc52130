//! What every model file is read into.

use super::{animation::rig::Rig, data::Mesh};
use crate::{Cause, Error, Picture, Sampling, spatial::Aabb};
use glam::{Affine3A, Vec3};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The contents of a model file and of the files that it names. One can also be built by hand:
///
/// ```
/// use instanced_cubes::{Mesh, glam::{Affine3A, Vec3}, mesh::{Model, Part, Placement}};
///
/// let mut model = Model::default();
/// model.parts.push(Part::new(Mesh::cube(1.0)));
/// for height in [0.0, 2.0] {
///     let mut placement = Placement::new(0);
///     placement.transform = Affine3A::from_translation(Vec3::Y * height);
///     model.placements.push(placement);
/// }
/// assert_eq!(model.triangle_count(), 24);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// Each distinct mesh with its material, once. A mesh that a file shows in several plain
    /// colours is one white part, and its placements have the colours.
    pub parts: Vec<Part>,
    /// Where the parts stand. An OBJ file places each of its parts once, as it is.
    pub placements: Vec<Placement>,
    /// The base colour and emissive textures, each once.
    pub textures: Vec<Picture>,
    /// The names that the file gives to its objects. Any may be empty.
    pub names: Vec<String>,
    /// The first hundred things that could not be found or cannot be shown. The rest shows without
    /// them.
    pub warnings: Vec<String>,
    /// The model's file, and every existing file that it names, whether or not that was read.
    pub files: Vec<PathBuf>,
    /// What moves it, if a clip moves anything that shows. The parts and placements are its rest
    /// pose.
    pub rig: Option<Arc<Rig>>,
}

/// A mesh, and how its surface looks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// The faces, as triangles.
    pub mesh: Mesh,
    /// The diffuse colour.
    pub color: [u8; 3],
    /// From 0 to 1. Below 1, the part is blended.
    pub opacity: f32,
    /// It is blended even at an opacity of 1, by the alpha of its texture and its vertices.
    pub blended: bool,
    /// It is glass, whose alpha stands for the light that passes through. It is never cut out.
    pub transmissive: bool,
    /// See [`Material::cutout`](crate::Material::cutout).
    pub cutout: Option<f32>,
    /// An index into [`Model::textures`].
    pub texture: Option<usize>,
    /// How that is read.
    pub sampling: Sampling,
    /// Its back faces show too.
    pub two_sided: bool,
    /// Off, it shows its colour at full brightness.
    pub lit: bool,
    /// The light that it gives off, which is added after the lighting. Black is none.
    pub emissive: [u8; 3],
    /// Multiplied into `emissive`: an index into [`Model::textures`].
    pub emissive_texture: Option<usize>,
    /// How that is read.
    pub emissive_sampling: Sampling,
    /// An OBJ file's objects of one material are one part, so that they share a draw. For each run
    /// of one object's triangles, this has the first of them and an index into [`Model::names`].
    pub named_triangles: Vec<(u32, u32)>,
}

/// One appearance of a [`Part`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// An index into [`Model::parts`].
    pub part: u32,
    /// An index into [`Model::names`]. One past their end means that it has no name.
    pub name: u32,
    /// From the part's coordinates to the model's.
    pub transform: Affine3A,
    /// Multiplied into the part's colour, in linear light.
    pub color: [u8; 3],
    /// Which joints and morph weights of [`Model::rig`] it follows, if any clip moves it. They act
    /// in the part's coordinates, so `transform` may be changed freely.
    pub binding: Option<u32>,
}

impl Part {
    /// White, opaque, lit and one-sided.
    pub fn new(mesh: Mesh) -> Self {
        let (color, sampling) = ([255; 3], Sampling::default());
        Self {
            mesh,
            color,
            opacity: 1.0,
            blended: false,
            transmissive: false,
            cutout: None,
            texture: None,
            sampling,
            two_sided: false,
            lit: true,
            emissive: [0; 3],
            emissive_texture: None,
            emissive_sampling: sampling,
            named_triangles: Vec::new(),
        }
    }

    pub(crate) fn is_blended(&self) -> bool {
        self.blended || self.opacity < 1.0
    }

    pub(super) fn cut_out(&mut self) {
        (self.opacity, self.blended, self.cutout) = (1.0, false, Some(0.5));
    }
}

impl Placement {
    /// The part with this index as it is: unmoved, in its own colour, and with no name.
    pub fn new(part: u32) -> Self {
        Self { part, name: u32::MAX, transform: Affine3A::IDENTITY, color: [255; 3], binding: None }
    }
}

impl Model {
    /// The largest file, and the most that a glTF file's buffers may hold once decompressed.
    pub const MAX_FILE_BYTES: u64 = crate::picture::MAX_FILE_BYTES;
    /// The most triangles in a model's distinct meshes, and the most of each kind of vertex data.
    pub const MAX_TRIANGLES: usize = 20_000_000;
    /// The most corners of one face.
    pub const MAX_FACE_CORNERS: usize = 20_000;
    /// The most pixels in all of a model's textures together.
    pub const MAX_TEXTURE_PIXELS: usize = 1 << 31;
    /// The most placements.
    pub const MAX_PLACEMENTS: usize = 16_000_000;
    /// The most nodes, or instances of nodes, that clips move separately.
    pub const MAX_MOVING_OBJECTS: usize = 1_000_000;
    /// The most joints in one skin.
    pub const MAX_JOINTS: usize = 65_535;
    /// The most morph targets of a mesh whose weights are animated.
    pub const MAX_MORPH_TARGETS: usize = 4096;
    /// The most clips.
    pub const MAX_CLIPS: usize = 65_536;
    /// The longest clip, which is a day.
    pub const MAX_CLIP_SECONDS: f64 = 86_400.0;
    /// The most keys in all the channels of all the clips. Each morph weight has keys of its own.
    pub const MAX_KEYS: usize = 50_000_000;

    /// The triangles of all the placements.
    pub fn triangle_count(&self) -> usize {
        let part_of = |placement: &Placement| self.parts.get(placement.part as usize);
        self.placements.iter().filter_map(part_of).map(|part| part.mesh.triangles().len()).sum()
    }

    /// The least and greatest corners of a box around all the placements.
    pub fn bounds(&self) -> [Vec3; 2] {
        let of_parts: Vec<_> = self.parts.iter().map(|part| part.mesh.aabb()).collect();
        let placed =
            |it: &Placement| Some(of_parts.get(it.part as usize)?.transformed(&it.transform));
        let Aabb { min, max } = self.placements.iter().filter_map(placed).collect();
        [min.into(), max.into()]
    }

    /// Turns each blended part whose texture has alpha into a cut-out, glass apart. Blended
    /// entities never share a draw. Loading does this where the alpha is nearly all clear or solid,
    /// and this is for foliage that is softer than that. Returns how many parts it changed.
    pub fn cut_out(&mut self) -> usize {
        let (mut changed, mut has_alpha) = (0, HashMap::new());
        for part in self.parts.iter_mut().filter(|part| part.is_blended() && !part.transmissive) {
            let Some(index) = part.texture.filter(|&index| index < self.textures.len()) else {
                continue;
            };
            if *has_alpha.entry(index).or_insert_with(|| !self.textures[index].is_opaque()) {
                part.cut_out();
                changed += 1;
            }
        }
        changed
    }

    /// Returns its index.
    pub(super) fn add_texture(&mut self, picture: Picture) -> usize {
        self.textures.push(picture);
        self.textures.len() - 1
    }

    /// Says each thing once.
    pub(super) fn warn(&mut self, file: &Path, problem: impl Into<Cause>) {
        const MAX_WARNINGS: usize = 100;
        let warning = message(&Error::file(file, problem.into()));
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// An error's text. A model that is read from memory has an empty path, which is left out.
pub(super) fn message(error: &Error) -> String {
    let text = error.to_string();
    text.strip_prefix(": ").unwrap_or(&text).into()
}
