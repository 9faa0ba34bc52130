use crate::scenes::entity_scene::{Detail, Light};
use glam::DVec3;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct CopiesSettings {
    /// Without one, the scene generates its shapes.
    pub file: Option<ModelFile>,
    pub count: u32,
    /// The user named no count, so it may shrink until the copies fit.
    pub count_is_default: bool,
    /// A generated shape may be as fine as suits this many copies.
    pub shaped_for: u32,
    pub detail: Detail,
    pub light: Light,
    /// The direction to look from, of length 1, in place of the scene's own.
    pub eye: Option<DVec3>,
    pub zoom: f64,
    pub background: Option<[u8; 3]>,
}

/// A file of the user's, and how to read it.
#[derive(Clone, Debug)]
pub struct ModelFile {
    pub path: PathBuf,
    pub z_is_up: bool,
    /// For the parts that have texture coordinates and no picture.
    pub texture: Option<PathBuf>,
    /// Blended textures become cut-outs.
    pub cutout: bool,
    pub clip: ClipChoice,
}

/// Which of a file's clips plays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClipChoice {
    /// The scene decides.
    Default,
    RestPose,
    Named(String),
}
