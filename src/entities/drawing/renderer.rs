//! Issues the draws of one view's lists.

use super::{
    impostors::{FRAMES_UNIT, StoredImpostor},
    lighting::{LightSwitches, Lighting},
    programs::{AnimationSwitches, Variant},
    resident::RECORDS_UNIT,
    stored_mesh::StoredMesh,
    uniforms::UserUniforms,
    view_buffers::Form,
    view_lists::{Sources, ViewLists},
};
use crate::{
    Result,
    entities::{
        camera::Camera,
        handles::MaterialId,
        material::Material,
        settings::Settings,
        storage::Prefab,
        visibility::{DrawList, sun_rotation},
    },
    gl::{BoundProgram, Cull, Depth, Program, query::Submitted},
    mesh::lod::impostor::AtlasLayout,
    picture::srgb,
};
use glam::{DMat4, Mat4, U8Vec3, U8Vec4, Vec2, Vec3, Vec4};
use std::ops::Range;

const EMISSIVE_UNIT: u8 = 3;

/// For [`Settings::show_levels`], from the full mesh to the coarsest. An impostor is the last.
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

#[derive(Clone, Copy)]
pub enum Pass<'a> {
    /// The camera gives depth as the framebuffer takes it.
    Color { camera: &'a Camera, is_left_handed: bool, lighting: &'a Lighting<'a> },
    /// Depth alone, into a shadow map.
    Casters,
}

/// Draws the entities of one view.
pub struct Renderer<'a> {
    pub sources: &'a Sources<'a>,
    pub lists: &'a ViewLists,
    pub settings: &'a Settings,
    /// For positions that are taken from the view's origin.
    pub view_projection: Mat4,
    pub pass: Pass<'a>,
    pub time: f64,
    pub uniforms: &'a UserUniforms,
}

/// A material, whether the entities are mirrored, and which of its programs they need.
type MaterialState = (MaterialId, bool, Variant);

struct BoundMaterial {
    state: MaterialState,
    fixed_function: (Depth, bool, Cull),
    program: Program,
    /// For a raw shader.
    color: Vec4,
}

