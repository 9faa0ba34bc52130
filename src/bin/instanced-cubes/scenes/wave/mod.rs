//! The tutorial's field of waving cubes. `draw.rs` is the lesson; the rest prepares for it.

mod camera;
mod choice;
mod cost;
mod draw;
mod grid;
mod plan;
mod shapes;
mod technique;
mod uniforms;

pub use camera::{DEFAULT_EYE, View, ZOOMS};
pub use grid::{MAX_GRID, TUTORIAL_GRID};
pub use technique::Technique;
pub use uniforms::wave_reach;

use super::{Choice, Drawn, Input, Key, Mode, Scene, Shot};
use crate::{
    overlay::{Card, Coverage},
    text::counted,
};
use anyhow::Result;
use draw::{Individual, Instanced};
use glam::UVec2;
use grid::Order;
use instanced_cubes::{
    Error, Gpu,
    gl::{
        Cull, Depth, Program, Recipe,
        query::{Frame, Submitted},
    },
};
use plan::{Brief, Plan};
use technique::Rung;

pub const BACKGROUND: [u8; 3] = [0x0b, 0x10, 0x20];
pub const DEFAULT_AMPLITUDE: f64 = 1.35;

const AMPLITUDE_STEP: f64 = 0.15;
const MAX_KEYED_AMPLITUDE: f64 = 3.0;
const GRID_STEPS: [u32; 12] = [1, 5, 10, 25, 50, 100, 200, 316, 500, 1000, 2000, MAX_GRID];
const ZOOM_PER_NOTCH: f64 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub view: View,
    pub amplitude: f64,
    pub technique: Technique,
}

pub struct Wave {
    gpu: Gpu,
    launched_with: Settings,
    settings: Settings,
    instance_budget: u64,
    /// The wave's greatest height, in amplitudes.
    wave_reach: f64,
    plan: Plan,
    rig: Rig,
}

/// The GL objects of one technique.
struct Rig {
    program: Program,
    instanced: Instanced,
    individual: Individual,
}

impl Rig {
    fn new(gpu: &Gpu, plan: &Plan) -> Result<Self, Error> {
        Ok(Self {
            program: Program::new(
                gpu,
                Recipe::Files {
                    name: plan.rung.shaders().into(),
                    defines: plan.defines.clone(),
                    surface: None,
                },
            )?,
            instanced: Instanced::new(gpu, plan)?,
            individual: Individual::new(gpu, plan)?,
        })
    }
}

impl Wave {
    pub fn new(gpu: &Gpu, settings: Settings, frame: UVec2, instance_budget: u64) -> Result<Self> {
        let wave_reach = wave_reach(&gpu.shaders())?;
        let plan = Plan::new(Brief { settings, frame, wave_reach }, gpu.capabilities());
        let rig = Rig::new(gpu, &plan)?;
        Ok(Self {
            gpu: gpu.clone(),
            launched_with: settings,
            settings,
            instance_budget,
            wave_reach,
            plan,
            rig,
        })
    }

    fn update_plan(&mut self, frame: UVec2) -> Result<(), Error> {
        let brief = Brief { settings: self.settings, frame, wave_reach: self.wave_reach };
        if brief != self.plan.brief {
            let plan = Plan::new(brief, self.gpu.capabilities());
            let rigging = |plan: &Plan| (plan.rung, plan.tile_side, plan.defines.clone());
            if rigging(&plan) != rigging(&self.plan) {
                self.rig = Rig::new(&self.gpu, &plan)?;
            }
            self.plan = plan;
        }
        Ok(())
    }

