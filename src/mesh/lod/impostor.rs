//! An impostor: small pictures of a model from all round, which one point can show in place of a
//! copy that is only a few pixels wide.
//!
//! A texel is an unlit patch of the surface, with its normal and its depth. So a pixel that reads
//! it is covered, lit and depth-tested as if the triangles had been rasterised.
//!
//! A copy is seen from up to 8° off the nearest picture's direction. Two things make up for that.
//! Each picture lies in the plane that best fits the surface, which is exact for a flat one, and
//! what is left of the depth shifts the texels by parallax.
//!
//! `shaders/entities/impostor.vert` and `.frag` read what this writes, and [`Impostor::draw`] does
//! the same on the CPU, to measure it.

use super::{
    error::{BlockErrors, Limits, Reference, max_radius, spread_direction},
    raster::{Fragment, Piece, Resolver, Sample, Viewport, rasterize},
};
use crate::{mesh::animation::deformation::normal_matrix, picture::srgb, spatial::Aabb};
use glam::{
    Affine3A, Mat2, Mat3, Quat, U8Vec3, U8Vec4, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4,
};
use rayon::prelude::*;

/// The directions are the cells of a cube map, with this many along an edge for a model at rest. It
/// is even, so that no cell straddles an axis plane: see [`warp`].
pub const CELLS: u32 = 12;
/// Textures are filtered in linear light, and so brighten with distance where they have fine and
/// strong contrast. A model that has such textures gets up to this many layers of colours, each
/// filtered four times as widely as the one before.
const MAX_LAYERS: usize = 4;
/// A layer is kept if it, or a wider one, changes the mean colour by this many steps of 255.
const MIN_LAYER_CHANGE: f32 = 1.5;
/// A texel averages only normals that are this close, which is about 45°.
const MAX_NORMAL_DISTANCE: f32 = 0.75;
/// The directions that it is measured from.
const TEST_VIEWS: usize = 30;
/// Looser than those of a level of detail. Part of an impostor's error is the noise of its texels,
/// which differs from view to view and so averages out.
const LIMITS: Limits =
    Limits { mean: 2.8, bias: f32::INFINITY, whole_copies: 16.0, drift: f32::INFINITY };

#[derive(Clone, Copy, Default)]
struct Texel {
    /// The normal, and the height over the picture's plane, each from -1 to 1 as a byte from 1 to
    /// 255. They are 0 where the picture is empty.
    shape: [u8; 4],
    /// By layer.
    colors: [[u8; 3]; MAX_LAYERS],
    emissive: [u8; 3],
    lit: bool,
    takes_tint: bool,
    uv: Vec2,
    /// The height, blurred and spread past the silhouette.
    smooth_height: f32,
}

impl Texel {
    fn shape(&self) -> Option<Vec4> {
        (self.shape != [0; 4]).then(|| (U8Vec4::from(self.shape).as_vec4() - 128.0) / 127.0)
    }
}

struct Picture {
    /// From the picture, where each coordinate runs from -1 to 1, to the model.
    to_model: Affine3A,
    texels: Vec<Texel>,
}

/// Which of a model's impostors is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    /// The greatest side that its pictures may have, in texels. 0 means no impostor.
    pub side: u8,
    /// It has a point for each segment of an animated model.
    pub is_segmented: bool,
}

/// What one point shows at one step of a clip.
#[derive(Clone, Copy, Default)]
pub struct Key {
    pub shape: usize,
    /// From that shape to the model.
    pub transform: Affine3A,
}

/// For each even step through a clip, a key for each point.
pub struct Timeline {
    pub points: usize,
    pub keys: Vec<Key>,
}

/// Where a shader finds things, as `impostor.glsl` names them.
#[derive(Clone, Copy)]
pub struct AtlasLayout {
    pub side: u32,
    pub layers: u32,
    pub cells: u32,
    pub columns: u32,
    pub rows: u32,
    pub first_key: u32,
    pub steps: u32,
    pub points: u32,
}

