//! A hierarchy of nodes, and the poses that clips put it in.

use super::clip::{Clip, Property};
use crate::mesh::data::Mesh;
use glam::{Affine3A, DAffine3, DQuat, DVec3};
use std::ops::Range;

/// The clips of a model, and the nodes, joints and morph weights that they move.
#[derive(Debug)]
pub struct Rig {
    /// Parents first.
    pub(in crate::mesh) nodes: Vec<Node>,
    pub(in crate::mesh) joints: Vec<Joint>,
    pub(in crate::mesh) rest_weights: Vec<f32>,
    pub(in crate::mesh) bindings: Vec<Binding>,
    pub(in crate::mesh) clips: Vec<Clip>,
}

#[derive(Debug)]
pub struct Node {
    pub parent: Option<usize>,
    /// To its parent, at rest.
    pub transform: DAffine3,
    /// The same, in the parts that a clip replaces.
    pub trs: Trs,
}

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug)]
pub struct Trs {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Trs {
    pub fn matrix(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// Its matrix is `to_mesh`, times its node's transform to the world, times `inverse_bind`.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub to_mesh: DAffine3,
    pub node: Option<usize>,
    pub inverse_bind: DAffine3,
}

impl Joint {
    pub const IDENTITY: Self =
        Self { to_mesh: DAffine3::IDENTITY, node: None, inverse_bind: DAffine3::IDENTITY };

    /// `transforms` holds each node's transform to the world.
    pub fn matrix(&self, transforms: &[DAffine3]) -> Affine3A {
        let node = self.node.map_or(DAffine3::IDENTITY, |node| transforms[node]);
        let DAffine3 { matrix3, translation } = self.to_mesh * node * self.inverse_bind;
        Affine3A::from_mat3_translation(matrix3.as_mat3(), translation.as_vec3())
    }
}

/// The share of a [`Pose`] that moves a placement. Its joints act in the mesh's own coordinates.
/// Two bindings may have the same joints, or the same weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// Never empty.
    pub joints: Range<usize>,
    pub weights: Range<usize>,
}

impl Binding {
    /// Whether it has the joints and weights that `mesh` needs. A caller can edit a model so that
    /// it does not.
    pub fn fits(&self, mesh: &Mesh) -> bool {
        mesh.deformation.as_ref().is_none_or(|deformation| {
            deformation.rest.joints.len() <= self.joints.len()
                && deformation.targets.count == self.weights.len()
        })
    }
}

/// Joint matrices and morph weights at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    pub joints: Vec<Affine3A>,
    pub weights: Vec<f32>,
}

impl Pose {
    /// The joints and the weights of one binding.
    pub fn of(&self, binding: &Binding) -> (&[Affine3A], &[f32]) {
        (&self.joints[binding.joints.clone()], &self.weights[binding.weights.clone()])
    }
}

impl Rig {
    /// In the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    pub(crate) fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Each channel holds its first value before its keys, and its last after them. What the clip
    /// does not animate is at rest.
    pub(crate) fn pose(&self, clip: usize, time: f64) -> Pose {
        let (mut moved, mut weights) = (vec![None; self.nodes.len()], self.rest_weights.clone());
        for channel in &self.clips[clip].channels {
            if channel.property == Property::Weights {
                channel.weights(time, &mut weights[channel.target..]);
                continue;
            }
            let trs = moved[channel.target].get_or_insert(self.nodes[channel.target].trs);
            match channel.property {
                Property::Translation => trs.translation = channel.vector(time),
                Property::Rotation => trs.rotation = channel.rotation(time),
                _ => trs.scale = channel.vector(time),
            }
        }
        let mut transforms: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (node, moved) in self.nodes.iter().zip(moved) {
            let local = moved.map_or(node.transform, Trs::matrix);
            transforms.push(node.parent.map_or(local, |parent| transforms[parent] * local));
        }
        Pose { joints: self.joints.iter().map(|it| it.matrix(&transforms)).collect(), weights }
    }

