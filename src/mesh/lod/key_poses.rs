//! Chooses a few poses of a clip to stand for all of them.

use super::segments::{Probe, fit_affine};
use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

/// A key pose stands for those whose surface is this close on average, in radii.
const MAX_KEY_DISTANCE: f32 = 0.025;
const LLOYD_ROUNDS: usize = 6;

/// The mean squared distance between two lists of points.
fn distance(a: &[Vec3A], b: &[Vec3A]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / a.len() as f32
}

/// The index of the pose that is most like all of them, wherever they stand.
pub fn most_typical(poses: &[Vec<Probe>], radius: f32) -> usize {
    let centred = |probes: &[Probe]| {
        let centre = probes.iter().map(|it| it.middle).sum::<Vec3A>() / probes.len() as f32;
        Affine3A::from_translation((-centre).into())
    };
    cluster(poses, centred, 1, radius).0[0]
}

/// The indices of up to `count` key poses, and for each of `poses` which of those is nearest. A key
/// pose is placed by an affine transform, so poses are compared after the best such fit.
pub fn choose(poses: &[Vec<Probe>], count: usize, radius: f32) -> (Vec<usize>, Vec<usize>) {
    // The largest, since a clip may shrink the model to nothing.
    let area = |probes: &[Probe]| probes.iter().map(|it| it.area).sum::<f32>();
    let reference = poses.iter().max_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or(&poses[0]);
    cluster(poses, |probes| fit_affine(probes, reference), count, radius)
}

/// The same, for poses that are compared after `alignment`.
fn cluster(
    poses: &[Vec<Probe>],
    alignment: impl Fn(&[Probe]) -> Affine3A + Sync,
    count: usize,
    radius: f32,
) -> (Vec<usize>, Vec<usize>) {
    let aligned = |probes: &Vec<Probe>| {
        let transform = alignment(probes);
        probes.iter().map(|it| transform.transform_point3a(it.middle) / radius).collect()
    };
    let shapes: Vec<Vec<Vec3A>> = poses.par_iter().map(aligned).collect();
    let assign = |keys: &[usize]| -> Vec<(f32, usize)> {
        let nearest = |shape: &Vec<_>| {
            let distances = keys.iter().map(|&key| distance(shape, &shapes[key])).zip(0..);
            distances.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
        };
        shapes.par_iter().map(nearest).collect()
    };
    // Farthest-point sampling: each next key is the pose that is farthest from those so far.
    let (mut keys, mut nearest) = (vec![0], assign(&[0]));
    while keys.len() < count {
        let farthest = (0..shapes.len()).max_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0));
        let Some(key) = farthest.filter(|&index| nearest[index].0 > MAX_KEY_DISTANCE.powi(2))
        else {
            break;
        };
        keys.push(key);
        nearest = assign(&keys);
    }
    // Lloyd's iteration then evens them out: each moves to the middle of those that it stands for.
    for _ in 0..LLOYD_ROUNDS {
        for (number, key) in keys.iter_mut().enumerate() {
            let members: Vec<_> = (0..shapes.len()).filter(|&it| nearest[it].1 == number).collect();
            let mean_of = |point: usize| {
                members.iter().map(|&it| shapes[it][point]).sum::<Vec3A>() / members.len() as f32
            };
            let mean: Vec<_> = (0..shapes[0].len()).map(mean_of).collect();
            let distances = members.iter().map(|&it| (distance(&mean, &shapes[it]), it));
            *key = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(*key, |(_, it)| it);
        }
        nearest = assign(&keys);
    }
    (keys, nearest.into_iter().map(|(_, key)| key).collect())
}
