//! Fountains of particles that live wholly on the GPU.

use super::{
    lighting::{LightSwitches, Lighting},
    renderer::unit_color,
};
use crate::{
    Error, Gpu, Result,
    entities::{camera::Camera, visibility::View},
    gl::{
        BoundProgram, Cull, Depth, Geometry, Primitive, Program, Recipe, VertexArray, query::Frame,
    },
};
use glam::{Vec2, Vec3};
use std::ops::Range;

/// A fountain. Each particle's state follows from the world's time and the seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    /// How many particles can be in the air, from 1 to [`Self::MAX_CAPACITY`]. About 85% are:
    /// each dies as it lands, and is launched again once in every `cycle`.
    pub capacity: u32,
    /// Chooses each particle's speed and direction.
    pub seed: u32,
    /// Where they start, and the height at which they land.
    pub position: Vec3,
    /// How high the fastest rise, along +Y.
    pub height: f32,
    /// How far out the farthest land.
    pub radius: f32,
    /// The seconds that the fastest are in the air, and after which the fountain repeats.
    pub cycle: f64,
    /// The times at which particles are launched. By default, always.
    pub active: Range<f64>,
    /// A particle's width.
    pub size: f32,
    /// A particle's colour at launch, and on landing.
    pub colors: [[u8; 3]; 2],
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            capacity: 1000,
            seed: 0,
            position: Vec3::ZERO,
            height: 4.0,
            radius: 2.0,
            cycle: 2.0,
            active: f64::NEG_INFINITY..f64::INFINITY,
            size: 0.1,
            colors: [[255, 245, 200], [255, 110, 60]],
        }
    }
}

impl Emitter {
    /// Beyond this, a shader's floats cannot tell the particles apart.
    pub const MAX_CAPACITY: u32 = 1 << 24;

    fn check(&self) -> Result<()> {
        let lengths = self.position.extend(self.height + self.radius + self.size);
        let rule = if !(1..=Self::MAX_CAPACITY).contains(&self.capacity) {
            format!("a capacity from 1 to {}", Self::MAX_CAPACITY)
        } else if !(self.cycle > 0.0 && self.cycle.is_finite() && lengths.is_finite()) {
            "finite lengths and a positive cycle".into()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("an emitter needs {rule}")))
    }

    fn set_uniforms(&self, program: &BoundProgram, time: f64) {
        let cycles_since = |moment: f64| ((time - moment) / self.cycle).clamp(-1.0, 2.0) as f32;
        program.set("capacity", self.capacity);
        program.set("seed", self.seed);
        program.set("height", self.height);
        program.set("radius", self.radius);
        program.set("phase", (time / self.cycle).rem_euclid(1.0) as f32);
        program.set(
            "living_ages",
            Vec2::new(cycles_since(self.active.end), cycles_since(self.active.start)),
        );
    }
}

/// An [`Emitter`], ready to draw.
pub struct ParticleSystem {
    emitter: Emitter,
    programs: [Program; 2],
    sprite: VertexArray,
    count_array: VertexArray,
}

impl ParticleSystem {
    /// A `sibling` lends its programs.
    pub fn new(gpu: &Gpu, emitter: &Emitter, sibling: Option<&Self>) -> Result<Self> {
        emitter.check()?;
        let programs = match sibling {
            Some(sibling) => sibling.programs.clone(),
            None => [
                Program::new(gpu, Recipe::files("entities/particles"))?,
                Program::new(gpu, Recipe::files("entities/live_count"))?,
            ],
        };
        let array = |label, primitive, count| {
            VertexArray::new(gpu, label, Geometry::generated(primitive, count), None)
        };
        Ok(Self {
            emitter: emitter.clone(),
            programs,
            sprite: array("particle", Primitive::Triangles, 3)?,
            count_array: array("live count", Primitive::Points, emitter.capacity)?,
        })
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        (camera, view): (&Camera, &View),
        lighting: &Lighting,
        time: f64,
    ) {
        let _pass = gpu.pass("particles");
        gpu.depth(Depth::TestAndWrite);
        gpu.blend(false);
        gpu.cull(Cull::NONE);
        let program = self.programs[0].bind();
        self.emitter.set_uniforms(&program, time);
        // The fountain's place joins the camera in double precision, which keeps it steady far out.
        let place = glam::DMat4::from_translation(self.emitter.position.as_dvec3());
        program.set("view", (camera.view.as_dmat4() * place).as_mat4());
        program.set("projection", camera.projection);
        let has_fog = lighting.switches().has_fog;
        lighting.set_uniforms(&program, LightSwitches { has_fog, ..LightSwitches::default() });
        program.set("has_fog", has_fog);
        program.set("from_origin", self.emitter.position - view.origin);
        program.set("size", self.emitter.size);
        program.set("launch_color", unit_color(self.emitter.colors[0]));
        program.set("landing_color", unit_color(self.emitter.colors[1]));
        self.sprite.bind().draw_instanced(0..self.emitter.capacity as usize);
    }

    pub fn triangles(&self) -> u64 {
        self.emitter.capacity.into()
    }

    pub fn count_living(&self, frame: &mut Frame, time: f64, counts_as_group: bool) -> Result<()> {
        frame.count_live_instances(self.emitter.capacity.into(), counts_as_group, || {
            self.emitter.set_uniforms(&self.programs[1].bind(), time);
            self.count_array.bind().draw();
        })
    }
}