impl Renderer<'_> {
    pub fn draw_opaque(&self) -> Result<Submitted> {
        let _pass = self.sources.gpu.pass("opaque");
        let (mut submitted, mut bound, grouping) =
            (Submitted::default(), None, self.settings.grouping);
        for (index, list) in
            self.lists.drawn().lists.iter().enumerate().filter(|(_, list)| !list.is_blended())
        {
            let (count, size) = (
                list.range.len(),
                if grouping { list.draw_size(self.settings.max_instances) } else { 1 },
            );
            self.draw_list(
                index,
                (0..count).step_by(size).map(|first| first..count.min(first + size)),
                &mut bound,
            )?;
            submitted.objects += count as u64;
            submitted.groups += u64::from(grouping && !list.batch.material.raw && count > 1);
        }
        Ok(submitted)
    }

    /// Returns how many it drew.
    pub fn draw_blended(&self) -> Result<u64> {
        let _pass = self.sources.gpu.pass("blended");
        let (visible, mut bound) = (&self.lists.drawn(), None);
        for run in visible.blended.chunk_by(|a, b| a.0 == b.0) {
            let start = visible.lists[run[0].0].range.start;
            self.draw_list(
                run[0].0,
                run.iter().map(|&(_, at)| at - start..at - start + 1),
                &mut bound,
            )?;
        }
        Ok(visible.blended.len() as u64)
    }

    /// Each of `draws` is a range of the list's items. `bound` spares setting a material twice.
    fn draw_list(
        &self,
        index: usize,
        draws: impl Iterator<Item = Range<usize>>,
        bound: &mut Option<BoundMaterial>,
    ) -> Result<()> {
        let (list, buffers) = (&self.lists.drawn().lists[index], &self.lists.buffers.lists[index]);
        let (mesh, is_mesh) =
            (self.sources.assets.meshes.get(list.batch.mesh_id)?, !list.is_impostor());
        let overlay = self.overlay(list);
        let variant = Variant {
            is_impostor: !is_mesh,
            is_indexed: buffers.form == Form::Slots,
            has_data: self.sources.storage.instances.has_data(),
            has_vertex_colors: is_mesh && mesh.has_vertex_colors,
            has_emissive_uvs: is_mesh && mesh.has_emissive_uvs,
            has_long_normals: is_mesh && mesh.levels[list.key.level as usize].is_simplified,
            // A compound's impostor has the colours of its materials baked in.
            has_color: is_mesh || list.key.level == 0,
            is_emissive: buffers.impostor.as_ref().is_some_and(|impostor| impostor.is_emissive),
            has_overlay: overlay.is_some(),
            light: match self.pass {
                Pass::Color { lighting, .. } => lighting.switches(),
                Pass::Casters => LightSwitches::default(),
            },
            is_caster: matches!(self.pass, Pass::Casters),
            is_premultiplied: false,
            is_software: !is_mesh && self.sources.gpu.capabilities().software,
            animation: list.key.is_animated().then(|| self.animation_switches(list, mesh)),
        };
        let state = (list.batch.material_id, list.key.mirrored, variant);
        let BoundMaterial { program, color, .. } = match bound {
            Some(bound) if bound.state == state => bound,
            _ => bound.insert(self.bind_material(state, bound.as_ref())?),
        };
        if let Some(overlay) = overlay {
            program.still_bound().set("ic_overlay", overlay);
        }

        let (array, in_buffer) = (buffers.array.bind(), |range: Range<usize>| {
            buffers.first + range.start..buffers.first + range.end
        });
        if let Some(impostor) = &buffers.impostor {
            self.bind_impostor(&program.still_bound(), impostor, list);
            self.sources.gpu.program_point_size(true);
            draws.for_each(|range| array.draw_records(in_buffer(range)));
            self.sources.gpu.program_point_size(false);
            return Ok(());
        }
        if let Some(motion) = list.batch.motion {
            let (program, [_, first_joint, first_weight]) =
                (program.still_bound(), list.key.motion);
            program.set("ic_row_texels", motion.row_texels as i32);
            program.set("ic_first_joint", first_joint as i32);
            program.set("ic_first_weight", first_weight as i32);
        }
        let geometry = mesh.geometry(list.key.level as usize, list.key.is_animated());
        let raw = list.batch.material.raw.then(|| program.still_bound());
        for range in draws {
            if let Some(program) = &raw {
                let record = self
                    .sources
                    .storage
                    .instances
                    .record(self.lists.drawn().items[list.range.start + range.start]);
                program.set("model", Mat4::from(record.transform()));
                program.set("color", *color * U8Vec4::from(record.color).as_vec4() / 255.0);
            }
            array.draw_pooled(geometry, in_buffer(range));
        }
        Ok(())
    }

    fn animation_switches(&self, list: &DrawList, mesh: &StoredMesh) -> AnimationSwitches {
        let Some(motion) = list.batch.motion.filter(|_| !list.is_impostor()) else {
            return AnimationSwitches::default();
        };
        let deformed = mesh.bind_pose();
        AnimationSwitches {
            is_skinned: deformed.is_some(),
            has_many_joints: deformed.is_some_and(|it| it.has_many_joints),
            is_morphed: deformed.is_some_and(|it| it.targets.is_some()),
            may_mirror: motion.may_mirror,
            has_fades: self.sources.storage.instances.playbacks.has_fades(),
        }
    }

    /// A colour to lay over a list, and how strongly.
    fn overlay(&self, list: &DrawList) -> Option<Vec4> {
        if list.key.highlighted {
            return Some(U8Vec4::from(self.settings.highlight).as_vec4() / 255.0);
        }
        self.settings.show_levels.then(|| {
            let (last, levels) = (LEVEL_COLORS.len() - 1, list.batch.mesh.errors.len());
            let spread = (list.key.level as usize * (last - 1)).div_ceil(levels.max(last - 1));
            unit_color(LEVEL_COLORS[if list.is_impostor() { last } else { spread }]).extend(1.0)
        })
    }

    /// Sets only what may differ from the `previous` one of this pass.
    fn bind_material(
        &self,
        state: MaterialState,
        previous: Option<&BoundMaterial>,
    ) -> Result<BoundMaterial> {
        let (gpu, (id, mirrored, mut variant)) = (self.sources.gpu, state);
        let stored = self.sources.assets.materials.get(id)?;
        let (material, is_mesh) = (&stored.material, !variant.is_impostor);
        let blend = material.blend.filter(|_| is_mesh);
        let depth = match (material.depth_test, blend) {
            (false, _) => Depth::Off,
            (true, Some(_)) => Depth::Test,
            (true, None) => Depth::TestAndWrite,
        };
        let cull = Cull {
            // Only the fragment shader knows which side of a mirrored joint's triangle is its front.
            back_faces: !material.two_sided && !variant.animation.is_some_and(|it| it.may_mirror),
            clockwise_front: matches!(self.pass, Pass::Color { is_left_handed: true, .. })
                != mirrored,
        };
        let fixed_function = (depth, blend.is_some(), cull);
        if previous.is_none_or(|previous| previous.fixed_function != fixed_function) {
            gpu.depth(depth);
            gpu.blend(blend.is_some());
            gpu.cull(cull);
        }
        if let Some(id) = material.emissive_texture.filter(|_| is_mesh) {
            self.sources
                .assets
                .textures
                .get(id)?
                .straight
                .bind_to_with(EMISSIVE_UNIT, material.emissive_sampling);
        }
        if let Some(id) = material.texture.filter(|_| is_mesh) {
            let texture = self.sources.assets.textures.get(id)?;
            texture.form_for(material).bind_with(material.sampling);
            variant.is_premultiplied = texture.is_premultiplied_for(material);
        }
        variant.light.has_shadows &= !is_mesh || material.lit;
        variant.light.has_fog &= material.fog;
        variant.has_color &= material.color != [255; 3];
        variant.is_emissive |= is_mesh && material.emissive != [0; 3];

        let program = self.sources.assets.program(gpu, stored, variant)?;
        if previous.is_none_or(|previous| !previous.program.is(&program)) {
            self.set_frame_uniforms(&program.bind(), material, variant);
        }
        if !material.is_raw() {
            let uniforms = program.still_bound();
            uniforms.set("ic_handedness", if mirrored { -1.0 } else { 1.0 });
            let colors = [
                ("ic_material_color", material.color, variant.has_color),
                ("ic_emissive", material.emissive, variant.is_emissive),
            ];
            colors
                .into_iter()
                .filter(|it| it.2)
                .for_each(|(name, color, _)| uniforms.set(name, srgb::to_linear(color)));
            let numbers = [
                ("ic_opacity", blend),
                ("ic_cutoff", material.cutout),
                ("ic_hook_reach", stored.info.reach),
            ];
            numbers.into_iter().for_each(|(name, value)| {
                value.into_iter().for_each(|value| uniforms.set(name, value))
            });
        }
        let color = unit_color(material.color).extend(blend.unwrap_or(1.0));
        Ok(BoundMaterial { state, fixed_function, program, color })
    }

    /// Those that are the same for every material that shares the program.
    fn set_frame_uniforms(&self, program: &BoundProgram, material: &Material, variant: Variant) {
        let (view, toward_light) =
            (&self.lists.view, -self.settings.light_direction.normalize_or_zero());
        if material.has_custom_glsl() {
            self.uniforms.set(program);
        }
        if let Pass::Color { camera, lighting, .. } = self.pass {
            if material.is_raw() {
                program.set("view_projection", camera.view_projection());
                program.set("toward_light", toward_light);
                return program.set("ambient", self.settings.ambient);
            }
            lighting.set_uniforms(program, variant.light);
        }
        program.set("ic_view_projection", self.view_projection);
        program.set("ic_origin", view.origin);
        program.set("ic_toward_light", toward_light);
        if variant.is_indexed {
            self.sources.resident.bind();
            program.set("ic_records", i32::from(RECORDS_UNIT));
        }
        if variant.animation.is_some() {
            self.sources.playbacks.set_uniforms(program, self.time);
            self.sources.assets.rigs.set_uniforms(program);
        }
        if variant.is_emissive {
            program.set("ic_emissive_texture", i32::from(EMISSIVE_UNIT));
        }
        if material.vertex_hook.is_some() {
            program.set("ic_time", self.time as f32);
        }
        if variant.is_impostor {
            let half = view.viewport.size.as_vec2() / 2.0;
            program.set("ic_frames", i32::from(FRAMES_UNIT));
            program.set("ic_eye", view.eye());
            program.set("ic_viewport", Vec4::from((view.viewport.origin.as_vec2() + half, half)));
            let to_depth =
                if self.sources.gpu.depth_is_reversed() { Vec2::X } else { Vec2::splat(0.5) };
            program.set("ic_to_depth", to_depth);
            if variant.light.has_shadows {
                let to_window = DMat4::from_scale(half.extend(to_depth.x).as_dvec3())
                    * self.view_projection.as_dmat4();
                let to_sun = DMat4::from_mat3(sun_rotation(self.settings.light_direction));
                program.set("ic_window_to_sun", (to_sun * to_window.inverse()).as_mat4());
            }
            // A pixel whose centre shows the impostor must have all of its samples in the point.
            program.set(
                "ic_point_margin",
                if self.sources.gpu.is_multisampled() { 1.125 } else { 0.125 },
            );
        }
    }

    fn bind_impostor(&self, program: &BoundProgram, impostor: &StoredImpostor, list: &DrawList) {
        impostor.frames.bind(FRAMES_UNIT);
        impostor.atlas.bind();
        let AtlasLayout { side, layers, cells, columns, rows, first_key, steps, points } =
            impostor.layout;
        let counts = [
            ("ic_side", side),
            ("ic_layers", layers),
            ("ic_cells", cells),
            ("ic_columns", columns),
            ("ic_rows", rows),
            ("ic_first_key", first_key),
            ("ic_steps", steps),
            ("ic_points", points),
        ];
        counts.into_iter().for_each(|(name, count)| program.set(name, count as i32));
        let Prefab { aabb, sphere, .. } = self.sources.storage.instances.prefabs[list.prefab];
        program.set("ic_centre", sphere.truncate());
        // A flat model has no thickness to measure a hook across.
        program.set("ic_half_size", Vec3::from(aabb.half_size()).max(Vec3::splat(sphere.w / 8.0)));
        program.set("ic_uv_range", impostor.uv_range.unwrap_or_default());
    }
}

pub fn unit_color(color: [u8; 3]) -> Vec3 {
    U8Vec3::from(color).as_vec3() / 255.0
}
