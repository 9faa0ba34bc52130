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
        visibility::{Cascades, DEPTH_TEXELS, Receivers, View, Visible, Window},
    },
    gl::{BoundProgram, DepthArray, ShaderSet},
};
use glam::{UVec2, UVec3, Vec3, Vec4};
use std::num::NonZeroU32;

const SHADOW_UNIT: u8 = 4;
/// A window that needs more texels along a side gets larger ones.
const MAX_SIDE: u32 = 4096;
/// A lookup reads texels up to one away on each axis, and GL biases by the steeper axis alone.
const SLOPE_BIAS: f32 = 1.5;
/// These two keep a surface from shadowing itself at a crease, or where its caster is a coarser
/// level of detail. They are in texels, and are fitted to the sweep in `tests/library/shadow_rule.rs`.
const DEPTH_BIAS: f32 = 1.0;
const NORMAL_BIAS: f32 = 0.3;
/// A map is drawn for one frame alone until the world has been still for this many updates.
const QUIET_UPDATES: u64 = 4;
/// Fewer casters than this are drawn sooner than the receivers are masked.
const MIN_MASKED: usize = 32;

/// All that the casters in a map depend on.
#[derive(Clone, PartialEq)]
struct WorldState {
    version: u64,
    shaders: ShaderSet,
    /// The time and the version of the uniforms, if any caster plays a clip or has GLSL of the caller's.
    moment: Option<(f64, u64)>,
}

/// What a map was drawn from.
struct Contents {
    world: WorldState,
    sun: View,
    /// The one camera that it serves, with its size of texel, if casters that did not matter to it were left out.
    only_for: Option<(View, f32)>,
}

struct Layer {
    lists: ViewLists,
    contents: Option<Contents>,
    /// The last update in which it was stale because the world had changed.
    changed_at: u64,
}

impl Layer {
    /// What it must be drawn from, unless it holds that already. Its lists are up to date.
    fn outdated(
        &mut self,
        sources: &Sources,
        (time, uniforms): (f64, &UserUniforms),
        (camera, update): ((View, f32), u64),
    ) -> Option<Contents> {
        let (visible, sun) = (&self.lists.visible, self.lists.view);
        let may_move = visible
            .lists
            .iter()
            .any(|list| list.batch.material.has_custom_glsl || list.key.is_animated());
        let world = WorldState {
            version: sources.storage.instances.version(),
            shaders: sources.gpu.shaders(),
            moment: may_move.then_some((time, uniforms.version())),
        };
        if self.contents.take_if(|contents| contents.world != world).is_some() {
            self.changed_at = update;
        }
        self.contents.take_if(|it| it.sun != sun || it.only_for.is_some_and(|it| it != camera));
        // A GPU draws a caster as quickly as the CPU tests it.
        let is_masked = update - self.changed_at < QUIET_UPDATES
            && visible.items.len() >= MIN_MASKED
            && sources.gpu.capabilities().software;
        self.contents.is_none().then(|| Contents {
            world,
            sun,
            only_for: is_masked.then_some(camera),
        })
    }
}

/// All that a plan depends on: the camera, the world's version, the sun and the supersampling.
type PlanKey = (View, u64, Vec3, NonZeroU32);

/// It makes no GL object until it is first updated.
#[derive(Default)]
pub struct ShadowMaps {
    depths: Option<DepthArray>,
    /// One for each cascade that has had a window.
    layers: Vec<Option<Layer>>,
    plan: Option<(PlanKey, Option<Cascades>)>,
    /// What is in view, for a frame that does not cull.
    in_view: Visible,
    updates: u64,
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
        self.layers.iter_mut().flatten().map(|layer| &mut layer.lists)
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
        (self.updates, self.idle_renders) = (self.updates + 1, 0);
        let version = sources.storage.instances.version();
        let key = (camera.view, version, settings.light_direction, settings.supersampling);
        self.plan.take_if(|(known, _)| *known != key);
        if self.plan.is_none() {
            // The GPU starts on what it has been given while the CPU plans the maps.
            gpu.flush();
            if !camera.view.culling {
                self.in_view.cull(sources.storage, sources.index, &view);
            }
        }
        let visible = if camera.view.culling { &camera.visible } else { &self.in_view };
        if self.plan.is_none() {
            let max_side = MAX_SIDE.min(gpu.capabilities().max_texture_side);
            self.plan = Some((
                key,
                Cascades::new(&receivers(&view, visible, sources), settings, max_side)?,
            ));
        }
        let Some((_, Some(plan))) = &self.plan else { return Ok(None) };
        let depths = reserve(gpu, &mut self.depths, &mut self.layers, &plan.windows)?;
        let mut used = cull_casters(plan, &view, &mut self.layers, sources)?;
        let lookup = ShadowLookup::new(depths, plan, &used, view.origin);

