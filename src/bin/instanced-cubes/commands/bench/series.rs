//! What is timed: a way of drawing, and the scene at each size.

use crate::scenes::{
    Mode, SceneSettings,
    wave::{Technique, TechniqueChoice},
};

/// One line of the plot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Series {
    pub technique: Option<TechniqueChoice>,
    pub mode: Mode,
}

impl Series {
    /// The baseline comes first, asked for or not: the others are rated against it.
    pub fn list(
        scene: &SceneSettings,
        techniques: &[TechniqueChoice],
        modes: &[Mode],
    ) -> Vec<Self> {
        let (baseline, techniques) = match scene {
            SceneSettings::Wave(_) => {
                let is_wanted = |choice: &_| techniques.is_empty() || techniques.contains(choice);
                let tutorial = Some(TechniqueChoice::Named(Technique::Tutorial));
                (
                    Self { technique: tutorial, mode: Mode::Instanced },
                    TechniqueChoice::ALL.into_iter().filter(is_wanted).map(Some).collect(),
                )
            }
            _ => (Self { technique: None, mode: Mode::Individual }, vec![None]),
        };
        let modes = Mode::ALL.into_iter().filter(|mode| modes.contains(mode));
        let others = modes
            .flat_map(|mode| techniques.iter().map(move |&technique| Self { technique, mode }));
        [baseline].into_iter().chain(others.filter(|&series| series != baseline)).collect()
    }

    pub fn technique_name(self) -> Option<&'static str> {
        self.technique.map(TechniqueChoice::name)
    }

    pub fn name(self) -> String {
        match (self.technique_name(), self.mode) {
            (Some(technique), Mode::Instanced) => technique.into(),
            (Some(technique), mode) => format!("{technique}, {}", mode.name()),
            (None, mode) => mode.name().into(),
        }
    }

    pub fn apply(self, scene: &SceneSettings) -> SceneSettings {
        let mut scene = scene.clone();
        if let (SceneSettings::Wave(wave), Some(technique)) = (&mut scene, self.technique) {
            wave.technique = technique;
        }
        scene
    }
}

/// The sizes of a scene that has any: grids for the wave, and counts for models.
pub struct Sizes {
    pub usual: &'static [u32],
    /// Steps from a size that is quick, each small enough to predict the next from.
    pub probes: &'static [u32],
}

impl Sizes {
    pub fn of(scene: &SceneSettings) -> Self {
        match scene {
            SceneSettings::Wave(_) => {
                Self { usual: &[25, 100, 316, 1000, 4096], probes: &[25, 100, 316, 1000] }
            }
            SceneSettings::Models(_) => Self {
                usual: &[100, 1000, 10_000],
                probes: &[1, 10, 100, 1000, 10_000, 100_000, 1_000_000],
            },
            _ => Self { usual: &[1], probes: &[] },
        }
    }
}

pub fn resized(scene: &SceneSettings, size: u32) -> SceneSettings {
    let mut scene = scene.clone();
    match &mut scene {
        SceneSettings::Wave(wave) => wave.view.grid = size,
        SceneSettings::Models(models) => models.count = size,
        _ => {}
    }
    scene
}