    /// Returns the mode in which the cubes were drawn, or `None` if the frame was given up.
    fn draw_cubes(&mut self, shot: &Shot) -> Result<Option<Mode>, Error> {
        let Self { gpu, plan, rig, .. } = self;
        if plan.order == Order::FarthestFirst {
            gpu.clear_color(BACKGROUND);
            gpu.depth(Depth::Off);
        } else {
            gpu.clear(BACKGROUND);
            gpu.depth(Depth::TestAndWrite);
        }
        gpu.viewport(plan.camera.viewport);
        gpu.blend(false);
        gpu.cull(Cull::NONE);
        gpu.program_point_size(plan.rung == Rung::Points);
        let program = rig.program.bind();
        uniforms::set(&program, plan, gpu.capabilities(), shot.time);

        if shot.mode == Mode::Instanced {
            match rig.instanced.draw(&program, plan, self.instance_budget) {
                // Without an instance buffer the cubes are still drawn, one at a time.
                Err(Error::OutOfMemory(_)) => {}
                outcome => return outcome.map(|()| Some(Mode::Instanced)),
            }
        }
        Ok(rig.individual.draw(&program, plan, shot.give_up).then_some(Mode::Individual))
    }
}

impl Scene for Wave {
    fn draw(&mut self, frame: &mut Frame, shot: &Shot) -> Result<Option<Drawn>> {
        self.update_plan(shot.size)?;
        let mut drawn_in = None;
        frame.scene_pass(|| {
            drawn_in = self.draw_cubes(shot)?;
            let objects = self.plan.cubes.count() as u64;
            Ok(Submitted {
                objects,
                groups: (drawn_in == Some(Mode::Instanced) && objects > 1).into(),
            })
        })?;
        let technique =
            Some(Choice { asked: self.settings.technique, used: self.plan.rung.name() });
        Ok(drawn_in.map(|mode| Drawn { mode, technique }))
    }

    fn input(&mut self, input: Input) -> Result<()> {
        let Settings { view, amplitude, technique } = &mut self.settings;
        match input {
            Input::Press(Key::Up) => {
                *amplitude = (*amplitude + AMPLITUDE_STEP).min(MAX_KEYED_AMPLITUDE)
            }
            Input::Press(Key::Down) => *amplitude = (*amplitude - AMPLITUDE_STEP).max(0.0),
            Input::Press(Key::Right) => {
                view.grid =
                    GRID_STEPS.into_iter().find(|&grid| grid > view.grid).unwrap_or(MAX_GRID);
            }
            Input::Press(Key::Left) => {
                view.grid = GRID_STEPS.into_iter().rfind(|&grid| grid < view.grid).unwrap_or(1);
            }
            Input::Press(Key::Technique) => *technique = technique.next(),
            Input::Press(Key::Reset) => {
                self.settings = Settings { amplitude: DEFAULT_AMPLITUDE, ..self.launched_with };
            }
            Input::Drag(pixels) => view.orbit(pixels),
            Input::Wheel(notches) => {
                let zoom = view.zoom * ZOOM_PER_NOTCH.powf(notches.into());
                view.zoom = zoom.clamp(*ZOOMS.start(), *ZOOMS.end());
            }
            _ => {}
        }
        Ok(())
    }

    fn shaders_changed(&mut self) -> Result<()> {
        self.wave_reach = wave_reach(&self.gpu.shaders())?;
        Ok(())
    }

    fn card(&self) -> Card {
        Card {
            title: format!("{}. One draw.", counted(self.population().1, "cube", "cubes")),
            subtitle: "Same wave. Shared mesh. Per-instance positions.",
            keys: "SPACE  pause     UP / DOWN  amplitude     R  reset     ESC  exit",
            more_keys: &["T  technique    LEFT / RIGHT  grid", "DRAG  orbit    WHEEL  zoom"],
            coverage: match self.plan.rung {
                Rung::Tutorial => Coverage::WholeFrame,
                _ => Coverage::Ink,
            },
        }
    }

    fn population(&self) -> (&'static str, u64) {
        ("cubes", u64::from(self.settings.view.grid).pow(2))
    }

    fn period(&self) -> f64 {
        uniforms::PERIOD
    }

    fn amplitude(&self) -> Option<f64> {
        Some(self.settings.amplitude)
    }
}
