//! The two ways to put the cubes on screen. They share a program and its arithmetic, so they
//! give the same pixels.

use crate::scenes::wave::{choice::Plan, field::Tiles, techniques::Technique};
use glam::Vec4;
use instanced_cubes::{
    Error, Gpu, Result,
    gl::{Attribute, BoundProgram, Buffer, Layout, Usage, VertexArray},
};

/// One `vec4` for each instance: `record` in `shaders/wave/placement.glsl`.
const RECORD: Layout = Layout { first_location: 3, attributes: &[Attribute::Floats(4)] };

/// One draw for all the cubes. Each instance reads its place from a buffer.
pub struct Instanced {
    array: VertexArray,
    buffer: Buffer,
    records: Vec<Vec4>,
    uploaded: Option<Tiles>,
}

impl Instanced {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let geometry = plan.technique.geometry(gpu, plan.tile_side)?;
        let buffer = Buffer::new(gpu, "cube records")?;
        let array =
            VertexArray::new(gpu, "instanced cubes", geometry, Some((buffer.clone(), RECORD)))?;
        Ok(Self { array, buffer, records: Vec::new(), uploaded: None })
    }

    /// Fails with [`Error::OutOfMemory`], before drawing, if the records need more than the
    /// budget, or more than there is.
    pub fn draw(&mut self, program: &BoundProgram, plan: &Plan) -> Result<()> {
        // The wave moves in the shader, so the records only change with the view. The tutorial
        // rebuilds them every frame all the same.
        if plan.technique == Technique::Tutorial || self.uploaded.as_ref() != Some(&plan.tiles) {
            self.upload(&plan.tiles, plan.inputs.settings.instance_budget)?;
        }
        program.set("individual", false);
        program.set("tile_side", plan.tile_side as f32);
        self.array.bind().draw_instanced(0..self.records.len());
        Ok(())
    }

    fn upload(&mut self, tiles: &Tiles, budget: u64) -> Result<()> {
        self.uploaded = None;
        self.records.clear();
        let bytes = (tiles.count() * size_of::<Vec4>()) as u64;
        if bytes > budget || self.records.try_reserve_exact(tiles.count()).is_err() {
            return Err(Error::OutOfMemory("cube records".into()));
        }
        tiles.records().for_each(|row| self.records.extend(row));
        self.buffer.fill(&self.records, Usage::Dynamic)?;
        self.uploaded = Some(tiles.clone());
        Ok(())
    }
}

/// One draw for each cube. A uniform tells each draw its place.
pub struct Individual {
    array: VertexArray,
}

impl Individual {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let geometry = plan.technique.geometry(gpu, 1)?;
        Ok(Self { array: VertexArray::new(gpu, "one cube", geometry, None)? })
    }

    /// Millions of draws take seconds, so this asks between rows whether the frame `is_cancelled`.
    /// Returns whether it drew every cube.
    pub fn draw(
        &self,
        program: &BoundProgram,
        plan: &Plan,
        is_cancelled: &dyn Fn() -> bool,
    ) -> bool {
        program.set("individual", true);
        program.set("tile_side", 1.0);
        let placement = program.uniform("placement");
        let cube = self.array.bind();
        for row in plan.cubes.records() {
            if is_cancelled() {
                return false;
            }
            for record in row {
                placement.set(record);
                cube.draw();
            }
        }
        true
    }
}
