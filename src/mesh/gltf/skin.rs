//! Puts a skinned mesh in the pose that its joints have at rest.

use super::{
    buffers::Document,
    schema::{Parsed, at},
};
use crate::mesh::{data::Vertex, memory::try_collect};
use glam::{DAffine3, DMat3, DMat4, DVec3, Mat4};

/// One pair of `JOINTS_n` and `WEIGHTS_n`, with an element for each vertex.
pub struct Influences {
    pub joints: Vec<[f32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

/// The matrix of each joint of a skin. `transforms` holds every node's transform to the world.
pub fn joints_at_rest(
    document: &Document,
    skin: usize,
    transforms: &[DAffine3],
) -> Parsed<Vec<DMat4>> {
    let skin = at(&document.root.skins, skin, "skin")?;
    let inverse_binds = skin
        .inverse_bind_matrices
        .map_or(Ok(Vec::new()), |accessor| document.numbers::<16>(accessor))?;
    let joint = |(index, &node): (usize, &usize)| {
        let inverse_bind = inverse_binds.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
        Ok(DMat4::from(*at(transforms, node, "node")?) * inverse_bind.as_dmat4())
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Moves the vertices. A triangle that the joints mirror is turned over, so that its front stays
/// outside, and one that they scale to nothing is removed.
pub fn pose(
    vertices: &mut [Vertex],
    triangles: &mut Vec<[u32; 3]>,
    influences: &[Influences],
    joints: &[DMat4],
) -> Parsed<()> {
    // For each vertex: 1, or -1 where it is mirrored, or 0 where it is collapsed.
    let mut orientations = try_collect(vertices.iter().map(|_| 1i8))?;
    for (index, (vertex, orientation)) in vertices.iter_mut().zip(&mut orientations).enumerate() {
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        let pairs =
            influences.iter().flat_map(|set| set.joints[index].into_iter().zip(set.weights[index]));
        for (joint, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
            let joint =
                joints.get(joint as usize).ok_or("a vertex uses a joint that its skin lacks")?;
            sum += *joint * f64::from(weight);
            total += f64::from(weight);
        }
        if total == 0.0 {
            continue;
        }
        let matrix = DAffine3::from_mat4(sum / total);
        let sign = if matrix.matrix3.determinant() < 0.0 { -1 } else { 1 };
        let normal = cofactors(matrix.matrix3) * vertex.normal.as_dvec3() * f64::from(sign);
        vertex.position = matrix.transform_point3(vertex.position.as_dvec3()).as_vec3();
        vertex.normal = normal.normalize_or_zero().as_vec3();
        *orientation = if is_collapsed(matrix.matrix3) { 0 } else { sign };
    }
    triangles.retain_mut(|triangle| {
        let corners = triangle.map(|index| orientations[index as usize]);
        if corners.iter().sum::<i8>() < 0 {
            triangle.swap(1, 2);
        }
        corners != [0; 3]
    });
    Ok(())
}

/// Whether it squeezes every surface to a line or a point. One that only flattens does not.
pub fn is_collapsed(matrix: DMat3) -> bool {
    cofactors(matrix) == DMat3::ZERO
}

/// The inverse transpose times the determinant, which a singular matrix has too.
fn cofactors(matrix: DMat3) -> DMat3 {
    let [x, y, z] = matrix.to_cols_array_2d().map(DVec3::from);
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}
