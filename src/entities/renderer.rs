//! Issues the draws that the batcher has planned.

use super::{
    Camera, Settings,
    assets::Assets,
    batcher::{BatchId, Batcher},
    buffers::InstanceBuffers,
};
use crate::{
    Gpu, Result,
    gl::{BoundProgram, Cull, Depth, query::Submitted},
};
use glam::{Mat4, U8Vec3, Vec3, Vec4};
use std::ops::Range;

/// Draws one frame's entities.
pub struct Renderer<'a> {
    gpu: &'a Gpu,
    assets: &'a Assets,
    batcher: &'a Batcher,
    buffers: &'a InstanceBuffers,
    settings: &'a Settings,
    view_projection: Mat4,
    left_handed: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(
        gpu: &'a Gpu,
        assets: &'a Assets,
        batcher: &'a Batcher,
        buffers: &'a InstanceBuffers,
        settings: &'a Settings,
        camera: &Camera,
    ) -> Self {
        let (view_projection, left_handed) = (camera.view_projection(), camera.is_left_handed());
        Self { gpu, assets, batcher, buffers, settings, view_projection, left_handed }
    }

    pub fn draw_opaque(&self) -> Result<Submitted> {
        let _pass = self.gpu.pass("opaque");
        let mut submitted = Submitted::default();
        let mut in_use = None;
        for &id in self.batcher.opaque() {
            let group = self.batcher.group(id);
            let count = group.packed().len();
            let shares_draws = self.settings.grouping && !group.key.raw;
            let limit = if shares_draws { self.settings.max_instances.get() as usize } else { 1 };
            let draws = (0..count).step_by(limit).map(|first| first..count.min(first + limit));
            self.draw_group(id, draws, &mut in_use)?;
            submitted.objects += count as u64;
            submitted.groups += u64::from(shares_draws && count > 1);
        }
        Ok(submitted)
    }

    /// Returns how many it drew.
    pub fn draw_blended(&self) -> Result<u64> {
        let _pass = self.gpu.pass("blended");
        let mut in_use = None;
        for run in self.batcher.blended().chunk_by(|a, b| a.0 == b.0) {
            self.draw_group(run[0].0, run.iter().map(|&(_, slot)| slot..slot + 1), &mut in_use)?;
        }
        Ok(self.batcher.blended().len() as u64)
    }

    /// Each of `draws` is a range of the group's slots. `in_use` spares setting a material twice.
    fn draw_group(
        &self,
        id: BatchId,
        draws: impl Iterator<Item = Range<usize>>,
        in_use: &mut Option<BoundMaterial<'a>>,
    ) -> Result<()> {
        let group = self.batcher.group(id);
        let state = (group.key.material, group.key.mirrored, group.key.has_vertex_colors);
        let BoundMaterial { program, color, .. } = match in_use {
            Some(in_use) if in_use.state == state => in_use,
            _ => in_use.insert(self.use_material(state)?),
        };
        let array = self.buffers.array(id).bind();
        for slots in draws {
            if group.key.raw {
                let record = &group.packed()[slots.start];
                program.set("model", Mat4::from(record.transform()));
                program.set("color", *color * unit_color(record.color()).extend(1.0));
            }
            array.draw_instanced(slots);
        }
        Ok(())
    }

    fn use_material(&self, state: MaterialState) -> Result<BoundMaterial<'a>> {
        let (gpu, (id, mirrored, has_vertex_colors)) = (self.gpu, state);
        let stored = self.assets.materials.get(id)?;
        let material = &stored.material;
        gpu.depth(match (material.depth_test, material.blend) {
            (false, _) => Depth::Off,
            (true, Some(_)) => Depth::Test,
            (true, None) => Depth::TestAndWrite,
        });
        gpu.blend(material.blend.is_some());
        gpu.cull(Cull {
            back_faces: !material.two_sided,
            clockwise_front: self.left_handed != mirrored,
        });
        if let Some(texture) = material.texture {
            self.assets.textures.get(texture)?.bind();
        }

        let program = stored.program(has_vertex_colors).bind();
        let color = unit_color(material.color).extend(material.blend.unwrap_or(1.0));
        program.set("view_projection", self.view_projection);
        program.set("toward_light", -self.settings.light_direction.normalize_or_zero());
        program.set("ambient", self.settings.ambient);
        if !material.is_raw() {
            program.set("material_color", color);
            program.set("handedness", if mirrored { -1.0 } else { 1.0 });
        }
        Ok(BoundMaterial { state, program, color })
    }
}

/// A material, whether the entities are mirrored, and whether their vertices are has_vertex_colors.
type MaterialState = (super::MaterialId, bool, bool);

struct BoundMaterial<'a> {
    state: MaterialState,
    program: BoundProgram<'a>,
    color: Vec4,
}

pub fn unit_color(color: [u8; 3]) -> Vec3 {
    U8Vec3::from(color).as_vec3() / 255.0
}
