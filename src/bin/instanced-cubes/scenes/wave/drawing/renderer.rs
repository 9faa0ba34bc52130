use super::{
    modes::{Individual, Instanced},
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
    made_for: (Technique, u32),
    program: Program,
    instanced: Instanced,
    individual: Individual,
}

impl TechniqueRenderer {
    /// Keeps what it can of the `earlier` one.
    pub fn for_plan(gpu: &Gpu, plan: &Plan, earlier: Option<Self>) -> Result<Self> {
        let made_for = (plan.technique, plan.tile_side);
        let program = match earlier {
            Some(earlier) if earlier.made_for == made_for => return Ok(earlier),
            Some(earlier) if earlier.made_for.0 == plan.technique => earlier.program,
            _ => Program::new(gpu, plan.technique.program(plan.inputs.driver.is_software))?,
        };
        let (instanced, individual) = (Instanced::new(gpu, plan)?, Individual::new(gpu, plan)?);
        Ok(Self { made_for, program, instanced, individual })
    }

    /// Returns the mode in which the cubes were drawn, or `None` if the frame was cancelled.
    pub fn draw(&mut self, gpu: &Gpu, plan: &Plan, request: &DrawRequest) -> Result<Option<Mode>> {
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
        gpu.program_point_size(plan.technique == Technique::Points);
        let program = self.program.bind();
        uniforms::set(&program, plan, request.time);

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
