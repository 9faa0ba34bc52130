//! The sun's shadow maps. Each is drawn again only when something that it shows has changed.

use super::{
    renderer::{Pass, Renderer},
    uniforms::UserUniforms,
    view_lists::{Sources, ViewLists},
    views::MAX_IDLE,
};
use crate::{
    Gpu, Result,
    entities::{
        settings::Settings,
        visibility::{Cascades, DEPTH_TEXELS, View, Visible, Window},
    },
    gl::{BoundProgram, DepthArray, ShaderSet},
};
use glam::{UVec2, UVec3, Vec3, Vec4};

const SHADOW_UNIT: u8 = 4;
/// A window that needs more texels along a side gets larger ones.
const MAX_SIDE: u32 = 4096;
/// A lookup reads texels up to one away on each axis, and GL biases by the steeper axis alone.
const SLOPE_BIAS: f32 = 1.5;
/// These two keep a surface from shadowing itself at a crease, or where its caster is a coarser
/// level of detail. They are in texels, and are fitted to the sweep in `tests/library/shadow_rule.rs`.
const DEPTH_BIAS: f32 = 1.0;
const NORMAL_BIAS: f32 = 0.3;

/// All that a map depends on besides its lists.
#[derive(PartialEq)]
struct Inputs {
    window: Window,
    shaders: ShaderSet,
    /// The time and the version of the uniforms, if any caster has GLSL of the caller's.
    custom: Option<(f64, u64)>,
}

#[derive(Default)]
struct Layer {
    lists: Option<ViewLists>,
    drawn_from: Option<Inputs>,
}

/// It makes no GL object until it is first updated.
#[derive(Default)]
pub struct ShadowMaps {
    depths: Option<DepthArray>,
    /// One for each cascade.
    layers: Vec<Layer>,
    /// What is in view, for a frame that does not cull.
    in_view: Visible,
    idle_renders: u64,
}

/// What a shader needs to find a point in the maps.
pub struct ShadowLookup<'a> {
    depths: &'a DepthArray,
    /// As in `shadow.glsl`.
    cascades: Vec<Vec4>,
    scale: Vec3,
    texel_per_w: f32,
    farthest_texel: f32,
}

impl ShadowMaps {
    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut ViewLists> {
        self.layers.iter_mut().filter_map(|layer| layer.lists.as_mut())
    }

    /// Call for each render without shadows.
    pub fn idle(&mut self) {
        self.idle_renders += 1;
        if self.idle_renders == MAX_IDLE {
            *self = Self::default();
        }
    }

    /// Brings the maps up to date for a camera's lists. `None` if nothing in view takes a shadow.
    pub fn update(
        &mut self,
        camera: &ViewLists,
        sources: &mut Sources,
        (settings, time, uniforms): (&Settings, f64, &UserUniforms),
    ) -> Result<Option<ShadowLookup<'_>>> {
        let (gpu, view) = (sources.gpu, View { culling: true, ..camera.view });
        let _pass = gpu.pass("shadows");
        self.idle_renders = 0;
        if !camera.view.culling {
            self.in_view.cull(sources.storage, sources.index, &view);
        }
        let visible = if camera.view.culling { &camera.visible } else { &self.in_view };
        let max_side = MAX_SIDE.min(gpu.capabilities().max_texture_side);
        let Cascades { windows, texel_per_w, farthest_texel } = Cascades::new(
            &view,
            (visible, &sources.storage.instances, sources.assets),
            settings,
            max_side,
        );
        let Some(area) = windows.iter().flatten().map(Window::area).reduce(UVec2::max) else {
            return Ok(None);
        };
        self.reserve(gpu, area, windows.len())?;
        let Self { depths: Some(depths), layers, .. } = self else { return Ok(None) };
        let scale = depths.size().with_z(DEPTH_TEXELS).as_vec3().recip();

        // Nothing is nearer to the sun than this, so whatever reads such a cascade is lit.
        let mut cascades = vec![Vec4::NEG_Z; windows.len()];
        for (number, window) in windows.into_iter().enumerate() {
            let Some(window) = window else { continue };
            let sun = window.view(&view);
            let Layer { lists, drawn_from } = &mut layers[number];
            let lists = match lists {
                Some(lists) => lists,
                None => lists.insert(ViewLists::new(gpu, sun)?),
            };
            let before = drawn_from.take();
            let has_changed = lists.cull(sun, sources)?;
            if lists.visible.items.is_empty() {
                continue;
            }
            let has_custom_glsl =
                lists.visible.lists.iter().any(|list| list.batch.material.has_custom_glsl);
            let custom = has_custom_glsl.then_some((time, uniforms.version()));
            let inputs = Inputs { window, shaders: gpu.shaders(), custom };
            if has_changed || before.as_ref() != Some(&inputs) {
                lists.upload(sources)?;
                /*DBG*/
                if std::env::var("CAS").is_ok() {
                    println!(
                        "{number} {} {} imp {} tris {}",
                        window.texel,
                        window.area(),
                        lists
                            .visible
                            .lists
                            .iter()
                            .filter(|l| l.is_impostor())
                            .map(|l| l.range.len())
                            .sum::<usize>(),
                        lists
                            .visible
                            .lists
                            .iter()
                            .filter(|l| !l.is_impostor())
                            .map(|l| l.range.len() * l.batch.mesh.triangles[l.key.level as usize])
                            .sum::<usize>()
                    );
                }
                let renderer = Renderer {
                    sources,
                    lists,
                    settings,
                    view_projection: window.view_projection(sun.origin, DEPTH_TEXELS),
                    pass: Pass::Casters,
                    time,
                    uniforms,
                };
                depths.draw_into(number as u32, window.area(), SLOPE_BIAS, || {
                    renderer.draw_opaque()
                })?;
            }
            *drawn_from = Some(inputs);
            let origin = window.texel_at(view.origin) - Vec3::Z * DEPTH_BIAS;
            cascades[number] = (origin * scale).extend(window.texel.recip() as f32);
        }
        Ok(Some(ShadowLookup { depths, cascades, scale, texel_per_w, farthest_texel }))
    }

    /// The sides are powers of two, so that lookups round alike however large they have grown.
    fn reserve(&mut self, gpu: &Gpu, area: UVec2, count: usize) -> Result<()> {
        let held = self.depths.as_ref().map_or(UVec3::ZERO, DepthArray::size);
        let needed = area.map(u32::next_power_of_two).extend(count as u32).max(held);
        if needed != held {
            self.depths = None;
            self.layers.resize_with(needed.z as usize, Layer::default);
            self.layers.iter_mut().for_each(|layer| layer.drawn_from = None);
            self.depths = Some(DepthArray::new(gpu, "shadow maps", needed, SHADOW_UNIT)?);
        }
        Ok(())
    }
}

impl ShadowLookup<'_> {
    pub fn set_uniforms(&self, program: &BoundProgram) {
        self.depths.bind();
        program.set("ic_shadow_maps", i32::from(SHADOW_UNIT));
        program.set("ic_shadow_scale", self.scale);
        program.set("ic_cascades", &self.cascades[..]);
        program.set("ic_footprint_per_w", self.texel_per_w / self.farthest_texel);
        program.set("ic_min_footprint", 0.5f32.powi(self.cascades.len() as i32 - 1));
        program.set("ic_normal_bias", NORMAL_BIAS * self.texel_per_w);
    }
}
