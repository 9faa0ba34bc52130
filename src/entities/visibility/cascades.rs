//! Plans the shadow maps of a view: a cascade for each doubling of the distance from the camera.
//!
//! A cascade's texel is a power of two in size, and its grid is fixed in the world. So however the
//! camera moves or turns, a texel covers the same ground, and shadows do not crawl. Its window on
//! that grid moves in large steps, so most frames need the very map that the last one had.

use super::{
    extent::{Extent, scale_of},
    receiver_mask::ReceiverMask,
    receivers::{Receivers, SunSpace},
    view::View,
};
use crate::{Result, entities::settings::Settings, mesh::lod::DEFAULT_PIXEL_ERROR};
use glam::{DMat3, DMat4, DVec3, I64Vec3, Mat4, UVec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

/// As in `shadow.glsl`. With more, the nearest share one: that takes a view in which the
/// farthest surface is 2,000 times as far as the nearest.
const MAX_CASCADES: usize = 12;
/// The pixels that a texel takes on screen at a cascade's near end. It takes half that at the far end.
const MAX_TEXEL_PIXELS: f32 = 2.8;
/// The texels from a map's near plane to its far one. In 16 bits, each is eight steps of depth.
pub const DEPTH_TEXELS: u32 = 8192;
/// A window's edges are at multiples of this many texels. Larger steps make it move less often, and
/// make more to draw when it does.
const WINDOW_STEP: DVec3 = DVec3::new(64.0, 64.0, 256.0);
/// The texels around a receiver that its lookups may reach.
const WINDOW_MARGIN: f64 = 4.0;
/// A shadow's outline is blurred over a texel, so a level's may stray further than a colour's.
const LOD_ERROR_GAIN: f32 = 2.0;
/// A caster with a smaller radius than this many texels is left out. Its shadow would be a few pixels wide.
const MIN_CASTER_TEXELS: f32 = 1.5;

/// From the world to the sun's coordinates, in which z runs away from the sun.
pub fn sun_rotation(light_direction: Vec3) -> DMat3 {
    let forward = light_direction.as_dvec3().normalize_or(DVec3::NEG_Y);
    // With x level, the ground under a low sun is a thin band of the map.
    let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
    DMat3::from_cols(right, right.cross(forward), forward).transpose()
}

/// The part of the sun's grid that one map holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    rotation: DMat3,
    /// The size of a texel, in the world.
    pub texel: f64,
    /// In texels.
    min: I64Vec3,
    size: I64Vec3,
}

impl Window {
    /// `extent` is taken from `origin`. The texel doubles until there are at most `max_side` a side.
    fn around(
        extent: Extent,
        origin: Vec3,
        rotation: DMat3,
        texel: f64,
        max_side: u32,
    ) -> Option<Self> {
        let [min, max] = [extent.min, extent.max]
            .map(|corner| corner.truncate().as_dvec3() + rotation * origin.as_dvec3());
        let limit = DVec3::new(max_side.into(), max_side.into(), DEPTH_TEXELS.into());
        let texels = std::iter::successors(Some(texel), |texel| Some(2.0 * texel));
        texels.take(if extent.is_empty() { 0 } else { 64 }).find_map(|texel| {
            let from = ((min / texel - WINDOW_MARGIN) / WINDOW_STEP).floor() * WINDOW_STEP;
            let size = ((max / texel + WINDOW_MARGIN) / WINDOW_STEP).ceil() * WINDOW_STEP - from;
            let (min, fits) =
                (from.as_i64vec3(), size.cmple(limit).all() && size.min_element() > 0.0);
            fits.then_some(Self { rotation, texel, min, size: size.as_i64vec3() })
        })
    }

    /// Its width and height in texels.
    pub fn area(&self) -> UVec2 {
        self.size.xy().as_uvec2()
    }

    /// Where a point of the world is in it, in texels.
    pub fn texel_at(&self, point: Vec3) -> Vec3 {
        (self.rotation * point.as_dvec3() / self.texel - self.min.as_dvec3()).as_vec3()
    }