pub struct Impostor {
    /// Texels along each side of a picture.
    side: usize,
    cells: u32,
    layers: u32,
    /// The radius of what it shows, in its largest pose.
    pub radius: f32,
    /// Shape by shape.
    pictures: Vec<Picture>,
    /// At rest it has one key.
    timeline: Timeline,
    takes_tint: Vec<bool>,
}

/// The directions of a cube map with so many cells along an edge.
pub const fn views(cells: u32) -> usize {
    (6 * cells * cells) as usize
}

/// The sphere around some pieces that has the centre of their box.
pub(super) fn bounding_sphere(pieces: &[Piece]) -> Vec4 {
    let points = points_of(pieces);
    let centre = Aabb::of_points(points.iter().copied()).centre();
    centre
        .extend(points.iter().map(|point| point.distance(centre)).fold(f32::MIN_POSITIVE, f32::max))
}

fn points_of(pieces: &[Piece]) -> Vec<Vec3A> {
    pieces.iter().flat_map(Piece::positions).collect()
}

impl Impostor {
    /// `takes_tint` says of each piece whether a copy's colour is multiplied into it.
    pub fn bake(pieces: &[Piece], takes_tint: &[bool], side: usize) -> Self {
        let timeline = Timeline { points: 1, keys: vec![Key::default()] };
        let radius = bounding_sphere(pieces).w;
        Self::bake_shapes(&[pieces.to_vec()], takes_tint, (side, CELLS), timeline, radius)
    }

    pub(super) fn bake_shapes(
        shapes: &[Vec<Piece>],
        takes_tint: &[bool],
        (side, cells): (usize, u32),
        timeline: Timeline,
        radius: f32,
    ) -> Self {
        let points: Vec<_> = shapes.iter().map(|pieces| points_of(pieces)).collect();
        let bake = |picture: usize, layers| {
            let (shape, view) = (picture / views(cells), (picture % views(cells)) as u32);
            bake_picture(
                &shapes[shape],
                &points[shape],
                takes_tint,
                direction_of(view, cells),
                (side, layers),
            )
        };
        let all = || (0..shapes.len() * views(cells)).into_par_iter();
        let trials: Vec<_> = all().step_by(67).map(|picture| bake(picture, MAX_LAYERS)).collect();
        // Segments are replaced by a whole impostor before they are small enough to need the wider
        // layers.
        let layers = needed_layers(&trials).min(if timeline.points > 1 { 2 } else { MAX_LAYERS });
        Self {
            side,
            cells,
            layers: layers as u32,
            radius,
            pictures: all().map(|picture| bake(picture, layers)).collect(),
            timeline,
            takes_tint: takes_tint.into(),
        }
    }

    /// The greatest radius in pixels at which it can replace the pieces among their neighbours, in
    /// a copy whose colour is `tint`.
    pub fn max_radius(&self, pieces: [&[Piece]; 2], tint: [u8; 3]) -> f32 {
        self.max_radius_by(|view| self.compare(pieces, tint, 0.0, view))
    }

    /// `compare` takes the direction toward the eye, and the number of that view.
    pub(super) fn max_radius_by(
        &self,
        compare: impl Fn((Vec3, usize)) -> BlockErrors + Sync,
    ) -> f32 {
        // It must pass from all round, and again from directions that crowd toward edge-on views.
        let spreads: [fn(Vec3) -> Vec3; 2] = [|even| even, |even| (even * even.abs()).normalize()];
        let radii = spreads.map(|spread| {
            let direction = |number| (spread(spread_direction(number, TEST_VIEWS)), number);
            let views: Vec<_> =
                (0..TEST_VIEWS).into_par_iter().map(direction).map(&compare).collect();
            max_radius(&views.iter().collect::<Vec<_>>(), &LIMITS)
        });
        radii[0].min(radii[1])
    }

