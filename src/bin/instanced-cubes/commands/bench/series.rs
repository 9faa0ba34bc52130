//! What is timed: a way of drawing, and the scene at each size.

use crate::scenes::{
    Detail, Mode, SceneSettings,
    wave::{Technique, TechniqueChoice},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Wave(TechniqueChoice),
    /// Every entity, at full detail. `groups` and `squares` have only this method.
    Plain,
    /// Only those in view.
    Culled,
    /// Those in view, each at its level of detail.
    Levels,
}

/// One line of the plot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Series {
    pub method: Method,
    pub mode: Mode,
}

impl Series {
    /// The baseline comes first, asked for or not: the others are rated against it.
    pub fn list(
        scene: &SceneSettings,
        techniques: &[TechniqueChoice],
        modes: &[Mode],
    ) -> Vec<Self> {
        let of = |mode| move |method| Self { method, mode };
        let mut all: Vec<_> = match scene {
            SceneSettings::Wave(_) => {
                let tutorial =
                    of(Mode::Instanced)(Method::Wave(TechniqueChoice::Named(Technique::Tutorial)));
                let wanted = TechniqueChoice::ALL
                    .into_iter()
                    .filter(|it| techniques.is_empty() || techniques.contains(it));
                let others = Mode::ALL
                    .into_iter()
                    .flat_map(|mode| wanted.clone().map(Method::Wave).map(of(mode)));
                [tutorial].into_iter().chain(others.filter(|&series| series != tutorial)).collect()
            }
            _ => {
                let ladder =
                    [Method::Plain, Method::Culled, Method::Levels].map(of(Mode::Instanced));
                let steps = if scene.copies().is_some() { ladder.len() } else { 1 };
                [of(Mode::Individual)(Method::Plain)]
                    .into_iter()
                    .chain(ladder.into_iter().take(steps))
                    .collect()
            }
        };
        let baseline = all[0];
        all.retain(|series| *series == baseline || modes.contains(&series.mode));
        all
    }

    pub fn technique_name(self) -> Option<&'static str> {
        match self.method {
            Method::Wave(technique) => Some(technique.name()),
            Method::Plain => None,
            Method::Culled => Some("culled"),
            Method::Levels => Some("levels"),
        }
    }

    pub fn name(self) -> String {
        match (self.technique_name(), self.mode) {
            (Some(technique), Mode::Instanced) => technique.into(),
            (Some(technique), mode) => format!("{technique}, {}", mode.name()),
            (None, mode) => mode.name().into(),
        }
    }

    /// Whether the two must give the very same pixels.
    pub fn is_twin_of(self, other: Self) -> bool {
        let is_full_detail = |series: Self| matches!(series.method, Method::Plain | Method::Culled);
        self.method == other.method || (is_full_detail(self) && is_full_detail(other))
    }

    pub fn apply(self, scene: &SceneSettings) -> SceneSettings {
        match (self.method, scene) {
            (Method::Wave(technique), &SceneSettings::Wave(mut wave)) => {
                wave.technique = technique;
                SceneSettings::Wave(wave)
            }
            (Method::Levels, _) => scene.clone(),
            (method, _) => scene.with_copies(|it| {
                it.detail = Detail { culling: method == Method::Culled, lod_error: 0.0 }
            }),
        }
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
        const COUNTS: &[u32] = &[1, 10, 100, 1000, 10_000, 100_000, 1_000_000];
        match scene {
            SceneSettings::Wave(_) => {
                Self { usual: &[25, 100, 316, 1000, 4096], probes: &[25, 100, 316, 1000] }
            }
            SceneSettings::Models(_) => Self { usual: &COUNTS[2..], probes: COUNTS },
            SceneSettings::Field(_) | SceneSettings::Crowd(_) => {
                Self { usual: &COUNTS[3..], probes: COUNTS }
            }
            _ => Self { usual: &[1], probes: &[] },
        }
    }
}

pub fn resized(scene: &SceneSettings, size: u32) -> SceneSettings {
    let mut scene = scene.with_copies(|it| (it.count, it.count_is_default) = (size, false));
    if let SceneSettings::Wave(wave) = &mut scene {
        wave.view.grid = size;
    }
    scene
}
