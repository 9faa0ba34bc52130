//! Splits a moving surface into segments, each of which moves nearly as one affine transform does.

use glam::{Affine3A, Mat3A, Vec3A};
use rayon::prelude::*;

/// A probe's tip is this many of the model's radii above its triangle.
const TIP_HEIGHT: f32 = 0.03;
/// In a triangle's cost, this distance from a segment's middle weighs as much as a motion error of
/// 1. That keeps segments compact, which matters since each is drawn as a square.
const SPREAD: f32 = 4.0;
const ROUNDS: usize = 8;

/// Where one triangle is at one moment.
#[derive(Clone, Copy)]
pub struct Probe {
    pub middle: Vec3A,
    /// Its corners, and a tip a little way along its normal, which tells how a flat segment turns.
    points: [Vec3A; 4],
    /// In squared radii of the model.
    pub area: f32,
}

impl Probe {
    pub fn new([a, b, c]: [Vec3A; 3], radius: f32) -> Self {
        let (middle, normal) = ((a + b + c) / 3.0, ((b - a) / radius).cross((c - a) / radius));
        let tip = middle + normal.normalize_or_zero() * (TIP_HEIGHT * radius);
        Self { middle, points: [a, b, c, tip], area: normal.length() / 2.0 }
    }
}

/// The transform that takes each probe of `from` closest to that of `to`.
pub fn fit_affine(from: &[Probe], to: &[Probe]) -> Affine3A {
    fit(from.iter().zip(to).map(|(from, to)| (from, to, 1.0)))
}

/// The transform that takes each first probe closest to the second, by weighted least squares.
fn fit<'a>(pairs: impl Iterator<Item = (&'a Probe, &'a Probe, f32)> + Clone) -> Affine3A {
    let points = || {
        pairs
            .clone()
            .flat_map(|(a, b, weight)| [0, 1, 2, 3].map(|it| (a.points[it], b.points[it], weight)))
    };
    let total: f32 = points().map(|(.., weight)| weight).sum();
    let add = |[from, to]: [Vec3A; 2], (a, b, weight)| {
        [from + a * (weight / total), to + b * (weight / total)]
    };
    let [from, to] = points().fold([Vec3A::ZERO; 2], add);
    let outer = |a: Vec3A, b: Vec3A| Mat3A::from_cols(a * b.x, a * b.y, a * b.z);
    let (mut covariance, mut cross_covariance) = (Mat3A::ZERO, Mat3A::ZERO);
    for (a, b, weight) in points() {
        covariance += outer((a - from) * (weight / total), a - from);
        cross_covariance += outer((b - to) * (weight / total), a - from);
    }
    // The small diagonal keeps the matrix invertible where the points lie in a plane or a line.
    let (trace, damping) =
        (covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z, Mat3A::IDENTITY * 1e-5);
    let matrix3 =
        Some((cross_covariance / trace + damping) * (covariance / trace + damping).inverse());
    let matrix3 = matrix3.filter(Mat3A::is_finite).unwrap_or(Mat3A::IDENTITY);
    Affine3A { matrix3, translation: to - matrix3 * from }
}

/// For each triangle, the number of its segment. There are up to `count`, and none is empty.
///
/// This is k-means clustering. The seeds are triangles whose paths are far apart. Each round fits
/// every segment's motion from `reference`, and then gives each triangle to the segment that
/// follows it best.
pub fn cluster(
    reference: &[Probe],
    moments: &[Vec<Probe>],
    areas: &[f32],
    count: usize,
) -> Vec<usize> {
    let triangles = || 0..reference.len();
    let apart = |a: usize, b: usize| {
        moments.iter().map(|it| it[a].middle.distance_squared(it[b].middle)).sum::<f32>()
    };
    let mut nearest: Vec<_> = triangles().map(|triangle| (apart(triangle, 0), 0)).collect();
    for segment in 1..count {
        let seed = triangles().max_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0)).unwrap_or(0);
        for (triangle, nearest) in nearest.iter_mut().enumerate() {
            let distance = apart(triangle, seed);
            *nearest = if distance < nearest.0 { (distance, segment) } else { *nearest };
        }
    }
    let mut segment_of: Vec<_> = nearest.into_iter().map(|(_, segment)| segment).collect();
    for _ in 0..ROUNDS {
        let motion_of = |segment: usize| {
            let members: Vec<_> = triangles().filter(|&it| segment_of[it] == segment).collect();
            let area =
                Some(members.iter().map(|&it| areas[it]).sum::<f32>()).filter(|&it| it > 0.0)?;
            let middle =
                members.iter().map(|&it| reference[it].middle * (areas[it] / area)).sum::<Vec3A>();
            let to = |probes: &Vec<Probe>| {
                fit(members.iter().map(|&it| (&reference[it], &probes[it], areas[it])))
            };
            Some((middle, moments.iter().map(to).collect::<Vec<_>>()))
        };
        let motions: Vec<_> = (0..count).into_par_iter().filter_map(motion_of).collect();
        let best = |triangle: usize| {
            let from = reference[triangle].middle;
            let costs = motions.iter().map(|(middle, transforms)| {
                let errors = transforms.iter().zip(moments);
                let errors = errors.map(|(it, probes)| {
                    it.transform_point3a(from).distance_squared(probes[triangle].middle)
                });
                errors.sum::<f32>() / moments.len() as f32
                    + middle.distance_squared(from) / SPREAD.powi(2)
            });
            costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(segment, _)| segment)
        };
        segment_of = triangles().into_par_iter().map(best).collect();
    }
    let used: Vec<_> = (0..count).filter(|segment| segment_of.contains(segment)).collect();
    segment_of.into_iter().map(|segment| used.partition_point(|&it| it < segment)).collect()
}
