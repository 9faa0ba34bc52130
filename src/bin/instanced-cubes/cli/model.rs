//! The options that say how a model is read and seen.

use super::{light::LightArguments, values};
use crate::scenes::{
    CameraSettings, ClipChoice, CopiesSettings, Detail, ModelFile, SceneSettings, Turntable, unit,
};
use anyhow::{Result, ensure};
use glam::DVec3;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Axis {
    Y,
    Z,
}

#[derive(clap::Args)]
pub struct ModelArguments {
    /// The direction that the camera looks from [default for the wave: 27,25,-32]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true, help_heading = "Camera")]
    pub eye: Option<DVec3>,
    /// The point that the camera looks at [default for the wave and view: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true, help_heading = "Camera")]
    pub target: Option<DVec3>,
    /// Among models, the point where the camera stands, as the P key prints it
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true, requires = "target", conflicts_with = "zoom", help_heading = "Camera")]
    pub position: Option<DVec3>,
    /// Magnify by Z [default: 1]
    #[arg(long, value_name = "Z", value_parser = values::zoom, help_heading = "Camera")]
    pub zoom: Option<f64>,

    /// How far a level of detail may stray, in pixels; 0 is full detail [default: 0.5]
    #[arg(long, value_name = "PIXELS", value_parser = values::lod_error, help_heading = "Models")]
    pub lod_error: Option<f32>,
    /// The axis that is up in the file [default: y]
    #[arg(long, value_name = "AXIS", value_enum, ignore_case = true, help_heading = "Models")]
    pub up: Option<Axis>,
    /// A picture file, such as a PNG, for a model with UVs and no picture, or for --scene squares
    #[arg(long, value_name = "FILE", help_heading = "Models")]
    pub texture: Option<PathBuf>,
    /// Draw blended textures as cut-outs, so that foliage shares draws
    #[arg(long, help_heading = "Models")]
    pub cutout: bool,
    /// The animation to play, by name or as #N, or `none` for the rest pose [default: the first;
    /// in crowd, a walk and a run]
    #[arg(long, value_name = "NAME", help_heading = "Models")]
    pub clip: Option<String>,
    /// The colour behind the models, such as #ffffff or 255,255,255
    #[arg(long, value_name = "COLOUR", value_parser = values::color, help_heading = "Models")]
    pub background: Option<[u8; 3]>,

    #[command(flatten)]
    pub light: LightArguments,
}

impl ModelArguments {
    pub fn into_viewer(self, file: PathBuf, turntable: Turntable) -> Result<SceneSettings> {
        Ok(SceneSettings::Viewer(self.into_settings(Some(file), Some(1), 1)?, turntable))
    }

    pub fn into_settings(
        self,
        path: Option<PathBuf>,
        named_count: Option<u32>,
        default_count: u32,
    ) -> Result<CopiesSettings> {
        let count = named_count.unwrap_or(default_count);
        let Self {
            eye,
            target,
            position,
            zoom,
            lod_error,
            up,
            texture,
            cutout,
            clip,
            background,
            light,
        } = self;
        let usual = Detail::default();
        let are_apart =
            position.zip(target).is_none_or(|(from, to)| from.distance_squared(to).is_normal());
        ensure!(are_apart, "--position and --target must be different points");
        Ok(CopiesSettings {
            file: path.map(|path| ModelFile {
                path,
                z_is_up: up == Some(Axis::Z),
                texture,
                cutout,
                clip: match clip {
                    None => ClipChoice::Default,
                    Some(name) if name == ClipChoice::REST_POSE => ClipChoice::RestPose,
                    Some(name) => ClipChoice::Named(name),
                },
            }),
            count,
            count_is_default: named_count.is_none(),
            shaped_for: count,
            detail: Detail { lod_error: lod_error.unwrap_or(usual.lod_error), ..usual },
            levels_only_if_large: false,
            camera: CameraSettings {
                eye: eye.map(unit),
                target,
                position,
                zoom: zoom.unwrap_or(1.0),
            },
            background,
            light: (&light).into(),
        })
    }
}
