//! Picks the moments of a clip at which levels are measured. A level may be far off for just an
//! instant, as in a blink, so cheap probes look for those instants first.

use crate::mesh::{
    animation::rig::{Binding, Pose, Rig},
    data::Mesh,
};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

/// One view in this many shows a moment at which the levels deviate most from the full mesh.
const WORST_EVERY: usize = 3;
/// The moments that are probed: so many evenly spaced, and at most so many of the keys.
const EVEN_CANDIDATES: usize = 24;
const KEY_CANDIDATES: usize = 160;
/// The probes on one level of all the meshes together, and the fewest that a mesh has.
const PROBES: usize = 256;
const MIN_PROBES: usize = 16;
/// Placing a probe visits every triangle of its level, so finer levels than this are not probed.
const MAX_PROBED_TRIANGLES: usize = 4096;
const PROBED_LEVELS: usize = 2;

/// A time for each of `count` views of `meshes`, which each have the full mesh first.
pub fn choose(meshes: &[(&[Mesh], &Binding)], rig: &Rig, clip: usize, count: usize) -> Vec<f64> {
    let duration = rig.clips()[clip].duration();
    let spread = |index: usize, count: usize| duration * (index as f64 + 0.5) / count as f64;
    let keys = rig.clips()[clip].key_times();
    let keys = keys.iter().step_by(keys.len().div_ceil(KEY_CANDIDATES)).map(|&time| time.into());
    let candidates: Vec<f64> =
        keys.chain((0..EVEN_CANDIDATES).map(|index| spread(index, EVEN_CANDIDATES))).collect();

    let total: usize = meshes.iter().map(|(levels, _)| levels[0].triangles().len()).sum();
    let probed: Vec<_> = meshes
        .par_iter()
        .flat_map_iter(|&(levels, binding)| {
            let count = (PROBES * levels[0].triangles().len() / total).max(MIN_PROBES);
            let coarse: Vec<_> = levels[1..]
                .iter()
                .filter(|it| it.triangles().len() <= MAX_PROBED_TRIANGLES)
                .collect();
            let step = coarse.len().div_ceil(PROBED_LEVELS).max(1);
            let chosen = coarse.into_iter().skip(step / 2).step_by(step);
            chosen.map(move |level| Probes::new(&levels[0], level, binding, count))
        })
        .collect();
    let deviations_at = |&time: &f64| {
        let pose = rig.pose(clip, time);
        probed.iter().map(|probes| probes.deviation(&pose)).collect()
    };
    let deviations: Vec<_> = candidates.par_iter().map(deviations_at).collect();
    let worst = worst_candidates(&deviations, count / WORST_EVERY);

    // If few moments stand out, they are seen from several directions.
    let mut worst = worst.iter().map(|&index| candidates[index]).cycle();
    let time = |view: usize| {
        let chosen = (view % WORST_EVERY == 1).then(|| worst.next()).flatten();
        chosen.unwrap_or(spread(view, count))
    };
    (0..count).map(time).collect()
}

/// Up to `count` candidates that between them come nearest to each level's greatest deviation.
/// `deviations` is indexed by candidate, and then by level.
fn worst_candidates(deviations: &[Vec<f32>], count: usize) -> Vec<usize> {
    let greatest =
        |level: usize| deviations.iter().map(|it| it[level]).fold(f32::MIN_POSITIVE, f32::max);
    let greatest: Vec<_> = (0..deviations[0].len()).map(greatest).collect();
    let (mut reached, mut chosen) = (vec![0.0f32; greatest.len()], Vec::new());
    for _ in 0..count {
        let gain = |deviations: &Vec<f32>| {
            let of_level = |it: usize| ((deviations[it] - reached[it]) / greatest[it]).max(0.0);
            (0..deviations.len()).map(of_level).sum::<f32>()
        };
        let best = deviations.iter().map(gain).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((best, _)) = best.filter(|&(_, gain)| gain > 0.0) else { break };
        reached
            .iter_mut()
            .zip(&deviations[best])
            .for_each(|(it, &deviation)| *it = it.max(deviation));
        chosen.push(best);
    }
    chosen
}

/// Some vertices of a full mesh, each paired with the point of a level that is nearest at rest.
struct Probes<'a> {
    full: &'a Mesh,
    level: &'a Mesh,
    binding: &'a Binding,
    /// The vertex, and the point's triangle and barycentric weights.
    pairs: Vec<(usize, [u32; 3], Vec3)>,
}

impl<'a> Probes<'a> {
    fn new(full: &'a Mesh, level: &'a Mesh, binding: &'a Binding, count: usize) -> Self {
        let corners: Vec<_> = level.corners().map(|it| it.map(|it| it.position.into())).collect();
        let pair = |vertex: usize| {
            let point = full.vertices()[vertex].position.into();
            let found = corners.iter().map(|&it| near_point(it, point)).zip(level.triangles());
            let ((_, weights), &triangle) = found.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
            Some((vertex, triangle, weights))
        };
        let vertices = (0..full.vertices().len()).step_by(full.vertices().len().div_ceil(count));
        Self { full, level, binding, pairs: vertices.filter_map(pair).collect() }
    }

    /// The sum of the pairs' squared distances.
    fn deviation(&self, pose: &Pose) -> f32 {
        let (joints, weights) = pose.of(self.binding);
        let distance = |&(vertex, triangle, shares): &(usize, [u32; 3], Vec3)| {
            let corners =
                triangle.map(|it| self.level.posed_position(it as usize, joints, weights));
            self.full.posed_position(vertex, joints, weights).distance_squared(mix(corners, shares))
        };
        self.pairs.iter().map(distance).sum()
    }
}

/// A point of a triangle that is about the nearest to `point`: its squared distance, and its
/// barycentric weights.
fn near_point(corners: [Vec3A; 3], point: Vec3A) -> (f32, Vec3) {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = Vec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    let inside = areas.max(Vec3::splat(f32::MIN_POSITIVE));
    let weights = inside / inside.element_sum();
    (mix([a, b, c], weights).length_squared(), weights)
}

fn mix([a, b, c]: [Vec3A; 3], weights: Vec3) -> Vec3A {
    a * weights.x + b * weights.y + c * weights.z
}