    /// Compares one view of it with the pieces, which are posed as at this `phase` of its clip.
    pub(super) fn compare(
        &self,
        [own, neighbours]: [&[Piece]; 2],
        tint: [u8; 3],
        phase: f32,
        view: (Vec3, usize),
    ) -> BlockErrors {
        let (mut own, tint) = (own.to_vec(), srgb::to_linear(tint));
        for (piece, _) in own.iter_mut().zip(&self.takes_tint).filter(|(_, takes)| **takes) {
            piece.surface.color *= tint;
        }
        let sphere = bounding_sphere(&own).with_w(self.radius);
        let Timeline { points, keys } = &self.timeline;
        let step = (phase * (keys.len() / points) as f32) as usize;
        let side = (4 * self.side).next_power_of_two();
        Reference::new([&own, neighbours], sphere, side, view).compare_with(|viewport| {
            let mut fragments = vec![None; side * side];
            for &key in &keys[step * points..][..*points] {
                self.draw(key, (view.0, viewport), tint, &mut fragments);
            }
            fragments
        })
    }

    /// Draws one point over whatever is farther in `fragments`.
    fn draw(
        &self,
        key: Key,
        (toward_eye, viewport): (Vec3, &Viewport),
        tint: Vec3,
        fragments: &mut [Option<Fragment>],
    ) {
        let (to_normal, _) = normal_matrix(key.transform.matrix3);
        let view = nearest_view(to_normal.transpose() * toward_eye, self.cells);
        let Picture { to_model, texels } =
            &self.pictures[key.shape * views(self.cells) + view as usize];
        let to_screen = viewport.projection * key.transform * *to_model;
        let axes = to_screen.matrix3;
        let to_picture = Mat2::from_cols(axes.x_axis.xy(), axes.y_axis.xy()).inverse();
        let parallax = to_picture * axes.z_axis.xy();
        let texel = |at: Vec2| {
            let cell =
                ((at + 1.0) * self.side as f32 / 2.0).as_usizevec2().min([self.side - 1; 2].into());
            &texels[cell.y * self.side + cell.x]
        };
        let fragment = |index: usize| {
            let sample = Vec2::new((index % viewport.side) as f32, (index / viewport.side) as f32);
            let on_plane = to_picture * (sample - to_screen.translation.xy());
            if on_plane.abs().cmpgt(1.0 + parallax.abs()).any() {
                return None;
            }
            let at = on_plane - parallax * texel(on_plane).smooth_height;
            let texel = Some(texel(at)).filter(|_| at.abs().max_element() < 1.0)?;
            let (shape, tint) = (texel.shape()?, if texel.takes_tint { tint } else { Vec3::ONE });
            let normal = Vec3A::from_vec4(shape);
            Some(Fragment {
                color: (srgb::to_linear(texel.colors[0]) * tint).into(),
                emissive: srgb::to_linear(texel.emissive).into(),
                normal: (to_normal * normal).normalize_or_zero() * normal.length(),
                uv: texel.uv,
                depth: to_screen
                    .transform_point3((on_plane - parallax * shape.w).extend(shape.w))
                    .z,
                lit: texel.lit,
                opacity: 1.0,
            })
        };
        for (index, known) in fragments.iter_mut().enumerate() {
            *known = fragment(index)
                .filter(|new| known.is_none_or(|known| new.depth > known.depth))
                .or(*known);
        }
    }

    pub fn layout(&self) -> AtlasLayout {
        let (&Self { layers, cells, .. }, pictures) = (self, self.pictures.len() as u32);
        let columns = (3 * pictures / 2).isqrt();
        let (rows, points) = (pictures.div_ceil(columns), self.timeline.points as u32);
        let steps = self.timeline.keys.len() as u32 / points;
        let (side, first_key) = (self.side as u32, 3 * pictures);
        AtlasLayout { side, layers, cells, columns, rows, first_key, steps, points }
    }

    /// For each picture, its `to_model`, laid out as an entity's transform is. Then for each key,
    /// its transform likewise, and its shape's first picture.
    pub fn frames(&self) -> Vec<Vec4> {
        let axes =
            |it: &Affine3A| [0, 1, 2].map(|axis| it.matrix3.col(axis).extend(it.translation[axis]));
        let keys = self.timeline.keys.iter().flat_map(|key| {
            axes(&key.transform)
                .into_iter()
                .chain([Vec4::splat((key.shape * views(self.cells)) as f32)])
        });
        self.pictures.iter().flat_map(|picture| axes(&picture.to_model)).chain(keys).collect()
    }

