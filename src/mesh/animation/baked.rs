//! A clip as a list of poses, between which a shader can blend linearly.
//!
//! There is a pose at every key, two where a value jumps, and more wherever a straight blend would
//! stray from the true motion. `shaders/entities/animation.glsl` reads [`BakedClip::texels`].

use super::{
    envelope::Envelope,
    rig::{Pose, Rig},
};
use glam::Affine3A;
use rayon::prelude::*;

/// What a morph weight may be off by between two poses.
const WEIGHT_TOLERANCE: f32 = 0.002;
/// Poses between the keys are added only up to this many texels, which is 64 MiB.
const REFINING_BUDGET: usize = 1 << 22;
/// A span is split up to this many times over, into at most so many parts each time.
const MAX_DEPTH: u32 = 3;
const MAX_PARTS: f32 = 16.0;
/// There are at most two to the power of this many cells.
const MAX_CELL_BITS: u32 = 15;

/// The time from one pose to the next.
struct Span {
    /// In seconds.
    start: f64,
    end: f64,
    /// The index of the first of the two.
    pose: usize,
}

pub struct BakedClip {
    pub poses: Vec<Pose>,
    spans: Vec<Span>,
    duration: f64,
}

/// The texels that one pose takes: three for each joint, and then one for each morph weight.
pub fn row_texels(pose: &Pose) -> usize {
    3 * pose.joints.len() + pose.weights.len()
}

impl BakedClip {
    /// Each of `envelopes` comes with how far its vertices may stray. Returns the texels that it
    /// would take instead, if those are over `max_texels`.
    pub fn new(
        rig: &Rig,
        clip: usize,
        envelopes: &[(Envelope, f32)],
        max_texels: usize,
    ) -> Result<Self, usize> {
        let (source, row) = (&rig.clips()[clip], row_texels(&rig.pose(clip, 0.0)));
        let (keys, jumps) = (source.key_times(), source.step_times());
        let texels = |spans: usize| (spans + jumps.len() + 2) * row + 5 * (spans + 1);
        if texels(keys.len()) > max_texels {
            return Err(texels(keys.len()));
        }
        let is_jump =
            |time: f64| jumps.binary_search_by(|it| f64::from(*it).total_cmp(&time)).is_ok();
        let arriving =
            |time: f64| rig.pose(clip, if is_jump(time) { time.next_down() } else { time });

        let (mut slack, budget) = (1.0, REFINING_BUDGET.min(max_texels).max(texels(keys.len())));
        let starts = loop {
            // Each pass evaluates the rig many times for each key, so none is made in vain.
            if texels(keys.len()) == budget {
                break keys[..keys.len() - 1].iter().copied().map(f64::from).collect();
            }
            let refiner = Refiner { rig, clip, envelopes, slack };
            let refined = |pair: &[f32]| {
                let (mut starts, [start, end]) = (Vec::new(), [pair[0], pair[1]].map(f64::from));
                refiner.split(
                    [start, end],
                    [&rig.pose(clip, start), &arriving(end)],
                    0,
                    &mut starts,
                );
                starts
            };
            let starts: Vec<_> = keys.par_windows(2).flat_map_iter(refined).collect();
            if texels(starts.len()) <= budget {
                break starts;
            }
            // The error of a blend goes as the square of its length.
            slack *= (texels(starts.len()) as f32 / budget as f32).powi(2).max(4.0);
        };

        // The last span holds the last pose, from the end on.
        let duration = keys.last().copied().map_or(0.0, f64::from);
        let (mut moments, mut spans) = (Vec::new(), Vec::new());
        for (index, &start) in starts.iter().chain([&duration]).enumerate() {
            moments.extend(is_jump(start).then(|| start.next_down()));
            let end = starts.get(index + 1).copied().unwrap_or(duration);
            spans.push(Span { start, end, pose: moments.len() });
            moments.push(start);
        }
        moments.push(duration);
        let poses = moments.into_par_iter().map(|time| rig.pose(clip, time)).collect();
        Ok(Self { poses, spans, duration })
    }

    /// The clip is cut into two to the power of this many equal cells, from which the shader
    /// starts its search for a span.
    pub fn cell_bits(&self) -> u32 {
        (2 * self.spans.len()).next_power_of_two().ilog2().min(MAX_CELL_BITS)
    }

