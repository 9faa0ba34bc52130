//! Reads and checks the animations. Their channels' targets are the file's nodes.

use super::{
    buffers::Document,
    hierarchy::{morph_weights, rest_trs},
    schema::{Animation, AnimationSampler, ChannelTarget, Parsed, at},
};
use crate::mesh::{
    animation::clip::{Channel, Clip, Interpolation, Property},
    model::Model,
};
use glam::Vec4;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

/// Exporters that sample from the frame before the first write a time a little below 0.
const EARLIEST_TIME: f32 = -0.5;
/// Values this close, relative to their size, differ only by an exporter's rounding.
const ROUNDING: f32 = 2.0 * f32::EPSILON;

pub fn read(document: &Document, model: &mut Model) -> Parsed<Vec<Clip>> {
    let animations = &document.root.animations;
    if animations.len() > Model::MAX_CLIPS {
        return Err(format!("it is over the limit of {} animations", Model::MAX_CLIPS).into());
    }
    let mut reader = Reader { document, times: HashMap::new(), keys: 0, has_skipped: false };
    let clip = |(animation, name): (&Animation, String)| {
        let place = format!("animation {name:.80}");
        reader.clip(animation, name).map_err(|cause| cause.within(&place))
    };
    let clips = animations.iter().zip(unique_names(animations)).map(clip).collect();
    if reader.has_skipped {
        let text = "it animates more than transforms and morph weights, and only those play";
        model.warn(document.path, text);
    }
    clips
}

/// An unnamed animation is called by its number, and a repeated name has that number added.
fn unique_names(animations: &[Animation]) -> Vec<String> {
    let given: HashSet<_> = animations.iter().map(|animation| animation.name.as_str()).collect();
    let mut taken = HashSet::new();
    let name = |(index, Animation { name: own, .. }): (usize, &Animation)| {
        let mut name = if own.is_empty() { index.to_string() } else { own.clone() };
        while (name != *own && given.contains(name.as_str())) || !taken.insert(name.clone()) {
            name = format!("{name}.{index}");
        }
        name
    };
    animations.iter().enumerate().map(name).collect()
}

struct Reader<'a> {
    document: &'a Document<'a>,
    /// By accessor, since most channels share theirs.
    times: HashMap<usize, Arc<[f32]>>,
    keys: usize,
    has_skipped: bool,
}

