//! Finds what the clips move, binds each such placement, and assembles the rig.

use super::{
    buffers::Document,
    hierarchy::{Hierarchy, is_collapsed, local_transform, morph_weights, rest_trs},
    parts::Deformers,
    schema::{Parsed, at},
    skin::Skin,
};
use crate::mesh::{
    animation::{
        clip::{Channel, Clip, Property},
        rig::{Binding, Joint, Node, Rig},
    },
    model::Model,
};
use glam::{DAffine3, DMat3};
use std::{collections::HashMap, ops::Range};

/// A joint that undoes its node's rest transform magnifies rounding errors by as much as that
/// transform is flattened, or as a clip enlarges it. Beyond this factor the mesh is skinned
/// instead.
const MAX_MAGNIFICATION: f64 = 1000.0;

/// What some clip does to a node. All but `morphs` are inherited.
#[derive(Clone, Copy, Default)]
struct Motion {
    moves: bool,
    scales: bool,
    grows_from_nothing: bool,
    morphs: bool,
}

/// How one instance of a node's mesh stands at rest.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub transform: DAffine3,
    pub deformers: Deformers<'a>,
    node: usize,
    /// From the instance to its node.
    local: DAffine3,
    /// Its mesh is skinned to one joint that stands for its node.
    has_own_joint: bool,
}

/// The joints of a binding. Which of a skin's joints are used is known only at the end.
enum Joints {
    OfSkin(usize),
    One(Joint),
}

#[derive(PartialEq, Eq, Hash)]
enum SkinKey {
    InFile(usize),
    /// The bits of its matrix at rest.
    OneJoint([u64; 9]),
}

pub struct Rigging<'a> {
    document: &'a Document<'a>,
    hierarchy: &'a Hierarchy,
    clips: Vec<Clip>,
    motions: Vec<Motion>,
    pub skins: Vec<Skin>,
    skin_numbers: HashMap<SkinKey, usize>,
    bindings: Vec<(Joints, Range<usize>)>,
    /// Those that several placements have, by their skin and by the node whose weights move.
    shared_bindings: HashMap<(Option<usize>, Option<usize>), u32>,
    rest_weights: Vec<f32>,
    weights_of_nodes: HashMap<usize, Range<usize>>,
}

impl<'a> Rigging<'a> {
    pub fn new(document: &'a Document<'a>, hierarchy: &'a Hierarchy, clips: Vec<Clip>) -> Self {
        let mut motions = vec![Motion::default(); document.root.nodes.len()];
        for channel in clips.iter().flat_map(|clip| &clip.channels) {
            let motion = &mut motions[channel.target];
            motion.morphs |= channel.property == Property::Weights;
            motion.moves |= channel.property != Property::Weights;
            if channel.property == Property::Scale {
                let rest = rest_trs(&document.root.nodes[channel.target]).scale.abs();
                let outgrows = |axis: usize| {
                    let [min, max] = channel.range(axis);
                    f64::from(max.max(-min)) > MAX_MAGNIFICATION * rest[axis]
                };
                motion.scales = true;
                motion.grows_from_nothing |= (0..3).any(outgrows);
            }
        }
        for &(node, parent) in &hierarchy.parents_first {
            let above = parent.map_or(Motion::default(), |parent| motions[parent]);
            motions[node].moves |= above.moves;
            motions[node].scales |= above.scales;
            motions[node].grows_from_nothing |= above.grows_from_nothing;
        }
        Self {
            document,
            hierarchy,
            clips,
            motions,
            skins: Vec::new(),
            skin_numbers: HashMap::new(),
            bindings: Vec::new(),
            shared_bindings: HashMap::new(),
            rest_weights: Vec::new(),
            weights_of_nodes: HashMap::new(),
        }
    }