    /// What casts into it: all that is within it, or between it and the sun.
    pub fn view(&self, camera: &View) -> View {
        let middle = (self.min.as_dvec3() + self.size.as_dvec3() / 2.0) * self.texel;
        let origin = (self.rotation.transpose() * middle).as_vec3();
        View {
            origin,
            view_projection: self.view_projection(origin, self.size.z as u32),
            viewport: self.area().into(),
            culling: true,
            min_caster_radius: Some(MIN_CASTER_TEXELS * self.texel as f32),
            lod_error: camera.lod_error.min(DEFAULT_PIXEL_ERROR) * LOD_ERROR_GAIN,
            ..*camera
        }
    }

    /// For positions that are taken from `origin`, with the far plane so many texels deep.
    pub fn view_projection(&self, origin: Vec3, depth: u32) -> Mat4 {
        let scale = 2.0 / self.size.as_dvec3().with_z(depth.into());
        let offset = self.rotation * origin.as_dvec3() / self.texel - self.min.as_dvec3();
        let to_texels = DMat4::from_mat3_translation(self.rotation / self.texel, offset);
        (DMat4::from_translation(DVec3::NEG_ONE) * DMat4::from_scale(scale) * to_texels).as_mat4()
    }
}

pub struct Cascades {
    /// The farthest first, which changes least often. `None` where nothing is in view.
    pub windows: Vec<Option<Window>>,
    /// The largest texel that is fine enough where clip w is 1.
    pub texel_per_w: f32,
    space: SunSpace,
    farthest_level: usize,
}

impl Cascades {
    /// `None` if nothing in view takes a shadow.
    pub fn new(receivers: &Receivers, settings: &Settings, max_side: u32) -> Result<Option<Self>> {
        let (view, rotation) = (receivers.view, sun_rotation(settings.light_direction));
        let pixels = MAX_TEXEL_PIXELS * settings.supersampling.get() as f32;
        let texel_per_w = pixels / view.pixels_per_unit();
        let finest = view.min_w() * texel_per_w;
        if !(finest.is_normal() && finest > 0.0) {
            return Ok(None);
        }
        let (texel, mut rows) =
            (finest.log2().floor().exp2(), Mat4::from_mat3(rotation.as_mat3()).transpose());
        rows.w_axis = view.view_projection.row(3) * (texel_per_w / texel);
        let space = SunSpace { from_view: rows.transpose(), texel };

        let extents = receivers.bounds(space)?;
        let used = || (0..extents.len()).filter(|&level| !extents[level].is_empty());
        let Some((nearest_level, farthest_level)) = used().next().zip(used().next_back()) else {
            return Ok(None);
        };
        let first = nearest_level.max((farthest_level + 1).saturating_sub(MAX_CASCADES));
        let window = |level: usize| {
            let shared = used().filter(|&other| other.max(first) == level);
            let extent = shared.fold(Extent::EMPTY, |all, other| all.union(extents[other]));
            Window::around(
                extent,
                view.origin,
                rotation,
                (texel * scale_of(level)).into(),
                max_side,
            )
        };
        let windows = (first..=farthest_level).rev().map(window).collect();
        Ok(Some(Self { windows, texel_per_w, space, farthest_level }))
    }

    /// That of the farthest, unless its window would be too large.
    pub fn farthest_texel(&self) -> f32 {
        self.space.texel * scale_of(self.farthest_level)
    }

    /// For the cascade with this number, and all that are nearer.
    pub fn receiver_mask(&self, receivers: &Receivers, farthest: usize) -> Result<ReceiverMask> {
        let levels = self.farthest_level + 1 - self.windows.len()..=self.farthest_level - farthest;
        receivers.summarize(self.space, ReceiverMask::new(self.space, levels))
    }

    /// Returns a test of whether a caster's sphere matters to a cascade, if `mask` covers that.
    pub fn caster_filter(
        &self,
        mask: &ReceiverMask,
        number: usize,
        origin: Vec3,
    ) -> Option<impl Fn(Vec4) -> bool> {
        let may_shade = mask.may_be_shaded_by(self.farthest_level - number)?;
        let (origin, margin) = (Vec3A::from(origin), WINDOW_MARGIN * self.windows[number]?.texel);
        Some(move |sphere| may_shade(Vec3A::from_vec4(sphere) - origin, sphere.w + margin as f32))
    }
}
