use super::orbit::Orbit;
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
    /// A model of few triangles gets no levels of detail.
    pub levels_only_if_large: bool,
    pub light: Light,
    pub camera: CameraSettings,
    pub background: Option<[u8; 3]>,
}

/// What the user asked of the camera, in place of the scene's own.
#[derive(Clone, Copy, Debug)]
pub struct CameraSettings {
    /// The direction to look from, of length 1.
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    /// Where the camera stands, whatever `eye` and `zoom` say. It is not the target.
    pub position: Option<DVec3>,
    pub zoom: f64,
}

impl CameraSettings {
    pub fn applied_to(&self, usual: Orbit) -> Orbit {
        let target = self.target.unwrap_or(usual.target);
        let (toward_eye, distance) = match self.position {
            Some(position) => (position - target).normalize_and_length(),
            None => (self.eye.unwrap_or(usual.toward_eye), usual.distance / self.zoom),
        };
        Orbit { target, toward_eye, distance }
    }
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
