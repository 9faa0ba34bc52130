//! Morph targets and linear blend skinning.

use super::rig::Pose;
use crate::mesh::data::{Mesh, Vertex};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use std::{borrow::Cow, sync::Arc};

/// The most joints that move one vertex.
pub const MAX_INFLUENCES: usize = 8;

/// How a mesh follows its binding. The mesh's own vertices and triangles are those of `rest`.
#[derive(Clone, Debug, PartialEq)]
pub struct Deformation {
    /// One for each of the mesh's vertices.
    pub vertices: Vec<DeformedVertex>,
    /// For each triangle, whether the rest pose mirrors it, which swaps its last two corners. Empty
    /// if it mirrors none.
    pub turned_over: Vec<bool>,
    pub targets: Arc<MorphTargets>,
    /// The binding at rest, as far as the last joint that the mesh uses.
    pub rest: Arc<Pose>,
}

/// A vertex in the bind pose, before any morph.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DeformedVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// Counted from the binding's first joint. One that has no weight is 0.
    pub joints: [u16; MAX_INFLUENCES],
    /// The heaviest first. They add up to 1.
    pub weights: [f32; MAX_INFLUENCES],
    /// Its row in the morph targets. Vertices that morph alike share one.
    pub morph_vertex: u32,
}

#[derive(Debug, Default, PartialEq)]
pub struct MorphTargets {
    pub count: usize,
    /// What a target adds to the position and to the normal, at `morph_vertex * count + target`.
    pub deltas: Vec<[Vec3; 2]>,
}

impl MorphTargets {
    pub fn row(&self, morph_vertex: u32) -> &[[Vec3; 2]] {
        &self.deltas[morph_vertex as usize * self.count..][..self.count]
    }

    /// What all the targets add to a position and to a normal.
    #[inline]
    pub fn displacement(&self, morph_vertex: u32, weights: &[f32]) -> [Vec3; 2] {
        let active = self.row(morph_vertex).iter().zip(weights).filter(|(_, it)| **it != 0.0);
        active.fold([Vec3::ZERO; 2], |[position, normal], (delta, &weight)| {
            [position + delta[0] * weight, normal + delta[1] * weight]
        })
    }
}

impl DeformedVertex {
    /// A vertex that follows joint 0 alone.
    pub fn rigid(&Vertex { position, normal, .. }: &Vertex) -> Self {
        let weights = std::array::from_fn(|slot| f32::from(slot == 0));
        Self { position, normal, joints: [0; MAX_INFLUENCES], weights, morph_vertex: 0 }
    }

    /// Each joint that has a weight, with that weight.
    #[inline]
    pub fn influences(&self) -> impl Iterator<Item = (usize, f32)> {
        let pairs = self.joints.iter().zip(&self.weights);
        pairs.take_while(|(_, it)| **it > 0.0).map(|(&joint, &weight)| (joint.into(), weight))
    }

    /// Drops all but the first `count` influences, and makes those add up to 1.
    pub fn keep_influences(&mut self, count: usize) {
        self.joints[count..].fill(0);
        self.weights[count..].fill(0.0);
        let total: f32 = self.weights.iter().sum();
        self.weights = self.weights.map(|weight| weight / total);
    }

    /// The weighted sum of its joints' matrices.
    #[inline]
    pub fn blend(&self, joints: &[Affine3A]) -> Affine3A {
        self.influences().fold(Affine3A::ZERO, |sum, (joint, weight)| Affine3A {
            matrix3: sum.matrix3 + joints[joint].matrix3 * weight,
            translation: sum.translation + joints[joint].translation * weight,
        })
    }
}

/// What a matrix does to the surface at a vertex.
#[derive(Clone, Copy, PartialEq)]
pub enum Orientation {
    Mirrored = -1,
    /// It is squeezed to a line or a point.
    Collapsed = 0,
    Kept = 1,
}

impl Orientation {
    /// Whether a triangle must be turned over for its front to stay outside.
    fn mirrors(of_vertices: &[Self], triangle: &[u32; 3]) -> bool {
        triangle.iter().map(|&index| of_vertices[index as usize] as i8).sum::<i8>() < 0
    }

