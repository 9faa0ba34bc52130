//! Carries a mesh's deformation through simplification, which works on the rest pose.

use crate::mesh::{
    animation::deformation::{Deformation, DeformedVertex, Orientation, normal_matrix},
    data::{Level, Mesh, Vertex},
};
use glam::{Vec3, Vec4};

/// What a change of 1 costs in the four attributes for joints and in the three for morphs, against
/// a distance across the whole mesh. Greater weights trade errors at rest for errors in a clip.
/// These give about the fewest triangles, by the greater of the two, on running people and animals.
pub const WEIGHTS: [f32; 7] = [0.15, 0.15, 0.15, 0.15, 1.5, 1.5, 1.5];
/// A level whose estimated error is over this share of the mesh's radius keeps so many influences.
/// Lower shares make the same characters need over a twentieth more triangles.
const INFLUENCES: [(f32, usize); 2] = [(0.05, 1), (0.01, 2)];
/// Below this share of the volume that its scale would give, a blend of joints is not inverted.
const MIN_DETERMINANT: f32 = 1e-4;

/// Numbers that change over the surface wherever the deformation does, so that the simplifier keeps
/// the vertices of an elbow. Each joint and each morph target adds a pseudo-random share.
pub struct Attributes<'a> {
    deformation: &'a Deformation,
    per_length: f32,
}

impl<'a> Attributes<'a> {
    pub fn of(mesh: &'a Mesh) -> Option<Self> {
        let deformation = mesh.deformation.as_ref()?;
        let [min, max] = mesh.bounds();
        Some(Self { deformation, per_length: (max - min).max_element().recip() })
    }

    pub fn at(&self, index: usize) -> [f32; 7] {
        let Deformation { vertices, targets, rest, .. } = self.deformation;
        let vertex = &vertices[index];
        let of_joints: Vec4 = vertex.influences().map(|(joint, it)| direction(joint) * it).sum();
        let deltas = targets.row(vertex.morph_vertex).iter().enumerate();
        let mix: Vec3 = deltas.map(|(target, delta)| delta[0] * direction(target).x).sum();
        let Vec3 { x, y, z } = vertex.blend(&rest.joints).matrix3 * mix * self.per_length;
        [of_joints.x, of_joints.y, of_joints.z, of_joints.w, x, y, z]
            .map(|value| if value.is_finite() { value } else { 0.0 })
    }
}

/// A unit vector. Those of near numbers are far apart, as they follow a low-discrepancy sequence.
fn direction(number: usize) -> Vec4 {
    const R4: Vec4 = Vec4::new(0.856_674_9, 0.733_891_84, 0.628_706_7, 0.538_597_3);
    ((R4 * (number + 1) as f32).fract() - 0.5).normalize_or(Vec4::X)
}

/// Whether a clip may separate two vertices that are in one place at rest.
pub fn may_separate(mesh: &Mesh, first: usize, second: usize) -> bool {
    mesh.deformation.as_ref().is_some_and(|Deformation { vertices, targets, .. }| {
        let (a, b) = (&vertices[first], &vertices[second]);
        let moves = |it: &DeformedVertex| targets.row(it.morph_vertex).iter().map(|delta| delta[0]);
        (a.position, a.joints, a.weights) != (b.position, b.joints, b.weights)
            || moves(a).ne(moves(b))
    })
}

pub fn deform_alike(mesh: &Mesh, first: usize, second: usize) -> bool {
    mesh.deformation.as_ref().is_none_or(|it| it.vertices[first] == it.vertices[second])
}

/// The deformation that gives `level` at rest. Its vertices have the influences and morph rows of
/// `sources`, which are vertices of `original`.
pub fn rebind(
    level: &Mesh,
    original: &Deformation,
    sources: impl Iterator<Item = DeformedVertex>,
) -> Deformation {
    let Deformation { targets, rest, .. } = original;
    let unpose = |(source, at_rest): (DeformedVertex, &Vertex)| {
        let blend = source.blend(&rest.joints);
        let orientation = normal_matrix(blend.matrix3).1;
        let volume = crate::spatial::max_scale(&blend.matrix3).powi(3);
        let [moved, turned] = targets.displacement(source.morph_vertex, &rest.weights);
        let offset = at_rest.position - Vec3::from(blend.translation);
        let position = blend.matrix3.inverse_or_zero() * offset - moved;
        let direction = (blend.matrix3.transpose() * at_rest.normal).normalize_or_zero();
        let normal = direction * at_rest.normal.length() - turned;
        match blend.matrix3.determinant().abs() > MIN_DETERMINANT * volume && position.is_finite() {
            true => (DeformedVertex { position, normal, ..source }, orientation),
            false => (source, orientation),
        }
    };
    let (vertices, orientations): (_, Vec<_>) = sources.zip(level.vertices()).map(unpose).unzip();
    let turned_over = Orientation::turned_over(&orientations, level.triangles());
    Deformation { vertices, turned_over, targets: targets.clone(), rest: rest.clone() }
}

/// Leaves coarse levels fewer joints for each vertex, since each one costs a vertex shader time.
pub fn drop_influences(full: &Mesh, levels: &mut [Level]) {
    if full.deformation.is_none() {
        return;
    }
    let radius = Mesh::bounding_volumes([full].into_iter()).1.w;
    for Level { mesh, error } in levels {
        let limit = INFLUENCES.into_iter().find(|(share, _)| *error > share * radius);
        let Some(((_, count), deformation)) = limit.zip(mesh.deformation.as_ref()) else {
            continue;
        };
        let reduced = deformation.vertices.iter().copied().map(|mut vertex| {
            vertex.keep_influences(count);
            vertex
        });
        mesh.deformation = Some(rebind(mesh, deformation, reduced));
    }
}
