//! The options that say what a frame shows.

use super::values;
use crate::scenes::wave::{self, Technique};
use anyhow::{Result, bail};
use glam::{DVec3, UVec2};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum SceneName {
    /// The tutorial's waving cubes
    Wave,
    /// Crates and orbs that the library groups by itself
    Groups,
    /// Many copies of an OBJ model
    Models,
    /// Eleven spinning textured squares
    Squares,
}

impl SceneName {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wave => "wave",
            Self::Groups => "groups",
            Self::Models => "models",
            Self::Squares => "squares",
        }
    }
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneOptions {
    /// What to show
    #[arg(long, value_enum, value_name = "NAME", default_value = "wave")]
    pub scene: SceneName,
    /// The frame's size in physical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = values::size, allow_hyphen_values = true)]
    pub size: UVec2,
    /// Hold time at T seconds; a recording starts there
    #[arg(long, value_name = "T", value_parser = values::finite, allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// Draw the scene alone, with one draw fewer
    #[arg(long)]
    pub no_overlay: bool,

    /// wave: its height [default: 1.35]
    #[arg(long, value_name = "A", value_parser = values::finite, allow_hyphen_values = true)]
    pub amplitude: Option<f64>,
    /// wave: N by N cubes, up to 4096 [default: 25]
    #[arg(long, value_name = "N", value_parser = values::grid)]
    pub grid: Option<u32>,
    /// wave: the direction that the camera looks from [default: 27,25,-32]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::eye, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// wave: magnify by Z [default: 1]
    #[arg(long, value_name = "Z", value_parser = values::zoom)]
    pub zoom: Option<f64>,
    /// wave: how to draw it [default: auto]
    #[arg(long, value_enum, value_name = "NAME")]
    pub technique: Option<Technique>,
    /// wave: the most instance data allowed; below the need, cubes are drawn one by one
    #[arg(long, value_name = "BYTES", value_parser = values::whole)]
    pub instance_budget: Option<u64>,

    /// groups: add a fountain of N particles
    #[arg(long, value_name = "N", value_parser = values::particles)]
    pub particles: Option<u32>,
    /// models: the OBJ file to show [default: a knot]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// models: how many copies, up to 4000000 [default: 1000]
    #[arg(long, value_name = "N", value_parser = values::model_count)]
    pub count: Option<u32>,
    /// squares: the PNG or JPEG file to show [default: a pinwheel]
    #[arg(long, value_name = "FILE")]
    pub texture: Option<PathBuf>,
}

impl SceneOptions {
    /// Refuses an option that the chosen scene would ignore.
    pub fn check(&self) -> Result<()> {
        use SceneName::{Groups, Models, Squares, Wave};
        [
            ("--amplitude", self.amplitude.is_some(), Wave),
            ("--grid", self.grid.is_some(), Wave),
            ("--eye", self.eye.is_some(), Wave),
            ("--zoom", self.zoom.is_some(), Wave),
            ("--technique", self.technique.is_some(), Wave),
            ("--instance-budget", self.instance_budget.is_some(), Wave),
            ("--particles", self.particles.is_some(), Groups),
            ("--model", self.model.is_some(), Models),
            ("--count", self.count.is_some(), Models),
            ("--texture", self.texture.is_some(), Squares),
        ]
        .into_iter()
        .filter(|&(_, given, _)| given)
        .try_for_each(|(flag, _, owner)| self.require_scene(flag, owner))
    }

    pub fn require_scene(&self, flag: &str, owner: SceneName) -> Result<()> {
        if self.scene != owner {
            bail!(
                "{flag} does not apply to --scene {}; it is for --scene {}",
                self.scene.name(),
                owner.name()
            );
        }
        Ok(())
    }

    pub fn wave_settings(&self) -> wave::Settings {
        wave::Settings {
            view: wave::View {
                grid: self.grid.unwrap_or(wave::TUTORIAL_GRID),
                eye: self.eye.unwrap_or(wave::DEFAULT_EYE),
                zoom: self.zoom.unwrap_or(1.0),
            },
            amplitude: self.amplitude.unwrap_or(wave::DEFAULT_AMPLITUDE),
            technique: self.technique.unwrap_or(Technique::Auto),
        }
    }
}