    /// The minimum UV, and the size of one step of the 16-bit coordinates in the atlas.
    pub fn uv_range(&self) -> Vec4 {
        let Aabb { min, max } =
            Aabb::of_points(solid_texels(&self.pictures).map(|it| it.uv.extend(0.0).into()));
        (min.xy(), (max - min).xy() / 65_535.0).into()
    }

    /// The size and the texels of an atlas. It has all the pictures once for each layer, and with a
    /// `uv_range` once more below those.
    ///
    /// Each texel is two words. In a layer, the first holds the normal and the height, or 0 if the
    /// texel is empty. The second holds the colour, the flags for lit and tinted, and 6 bits of
    /// smooth height. Below the layers, the first holds the UV and the second the emissive colour.
    ///
    /// The colour is the square root of linear light, which a shader can tint without decoding it.
    pub fn atlas(&self, uv_range: Option<Vec4>) -> (UVec2, Vec<[u32; 2]>) {
        let AtlasLayout { side, columns, rows, .. } = self.layout();
        let size = UVec2::new(columns, rows * (self.layers + u32::from(uv_range.is_some()))) * side;
        let words = |index: u32| {
            let (x, y) = (index % size.x, index / size.x);
            let Some(picture) = self.pictures.get((y / side % rows * columns + x / side) as usize)
            else {
                return [0; 2];
            };
            let texel = picture.texels[(y % side * side + x % side) as usize];
            match uv_range.filter(|_| y / side / rows == self.layers) {
                Some(uv_range) => extra_words(texel, uv_range),
                None => layer_words(texel, y / side / rows),
            }
        };
        (size, (0..size.element_product()).into_par_iter().map(words).collect())
    }
}

fn solid_texels(pictures: &[Picture]) -> impl Iterator<Item = &Texel> {
    pictures.iter().flat_map(|picture| &picture.texels).filter(|texel| texel.shape != [0; 4])
}

fn needed_layers(pictures: &[Picture]) -> usize {
    let count = solid_texels(pictures).count() as f32;
    let mean = |layer: usize| {
        solid_texels(pictures).map(|it| U8Vec3::from(it.colors[layer]).as_vec3()).sum::<Vec3>()
            / count
    };
    let changes = |&layer: &usize| (mean(layer) - mean(0)).abs().max_element() > MIN_LAYER_CHANGE;
    (1..MAX_LAYERS).rfind(changes).unwrap_or(0) + 1
}

fn layer_words(
    Texel { shape, colors, lit, takes_tint, smooth_height, .. }: Texel,
    layer: u32,
) -> [u32; 2] {
    let roots = Vec3A::from(srgb::to_linear(colors[layer as usize])).sqrt();
    let flags =
        u8::from(lit) | u8::from(takes_tint) << 1 | ((smooth_height * 31.0 + 32.5) as u8) << 2;
    [shape, Vec3::from(roots * 255.0 + 0.5).as_u8vec3().extend(flags).to_array()]
        .map(u32::from_le_bytes)
}

fn extra_words(Texel { uv, emissive: [red, green, blue], .. }: Texel, range: Vec4) -> [u32; 2] {
    let uv = ((uv - Vec2::new(range.x, range.y)) / Vec2::new(range.z, range.w) + 0.5).as_u16vec2();
    [u32::from(uv.x) | u32::from(uv.y) << 16, u32::from_le_bytes([red, green, blue, 0])]
}

/// From a face of the cube to its cells, each from -1 to 1. The cells are narrowest beside the axis
/// planes. There the faces of a model turn edge-on, and so change fastest, and the copies in a
/// regular array line up, and so all show the same sliver of one picture.
fn warp(on_face: Vec2) -> Vec2 {
    on_face.abs().map(f32::sqrt).copysign(on_face)
}

fn nearest_view(toward_eye: Vec3, cells: u32) -> u32 {
    let axis = toward_eye.abs().max_position();
    let on_face =
        Vec2::new(toward_eye[(axis + 1) % 3], toward_eye[(axis + 2) % 3]) / toward_eye[axis].abs();
    let cell = ((warp(on_face) + 1.0) * cells as f32 / 2.0).as_uvec2().min(UVec2::splat(cells - 1));
    ((2 * axis as u32 + u32::from(toward_eye[axis] < 0.0)) * cells + cell.y) * cells + cell.x
}

