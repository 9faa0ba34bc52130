//! The options that say what a frame shows.

use super::{frame::FrameArguments, model::ModelArguments, values};
use crate::{
    commands::ShowOptions,
    scenes::{
        SceneSettings, Turntable, crowd, field, models,
        wave::{self, TechniqueChoice, View},
    },
};
use anyhow::{Result, bail};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum SceneName {
    /// The tutorial's waving cubes
    Wave,
    /// Crates and orbs that the library groups by itself
    Groups,
    /// Many copies of a model
    Models,
    /// A flight over very many meshes, with levels of detail
    Field,
    /// Very many animated characters, who walk and run
    Crowd,
    /// Eleven spinning textured squares
    Squares,
}

/// The scenes that show many copies of a model.
pub const COPIES: &[SceneName] = &[SceneName::Models, SceneName::Field, SceneName::Crowd];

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
    /// wave: its height [default: 1.35]
    #[arg(long, value_name = "A", value_parser = values::finite, allow_hyphen_values = true)]
    amplitude: Option<f64>,
    /// wave: N by N cubes, up to 4096 [default: 25]
    #[arg(long, value_name = "N", value_parser = values::grid)]
    pub grid: Option<u32>,
    /// wave: how to draw it [default: auto]
    #[arg(long, value_name = "NAME", value_parser = values::technique())]
    pub technique: Option<TechniqueChoice>,
    /// wave: the most instance data allowed; below the need, cubes are drawn one by one
    #[arg(long, value_name = "BYTES", value_parser = values::whole)]
    instance_budget: Option<u64>,

    /// groups: add a fountain of N particles
    #[arg(long, value_name = "N", value_parser = values::particles)]
    particles: Option<u32>,
    /// models, field, crowd: the glTF, GLB or OBJ file to show [default: generated shapes]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// models, field, crowd: how many copies, up to 4000000 [default: 1000 in models, or 100000]
    #[arg(long, value_name = "N", value_parser = values::model_count)]
    pub count: Option<u32>,

    #[command(flatten)]
    look: ModelArguments,
    #[command(flatten)]
    frame: FrameArguments,
}

impl SceneArguments {
    /// Refuses an option that the chosen scene would ignore.
    fn check(&self) -> Result<()> {
        use SceneName::{Crowd, Field, Groups, Models, Squares, Wave};
        let ModelArguments {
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
        } = &self.look;
        let entities = &[Groups, Models, Field, Crowd, Squares][..];
        let of_file = [
            ("--up", up.is_some(), COPIES),
            ("--cutout", *cutout, COPIES),
            ("--clip", clip.is_some(), COPIES),
            ("--texture", texture.is_some(), &[Squares, Models, Field, Crowd]),
        ];
        [
            ("--amplitude", self.amplitude.is_some(), &[Wave][..]),
            ("--grid", self.grid.is_some(), &[Wave]),
            ("--eye", eye.is_some(), &[Wave, Models, Field, Crowd]),
            ("--target", target.is_some(), &[Wave, Models, Field, Crowd]),
            ("--position", position.is_some(), COPIES),
            ("--zoom", zoom.is_some(), &[Wave, Models, Field, Crowd]),
            ("--technique", self.technique.is_some(), &[Wave]),
            ("--instance-budget", self.instance_budget.is_some(), &[Wave]),
            ("--particles", self.particles.is_some(), &[Groups]),
            ("--model", self.model.is_some(), COPIES),
            ("--count", self.count.is_some(), COPIES),
            ("--lod-error", lod_error.is_some(), COPIES),
            ("--background", background.is_some(), COPIES),
            ("--shadows", light.shadows.is_some(), entities),
            ("--sun", light.sun.is_some(), entities),
            ("--fog", light.fog.is_some(), entities),
        ]
        .into_iter()
        .chain(of_file)
        .filter(|&(_, given, _)| given)
        .try_for_each(|(flag, _, owner)| self.require_scene(flag, owner))?;
        match of_file.into_iter().find(|&(_, given, _)| given) {
            Some((flag, ..)) if self.model.is_none() && COPIES.contains(&self.scene) => {
                bail!("{flag} needs --model")
            }
            _ => Ok(()),
        }
    }

    pub fn require_scene(&self, flag: &str, owners: &[SceneName]) -> Result<()> {
        if !owners.contains(&self.scene) {
            let owner = owners.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            bail!("{flag} does not apply to --scene {}; it is for --scene {owner}", self.scene);
        }
        Ok(())
    }

    pub fn into_options(self) -> Result<ShowOptions> {
        self.check()?;
        let light = (&self.look.light).into();
        let wave = self.wave_settings();
        let copies =
            |look: ModelArguments, count| look.into_settings(self.model, self.count, count);
        let scene = match self.scene {
            SceneName::Wave => SceneSettings::Wave(wave),
            SceneName::Groups => {
                SceneSettings::Groups { particles: self.particles.unwrap_or(0), light }
            }
            SceneName::Models => SceneSettings::Models(copies(self.look, models::DEFAULT_COUNT)?),
            SceneName::Field => SceneSettings::Field(copies(self.look, field::DEFAULT_COUNT)?),
            SceneName::Crowd => SceneSettings::Crowd(copies(self.look, crowd::DEFAULT_COUNT)?),
            SceneName::Squares => SceneSettings::Squares { texture: self.look.texture, light },
        };
        Ok(self.frame.showing(scene))
    }

    /// What `view FILE` would show. The options of the other scenes must have been refused.
    pub fn into_view_of(self, file: PathBuf) -> Result<ShowOptions> {
        Ok(self.frame.showing(self.look.into_viewer(file, Turntable::Never)?))
    }

    pub fn has_amplitude(&self) -> bool {
        self.amplitude.is_some()
    }

    fn wave_settings(&self) -> wave::Settings {
        let usual = wave::Settings::default();
        wave::Settings {
            view: View {
                grid: self.grid.unwrap_or(usual.view.grid),
                eye: self.look.eye.unwrap_or(usual.view.eye),
                target: self.look.target.unwrap_or(usual.view.target),
                zoom: self.look.zoom.unwrap_or(usual.view.zoom),
            },
            amplitude: self.amplitude.unwrap_or(usual.amplitude),
            technique: self.technique.unwrap_or(usual.technique),
            instance_budget: self.instance_budget.unwrap_or(usual.instance_budget),
            ..usual
        }
    }
}
