//! The impostors of a model that plays a clip. Each has pictures of a few rigid shapes, and a
//! timeline that says which to show at each moment, and how to place them.
//!
//! Far away, the shapes are *key poses* of the whole model, and one point shows the nearest, moved
//! and stretched to fit. Closer up, a limb that is between two of those would show. There the
//! shapes are *segments* of one pose, such as a shin or a forearm, and each is a point of its own
//! that follows its part of the model.

use super::{
    impostor::{Form, Impostor, Key, Timeline, bounding_sphere, views},
    key_poses,
    raster::Piece,
    segments::{self, Probe, fit_affine},
    subdivision::Subdivision,
};
use crate::mesh::{Mesh, Rig, animation::rig::Pose};
use glam::{Affine3A, Mat3A, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// The most shapes that each kind has, and the cells along an edge of its cube map of directions.
/// These, the sides of the pictures and the texels were fitted to public character models, for the
/// greatest measured radius.
const KEY_POSES: usize = 32;
const KEY_POSE_CELLS: u32 = 10;
const SEGMENTS: usize = 16;
const SEGMENT_CELLS: u32 = 8;
pub const WHOLE: Form = Form { side: 32, is_segmented: false };
pub const SEGMENTED: Form = Form { side: 32, is_segmented: true };
/// The points of a segmented impostor, unless its model is subdivided.
pub const POINTS: usize = SEGMENTS;
/// The most texels of either. A clip that needs many key poses gets smaller pictures of them.
const TEXELS: usize = KEY_POSES * views(KEY_POSE_CELLS) * 24 * 24;
/// Large triangles each move in a way of their own, and make neighbouring segments overlap widely.
/// So a coarse model is subdivided toward this many triangles. Each cut of an edge also adds so
/// many segments.
const FINE_TRIANGLES: usize = 6000;
const MAX_CUTS: usize = 2;
const SEGMENTS_PER_CUT: usize = 4;
/// The timeline has a step for each frame at this rate, within these bounds.
const STEPS_PER_SECOND: f64 = 60.0;
const STEPS: [f64; 2] = [256.0, 4096.0];
/// Every triangle is sampled at this many moments, to find those that move together.
const MOMENTS: usize = 16;
/// The motion of the whole model, and of each segment, is fitted to this many triangles at every
/// step.
const MODEL_PROBES: usize = 192;
const SEGMENT_PROBES: usize = 48;

/// A model at rest, and the clip that moves it.
pub struct Animated<'a> {
    pieces: &'a [Piece<'a>],
    bindings: Vec<Option<u32>>,
    rig: &'a Rig,
    clip: usize,
    form: Form,
    /// How many times each edge is cut, and the pattern that results. Only segments are cut.
    cuts: usize,
    subdivision: Option<Subdivision>,
}

/// A piece's index, and one of its triangles once they are cut.
type Triangle = (usize, [u32; 3]);

/// Every triangle of a model, through some moments of its clip.
struct Tracks {
    triangles: Vec<Triangle>,
    /// The greatest area of each triangle at any moment.
    areas: Vec<f32>,
    moments: Vec<Vec<Probe>>,
    /// The model's radius in its largest pose.
    radius: f32,
}

impl Tracks {
    /// `count` of the triangles that are wanted, evenly spread over their area.
    fn sample(&self, count: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<Triangle> {
        let wanted = || (0..self.triangles.len()).filter(|&index| is_wanted(index));
        let step = wanted().map(|index| self.areas[index]).sum::<f32>() / count as f32;
        let (mut sample, mut area) = (Vec::new(), 0.5 * step);
        for index in wanted() {
            area += self.areas[index];
            sample
                .resize(((area / step) as usize).clamp(sample.len(), count), self.triangles[index]);
        }
        sample
    }
}

impl<'a> Animated<'a> {
    /// There is one of `bindings` for each piece.
    pub fn new(
        pieces: &'a [Piece<'a>],
        bindings: Vec<Option<u32>>,
        (rig, clip): (&'a Rig, usize),
        form: Form,
    ) -> Self {
        let triangles: usize = pieces.iter().map(|piece| piece.triangles.len()).sum();
        let cuts = if form.is_segmented {
            (FINE_TRIANGLES / triangles).isqrt().saturating_sub(1).min(MAX_CUTS)
        } else {
            0
        };
        let subdivision = (cuts > 0).then(|| Subdivision::new(cuts as u32 + 1));
        Self { pieces, bindings, rig, clip, form, cuts, subdivision }
    }

