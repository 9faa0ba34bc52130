use super::{
    choice::{Driver, Plan, PlanInputs},
    drawing::{PERIOD, SHADERS, TechniqueRenderer, wave_reach},
    field::{TUTORIAL_GRID, View},
    settings::{DEFAULT_AMPLITUDE, Settings},
    techniques::{Technique, TechniqueChoice},
};
use crate::{
    layout,
    overlay::{Card, Coverage},
    scenes::{
        flags::Flag,
        input::{Input, Key},
        palette::BACKGROUND,
        scene::{DrawRequest, Drawn, Mode, Scene, TechniqueUsed},
    },
    text::counted,
};
use anyhow::Result;
use instanced_cubes::{
    Gpu,
    gl::query::{Frame, Submitted},
};

pub struct Wave {
    gpu: Gpu,
    launched_with: Settings,
    settings: Settings,
    /// The wave's greatest height, in amplitudes.
    wave_reach: f64,
    /// The last frame's.
    plan: Plan,
    renderer: Option<TechniqueRenderer>,
}

impl Wave {
    pub fn new(gpu: &Gpu, settings: Settings) -> Result<Self> {
        gpu.add_shaders(SHADERS);
        let (wave_reach, capabilities) = (wave_reach(&gpu.shaders())?, gpu.capabilities());
        let driver = Driver {
            is_software: capabilities.software,
            max_point_size: capabilities.max_point_size.into(),
        };
        let plan = Plan::new(PlanInputs {
            settings,
            frame: layout::FRAME,
            tile: layout::FRAME.into(),
            scale: 1,
            wave_reach,
            driver,
        });
        Ok(Self {
            gpu: gpu.clone(),
            launched_with: settings,
            settings,
            wave_reach,
            plan,
            renderer: None,
        })
    }

    /// Says how much of the speed is instancing's, where a ray cast does the work.
    fn subtitle(&self, mode: Mode) -> String {
        let instances = counted(self.plan.tiles.count() as u64, "instance", "instances");
        match (self.plan.technique, mode) {
            (Technique::Points | Technique::Rays, Mode::Individual) => {
                "Same wave. A ray cast for each pixel of each cube.".into()
            }
            (_, Mode::Individual) => "Same wave. Shared mesh. A uniform for each position.".into(),
            (Technique::Points, _) => {
                format!("{instances} of points, and a ray cast for each pixel.")
            }
            (Technique::Rays, _) => {
                format!("Only {instances}. A ray cast finds each pixel's cube.")
            }
            _ => "Same wave. Shared mesh. Per-instance positions.".into(),
        }
    }
}

impl Scene for Wave {
    fn draw(&mut self, frame: &mut Frame, request: &DrawRequest) -> Result<Option<Drawn>> {
        let Self { gpu, settings, wave_reach, plan, renderer, .. } = self;
        let inputs = PlanInputs {
            settings: *settings,
            frame: request.size,
            tile: request.tile,
            scale: request.scale,
            wave_reach: *wave_reach,
            ..plan.inputs
        };
        if inputs != plan.inputs {
            *plan = Plan::new(inputs);
        }
        let earlier = renderer.take();
        let renderer = renderer.insert(TechniqueRenderer::for_plan(gpu, plan, earlier)?);

        renderer.prepare(gpu, plan, request.time)?;
        let mut drawn_in = None;
        frame.scene_pass(|| {
            drawn_in = renderer.draw(gpu, plan, request)?;
            let objects = plan.cubes.count() as u64;
            let groups = (drawn_in == Some(Mode::Instanced) && objects > 1).into();
            Ok(Submitted { objects, groups })
        })?;
        frame.add_full_detail_triangles(12 * plan.cubes.count() as u64);
        let technique = Some(TechniqueUsed {
            asked: settings.technique.name(),
            used: plan.technique.name(),
            is_fallback: matches!(
                settings.technique,
                TechniqueChoice::Named(asked) if asked != plan.technique
            ),
        });
        Ok(drawn_in.map(|mode| {
            let side = if mode == Mode::Instanced { plan.tile_side } else { 1 };
            Drawn { mode, technique, objects_per_instance: u64::from(side).pow(2) }
        }))
    }

    fn input(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Press(Key::Reset) => {
                self.settings = Settings { amplitude: DEFAULT_AMPLITUDE, ..self.launched_with };
            }
            _ => self.settings.apply(input, self.plan.inputs.frame),
        }
        Ok(())
    }

    fn changed_flags(&self) -> Option<Vec<Flag>> {
        let Settings { view, amplitude, technique, .. } = self.settings;
        Some(vec![
            Flag::new("grid", view.grid),
            Flag::new("amplitude", amplitude),
            Flag::new("technique", technique.name()),
            Flag::vector("eye", view.eye),
            Flag::vector("target", view.target),
            Flag::new("zoom", view.zoom),
        ])
    }

    fn shaders_changed(&mut self) -> Result<()> {
        self.wave_reach = wave_reach(&self.gpu.shaders())?;
        Ok(())
    }

    fn card(&self, mode: Mode) -> Card {
        let draws = match mode {
            Mode::Instanced => "One draw".into(),
            Mode::Individual => counted(self.plan.cubes.count() as u64, "draw", "draws"),
        };
        Card {
            title: format!("{}. {draws}.", counted(self.settings.cube_count(), "cube", "cubes")),
            subtitle: self.subtitle(mode),
            has_dark_title: false,
            // The tutorial's own view keeps the original's overlay, which has none.
            backdrop: (self.settings.view != View::TUTORIAL).then_some(BACKGROUND),
            keys: "SPACE  pause     UP / DOWN  amplitude     R  reset     ESC  exit",
            coverage: match self.plan.technique {
                Technique::Tutorial => Coverage::WholeFrame,
                _ => Coverage::Ink,
            },
        }
    }

    fn key_help(&self) -> &'static [&'static str] {
        &["T  technique    LEFT / RIGHT  grid", "DRAG  orbit    RIGHT DRAG  pan", "WHEEL  zoom"]
    }

    fn prefers_one_sample(&self) -> bool {
        self.settings.view.grid <= TUTORIAL_GRID
    }

    fn period(&self) -> f64 {
        PERIOD
    }

    fn amplitude(&self) -> Option<f64> {
        Some(self.settings.amplitude)
    }
}
