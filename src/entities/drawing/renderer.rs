//! Issues the draws of one view's lists.

use super::{
    assets::Assets,
    batch_lists::BatchTextures,
    cached_view::CachedView,
    instance_buffer::Form,
    resident::RECORDS_UNIT,
    stored_mesh::{IMPOSTOR_UNIT, StoredMesh},
};
use crate::{
    Gpu, Result,
    entities::{
        camera::Camera,
        handles::MaterialId,
        material::{Material, Variant},
        settings::Settings,
        storage::{BatchId, Batcher},
    },
    gl::{BoundProgram, Cull, Depth, Program, query::Submitted},
    mesh::impostor,
};
use glam::{Mat4, U8Vec3, U8Vec4, Vec3, Vec4};
use std::{collections::BTreeMap, ops::Range};

/// For [`Settings::show_levels`], from the full mesh on. An impostor is the last.
const LEVEL_COLORS: [[u8; 3]; 8] = [
    [255, 255, 255],
    [255, 90, 90],
    [255, 170, 60],
    [240, 240, 80],
    [90, 220, 110],
    [80, 210, 240],
    [100, 120, 255],
    [230, 110, 255],
];

/// Sets one of the caller's own uniforms.
pub type UserUniform = Box<dyn Fn(&BoundProgram)>;

/// Draws one frame's entities.
pub struct Renderer<'a> {
    pub gpu: &'a Gpu,
    pub assets: &'a Assets,
    pub batcher: &'a Batcher,
    /// By `BatchId`.
    pub textures: &'a [BatchTextures],
    pub cached: &'a CachedView,
    pub settings: &'a Settings,
    pub camera: &'a Camera,
    pub time: f64,
    pub uniforms: &'a BTreeMap<&'static str, UserUniform>,
}

/// A material, whether the entities are mirrored, and which of its programs they need.
type MaterialState = (MaterialId, bool, Variant);

struct BoundMaterial {
    state: MaterialState,
    fixed_function: (Depth, bool, Cull),
    program: Program,
    color: Vec4,
}

