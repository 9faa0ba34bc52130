//! Keyframes, and the values between them as glTF defines those.

use glam::{DQuat, DVec3, DVec4};
use std::sync::Arc;

/// One animation of a model, such as a walk.
#[derive(Clone, Debug)]
pub struct Clip {
    pub(crate) name: String,
    pub(crate) duration: f64,
    pub(crate) channels: Vec<Channel>,
}

impl Clip {
    /// Unique in its model, and never empty. A clip that the file leaves unnamed has its number.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of its last key, in seconds. It is 0 for a clip that is a single pose.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Sorted and distinct, from 0 to the duration.
    pub(crate) fn key_times(&self) -> Vec<f32> {
        let mut lists: Vec<_> = self.channels.iter().map(|channel| &channel.times).collect();
        lists.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let keys = lists.into_iter().flat_map(|times| times.iter().copied());
        sorted(keys.filter(|&time| time > 0.0).chain([0.0, self.duration as f32]))
    }

    /// The times after 0 at which a value jumps: at a step, or between two keys at one time.
    pub(crate) fn step_times(&self) -> Vec<f32> {
        sorted(self.channels.iter().flat_map(Channel::step_times).filter(|&time| time > 0.0))
    }
}

fn sorted(times: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

/// The keys of one property.
#[derive(Clone, Debug)]
pub struct Channel {
    /// A node of the rig, or the first of a pose's morph weights.
    pub target: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one. They never decrease.
    pub times: Arc<[f32]>,
    /// How many numbers make one value.
    pub width: usize,
    /// A value for each key. A cubic spline has an in-tangent before it and an out-tangent after.
    pub values: Vec<f32>,
}

/// Where a time falls: a `fraction` of the `seconds` from `key` to the next.
#[derive(Clone, Copy)]
struct Span {
    key: usize,
    fraction: f64,
    seconds: f64,
}

impl Channel {
    pub fn value(&self, key: usize) -> &[f32] {
        match self.interpolation {
            Interpolation::CubicSpline => self.element(3 * key + 1),
            _ => self.element(key),
        }
    }

    /// The in-tangent and the out-tangent of a cubic spline's key.
    pub fn tangents(&self, key: usize) -> [&[f32]; 2] {
        [self.element(3 * key), self.element(3 * key + 2)]
    }

    pub fn vector(&self, time: f64) -> DVec3 {
        let span = self.span(time);
        DVec3::from_array(std::array::from_fn(|axis| self.component(span, axis)))
    }

    pub fn rotation(&self, time: f64) -> DQuat {
        let span = self.span(time);
        if self.interpolation == Interpolation::Linear && span.fraction > 0.0 {
            let at = |key| unit_quaternion(glam::Vec4::from_slice(self.value(key)).as_dvec4());
            return at(span.key).slerp(at(span.key + 1), span.fraction);
        }
        unit_quaternion(DVec4::from_array(std::array::from_fn(|axis| self.component(span, axis))))
    }

    /// Fills the start of `weights`.
    pub fn weights(&self, time: f64, weights: &mut [f32]) {
        let span = self.span(time);
        for (index, weight) in weights[..self.width].iter_mut().enumerate() {
            *weight = self.component(span, index) as f32;
        }
    }

    /// A minimum and a maximum that one component stays within.
    pub fn range(&self, axis: usize) -> [f32; 2] {
        let values = (0..self.times.len()).map(|key| self.value(key)[axis]);
        // A spline stays within the hull of its Bézier control points.
        let control_points = |key: usize| {
            let third = (self.times[key] - self.times[key - 1]) / 3.0;
            [
                self.value(key - 1)[axis] + third * self.tangents(key - 1)[1][axis],
                self.value(key)[axis] - third * self.tangents(key)[0][axis],
            ]
        };
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        values
            .chain((1..self.times.len()).filter(|_| is_spline).flat_map(control_points))
            .fold([f32::MAX, f32::MIN], |[min, max], value| [min.min(value), max.max(value)])
    }

    fn step_times(&self) -> impl Iterator<Item = f32> {
        let jumps = |&key: &usize| {
            (self.interpolation == Interpolation::Step || self.times[key] == self.times[key - 1])
                && self.value(key) != self.value(key - 1)
        };
        (1..self.times.len()).filter(jumps).map(|key| self.times[key])
    }

    fn element(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    fn span(&self, time: f64) -> Span {
        let passed = self.times.partition_point(|&key| f64::from(key) <= time);
        let key = passed.saturating_sub(1);
        if passed == 0 || passed == self.times.len() || self.interpolation == Interpolation::Step {
            return Span { key, fraction: 0.0, seconds: 0.0 };
        }
        let start = f64::from(self.times[key]);
        let seconds = f64::from(self.times[passed]) - start;
        Span { key, fraction: (time - start) / seconds, seconds }
    }

    fn component(&self, Span { key, fraction: t, seconds }: Span, axis: usize) -> f64 {
        let from = f64::from(self.value(key)[axis]);
        if t == 0.0 {
            return from;
        }
        let rise = f64::from(self.value(key + 1)[axis]) - from;
        if self.interpolation == Interpolation::Linear {
            return from + rise * t;
        }
        let leaving = f64::from(self.tangents(key)[1][axis]) * seconds;
        let arriving = f64::from(self.tangents(key + 1)[0][axis]) * seconds;
        from + rise * t * t * (3.0 - 2.0 * t) + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
    }
}

/// A quantised rotation is not quite of length 1. One of length 0 turns nothing.
pub fn unit_quaternion(numbers: DVec4) -> DQuat {
    numbers.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
