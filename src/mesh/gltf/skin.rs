//! A skin's joints, and the share that each has in a vertex.

use super::{
    buffers::Document,
    schema::{Parsed, at},
};
use crate::mesh::{
    animation::{
        deformation::{DeformedVertex, MAX_INFLUENCES},
        rig::Joint,
    },
    model::Model,
};
use glam::{Affine3A, DAffine3, DMat3, Mat4};

/// One pair of `JOINTS_n` and `WEIGHTS_n`, with an element for each vertex.
pub struct Influences {
    pub joints: Vec<[f32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

struct SkinJoint {
    joint: Joint,
    at_rest: Affine3A,
    /// Some clip changes its scale, or that of an ancestor.
    scales: bool,
    /// Its place in [`Skin::used`].
    slot: Option<u16>,
}

pub struct Skin {
    /// The last is not the file's. It takes the vertices that have no weights.
    joints: Vec<SkinJoint>,
    /// The joints that vertices use, in the order that they were met. A binding has only these.
    used: Vec<usize>,
    pub moves: bool,
}

impl Skin {
    /// `transforms` holds every node's transform to the world. `motion` says whether some clip
    /// moves a node, and whether one scales it.
    pub fn read(
        document: &Document,
        index: usize,
        transforms: &[DAffine3],
        motion: impl Fn(usize) -> (bool, bool),
    ) -> Parsed<Self> {
        let skin = at(&document.root.skins, index, "skin")?;
        if skin.joints.len() > Model::MAX_JOINTS {
            let limit = Model::MAX_JOINTS;
            return Err(format!("skin {index} is over the limit of {limit} joints").into());
        }
        let inverse_binds = skin
            .inverse_bind_matrices
            .map_or(Ok(Vec::new()), |accessor| document.numbers::<16>(accessor))?;
        let (mut joints, mut any_moves) = (Vec::new(), false);
        document.charge(skin.joints.len() * size_of::<SkinJoint>())?;
        joints.try_reserve_exact(skin.joints.len() + 1)?;
        for (index, &node) in skin.joints.iter().enumerate() {
            at(transforms, node, "node")?;
            let matrix = inverse_binds.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
            let inverse_bind = DAffine3::from_mat4(matrix.as_dmat4());
            let joint = Joint { node: Some(node), inverse_bind, ..Joint::IDENTITY };
            let (moves, scales) = motion(node);
            any_moves |= moves;
            joints.push(SkinJoint { joint, at_rest: joint.matrix(transforms), scales, slot: None });
        }
        let (joint, at_rest) = (Joint::IDENTITY, Affine3A::IDENTITY);
        joints.push(SkinJoint { joint, at_rest, scales: false, slot: None });
        Ok(Self { joints, used: Vec::new(), moves: any_moves })
    }

    /// Stands for a moving node whose transform at `rest` cannot be undone.
    pub fn of_one_joint(rest: DMat3) -> Self {
        let at_rest = Affine3A::from_mat3(rest.as_mat3());
        let joint = SkinJoint { joint: Joint::IDENTITY, at_rest, scales: true, slot: None };
        Self { joints: vec![joint], used: Vec::new(), moves: true }
    }

    /// Whether a mesh's `JOINTS_n` and `WEIGHTS_n` refer to it.
    pub fn has_joints_in_file(&self) -> bool {
        self.joints.len() > 1
    }

    /// Gives each vertex its heaviest influences.
    pub fn attach(&mut self, vertices: &mut [DeformedVertex], sets: &[Influences]) -> Parsed<()> {
        let (unweighted, mut pairs) = (self.joints.len() - 1, Vec::new());
        for (index, vertex) in vertices.iter_mut().enumerate() {
            let all =
                sets.iter().flat_map(|set| set.joints[index].into_iter().zip(set.weights[index]));
            pairs.clear();
            pairs.extend(all.filter(|pair| pair.1 > 0.0).map(|(joint, it)| (joint as usize, it)));
            if pairs.iter().any(|&(joint, _)| joint >= unweighted) {
                return Err("a vertex uses a joint that its skin lacks".into());
            }
            pairs.extend(pairs.is_empty().then_some((unweighted, 1.0)));
            pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
            for (place, &(joint, weight)) in pairs.iter().take(MAX_INFLUENCES).enumerate() {
                vertex.weights[place] = weight;
                vertex.joints[place] = *self.joints[joint].slot.get_or_insert_with(|| {
                    self.used.push(joint);
                    (self.used.len() - 1) as u16
                });
            }
            vertex.keep_influences(MAX_INFLUENCES);
            if vertex.weights[0] == 0.0 || vertex.weights[0].is_nan() {
                return Err("a vertex's joint weights are not finite".into());
            }
        }
        Ok(())
    }

    pub fn used_joints(&self) -> impl Iterator<Item = Joint> {
        self.used.iter().map(|&index| self.joints[index].joint)
    }

    /// The matrices of the joints that are used so far.
    pub fn at_rest(&self) -> impl Iterator<Item = Affine3A> {
        self.used.iter().map(|&index| self.joints[index].at_rest)
    }

    /// Whether some clip may open the surface at a vertex that is scaled to nothing.
    pub fn may_open(&self, vertex: &DeformedVertex) -> bool {
        vertex.influences().any(|(slot, _)| self.joints[self.used[slot]].scales)
    }
}
