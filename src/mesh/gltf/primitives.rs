//! Turns a primitive's attributes into a mesh.

use super::{
    buffers::Document,
    draco,
    materials::{UvMapping, VertexOptions, encode_color},
    schema::{Attributes, Parsed, Primitive, at},
    skin::{self, Influences},
};
use crate::mesh::{
    data::{Mesh, Vertex},
    memory::try_collect,
    weld::{Compactor, flat_shaded},
};
use glam::{DMat4, Vec2, Vec3, Vec4};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode, None | Some(TRIANGLES..=FAN))
        && primitive.attributes.get("POSITION").is_some()
}

/// How a node deforms its mesh at rest.
#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub morph_weights: &'a [f32],
    pub joints: Option<&'a [DMat4]>,
}

/// Reads only the vertices that the primitive's triangles use, since many primitives may share an
/// accessor. `None` if there is no triangle.
pub fn read(
    document: &Document,
    primitive: &Primitive,
    options: &VertexOptions,
    pose: Pose,
    compactor: &mut Compactor,
) -> Parsed<Option<Mesh>> {
    let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
    let draco = primitive.extensions.draco.as_ref().map(|it| draco::Decoded::new(document, it));
    let draco = draco.transpose()?;
    let (count, mut triangles) = match &draco {
        Some(draco) => (draco.vertex_count(), draco.triangles()?),
        None => {
            let count = document.vertex_count(positions)?;
            let indices = match primitive.indices {
                Some(accessor) => document.indices(accessor)?,
                None => try_collect(0..count as u32)?,
            };
            (count, assemble(&indices, primitive.mode)?)
        }
    };
    let used = compactor.compact(&mut triangles, count)?;
    let source =
        Source { document, primitive, draco, count, used, morph_weights: pose.morph_weights };
    let mut vertices = source.vertices(options)?;
    let mut emissive_uvs = options.emissive_uv.map_or(Ok(Vec::new()), |uv| source.uvs(uv))?;
    if let Some(joints) = pose.joints {
        skin::pose(&mut vertices, &mut triangles, &source.influences()?, joints)?;
        let kept = compactor.compact(&mut triangles, vertices.len())?;
        vertices = try_collect(kept.iter().map(|&index| vertices[index as usize]))?;
        emissive_uvs =
            kept.iter().filter_map(|&index| emissive_uvs.get(index as usize).copied()).collect();
    }
    if triangles.is_empty() {
        return Ok(None);
    }
    let mut mesh = Mesh::new(vertices, triangles).map_err(|error| error.to_string())?;
    mesh.emissive_uvs = emissive_uvs;
    if primitive.attributes.get("NORMAL").is_some() {
        return Ok(Some(mesh));
    }
    document.charge(3 * mesh.triangles().len() * size_of::<Vertex>())?;
    flat_shaded(mesh).map(Some)
}

struct Source<'a> {
    document: &'a Document<'a>,
    primitive: &'a Primitive,
    draco: Option<draco::Decoded<'a>>,
    /// How many elements each attribute must have.
    count: usize,
    /// Those of them that are read, in order.
    used: Vec<u32>,
    morph_weights: &'a [f32],
}

impl Source<'_> {
    fn vertices(&self, options: &VertexOptions) -> Parsed<Vec<Vertex>> {
        self.document.charge(self.used.len() * size_of::<Vertex>())?;
        let at_position = |position: [f32; 3]| Vertex::new(position.into(), Vec3::ZERO, Vec2::ZERO);
        let mut vertices = try_collect(self.morphed("POSITION")?.into_iter().map(at_position))?;
        for (vertex, normal) in vertices.iter_mut().zip(self.morphed::<3>("NORMAL")?) {
            vertex.normal = Vec3::from(normal).normalize_or_zero();
        }
        for (vertex, uv) in vertices.iter_mut().zip(self.uvs(options.uv)?) {
            vertex.uv = uv;
        }
        for (vertex, color) in vertices.iter_mut().zip(self.morphed::<4>("COLOR_0")?) {
            let [red, green, blue] = encode_color(Vec4::from(color).truncate());
            let alpha = if options.ignores_alpha { 1.0 } else { color[3] };
            vertex.color = [red, green, blue, (alpha * 255.0 + 0.5) as u8];
        }
        Ok(vertices)
    }

    /// Empty if the primitive lacks that set.
    fn uvs(&self, UvMapping { set, transform }: UvMapping) -> Parsed<Vec<Vec2>> {
        try_collect(self.morphed::<2>(&format!("TEXCOORD_{set}"))?.into_iter().map(|uv| {
            Some(transform.transform_point2(uv.into()))
                .filter(|uv| uv.is_finite())
                .unwrap_or_default()
        }))
    }

    fn influences(&self) -> Parsed<Vec<Influences>> {
        let mut sets = Vec::new();
        loop {
            let joints = self.attribute(&format!("JOINTS_{}", sets.len()))?;
            let weights = self.attribute(&format!("WEIGHTS_{}", sets.len()))?;
            if joints.is_empty() || weights.is_empty() {
                return Ok(sets);
            }
            sets.push(Influences { joints, weights });
        }
    }

    /// An attribute plus the weighted displacements of its morph targets.
    fn morphed<const N: usize>(&self, name: &str) -> Parsed<Vec<[f32; N]>> {
        let mut values = self.attribute::<N>(name)?;
        let targets = self.primitive.targets.iter().zip(self.morph_weights);
        for (target, &weight) in targets.filter(|&(_, &weight)| weight != 0.0) {
            let Some(index) = target.get(name) else { continue };
            let displacements = self.uncompressed::<N>(target, name)?;
            // A colour's displacement may lack alpha.
            let width = self.document.root.accessors[index].width();
            for (value, displacement) in values.iter_mut().zip(displacements) {
                (0..width).for_each(|axis| value[axis] += weight * displacement[axis]);
            }
        }
        Ok(values)
    }

    /// Empty if the primitive lacks it.
    fn attribute<const N: usize>(&self, name: &str) -> Parsed<Vec<[f32; N]>> {
        if let Some((draco, index)) = self.draco.as_ref().zip(self.primitive.attributes.get(name))
            && let Some(numbers) = draco.numbers(self.document, name, index, &self.used)?
        {
            return Ok(numbers);
        }
        self.uncompressed(&self.primitive.attributes, name)
    }

    fn uncompressed<const N: usize>(
        &self,
        attributes: &Attributes,
        name: &str,
    ) -> Parsed<Vec<[f32; N]>> {
        let Some(index) = attributes.get(name) else { return Ok(Vec::new()) };
        if at(&self.document.root.accessors, index, "accessor")?.count != self.count {
            return Err(format!("a primitive's {name} and its vertices differ in number").into());
        }
        self.document.numbers_at(index, Some(&self.used))
    }
}

fn assemble(indices: &[u32], mode: Option<u32>) -> Parsed<Vec<[u32; 3]>> {
    let threes = indices.windows(3);
    match mode {
        Some(STRIP) => try_collect(
            threes.enumerate().map(|(n, three)| [three[0], three[1 + n % 2], three[2 - n % 2]]),
        ),
        Some(FAN) => try_collect(threes.map(|three| [three[1], three[2], indices[0]])),
        _ => try_collect(indices.as_chunks().0.iter().copied()),
    }
}