    /// `None` if it never shows: scaling to nothing is a common way to hide an object.
    pub fn instance(
        &mut self,
        node: usize,
        mesh: usize,
        local: DAffine3,
    ) -> Parsed<Option<Instance<'a>>> {
        let (root, motion) = (self.document.root, self.motions[node]);
        let in_file = root.nodes[node].skin;
        // A skin's joints place its vertices, and not its node.
        let rest = if in_file.is_some() { local } else { self.hierarchy.transforms[node] * local };
        let follows_node = motion.moves && in_file.is_none();
        let may_open = || follows_node && motion.grows_from_nothing && !is_collapsed(local.matrix3);
        if is_collapsed(rest.matrix3) && !may_open() {
            return Ok(None);
        }
        let has_own_joint = follows_node && (motion.grows_from_nothing || is_flat(rest.matrix3));
        let (transform, skin) = match in_file {
            Some(skin) => (rest, Some(self.skin_in_file(skin)?)),
            None if has_own_joint => (
                DAffine3::from_translation(rest.translation),
                Some(self.one_joint_skin(rest.matrix3)),
            ),
            None => (rest, None),
        };
        let of_mesh = &at(&root.meshes, mesh, "mesh")?.weights;
        let weights = root.nodes[node].weights.as_ref().unwrap_or(of_mesh);
        let moving_targets = if motion.morphs { root.meshes[mesh].target_count() } else { 0 };
        let deformers =
            Deformers { skin, weight_bits: bytemuck::cast_slice(weights), moving_targets };
        Ok(Some(Instance { transform, deformers, node, local, has_own_joint }))
    }

    /// The number of an instance's binding, unless no clip moves it.
    pub fn bind(&mut self, instance: &Instance) -> Parsed<Option<u32>> {
        let &Instance { transform, deformers, node, local, has_own_joint } = instance;
        let skin = deformers.skin.filter(|_| !has_own_joint);
        let Motion { moves, morphs, .. } = self.motions[node];
        if !morphs && !skin.map_or(moves, |skin| self.skins[skin].moves) {
            return Ok(None);
        }
        let number = self.bindings.len() as u32;
        let joints = if skin.is_none() && moves {
            Joints::One(Joint {
                to_mesh: transform.inverse(),
                node: Some(node),
                inverse_bind: local,
            })
        } else {
            match *self.shared_bindings.entry((skin, morphs.then_some(node))).or_insert(number) {
                known if known != number => return Ok(Some(known)),
                _ => skin.map_or(Joints::One(Joint::IDENTITY), Joints::OfSkin),
            }
        };
        if self.bindings.len() == Model::MAX_MOVING_OBJECTS {
            let limit = Model::MAX_MOVING_OBJECTS;
            return Err(format!("it is over the limit of {limit} moving objects").into());
        }
        let weights = if morphs { self.weights_of(node)? } else { 0..0 };
        self.document.charge(size_of::<Joints>())?;
        self.bindings.try_reserve(1)?;
        self.bindings.push((joints, weights));
        Ok(Some(number))
    }

    /// Keeps only the nodes and channels that the bindings need. `None` if no channel is left.
    pub fn finish(self) -> Parsed<Option<Rig>> {
        let (mut joints, mut bindings, mut of_skins) = (Vec::new(), Vec::new(), HashMap::new());
        for (source, weights) in self.bindings {
            let start = joints.len();
            let range = match source {
                Joints::One(joint) => {
                    joints.try_reserve(1)?;
                    joints.push(joint);
                    start..start + 1
                }
                Joints::OfSkin(skin) => {
                    let append = || {
                        joints.extend(self.skins[skin].used_joints());
                        start..joints.len()
                    };
                    of_skins.entry(skin).or_insert_with(append).clone()
                }
            };
            bindings.push(Binding { joints: range, weights });
        }
        let (nodes, numbers) = needed_nodes(self.document, self.hierarchy, &joints);
        joints.iter_mut().for_each(|joint| joint.node = joint.node.and_then(|node| numbers[node]));
        let retarget = |channel: &mut Channel| {
            let target = match channel.property {
                Property::Weights => self.weights_of_nodes.get(&channel.target).map(|it| it.start),
                _ => numbers[channel.target],
            };
            target.inspect(|&target| channel.target = target).is_some()
        };
        let (mut clips, rest_weights) = (self.clips, self.rest_weights);
        clips.iter_mut().for_each(|clip| clip.channels.retain_mut(retarget));
        let moves = clips.iter().any(|clip| !clip.channels.is_empty());
        Ok(moves.then_some(Rig { nodes, joints, rest_weights, bindings, clips }))
    }

    fn weights_of(&mut self, node: usize) -> Parsed<Range<usize>> {
        if !self.weights_of_nodes.contains_key(&node) {
            let (root, start) = (self.document.root, self.rest_weights.len());
            self.rest_weights.extend(morph_weights(root, &root.nodes[node])?);
            self.weights_of_nodes.insert(node, start..self.rest_weights.len());
        }
        Ok(self.weights_of_nodes[&node].clone())
    }

    fn skin_in_file(&mut self, index: usize) -> Parsed<usize> {
        let key = SkinKey::InFile(index);
        if let Some(&known) = self.skin_numbers.get(&key) {
            return Ok(known);
        }
        let motion = |node: usize| (self.motions[node].moves, self.motions[node].scales);
        self.skins.push(Skin::read(self.document, index, &self.hierarchy.transforms, motion)?);
        Ok(*self.skin_numbers.entry(key).or_insert(self.skins.len() - 1))
    }

    /// Nodes that are alike at rest share one, and so share their meshes.
    fn one_joint_skin(&mut self, rest: DMat3) -> usize {
        // Adding 0 turns -0 into 0.
        let key = SkinKey::OneJoint(rest.to_cols_array().map(|it| (it + 0.0).to_bits()));
        *self.skin_numbers.entry(key).or_insert_with(|| {
            self.skins.push(Skin::of_one_joint(rest));
            self.skins.len() - 1
        })
    }
}

/// Whether a matrix is singular, or nearly so.
fn is_flat(matrix: DMat3) -> bool {
    let norm = |matrix: DMat3| matrix.to_cols_array().iter().map(|it| it * it).sum::<f64>().sqrt();
    matrix.determinant() == 0.0 || norm(matrix) * norm(matrix.inverse()) > MAX_MAGNIFICATION
}

/// The nodes of `joints` and their ancestors, and the number that each of the file's has among
/// them.
fn needed_nodes(
    document: &Document,
    hierarchy: &Hierarchy,
    joints: &[Joint],
) -> (Vec<Node>, Vec<Option<usize>>) {
    let in_file = &document.root.nodes;
    let mut is_needed = vec![false; in_file.len()];
    joints.iter().filter_map(|joint| joint.node).for_each(|node| is_needed[node] = true);
    for &(node, parent) in hierarchy.parents_first.iter().rev() {
        if let Some(parent) = parent {
            is_needed[parent] |= is_needed[node];
        }
    }
    let (mut nodes, mut numbers) = (Vec::new(), vec![None; in_file.len()]);
    for &(node, parent) in hierarchy.parents_first.iter().filter(|(node, _)| is_needed[*node]) {
        numbers[node] = Some(nodes.len());
        nodes.push(Node {
            parent: parent.and_then(|parent| numbers[parent]),
            transform: local_transform(&in_file[node]),
            trs: rest_trs(&in_file[node]),
        });
    }
    (nodes, numbers)
}
