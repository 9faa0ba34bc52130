//! The options that say what a frame shows.

use super::values;
use crate::{
    commands::ShowOptions,
    frame::Samples,
    scenes::{
        CopiesSettings, Detail, SceneSettings, field, models,
        wave::{self, TechniqueChoice, View},
    },
};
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
    /// A flight over very many meshes, with levels of detail
    Field,
    /// Eleven spinning textured squares
    Squares,
}

/// The scenes that show many copies of a model.
pub const COPIES: &[SceneName] = &[SceneName::Models, SceneName::Field];

impl std::fmt::Display for SceneName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneArguments {
    /// What to show
    #[arg(long, value_enum, value_name = "NAME", default_value = "wave")]
    scene: SceneName,
    /// The frame's size in physical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = values::size, allow_hyphen_values = true)]
    size: UVec2,
    /// Hold time at T seconds; a recording starts there
    #[arg(long, value_name = "T", value_parser = values::finite, allow_hyphen_values = true)]
    time: Option<f64>,
    /// Draw the scene alone, with one draw fewer
    #[arg(long)]
    no_overlay: bool,
    /// Samples for each pixel [default: 4 on a GPU; 1 on a software renderer, up to grid 25, and in a subcommand]
    #[arg(long, value_name = "N", value_parser = values::samples())]
    samples: Option<Samples>,

    /// wave: its height [default: 1.35]
    #[arg(long, value_name = "A", value_parser = values::finite, allow_hyphen_values = true)]
    amplitude: Option<f64>,
    /// wave: N by N cubes, up to 4096 [default: 25]
    #[arg(long, value_name = "N", value_parser = values::grid)]
    pub grid: Option<u32>,
    /// wave: the direction that the camera looks from [default: 27,25,-32]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::eye, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// wave: the point in the middle of the view [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// wave: magnify by Z [default: 1]
    #[arg(long, value_name = "Z", value_parser = values::zoom)]
    zoom: Option<f64>,
    /// wave: how to draw it [default: auto]
    #[arg(long, value_name = "NAME", value_parser = values::technique())]
    pub technique: Option<TechniqueChoice>,
    /// wave: the most instance data allowed; below the need, cubes are drawn one by one
    #[arg(long, value_name = "BYTES", value_parser = values::whole)]
    instance_budget: Option<u64>,

    /// groups: add a fountain of N particles
    #[arg(long, value_name = "N", value_parser = values::particles)]
    particles: Option<u32>,
    /// models, field: the OBJ file to show [default: generated shapes]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// models, field: how many copies, up to 4000000 [default: 1000, and 100000]
    #[arg(long, value_name = "N", value_parser = values::model_count)]
    pub count: Option<u32>,
    /// models, field: how far a level of detail may stray, in pixels; 0 is full detail [default: 0.5]
    #[arg(long, value_name = "PIXELS", value_parser = values::lod_error)]
    lod_error: Option<f32>,
    /// squares: the PNG or JPEG file to show [default: a pinwheel]
    #[arg(long, value_name = "FILE")]
    texture: Option<PathBuf>,
}

impl SceneArguments {
    /// Refuses an option that the chosen scene would ignore.
    fn check(&self) -> Result<()> {
        use SceneName::{Groups, Squares, Wave};
        [
            ("--amplitude", self.amplitude.is_some(), &[Wave][..]),
            ("--grid", self.grid.is_some(), &[Wave]),
            ("--eye", self.eye.is_some(), &[Wave]),
            ("--target", self.target.is_some(), &[Wave]),
            ("--zoom", self.zoom.is_some(), &[Wave]),
            ("--technique", self.technique.is_some(), &[Wave]),
            ("--instance-budget", self.instance_budget.is_some(), &[Wave]),
            ("--particles", self.particles.is_some(), &[Groups]),
            ("--model", self.model.is_some(), COPIES),
            ("--count", self.count.is_some(), COPIES),
            ("--lod-error", self.lod_error.is_some(), COPIES),
            ("--texture", self.texture.is_some(), &[Squares]),
        ]
        .into_iter()
        .filter(|&(_, given, _)| given)
        .try_for_each(|(flag, _, owner)| self.require_scene(flag, owner))
    }

    pub fn require_scene(&self, flag: &str, owners: &[SceneName]) -> Result<()> {
        if !owners.contains(&self.scene) {
            let owner = owners.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ");
            bail!("{flag} does not apply to --scene {}; it is for --scene {owner}", self.scene);
        }
        Ok(())
    }

    pub fn into_options(self) -> Result<ShowOptions> {
        self.check()?;
        let scene = match self.scene {
            SceneName::Wave => SceneSettings::Wave(self.wave_settings()),
            SceneName::Groups => SceneSettings::Groups { particles: self.particles.unwrap_or(0) },
            SceneName::Models => SceneSettings::Models(self.copies_settings(models::DEFAULT_COUNT)),
            SceneName::Field => SceneSettings::Field(self.copies_settings(field::DEFAULT_COUNT)),
            SceneName::Squares => SceneSettings::Squares { texture: self.texture },
        };
        let Self { size, time, samples, no_overlay, .. } = self;
        Ok(ShowOptions { scene, size, time, samples, overlay: !no_overlay })
    }

    pub fn has_amplitude(&self) -> bool {
        self.amplitude.is_some()
    }

    fn copies_settings(&self, usual_count: u32) -> CopiesSettings {
        let (count, usual) = (self.count.unwrap_or(usual_count), Detail::default());
        let detail = Detail { lod_error: self.lod_error.unwrap_or(usual.lod_error), ..usual };
        CopiesSettings { file: self.model.clone(), count, shaped_for: count, detail }
    }

    fn wave_settings(&self) -> wave::Settings {
        let usual = wave::Settings::default();
        wave::Settings {
            view: View {
                grid: self.grid.unwrap_or(usual.view.grid),
                eye: self.eye.unwrap_or(usual.view.eye),
                target: self.target.unwrap_or(usual.view.target),
                zoom: self.zoom.unwrap_or(usual.view.zoom),
            },
            amplitude: self.amplitude.unwrap_or(usual.amplitude),
            technique: self.technique.unwrap_or(usual.technique),
            instance_budget: self.instance_budget.unwrap_or(usual.instance_budget),
            ..usual
        }
    }
}