        let now = ((view, plan.texel_per_w), self.updates);
        let stale: Vec<_> = (used.iter_mut())
            .filter_map(|it| Some((it.layer.outdated(sources, (time, uniforms), now)?, it)))
            .collect();
        let farthest_masked = stale.iter().find(|(next, _)| next.only_for.is_some());
        let mask = farthest_masked
            .map(|(_, it)| plan.receiver_mask(&receivers(&view, visible, sources), it.number))
            .transpose()?;
        for (next, Cascade { number, window, layer: Layer { lists, contents, .. } }) in stale {
            let (mask, spheres) =
                (next.only_for.and(mask.as_ref()), sources.storage.instances.spheres());
            let matters = mask.and_then(|mask| plan.caster_filter(mask, *number, view.origin));
            lists.restrict(matters.map(|matters| move |slot: u32| matters(spheres[slot as usize])));
            lists.upload(sources)?;
            let view_projection = window.view_projection(next.sun.origin, DEPTH_TEXELS);
            let pass = Pass::Casters;
            let renderer =
                Renderer { sources, lists, settings, view_projection, pass, time, uniforms };
            depths
                .draw_into(*number as u32, window.area(), SLOPE_BIAS, || renderer.draw_opaque())?;
            *contents = Some(next);
            // The GPU draws this one while the CPU gets the rest of the frame ready.
            gpu.flush();
        }
        Ok(Some(lookup))
    }
}

/// One that something casts into.
struct Cascade<'a> {
    number: usize,
    window: Window,
    layer: &'a mut Layer,
}

/// Brings the lists of each window's layer up to date.
fn cull_casters<'a>(
    plan: &Cascades,
    camera: &View,
    layers: &'a mut [Option<Layer>],
    sources: &mut Sources,
) -> Result<Vec<Cascade<'a>>> {
    let (mut cascades, mut suns) = (Vec::new(), Vec::new());
    for (number, (window, layer)) in plan.windows.iter().zip(layers).enumerate() {
        let Some(window) = *window else { continue };
        let sun = window.view(camera);
        let layer = match layer {
            Some(layer) => layer,
            none => none.insert(Layer {
                lists: ViewLists::new(sources.gpu, sun)?,
                contents: None,
                changed_at: 0,
            }),
        };
        cascades.push(Cascade { number, window, layer });
        suns.push(sun);
    }
    ViewLists::cull_together(cascades.iter_mut().map(|it| &mut it.layer.lists).zip(suns), sources);
    cascades.iter_mut().try_for_each(|it| it.layer.lists.measure_impostors(sources))?;
    cascades.retain(|it| !it.layer.lists.visible.lists.is_empty());
    Ok(cascades)
}

fn receivers<'a>(view: &'a View, visible: &'a Visible, sources: &'a Sources) -> Receivers<'a> {
    Receivers { view, visible, instances: &sources.storage.instances, triangles: sources.assets }
}

/// Makes room for `windows`. The sides are powers of two, so that lookups round alike however large
/// they have grown.
fn reserve<'a>(
    gpu: &Gpu,
    depths: &'a mut Option<DepthArray>,
    layers: &mut Vec<Option<Layer>>,
    windows: &[Option<Window>],
) -> Result<&'a DepthArray> {
    let area = windows.iter().flatten().map(Window::area).fold(UVec2::ONE, UVec2::max);
    let held = depths.as_ref().map_or(UVec3::ZERO, DepthArray::size);
    let size = area.map(u32::next_power_of_two).extend(windows.len() as u32).max(held);
    depths.take_if(|_| size != held);
    match depths {
        Some(depths) => Ok(depths),
        None => {
            layers.resize_with(size.z as usize, || None);
            layers.iter_mut().flatten().for_each(|layer| layer.contents = None);
            Ok(depths.insert(DepthArray::new(gpu, "shadow maps", size, SHADOW_UNIT)?))
        }
    }
}

impl<'a> ShadowLookup<'a> {
    /// For positions that are taken from `origin`.
    fn new(depths: &'a DepthArray, plan: &Cascades, used: &[Cascade], origin: Vec3) -> Self {
        let scale = depths.size().with_z(DEPTH_TEXELS).as_vec3().recip();
        // Nothing is nearer to the sun than this, so whatever reads a cascade that is not used is lit.
        let mut cascades = vec![Vec4::NEG_Z; plan.windows.len()];
        for Cascade { number, window, .. } in used {
            let origin = window.texel_at(origin) - Vec3::Z * DEPTH_BIAS;
            cascades[*number] = (origin * scale).extend(window.texel.recip() as f32);
        }
        let (texel_per_w, farthest_texel) = (plan.texel_per_w, plan.farthest_texel());
        Self { depths, cascades, scale, texel_per_w, farthest_texel }
    }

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
