//! Turns a primitive's attributes into a mesh.

use super::{
    buffers::Document,
    deform::{self, RowWelder},
    draco,
    materials::{UvMapping, VertexOptions, encode_color},
    parts::Deformers,
    schema::{Attributes, Parsed, Primitive, at},
    skin::{Influences, Skin},
};
use crate::mesh::{
    animation::{
        deformation::{Deformation, DeformedVertex},
        rig::Pose,
    },
    data::{Mesh, Vertex},
    memory::try_collect,
    model::Model,
    weld::{Compactor, flat_shaded},
};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use std::iter::repeat_n;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode, None | Some(TRIANGLES..=FAN))
        && primitive.attributes.get("POSITION").is_some()
}

pub fn check_triangle_count(count: usize) -> Parsed<()> {
    let limit = Model::MAX_TRIANGLES;
    if count > limit {
        return Err(format!("its distinct meshes are over the limit of {limit} triangles").into());
    }
    Ok(())
}

/// Reads only the vertices that the primitive's triangles use, since many primitives may share an
/// accessor. `None` if there is no triangle.
pub fn read(
    document: &Document,
    primitive: &Primitive,
    options: &VertexOptions,
    deformers: Deformers,
    mut skin: Option<&mut Skin>,
    compactor: &mut Compactor,
) -> Parsed<Option<Mesh>> {
    let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
    let draco = primitive.extensions.draco.as_ref().map(|it| draco::Decoded::new(document, it));
    let draco = draco.transpose()?;
    let (count, mut triangles) = match &draco {
        Some(draco) => (draco.vertex_count(), draco.triangles()?),
        None => {
            let corners = primitive.indices.unwrap_or(positions);
            let corners = at(&document.root.accessors, corners, "accessor")?.count;
            check_triangle_count(match primitive.mode {
                Some(STRIP | FAN) => corners.saturating_sub(2),
                _ => corners / 3,
            })?;
            let count = document.vertex_count(positions)?;
            let indices = match primitive.indices {
                Some(accessor) => document.indices(accessor)?,
                None => try_collect(0..count as u32)?,
            };
            (count, assemble(&indices, primitive.mode)?)
        }
    };
    let used = compactor.compact(&mut triangles, count)?;
    let morph_weights = bytemuck::cast_slice(deformers.weight_bits);
    // A primitive that has neither a skin nor targets moves as a whole.
    let may_morph = skin.is_some() || !primitive.targets.is_empty();
    let moving_targets = if may_morph { deformers.moving_targets } else { 0 };
    let source = Source { document, primitive, draco, count, used, morph_weights, moving_targets };
    let mut mesh = Mesh::unchecked(source.vertices(options)?, triangles);
    mesh.emissive_uvs = options.emissive_uv.map_or(Ok(Vec::new()), |uv| source.uvs(uv))?;
    let has_normals = primitive.attributes.get("NORMAL").is_some();
    let deforms = moving_targets > 0 || skin.as_ref().is_some_and(|skin| skin.moves);
    if deforms || skin.is_some() {
        mesh.deformation = Some(source.deformation(&mesh.vertices, skin.as_deref_mut())?);
        if deforms && !has_normals {
            deform::flat_shade(document, &mut mesh)?;
        }
        deform::put_at_rest(&mut mesh, skin.as_deref(), compactor)?;
        mesh.deformation.take_if(|_| !deforms);
    }
    if mesh.triangles.is_empty() {
        return Ok(None);
    }
    mesh.validate().map_err(|error| error.to_string())?;
    if has_normals || deforms {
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
    /// If this is not 0, positions and normals are read before any morph.
    moving_targets: usize,
}

impl Source<'_> {
    fn vertices(&self, options: &VertexOptions) -> Parsed<Vec<Vertex>> {
        self.document.charge(self.used.len() * size_of::<Vertex>())?;
        let at_position = |position: [f32; 3]| Vertex::new(position.into(), Vec3::ZERO, Vec2::ZERO);
        let shape = |name| match self.moving_targets {
            0 => self.morphed::<3>(name),
            _ => self.attribute(name),
        };
        let mut vertices = try_collect(shape("POSITION")?.into_iter().map(at_position))?;
        for (vertex, normal) in vertices.iter_mut().zip(shape("NORMAL")?) {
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

    /// `vertices` are in the bind pose.
    fn deformation(&self, vertices: &[Vertex], skin: Option<&mut Skin>) -> Parsed<Deformation> {
        self.document.charge(vertices.len() * size_of::<DeformedVertex>())?;
        let mut vertices = try_collect(vertices.iter().map(DeformedVertex::rigid))?;
        let mut joints = vec![Affine3A::IDENTITY];
        if let Some(skin) = skin {
            let sets = if skin.has_joints_in_file() { self.influences()? } else { Vec::new() };
            skin.attach(&mut vertices, &sets)?;
            let last = vertices.iter().flat_map(|vertex| vertex.joints).max();
            let count = last.map_or(0, |last| usize::from(last) + 1);
            self.document.charge(count * size_of::<Affine3A>())?;
            joints = skin.at_rest().take(count).collect();
        }
        let (count, mut rows) = (self.moving_targets, RowWelder::new(self.moving_targets));
        for (vertex, row) in vertices.iter_mut().zip(self.morph_deltas()?.chunks(count.max(1))) {
            vertex.morph_vertex = rows.index_of(row)?;
        }
        let weights = self.morph_weights.iter().copied().chain(repeat_n(0.0, count)).take(count);
        let rest = Pose { joints, weights: weights.collect() }.into();
        Ok(Deformation { vertices, turned_over: Vec::new(), targets: rows.finish(), rest })
    }

    /// For each vertex, what each moving target adds to its position and its normal.
    fn morph_deltas(&self) -> Parsed<Vec<[Vec3; 2]>> {
        let count = self.moving_targets;
        self.document.charge(self.used.len() * count * size_of::<[Vec3; 2]>())?;
        let mut deltas = try_collect(repeat_n([Vec3::ZERO; 2], self.used.len() * count))?;
        for (index, target) in self.primitive.targets.iter().take(count).enumerate() {
            for (slot, name) in ["POSITION", "NORMAL"].into_iter().enumerate() {
                for (row, delta) in deltas.chunks_mut(count).zip(self.uncompressed(target, name)?) {
                    // Adding 0 turns -0 into 0.
                    row[index][slot] = Vec3::from_array(delta) + 0.0;
                }
            }
        }
        if !deltas.iter().all(|[position, _]| position.is_finite()) {
            return Err("a morph target's position is not finite".into());
        }
        for [_, normal] in deltas.iter_mut().filter(|[_, normal]| !normal.is_finite()) {
            *normal = Vec3::ZERO;
        }
        Ok(deltas)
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
