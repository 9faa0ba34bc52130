//! The passes that let a low ray skip what it cannot hit: see `shaders/wave/horizon.glsl`.

use super::{shaders::recipe, uniforms};
use crate::scenes::wave::{
    choice::Plan,
    field::{HALF_SIDE, PITCH},
};
use glam::{UVec2, Vec3Swizzles};
use instanced_cubes::{
    Gpu, Result,
    gl::{
        BoundProgram, Cull, DataTarget, Depth, Geometry, Primitive, Program, Recipe, VertexArray,
    },
};

/// How many segments a column has, on a GPU and in software. More would shorten the walks by less
/// than they cost.
const SEGMENTS: [u32; 2] = [255, 127];
/// A few roundings of a float, as a share of it.
const HEIGHT_ERROR: f64 = 2e-6;

pub struct HorizonPasses {
    spans: Program,
    scan: Program,
    triangle: VertexArray,
    /// The result is in the first.
    targets: Option<[DataTarget; 2]>,
}

impl HorizonPasses {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let triangle = Geometry::generated(Primitive::Triangles, 3);
        Ok(Self {
            spans: Program::new(gpu, recipe("horizon_spans", plan.defines()))?,
            scan: Program::new(gpu, Recipe::files("wave/horizon_scan"))?,
            triangle: VertexArray::new(gpu, "whole viewport", triangle, None)?,
            targets: None,
        })
    }

    /// Leaves the result bound as the texture.
    pub fn run(&mut self, gpu: &Gpu, plan: &Plan, time: f64) -> Result<()> {
        let _pass = gpu.pass("horizon");
        let size = UVec2::new(plan.camera.viewport.size.x, segments(plan));
        let [result, spare] = match self.targets.take().filter(|[target, _]| target.size() == size)
        {
            Some(targets) => self.targets.insert(targets),
            None => self.targets.insert([
                DataTarget::new(gpu, "horizon", size)?,
                DataTarget::new(gpu, "horizon scan", size)?,
            ]),
        };
        gpu.depth(Depth::Off);
        gpu.blend(false);
        gpu.cull(Cull::NONE);
        let (triangle, spans) = (self.triangle.bind(), self.spans.bind());
        uniforms::set(&spans, plan, time);
        set_uniforms(&spans, plan);
        result.draw_into(|| triangle.draw());

        let scan = self.scan.bind();
        // Two passes of this many take in every earlier segment.
        let taps = size.y.isqrt() as i32 + 1;
        scan.set("taps", taps);
        for (stride, from, to) in [(1, &result, &spare), (taps, &spare, &result)] {
            scan.set("stride", stride);
            from.texture().bind();
            to.draw_into(|| triangle.draw());
        }
        result.texture().bind();
        Ok(())
    }
}

fn segments(plan: &Plan) -> u32 {
    SEGMENTS[usize::from(plan.inputs.driver.is_software)]
}

/// What both the passes and the rays need.
pub fn set_uniforms(program: &BoundProgram, plan: &Plan) {
    let camera = &plan.camera;
    let ground = camera.forward.xz();
    let axis = ground / ground.length_squared();
    let half_field =
        f64::from(plan.inputs.settings.view.grid) * PITCH / 2.0 * axis.abs().element_sum();
    // Only the range of ground whose cubes can be on screen is cut into segments.
    let half_height = camera.cull_extent.y + plan.inputs.reach() + 2.0 * HALF_SIDE;
    let ends = [-half_height, half_height]
        .map(|edge| (camera.centre.y + edge) / ground.dot(camera.up.xz()));
    let start = ends[0].min(ends[1]).clamp(-half_field, half_field);
    let end = ends[0].max(ends[1]).clamp(-half_field, half_field);

    program.set("segments", segments(plan) as i32);
    program.set("first_column", camera.viewport.origin.x as f32);
    program.set("up", camera.up.as_vec3());
    program.set("ground_axis", axis.as_vec2());
    program.set("ground_start", start as f32);
    program.set("segment_length", ((end - start) / f64::from(segments(plan))) as f32);
    program.set(
        "height_slack",
        (HEIGHT_ERROR * (plan.inputs.reach() + half_field * camera.forward.y.abs() + 1.0)) as f32,
    );
}
