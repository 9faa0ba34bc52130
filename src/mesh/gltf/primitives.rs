//! Turns a primitive's attributes into a mesh.

use super::{
    buffers::Document,
    draco,
    materials::{UvMapping, srgb},
    schema::{Parsed, Primitive},
};
use crate::mesh::data::{Mesh, Vertex};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode, None | Some(TRIANGLES..=FAN))
        && primitive.attributes.contains_key("POSITION")
}

/// `joints` holds the matrices of a skin at rest, if it has one. `None` if there is no triangle.
pub fn read(
    document: &Document,
    primitive: &Primitive,
    uv: Option<UvMapping>,
    joints: Option<&[Mat4]>,
) -> Parsed<Option<Mesh>> {
    let draco = primitive
        .extensions
        .draco
        .as_ref()
        .map(|extension| draco::Decoded::new(document, extension))
        .transpose()?;
    let mut source = Source { document, primitive, draco, count: None };
    let positions = source.attribute::<3>("POSITION")?.unwrap_or_default();
    document.charge(positions.len() * size_of::<Vertex>())?;
    let mut vertices: Vec<_> = positions
        .into_iter()
        .map(|place| Vertex::new(place.into(), Vec3::ZERO, Vec2::ZERO))
        .collect();
    let normals = source.attribute::<3>("NORMAL")?;
    for (vertex, normal) in vertices.iter_mut().zip(normals.iter().flatten()) {
        vertex.normal = Vec3::from(*normal).normalize_or_zero();
    }
    let UvMapping { set, transform } = uv.unwrap_or_default();
    for (vertex, uv) in vertices
        .iter_mut()
        .zip(source.attribute::<2>(&format!("TEXCOORD_{set}"))?.unwrap_or_default())
    {
        vertex.uv = Some(transform.transform_point2(uv.into()))
            .filter(|uv| uv.is_finite())
            .unwrap_or_default();
    }
    for (vertex, [red, green, blue, alpha]) in
        vertices.iter_mut().zip(source.attribute("COLOR_0")?.unwrap_or_default())
    {
        vertex.color = [srgb(red), srgb(green), srgb(blue), (alpha * 255.0 + 0.5) as u8];
    }
    if let Some(joints) = joints {
        source.apply_skin(&mut vertices, joints)?;
    }

    let indices = match (&source.draco, primitive.indices) {
        (Some(draco), _) => draco.indices(),
        (None, Some(accessor)) => document.indices(accessor)?,
        (None, None) => (0..vertices.len() as u32).collect(),
    };
    let triangles = assemble(&indices, if source.draco.is_some() { None } else { primitive.mode });
    if triangles.is_empty() {
        return Ok(None);
    }
    let mesh = Mesh::new(vertices, triangles).map_err(|error| error.to_string())?;
    if normals.is_some() {
        return Ok(Some(mesh));
    }
    document.charge(3 * mesh.triangles().len() * size_of::<Vertex>())?;
    Ok(Some(flat_shaded(&mesh)))
}

struct Source<'a> {
    document: &'a Document<'a>,
    primitive: &'a Primitive,
    draco: Option<draco::Decoded<'a>>,
    /// That of the first attribute read, which the others must match.
    count: Option<usize>,
}

impl Source<'_> {
    fn attribute<const N: usize>(&mut self, name: &str) -> Parsed<Option<Vec<[f32; N]>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let compressed = self
            .draco
            .as_ref()
            .map_or(Ok(None), |draco| draco.numbers(self.document, name, index))?;
        let numbers = compressed.map_or_else(|| self.document.numbers(index), Ok)?;
        if *self.count.get_or_insert(numbers.len()) != numbers.len() {
            return Err(format!("a primitive's {name} and POSITION differ in length").into());
        }
        Ok(Some(numbers))
    }

    fn apply_skin(&mut self, vertices: &mut [Vertex], joints: &[Mat4]) -> Parsed<()> {
        let Some((used, weights)) =
            self.attribute::<4>("JOINTS_0")?.zip(self.attribute::<4>("WEIGHTS_0")?)
        else {
            return Ok(());
        };
        for ((vertex, used), weights) in vertices.iter_mut().zip(used).zip(weights) {
            let (mut blend, total) = (Mat4::ZERO, Vec4::from(weights).element_sum());
            for (joint, weight) in used.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0)
            {
                blend += *joints
                    .get(joint as usize)
                    .ok_or("a vertex uses a joint that its skin lacks")?
                    * (weight / total);
            }
            if total > 0.0 {
                let pose = Affine3A::from_mat4(blend);
                vertex.position = pose.transform_point3(vertex.position);
                vertex.normal = pose.transform_vector3(vertex.normal).normalize_or_zero();
            }
        }
        Ok(())
    }
}

fn assemble(indices: &[u32], mode: Option<u32>) -> Vec<[u32; 3]> {
    let threes = indices.windows(3);
    match mode {
        Some(STRIP) => threes
            .enumerate()
            .map(|(n, three)| [three[0], three[1 + n % 2], three[2 - n % 2]])
            .collect(),
        Some(FAN) => threes.map(|three| [three[1], three[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}

fn flat_shaded(mesh: &Mesh) -> Mesh {
    let vertices = mesh.corners().flat_map(|[a, b, c]| {
        let normal =
            (b.position - a.position).as_dvec3().cross((c.position - a.position).as_dvec3());
        [a, b, c].map(|corner| Vertex { normal: normal.normalize_or_zero().as_vec3(), ..*corner })
    });
    let triangles = (0..mesh.triangles().len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]);
    Mesh { vertices: vertices.collect(), triangles: triangles.collect(), emissive_uvs: Vec::new(), is_simplified: false }
}