fn direction_of(view: u32, cells: u32) -> Vec3 {
    let (face, cell) = ((view / (cells * cells)) as usize, UVec2::new(view, view / cells) % cells);
    let warped = 2.0 * (cell.as_vec2() + 0.5) / cells as f32 - 1.0;
    let on_face = warped * warped.abs();
    let mut direction = Vec3::ZERO;
    for (offset, value) in [[1.0, -1.0][face % 2], on_face.x, on_face.y].into_iter().enumerate() {
        direction[(face / 2 + offset) % 3] = value;
    }
    direction.normalize()
}

fn bake_picture(
    pieces: &[Piece],
    points: &[Vec3A],
    takes_tint: &[bool],
    toward_eye: Vec3,
    (side, layers): (usize, usize),
) -> Picture {
    let (to_model, from_model) = fitted_frame(points, toward_eye, side);
    // Two by two samples for each texel.
    let scale = Vec3::new(side as f32, side as f32, 1.0);
    let to_samples =
        Affine3A::from_translation((scale - 0.5).with_z(0.0)) * Affine3A::from_scale(scale);
    let samples = rasterize(
        pieces,
        &Viewport { projection: to_samples * from_model, side: 2 * side },
        |_, _| true,
    );
    let point = |index: usize, sample: &Sample| {
        let cell = Vec2::new((index % (2 * side)) as f32, (index / (2 * side)) as f32);
        ((cell + 0.5) / side as f32 - 1.0).extend(sample.depth)
    };
    let points =
        || samples.iter().enumerate().filter_map(|(index, it)| Some(point(index, it.as_ref()?)));
    let plane = fit_plane(points());
    let height = |point: Vec3| point.z - plane.dot(point.with_z(1.0));
    let relief = points().map(|point| height(point).abs()).fold(1e-4, f32::max);

    // Error diffusion: a partly covered texel is solid or empty, and the difference is carried to
    // the next such texel. So the picture covers as much as the model does.
    let (resolver, mut carried) = (Resolver::new(pieces), 0);
    let texel = |index: usize| {
        let first = 4 * side * (index / side) + 2 * (index % side);
        let indices = [0, 1, 2 * side + 1, 2 * side].map(|offset| first + offset);
        let own = || indices.iter().filter_map(|&at| Some((at, samples[at].as_ref()?)));
        let count = own().count() as i32;
        let is_solid = count == 4 || (count > 0 && count + carried >= 2);
        carried += count - if is_solid { 4 } else { 0 };
        // One sample gives what cannot be averaged, such as a UV beside a seam.
        let Some((at, main)) =
            is_solid.then(|| own().nth((index + index / side) % count as usize)).flatten()
        else {
            return Texel::default();
        };
        let kind = |sample: &Sample| {
            (takes_tint[sample.piece as usize], pieces[sample.piece as usize].surface.lit)
        };
        let ((takes_tint, lit), height) = (kind(main), height(point(at, main)) / relief);
        let mut texel = Texel { takes_tint, lit, ..Texel::default() };
        for layer in (0..layers).rev() {
            let fragment_at = |sample| resolver.fragment(sample, (2 << (2 * layer)) as f32);
            let first = fragment_at(main);
            texel.uv = first.uv;
            // The sRGB values are averaged without decoding, as a framebuffer's samples are.
            let (mut color, mut emissive, mut normal, mut count) =
                (Vec3A::ZERO, Vec3A::ZERO, Vec3A::ZERO, 0.0);
            for (index, sample) in own().filter(|&(_, sample)| kind(sample) == (takes_tint, lit)) {
                let fragment = if index == at { first } else { fragment_at(sample) };
                // The mean of unlike normals would catch no light from the side, where each does.
                if fragment.normal.distance_squared(first.normal) > MAX_NORMAL_DISTANCE.powi(2) {
                    continue;
                }
                color += srgb::encode_quickly(fragment.color);
                emissive += srgb::encode_quickly(fragment.emissive);
                (normal, count) = (normal + fragment.normal, count + 1.0);
            }
            let mean = |sum: Vec3A| Vec3::from(sum / count + 0.5).as_u8vec3().to_array();
            let shape =
                (normal / count).extend(height).max(Vec4::NEG_ONE).min(Vec4::ONE) * 127.0 + 128.5;
            (texel.colors[layer], texel.emissive) = (mean(color), mean(emissive));
            texel.shape = shape.as_u8vec4().to_array();
        }
        texel
    };
    let mut texels: Vec<_> = (0..side * side).map(texel).collect();
    smooth_heights(&mut texels, side);
    let tilt = Affine3A::from_cols(
        Vec3A::X.with_z(plane.x),
        Vec3A::Y.with_z(plane.y),
        Vec3A::Z * relief,
        Vec3A::Z * plane.z,
    );
    Picture { to_model: to_model * tilt, texels }
}

