use super::{
    horizon::{self, HorizonPasses},
    modes::{Individual, Instanced},
    shaders::recipe,
    uniforms,
};
use crate::scenes::{
    palette::BACKGROUND,
    scene::{DrawRequest, Mode},
    wave::{choice::Plan, field::Order, techniques::Technique},
};
use instanced_cubes::{
    Error, Gpu, Result,
    gl::{Cull, Depth, Program},
};

/// The GL objects of one technique at one tile size.
pub struct TechniqueRenderer {
    /// The technique, and whether it has a horizon.
    shaders_for: (Technique, bool),
    tile_side: u32,
    program: Program,
    horizon: Option<HorizonPasses>,
    instanced: Instanced,
    individual: Individual,
}

impl TechniqueRenderer {
    /// Keeps what it can of the `earlier` one.
    pub fn for_plan(gpu: &Gpu, plan: &Plan, earlier: Option<Self>) -> Result<Self> {
        let (shaders_for, tile_side) = ((plan.technique, plan.has_horizon), plan.tile_side);
        let (program, horizon) = match earlier.filter(|earlier| earlier.shaders_for == shaders_for)
        {
            Some(earlier) if earlier.tile_side == tile_side => return Ok(earlier),
            Some(earlier) => (earlier.program, earlier.horizon),
            None => (
                Program::new(gpu, recipe(plan.technique.shaders(), plan.defines()))?,
                plan.has_horizon.then(|| HorizonPasses::new(gpu, plan)).transpose()?,
            ),
        };
        let (instanced, individual) = (Instanced::new(gpu, plan)?, Individual::new(gpu, plan)?);
        Ok(Self { shaders_for, tile_side, program, horizon, instanced, individual })
    }

    /// Runs the passes that come before the cubes, and that draw none.
    pub fn prepare(&mut self, gpu: &Gpu, plan: &Plan, time: f64) -> Result<()> {
        self.horizon.as_mut().map_or(Ok(()), |horizon| horizon.run(gpu, plan, time))
    }

    /// Returns the mode in which the cubes were drawn, or `None` if the frame was cancelled.
    pub fn draw(&mut self, gpu: &Gpu, plan: &Plan, request: &DrawRequest) -> Result<Option<Mode>> {
        let tests_depth = plan.order != Order::FarthestFirst;
        match (request.is_transparent, tests_depth) {
            (true, _) => gpu.clear_transparent(),
            (false, true) => gpu.clear(BACKGROUND),
            (false, false) => gpu.clear_color(BACKGROUND),
        }
        gpu.depth(if tests_depth { Depth::TestAndWrite } else { Depth::Off });
        gpu.viewport(plan.camera.viewport);
        gpu.blend(false);
        gpu.cull(Cull::NONE);
        gpu.program_point_size(plan.technique == Technique::Points);
        let program = self.program.bind();
        uniforms::set(&program, plan, request.time);
        if plan.has_horizon {
            horizon::set_uniforms(&program, plan);
        }

        if request.mode == Mode::Instanced {
            match self.instanced.draw(&program, plan) {
                // Without an instance buffer the cubes are still drawn, one at a time.
                Err(Error::OutOfMemory(_)) => {}
                outcome => return outcome.map(|()| Some(Mode::Instanced)),
            }
        }
        Ok(self.individual.draw(&program, plan, request.is_cancelled).then_some(Mode::Individual))
    }
}