    /// `takes_tint` is as for [`Impostor::bake`].
    pub fn bake(&self, takes_tint: &[bool]) -> Impostor {
        let form = self.form;
        let seconds = self.rig.clips()[self.clip].duration();
        let steps = (seconds * STEPS_PER_SECOND).clamp(STEPS[0], STEPS[1]) as usize;
        let phases: Vec<_> = (0..steps).map(|step| (step as f32 + 0.5) / steps as f32).collect();
        let tracks = self.tracks();
        let cells = if form.is_segmented { SEGMENT_CELLS } else { KEY_POSE_CELLS };
        let track = |triangles: &[Triangle]| -> Vec<Vec<Probe>> {
            phases.par_iter().map(|&phase| self.probes(phase, triangles, tracks.radius)).collect()
        };
        let whole = track(&tracks.sample(MODEL_PROBES, |_| true));
        let bake = |shapes: &[Vec<Piece>], keys: Vec<Key>| {
            let side = (TEXELS / (shapes.len() * views(cells))).isqrt().min(form.side.into());
            let timeline = Timeline { points: keys.len() / steps, keys };
            Impostor::bake_shapes(shapes, takes_tint, (side, cells), timeline, tracks.radius)
        };
        if !form.is_segmented {
            let (key_steps, nearest) = key_poses::choose(&whole, KEY_POSES, tracks.radius);
            let meshes: Vec<_> =
                key_steps.par_iter().map(|&step| self.meshes(phases[step])).collect();
            let key = |(probes, shape): (&Vec<_>, usize)| Key {
                shape,
                transform: fit_affine(&whole[key_steps[shape]], probes),
            };
            let poses: Vec<_> = meshes.iter().map(|meshes| self.pieces_of(meshes)).collect();
            return bake(&poses, whole.iter().zip(nearest).map(key).collect());
        }

        let typical = key_poses::most_typical(&whole, tracks.radius);
        let meshes = self.meshes(phases[typical]);
        let reference = self.probes(phases[typical], &tracks.triangles, tracks.radius);
        let segment_of = segments::cluster(
            &reference,
            &tracks.moments,
            &tracks.areas,
            SEGMENTS + SEGMENTS_PER_CUT * self.cuts,
        );
        let count = segment_of.iter().max().map_or(0, |last| last + 1);
        let members = |segment| {
            tracks
                .triangles
                .iter()
                .zip(&segment_of)
                .filter(move |(_, of)| **of == segment)
                .map(|(it, _)| *it)
        };
        let shapes: Vec<_> =
            (0..count).map(|segment| self.segment(&meshes, members(segment))).collect();
        let sample = |segment| {
            let mut sample = tracks.sample(SEGMENT_PROBES, |index| segment_of[index] == segment);
            sample.extend(members(segment).cycle().take(SEGMENT_PROBES - sample.len()));
            sample
        };
        let all = track(&(0..count).flat_map(sample).collect::<Vec<_>>());
        let keys = all.iter().flat_map(|probes| {
            let pairs = all[typical].chunks(SEGMENT_PROBES).zip(probes.chunks(SEGMENT_PROBES));
            pairs
                .enumerate()
                .map(|(shape, (from, to))| Key { shape, transform: fit_affine(from, to) })
        });
        bake(&shapes, keys.collect())
    }

    /// As [`Impostor::max_radius`], with each view at another moment.
    pub fn max_radius(&self, impostor: &Impostor) -> f32 {
        let radius = impostor.max_radius_by(|view @ (_, number)| {
            // Steps of the golden ratio fall anywhere between the key poses.
            let phase = (number as f32 * 0.618_034 + 0.1).fract();
            let meshes = self.meshes(phase);
            impostor.compare([&self.pieces_of(&meshes), &[]], [255; 3], phase, view)
        });
        // Texels that are larger than pixels would show as blocks, which measuring averages away.
        let side = impostor.layout().side as f32;
        if self.form.is_segmented { radius } else { radius.min(side / 2.0) }
    }