/// From the cube of side 2 to a box around the points that faces the eye, and back.
fn fitted_frame(points: &[Vec3A], toward_eye: Vec3, side: usize) -> (Affine3A, Affine3A) {
    // A slight roll keeps the rows of samples from lining up with upright bars, and missing them.
    let right = Quat::from_axis_angle(toward_eye, 1.0 / side as f32)
        * Vec3::Y.cross(toward_eye).normalize();
    let camera = Affine3A::from_mat3(Mat3::from_cols(right, toward_eye.cross(right), toward_eye));
    let to_camera = camera.inverse();
    let aabb = Aabb::of_points(points.iter().map(|&point| to_camera.transform_point3a(point)));
    let (centre, half_size) = (Vec3::from(aabb.centre()), Vec3::from(aabb.half_size()));
    let half_size = half_size.max(Vec3::splat(1e-3 * half_size.max_element()));
    (
        camera * Affine3A::from_translation(centre) * Affine3A::from_scale(half_size),
        Affine3A::from_scale(half_size.recip()) * Affine3A::from_translation(-centre) * to_camera,
    )
}

/// The a, b and c for which z is closest to a x + b y + c, by least squares.
fn fit_plane(points: impl Iterator<Item = Vec3>) -> Vec3 {
    // The small diagonal keeps the system solvable where the points are few, or all in a line.
    let (mut normal_matrix, mut moments) = (Mat3::IDENTITY * 0.01, Vec3::ZERO);
    for point in points {
        let row = point.with_z(1.0);
        normal_matrix += Mat3::from_cols(row * row.x, row * row.y, row);
        moments += row * point.z;
    }
    normal_matrix.inverse() * moments
}

/// Each texel takes the mean of the heights around it, in which nearer ones count far more.
fn smooth_heights(texels: &mut [Texel], side: usize) {
    const WEIGHTS: [f32; 7] = [0.001, 0.02, 0.3, 1.0, 0.3, 0.02, 0.001];
    let mut sums: Vec<_> = texels
        .iter()
        .map(|it| it.shape().map_or(Vec2::ZERO, |shape| Vec2::new(shape.w, 1.0)))
        .collect();
    // Each pass blurs the rows, and swaps them with the columns.
    for _ in 0..2 {
        let mut blurred = vec![Vec2::ZERO; sums.len()];
        for (y, row) in sums.chunks(side).enumerate() {
            for x in 0..side {
                let (from, to) = (x.saturating_sub(3), side.min(x + 4));
                blurred[x * side + y] = row[from..to]
                    .iter()
                    .zip(&WEIGHTS[from + 3 - x..])
                    .map(|(sum, weight)| *sum * *weight)
                    .sum();
            }
        }
        sums = blurred;
    }
    texels
        .iter_mut()
        .zip(sums)
        .for_each(|(texel, sum)| texel.smooth_height = sum.x / sum.y.max(1e-12));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_direction_is_within_eight_degrees_of_the_picture_that_it_gets() {
        (0..views(CELLS) as u32)
            .for_each(|view| assert_eq!(nearest_view(direction_of(view, CELLS), CELLS), view));
        for direction in (0..5000).map(|index| spread_direction(index, 5000)) {
            assert!(
                direction.angle_between(direction_of(nearest_view(direction, CELLS), CELLS))
                    < 8f32.to_radians()
            );
        }
    }
}