    /// False only if no joint's matrix ever has a negative determinant.
    pub(crate) fn may_mirror(&self) -> bool {
        let mut signs: Vec<_> = self.nodes.iter().map(|node| Signs::of(&node.transform)).collect();
        let channels = self.clips.iter().flat_map(|clip| &clip.channels);
        for channel in channels.filter(|channel| channel.property == Property::Scale) {
            let [x, y, z] = [0, 1, 2]
                .map(|axis| channel.range(axis))
                .map(|[min, max]| Signs { positive: max > 0.0, negative: min < 0.0 });
            let (scaled, known) = (x.times(y).times(z), &mut signs[channel.target]);
            known.positive |= scaled.positive;
            known.negative |= scaled.negative;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                signs[index] = signs[index].times(signs[parent]);
            }
        }
        self.joints.iter().any(|joint| {
            let fixed = Signs::of(&joint.to_mesh).times(Signs::of(&joint.inverse_bind));
            joint.node.map_or(fixed, |node| fixed.times(signs[node])).negative
        })
    }
}

/// Those that a determinant may have.
#[derive(Clone, Copy)]
struct Signs {
    positive: bool,
    negative: bool,
}

impl Signs {
    fn of(transform: &DAffine3) -> Self {
        let determinant = transform.matrix3.determinant();
        Self { positive: determinant > 0.0, negative: determinant < 0.0 }
    }

    fn times(self, other: Self) -> Self {
        Self {
            positive: self.positive && other.positive || self.negative && other.negative,
            negative: self.positive && other.negative || self.negative && other.positive,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::animation::clip::{Channel, Interpolation};

    /// A rigid node with this scale along x at rest, and these at 1, 2 and 3 seconds of a clip.
    fn scaled(rest: f64, interpolation: Interpolation, along_x: &[f32]) -> Rig {
        let scale = DVec3::new(rest, 1.0, 1.0);
        let trs = Trs { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale };
        let channel = Channel {
            target: 0,
            property: Property::Scale,
            interpolation,
            times: [1.0, 2.0, 3.0].into(),
            width: 3,
            values: along_x.iter().flat_map(|&x| [x, 1.0, 1.0]).collect(),
        };
        Rig {
            nodes: vec![Node { parent: None, transform: trs.matrix(), trs }],
            joints: vec![Joint {
                to_mesh: trs.matrix().inverse(),
                node: Some(0),
                ..Joint::IDENTITY
            }],
            rest_weights: Vec::new(),
            bindings: vec![Binding { joints: 0..1, weights: 0..0 }],
            clips: vec![Clip { name: "0".into(), duration: 4.0, channels: vec![channel] }],
        }
    }

    #[test]
    fn only_a_change_of_sign_mirrors_a_rigid_node() {
        assert!(!scaled(1.0, Interpolation::Linear, &[0.0, 1.0, 2.0]).may_mirror());
        assert!(!scaled(-1.0, Interpolation::Linear, &[-1.0, -2.0, -1.0]).may_mirror());
        assert!(scaled(-1.0, Interpolation::Linear, &[-1.0, 2.0, -1.0]).may_mirror());
        let overshoot = [0.0, 1.0, -20.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0];
        assert!(scaled(1.0, Interpolation::CubicSpline, &overshoot).may_mirror());
    }

    #[test]
    fn a_step_counts_only_where_the_value_changes() {
        let rig = scaled(1.0, Interpolation::Step, &[1.0, 1.0, 2.0]);
        assert_eq!(rig.clips[0].key_times(), [0.0, 1.0, 2.0, 3.0, 4.0]);
        assert_eq!(rig.clips[0].step_times(), [3.0]);
        assert_eq!(
            [2.999, 3.0].map(|time| rig.pose(0, time).joints[0].matrix3.x_axis.x),
            [1.0, 2.0]
        );
    }
}
