use crate::{Error, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use std::hash::{DefaultHasher, Hasher};

/// One corner of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// The outward direction there.
    pub normal: Vec3,
    /// Its place on a texture, whose top-left corner is (0, 0).
    pub uv: Vec2,
    /// RGBA, multiplied into the material's colour and the entity's.
    pub color: [u8; 4],
}

impl Vertex {
    /// The point of a triangle that has these barycentric `weights`. Its normal keeps the length
    /// that the blend gives it.
    pub(crate) fn between(corners: [&Self; 3], weights: Vec3) -> Self {
        let mix = |of: fn(&Self) -> Vec4| {
            (0..3).map(|corner| of(corners[corner]) * weights[corner]).sum::<Vec4>()
        };
        let color = mix(|vertex| Vec4::from(vertex.color.map(f32::from)));
        Self {
            position: mix(|vertex| vertex.position.extend(0.0)).truncate(),
            normal: mix(|vertex| vertex.normal.normalize_or_zero().extend(0.0)).truncate(),
            uv: mix(|vertex| vertex.uv.extend(0.0).extend(0.0)).truncate().truncate(),
            color: (color + 0.5).to_array().map(|level| level as u8),
        }
    }

    /// A white vertex.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, color: [255; 4] }
    }
}

/// Indexed triangles. The front of triangle `a, b, c` is the side that `(b - a) × (c - a)`
/// points to, under a camera of either handedness.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub(super) vertices: Vec<Vertex>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// One for each vertex, or none if the emissive texture is read at [`Vertex::uv`].
    pub(super) emissive_uvs: Vec<Vec2>,
}

impl Mesh {
    /// Fails if there is no triangle, an index has no vertex, or a position is not finite.
    pub fn new(vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        let mesh = Self { vertices, triangles, emissive_uvs: Vec::new() };
        mesh.validate().map(|()| mesh)
    }

    /// Gives an emissive texture coordinates of its own, in place of [`Vertex::uv`]. Fails unless
    /// there is one for each vertex.
    pub fn with_emissive_uvs(self, emissive_uvs: Vec<Vec2>) -> Result<Self> {
        if emissive_uvs.len() != self.vertices.len() {
            return Err(Error::Invalid("a mesh needs one emissive UV for each vertex".into()));
        }
        Ok(Self { emissive_uvs, ..self })
    }

    /// Those of [`Self::with_emissive_uvs`], or none.
    pub fn emissive_uvs(&self) -> &[Vec2] {
        &self.emissive_uvs
    }

    /// The ready-made shapes cannot fail, so whatever takes a mesh checks it again.
    pub(crate) fn validate(&self) -> Result<()> {
        let Self { vertices, triangles, .. } = self;
        let problem = match triangles.as_flattened().iter().max() {
            None => "a mesh needs at least one triangle".into(),
            Some(&index) if index as usize >= vertices.len() => {
                format!("a triangle uses vertex {index}, but the mesh has {}", vertices.len())
            }
            _ if !vertices.iter().all(|vertex| vertex.position.is_finite()) => {
                "a vertex's position must be finite".into()
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(problem))
    }

    /// Every vertex.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Each triangle's indices into [`Self::vertices`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The corners of each triangle.
    pub(crate) fn corners(&self) -> impl Iterator<Item = [&Vertex; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| &self.vertices[index as usize]))
    }

    /// Equal for meshes with the same vertices and triangles.
    pub(crate) fn content_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(&self.vertices));
        hasher.write(bytemuck::cast_slice(&self.triangles));
        hasher.finish()
    }

    /// The least and greatest corners of the box around the vertices.
    pub fn bounds(&self) -> [Vec3; 2] {
        let widen = |[least, most]: [Vec3; 2], vertex: &Vertex| {
            [least.min(vertex.position), most.max(vertex.position)]
        };
        self.vertices.iter().fold([Vec3::MAX, Vec3::MIN], widen)
    }
}

/// A simpler stand-in for a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// Its triangles.
    pub mesh: Mesh,
    /// How far it strays from the full mesh, in the mesh's own units.
    pub error: f32,
}