    /// A header for each cell, a header for each span, and then a row for each pose. Times are
    /// shares of the duration, and addresses count texels from the first.
    ///
    /// - A header holds its span's start, one over its length, its first row, and the next span's
    ///   header. A cell has that of the span in which it starts.
    /// - A joint takes three texels of a row: its matrix, laid out as an entity's transform is.
    /// - A morph weight takes one. A binding's targets that are in use until the next row are
    ///   packed to the front, as the target, its weight here and there, and whether more follow.
    pub fn texels(&self, rig: &Rig) -> Vec<[u32; 4]> {
        let (cells, row) = (1usize << self.cell_bits(), row_texels(&self.poses[0]));
        let header = |index: usize| {
            let Span { start, end, pose } = self.spans[index];
            let rate = Some((self.duration / (end - start)) as f32).filter(|it| it.is_finite());
            let start = if start > 0.0 { (start / self.duration) as f32 } else { 0.0 };
            let first_row = cells + self.spans.len() + pose * row;
            let next = if index + 1 < self.spans.len() { cells + index + 1 } else { 0 };
            [start.to_bits(), rate.unwrap_or(f32::MAX).to_bits(), first_row as u32, next as u32]
        };
        let span_of = |cell: usize| {
            let time = self.duration * cell as f64 / cells as f64;
            self.spans.partition_point(|span| span.start <= time) - 1
        };
        let mut texels: Vec<_> =
            (0..cells).map(span_of).chain(0..self.spans.len()).map(header).collect();
        let rows = texels.len();
        texels.resize(rows + self.poses.len() * row, [0; 4]);
        texels[rows..].par_chunks_mut(row).enumerate().for_each(|(index, row)| {
            let (pose, next) = (&self.poses[index], self.poses.get(index + 1));
            write_row(rig, [pose, next.unwrap_or(pose)], row);
        });
        texels
    }
}

fn write_row(rig: &Rig, [pose, next]: [&Pose; 2], row: &mut [[u32; 4]]) {
    let (joints, weights) = row.split_at_mut(3 * pose.joints.len());
    for (Affine3A { matrix3, translation }, texels) in pose.joints.iter().zip(joints.chunks_mut(3))
    {
        for (axis, texel) in texels.iter_mut().enumerate() {
            *texel = bytemuck::cast(matrix3.col(axis).extend(translation[axis]));
        }
    }
    for binding in rig.bindings() {
        let pairs = pose.of(binding).1.iter().zip(next.of(binding).1).zip(0..);
        let mut in_use =
            pairs.filter(|&((&here, &there), _)| here != 0.0 || there != 0.0).peekable();
        for texel in &mut weights[binding.weights.clone()] {
            let Some(((here, there), target)) = in_use.next() else { break };
            *texel = [target, here.to_bits(), there.to_bits(), in_use.peek().is_some().into()];
        }
    }
}

/// Finds the times at which a clip needs a pose.
struct Refiner<'a> {
    rig: &'a Rig,
    clip: usize,
    envelopes: &'a [(Envelope, f32)],
    /// Multiplied into the tolerances.
    slack: f32,
}

impl Refiner<'_> {
    /// Adds the start of each part of a span that a blend of its ends can stand for.
    fn split(&self, [start, end]: [f64; 2], ends: [&Pose; 2], depth: u32, starts: &mut Vec<f64>) {
        let time_at = |fraction: f32| start + (end - start) * f64::from(fraction);
        // The middle alone would miss a spline that eases in and out.
        let fractions = [0.25, 0.5, 0.75].into_iter().filter(|_| depth < MAX_DEPTH);
        let errors =
            fractions.map(|it| self.error(&self.rig.pose(self.clip, time_at(it)), ends, it));
        let parts = (errors.fold(0.0, f32::max) / self.slack).sqrt().ceil().min(MAX_PARTS);
        if parts <= 1.0 {
            return starts.push(start);
        }
        let mut from = ends[0].clone();
        for part in 1..=parts as u32 {
            let times = [part - 1, part].map(|it| time_at(it as f32 / parts));
            let to = if part < parts as u32 {
                self.rig.pose(self.clip, times[1])
            } else {
                ends[1].clone()
            };
            self.split(times, [&from, &to], depth + 1, starts);
            from = to;
        }
    }

    /// How far a blend is from the `exact` pose, as a multiple of what is allowed.
    fn error(&self, exact: &Pose, ends @ [from, to]: [&Pose; 2], fraction: f32) -> f32 {
        let of_joints = self
            .envelopes
            .iter()
            .map(|(it, allowed)| it.blend_error(exact, ends, fraction) / allowed);
        let of_weights = exact.weights.iter().zip(from.weights.iter().zip(&to.weights));
        let of_weights =
            of_weights.map(|(exact, (from, to))| (from + (to - from) * fraction - exact).abs());
        of_joints.chain(of_weights.map(|it| it / WEIGHT_TOLERANCE)).fold(0.0, f32::max)
    }
}