    fn pose(&self, phase: f32) -> Pose {
        self.rig.pose(self.clip, f64::from(phase) * self.rig.clips()[self.clip].duration())
    }

    /// The joints and weights of a piece.
    fn bound<'b>(&self, pose: &'b Pose, piece: usize) -> Option<(&'b [Affine3A], &'b [f32])> {
        self.bindings[piece].map(|binding| pose.of(&self.rig.bindings()[binding as usize]))
    }

    fn meshes(&self, phase: f32) -> Vec<Mesh> {
        let pose = self.pose(phase);
        let posed = |(index, piece): (usize, &Piece)| match self.bound(&pose, index) {
            Some((joints, weights)) => piece.mesh.posed(joints, weights),
            None => piece.mesh.clone(),
        };
        let cut = |mesh: Mesh| self.subdivision.as_ref().map(|it| it.apply(&mesh)).unwrap_or(mesh);
        self.pieces.iter().enumerate().map(posed).map(cut).collect()
    }

    fn pieces_of<'b>(&'b self, meshes: &'b [Mesh]) -> Vec<Piece<'b>> {
        let piece =
            |(mesh, at_rest): (_, &Piece<'a>)| Piece::new(mesh, at_rest.transform, at_rest.surface);
        meshes.iter().zip(self.pieces).map(piece).collect()
    }

    /// Each piece, with just the triangles that have an edge on one of `members`. The overlap
    /// closes the cracks between segments.
    fn segment<'b>(
        &'b self,
        meshes: &'b [Mesh],
        members: impl Iterator<Item = Triangle>,
    ) -> Vec<Piece<'b>> {
        // The triangles of a flat-shaded mesh share positions, but no vertices.
        let position = |piece: usize, vertex: u32| {
            (piece, meshes[piece].vertices()[vertex as usize].position.to_array().map(f32::to_bits))
        };
        let used: FxHashSet<_> =
            members.flat_map(|(piece, corners)| corners.map(|it| position(piece, it))).collect();
        let mut pieces = self.pieces_of(meshes);
        for (index, piece) in pieces.iter_mut().enumerate() {
            let shared = |corners: &[u32; 3]| {
                corners.iter().filter(|&&it| used.contains(&position(index, it))).count()
            };
            piece.triangles.to_mut().retain(|corners| shared(corners) >= 2);
        }
        pieces
    }

    fn corners(&self, pose: &Pose, (piece, corners): Triangle) -> [Vec3A; 3] {
        let (Piece { mesh, transform, .. }, bound) = (&self.pieces[piece], self.bound(pose, piece));
        let posed = |vertex: u32| {
            transform.transform_point3a(match bound {
                Some((joints, weights)) => mesh.posed_position(vertex as usize, joints, weights),
                None => mesh.vertices()[vertex as usize].position.into(),
            })
        };
        let Some(subdivision) = &self.subdivision else { return corners.map(posed) };
        let [a, b, c] = mesh.triangles()[subdivision.source(corners[0]).0].map(posed);
        corners.map(|vertex| Mat3A::from_cols(a, b, c) * Vec3A::from(subdivision.source(vertex).1))
    }

    fn probes(&self, phase: f32, triangles: &[Triangle], radius: f32) -> Vec<Probe> {
        let pose = self.pose(phase);
        triangles
            .iter()
            .map(|&triangle| Probe::new(self.corners(&pose, triangle), radius))
            .collect()
    }

    fn tracks(&self) -> Tracks {
        let meshes = self.meshes(0.0);
        let of_piece = |index: usize| meshes[index].triangles().iter().map(move |&it| (index, it));
        let triangles: Vec<_> = (0..meshes.len()).flat_map(of_piece).collect();
        let phases =
            || (0..MOMENTS).into_par_iter().map(|moment| (moment as f32 + 0.5) / MOMENTS as f32);
        let radius_at = |phase| bounding_sphere(&self.pieces_of(&self.meshes(phase))).w;
        let radius = phases().map(radius_at).reduce(|| 0.0, f32::max);
        let moments: Vec<_> =
            phases().map(|phase| self.probes(phase, &triangles, radius)).collect();
        let area =
            |index: usize| moments.iter().map(|probes| probes[index].area).fold(1e-12, f32::max);
        Tracks { areas: (0..triangles.len()).map(area).collect(), triangles, moments, radius }
    }
}