impl Reader<'_> {
    fn clip(&mut self, animation: &Animation, name: String) -> Parsed<Clip> {
        // Of two channels with one target, the later plays.
        let (mut channels, mut duration) = (BTreeMap::new(), 0.0f32);
        for channel in &animation.channels {
            let sampler = at(&animation.samplers, channel.sampler, "sampler")?;
            let times = self.times(sampler.input.ok_or("a sampler has no input")?)?;
            let Some(&end) = times.last() else { continue };
            duration = duration.max(end);
            match target(&channel.target) {
                Some(target) => _ = channels.insert(target, self.channel(target, sampler, times)?),
                None => self.has_skipped = true,
            }
        }
        let channels = channels.into_values().flatten().collect();
        Ok(Clip { name, duration: duration.into(), channels })
    }

    fn times(&mut self, accessor: usize) -> Parsed<Arc<[f32]>> {
        if let Some(known) = self.times.get(&accessor) {
            return Ok(known.clone());
        }
        let times = self.document.numbers::<1>(accessor)?.into_flattened();
        let limit = Model::MAX_CLIP_SECONDS;
        let problem = match times[..] {
            _ if !times.iter().all(|time| time.is_finite()) => "a key's time is not finite".into(),
            _ if !times.is_sorted() => "its keys' times decrease".into(),
            [first, ..] if first < EARLIEST_TIME => {
                "a key's time is negative, by over half a second".into()
            }
            [.., last] if f64::from(last) > limit => {
                format!("it is over the limit of {limit} seconds")
            }
            _ => return Ok(self.times.entry(accessor).or_insert(times.into()).clone()),
        };
        Err(problem.into())
    }

    /// `None` if it leaves its node at rest.
    fn channel(
        &mut self,
        (target, property): (usize, Property),
        sampler: &AnimationSampler,
        times: Arc<[f32]>,
    ) -> Parsed<Option<Channel>> {
        let root = self.document.root;
        let node = at(&root.nodes, target, "node")?;
        let rest = match property {
            Property::Translation => rest_trs(node).translation.as_vec3().to_array().into(),
            Property::Rotation => rest_trs(node).rotation.as_quat().to_array().into(),
            Property::Scale => rest_trs(node).scale.as_vec3().to_array().into(),
            Property::Weights => morph_weights(root, node)?,
        };
        // Optimisers remove a mesh's targets, and leave the channel that moved them.
        if rest.is_empty() {
            return Ok(None);
        }
        let (interpolation, values_per_key) = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
            Some(other) => return Err(format!("{other:.40} is not an interpolation").into()),
        };
        let output = sampler.output.ok_or("a sampler has no output")?;
        let (width, elements_per_value) =
            if property == Property::Weights { (1, rest.len()) } else { (rest.len(), 1) };
        let keys = times.len().saturating_mul(elements_per_value);
        self.keys = self.keys.saturating_add(keys);
        if self.keys > Model::MAX_KEYS {
            return Err(format!("the file is over the limit of {} keys", Model::MAX_KEYS).into());
        }
        let values = self.values(output, keys * values_per_key, width)?;
        let channel = Channel { target, property, interpolation, times, width: rest.len(), values };
        Ok(without_constant_keys(channel, &rest))
    }

    fn values(&self, index: usize, count: usize, width: usize) -> Parsed<Vec<f32>> {
        let accessor = at(&self.document.root.accessors, index, "accessor")?;
        if accessor.width() != width {
            return Err(accessor.wrong_width(index, width));
        }
        if accessor.count != count {
            let found = accessor.count;
            return Err(format!("accessor {index} has {found} values, and needs {count}").into());
        }
        let values = match width {
            1 => self.document.numbers::<1>(index)?.into_flattened(),
            3 => self.document.numbers::<3>(index)?.into_flattened(),
            _ => self.document.numbers::<4>(index)?.into_flattened(),
        };
        match values.iter().all(|value| value.is_finite()) {
            true => Ok(values),
            false => Err(format!("accessor {index} has a value that is not finite").into()),
        }
    }
}

/// The node and its property, unless the target is something else.
fn target(target: &ChannelTarget) -> Option<(usize, Property)> {
    let (node, path) = match &target.extensions.pointer {
        Some(extension) => {
            let (node, path) = extension.pointer.strip_prefix("/nodes/")?.split_once('/')?;
            (node.parse().ok()?, path)
        }
        None => (target.node?, &*target.path),
    };
    let property = match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        _ => return None,
    };
    Some((node, property))
}

/// Exporters key every property of every bone. A constant channel needs one key, or none at `rest`.
fn without_constant_keys(channel: Channel, rest: &[f32]) -> Option<Channel> {
    let is_close = |a: &[f32], b: &[f32]| match channel.property {
        Property::Rotation => {
            let [a, b] = [a, b].map(|it| Vec4::from_slice(it).normalize_or(Vec4::W));
            a.abs_diff_eq(b, ROUNDING) || a.abs_diff_eq(-b, ROUNDING)
        }
        _ => a.iter().zip(b).all(|(a, b)| (a - b).abs() <= ROUNDING * b.abs()),
    };
    let has_no_slope = |key| {
        channel.interpolation != Interpolation::CubicSpline
            || channel.tangents(key).iter().all(|tangent| tangent.iter().all(|&it| it == 0.0))
    };
    let first = channel.value(0);
    if !(0..channel.times.len()).all(|key| is_close(channel.value(key), first) && has_no_slope(key))
    {
        return Some(channel);
    }
    (!is_close(first, rest)).then(|| Channel {
        interpolation: Interpolation::Step,
        times: [0.0].into(),
        values: first.into(),
        ..channel
    })
}