impl Renderer<'_> {
    pub fn draw_opaque(&self) -> Result<Submitted> {
        let _pass = self.gpu.pass("opaque");
        let (mut submitted, mut bound) = (Submitted::default(), None);
        for &id in self.cached.drawn.iter().filter(|&&id| !self.batcher.batch(id).key.blended) {
            let (key, grouping) = (&self.batcher.batch(id).key, self.settings.grouping);
            let shares_draws = grouping && !key.raw;
            let limit = if grouping { key.most_in_a_draw(self.settings.max_instances) } else { 1 };
            for (level, count) in
                self.cached.lists[id].selection.lists.iter().map(Vec::len).enumerate()
            {
                if count > 0 {
                    let draws =
                        (0..count).step_by(limit).map(|first| first..count.min(first + limit));
                    self.draw_list(id, level, draws, &mut bound)?;
                }
                submitted.objects += count as u64;
                submitted.groups += u64::from(shares_draws && count > 1);
            }
        }
        Ok(submitted)
    }

    /// Returns how many it drew.
    pub fn draw_blended(&self) -> Result<u64> {
        let _pass = self.gpu.pass("blended");
        let mut bound = None;
        for run in self.cached.blended.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let draws = run.iter().map(|&(_, _, position)| position..position + 1);
            self.draw_list(run[0].0, run[0].1, draws, &mut bound)?;
        }
        Ok(self.cached.blended.len() as u64)
    }

    /// What the entities in view have at full detail.
    pub fn full_detail_triangles(&self) -> Result<u64> {
        let of_batch = |&id: &BatchId| {
            let mesh = self.assets.meshes.get(self.batcher.batch(id).key.mesh)?;
            Ok(mesh.levels[0].triangles as u64 * self.cached.lists[id].selection.count() as u64)
        };
        self.cached.drawn.iter().map(of_batch).sum()
    }

    /// Each of `draws` is a stretch of the level's list. `bound` spares setting a material twice.
    fn draw_list(
        &self,
        id: BatchId,
        level: usize,
        draws: impl Iterator<Item = Range<usize>>,
        bound: &mut Option<BoundMaterial>,
    ) -> Result<()> {
        let (batch, lists, textures) =
            (self.batcher.batch(id), &self.cached.lists[id], &self.textures[id]);
        let mesh = self.assets.meshes.get(batch.key.mesh)?;
        let instances = lists.buffers[level].as_ref().expect("a list with entities has a buffer");
        let variant = Variant {
            has_vertex_colors: mesh.has_vertex_colors,
            is_indexed: instances.form == Form::Indexed,
            is_impostor: lists.has_impostor && level + 1 == lists.buffers.len(),
            shows_level: self.settings.show_levels,
            lifts_dark: self.settings.least_brightness > 0.0,
            is_premultiplied: false,
        };
        let state = (batch.key.material, batch.key.mirrored, variant);
        let BoundMaterial { program, color, .. } = match bound {
            Some(bound) if bound.state == state => bound,
            _ => bound.insert(self.bind_material(state, bound.as_ref())?),
        };
        if let Some(resident) = textures.resident.as_ref().filter(|_| variant.is_indexed) {
            resident.bind();
        }
        if let Some(texture) = textures.impostor.as_ref().filter(|_| variant.is_impostor) {
            texture.bind(IMPOSTOR_UNIT);
            self.set_impostor_uniforms(&program.still_bound(), mesh);
        }
        if variant.shows_level {
            let last = LEVEL_COLORS.len() - 1;
            let shown = if variant.is_impostor { last } else { level.min(last - 1) };
            program.still_bound().set("level_color", unit_color(LEVEL_COLORS[shown]));
        }

        let (array, raw) = (instances.array.bind(), batch.key.raw.then(|| program.still_bound()));
        for positions in draws {
            if let Some(program) = &raw {
                let record =
                    &batch.records()[lists.selection.lists[level][positions.start] as usize];
                program.set("model", Mat4::from(record.transform()));
                program.set("color", *color * U8Vec4::from(record.color()).as_vec4() / 255.0);
            }
            array.draw_records(positions);
        }
        if variant.is_impostor {
            self.gpu.program_point_size(false);
        }
        Ok(())
    }

    /// Sets only what may differ from the `previous` one of this pass.
    fn bind_material(
        &self,
        state: MaterialState,
        previous: Option<&BoundMaterial>,
    ) -> Result<BoundMaterial> {
        let (gpu, (id, mirrored, mut variant)) = (self.gpu, state);
        let stored = self.assets.materials.get(id)?;
        let material = &stored.material;
        let depth = match (material.depth_test, material.blend) {
            (false, _) => Depth::Off,
            (true, Some(_)) => Depth::Test,
            (true, None) => Depth::TestAndWrite,
        };
        let cull = Cull {
            back_faces: !material.two_sided,
            clockwise_front: self.camera.is_left_handed() != mirrored,
        };
        let fixed_function = (depth, material.blend.is_some(), cull);
        if previous.is_none_or(|previous| previous.fixed_function != fixed_function) {
            gpu.depth(depth);
            gpu.blend(material.blend.is_some());
            gpu.cull(cull);
        }
        if let Some(stored) = material.texture.map(|id| self.assets.textures.get(id)).transpose()? {
            let uses_alpha =
                (material.blend.is_some() || material.cutout.is_some()) && !material.is_raw();
            let premultiplied = stored.premultiplied.as_ref().filter(|_| uses_alpha);
            variant.is_premultiplied = premultiplied.is_some();
            premultiplied.unwrap_or(&stored.straight).bind_with(material.sampling);
        }

        let program = self.assets.program(gpu, stored, variant)?;
        if previous.is_none_or(|previous| !previous.program.is(&program)) {
            self.set_frame_uniforms(&program.bind(), material, variant);
        }
        let (uniforms, color) = (
            program.still_bound(),
            unit_color(material.color).extend(material.blend.unwrap_or(1.0)),
        );
        if !material.is_raw() {
            uniforms.set("material_color", color);
            uniforms.set("handedness", if mirrored { -1.0 } else { 1.0 });
        }
        if let Some(cutoff) = material.cutout {
            uniforms.set("cutoff", cutoff);
        }
        if let Some(hook) = &material.vertex_hook {
            uniforms.set("hook_reach", hook.reach);
        }
        drop(uniforms);
        Ok(BoundMaterial { state, fixed_function, program, color })
    }

    /// Those that are the same for every material that shares the program.
    fn set_frame_uniforms(&self, program: &BoundProgram, material: &Material, variant: Variant) {
        program.set("toward_light", -self.settings.light_direction.normalize_or_zero());
        program.set("ambient", self.settings.ambient);
        if material.is_raw() {
            program.set("view_projection", self.camera.view_projection());
        } else {
            program.set("view_projection", self.cached.view.view_projection);
            program.set("origin", self.cached.view.origin);
        }
        if variant.is_indexed {
            program.set("records", i32::from(RECORDS_UNIT));
        }
        if variant.lifts_dark {
            program.set("least_brightness", self.settings.least_brightness);
        }
        if material.vertex_hook.is_some() {
            program.set("hook_time", self.time as f32);
        }
        if material.has_custom_glsl() {
            self.uniforms.values().for_each(|set| set(program));
        }
    }

    fn set_impostor_uniforms(&self, program: &BoundProgram, mesh: &StoredMesh) {
        let view = &self.cached.view;
        let half = view.viewport.size.as_vec2() / 2.0;
        self.gpu.program_point_size(true);
        program.set("impostor", i32::from(IMPOSTOR_UNIT));
        program.set("directions", impostor::DIRECTIONS as i32);
        program.set("side", impostor::SIDE as i32);
        program.set("sphere", mesh.bounds.aabb.centre.extend(mesh.bounds.radius));
        program.set("eye", view.eye());
        program.set("viewport", Vec4::from((view.viewport.origin.as_vec2() + half, half)));
    }
}

pub fn unit_color(color: [u8; 3]) -> Vec3 {
    U8Vec3::from(color).as_vec3() / 255.0
}