    /// What [`Deformation::turned_over`] holds for these triangles.
    pub fn turned_over(of_vertices: &[Self], triangles: &[[u32; 3]]) -> Vec<bool> {
        let mirrored = triangles.iter().map(|triangle| Self::mirrors(of_vertices, triangle));
        if mirrored.clone().any(|it| it) { mirrored.collect() } else { Vec::new() }
    }
}

/// The matrix that turns normals as `matrix` turns a surface, though it changes their length. It is
/// made of cofactors, which a singular matrix has too.
#[inline]
pub fn normal_matrix(matrix: Mat3A) -> (Mat3A, Orientation) {
    // Products of a very small or very large scale would leave the range of `f32`.
    let size = matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element();
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix * size.max(f32::MIN_POSITIVE).recip();
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    match x.dot(cofactors.x_axis) < 0.0 {
        true => (-cofactors, Orientation::Mirrored),
        false if cofactors == Mat3A::ZERO => (cofactors, Orientation::Collapsed),
        false => (cofactors, Orientation::Kept),
    }
}

/// The triangle seen from its other side, if `condition` holds.
pub fn turned_over_if(condition: bool, [a, b, c]: [u32; 3]) -> [u32; 3] {
    if condition { [a, c, b] } else { [a, b, c] }
}

impl Mesh {
    /// The triangles, wound as they are before any joint mirrors them.
    pub(crate) fn bind_triangles(&self) -> Cow<'_, [[u32; 3]]> {
        match self.deformation.as_ref().map(|it| &it.turned_over).filter(|it| !it.is_empty()) {
            Some(turned) => turned
                .iter()
                .zip(&self.triangles)
                .map(|(&it, &of)| turned_over_if(it, of))
                .collect(),
            None => Cow::Borrowed(&self.triangles),
        }
    }

    /// A still mesh with the same numbering, from the joints and weights of its binding. A mesh
    /// with no deformation follows the first joint.
    pub(crate) fn posed(&self, joints: &[Affine3A], weights: &[f32]) -> Self {
        let (vertices, orientations) = self.posed_vertices(joints, weights);
        let outward = |it: &[u32; 3]| turned_over_if(Orientation::mirrors(&orientations, it), *it);
        Self {
            vertices,
            triangles: self.bind_triangles().iter().map(outward).collect(),
            emissive_uvs: self.emissive_uvs.clone(),
            is_simplified: self.is_simplified,
            deformation: None,
        }
    }

    /// Where [`Self::posed`] puts one vertex.
    pub(crate) fn posed_position(
        &self,
        vertex: usize,
        joints: &[Affine3A],
        weights: &[f32],
    ) -> Vec3A {
        let (matrix, [position, _]) = self.morphed(vertex, joints, weights);
        matrix.transform_point3a(position.into())
    }

    pub(in crate::mesh) fn posed_vertices(
        &self,
        joints: &[Affine3A],
        weights: &[f32],
    ) -> (Vec<Vertex>, Vec<Orientation>) {
        let posed = |(index, vertex): (usize, &Vertex)| {
            let (matrix, [position, normal]) = self.morphed(index, joints, weights);
            let (normal_matrix, orientation) = normal_matrix(matrix.matrix3);
            let bind =
                self.deformation.as_ref().map_or(vertex.normal, |it| it.vertices[index].normal);
            let length = if self.is_simplified { bind.length() } else { 1.0 };
            let normal = (normal_matrix * Vec3A::from(normal)).normalize_or_zero() * length;
            let position = matrix.transform_point3a(position.into());
            (Vertex { position: position.into(), normal: normal.into(), ..*vertex }, orientation)
        };
        self.vertices.iter().enumerate().map(posed).unzip()
    }

    /// A vertex's skinning matrix, and the position and normal that it acts on.
    #[inline(always)]
    fn morphed(&self, index: usize, joints: &[Affine3A], weights: &[f32]) -> (Affine3A, [Vec3; 2]) {
        let Some(Deformation { vertices, targets, .. }) = &self.deformation else {
            return (joints[0], [self.vertices[index].position, self.vertices[index].normal]);
        };
        let vertex = &vertices[index];
        let [position, normal] = targets.displacement(vertex.morph_vertex, weights);
        (vertex.blend(joints), [vertex.position + position, vertex.normal + normal])
    }
}
