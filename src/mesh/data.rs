use super::animation::deformation::Deformation;
use crate::{
    Error, Result,
    spatial::{Aabb, Bvh},
};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use std::{
    hash::{DefaultHasher, Hasher},
    sync::OnceLock,
};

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
    /// What decides a cut-out, at the point of a triangle where its second and third corners have
    /// these barycentric `weights`.
    #[inline]
    pub(crate) fn uv_and_alpha([a, b, c]: [&Self; 3], weights: Vec2) -> (Vec2, f32) {
        let [a, b, c] = [a, b, c].map(|corner| corner.uv.extend(corner.color[3].into()));
        let point = a + (b - a) * weights.x + (c - a) * weights.y;
        (point.truncate(), point.z / 255.0)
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
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// One for each vertex, or none if the emissive texture is read at [`Vertex::uv`].
    pub(crate) emissive_uvs: Vec<Vec2>,
    /// The library made it as a level of detail, so an impostor may take its place. Its normals
    /// keep their length when it is lit: they are longer than 1, by as much as blending them across
    /// its large triangles takes away.
    pub(crate) is_simplified: bool,
    /// How clips skin or morph it. The vertices above are then its rest pose.
    pub(crate) deformation: Option<Deformation>,
}

impl Mesh {
    /// Fails if there is no triangle, an index has no vertex, or a position is not finite.
    pub fn new(vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        let mesh = Self::unchecked(vertices, triangles);
        mesh.validate().map(|()| mesh)
    }

    pub(crate) fn unchecked(vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            vertices,
            triangles,
            emissive_uvs: Vec::new(),
            is_simplified: false,
            deformation: None,
        }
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

    pub(crate) fn emissive_uv(&self, vertex: usize) -> Vec2 {
        self.emissive_uvs.get(vertex).copied().unwrap_or(self.vertices[vertex].uv)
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

    /// Equal for meshes with the same vertices, triangles and deformation.
    pub(crate) fn content_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(&self.vertices));
        hasher.write(bytemuck::cast_slice(&self.triangles));
        if let Some(deformation) = &self.deformation {
            hasher.write(bytemuck::cast_slice(&deformation.vertices));
            hasher.write(bytemuck::cast_slice(&deformation.targets.deltas));
        }
        hasher.finish()
    }

    /// The least and greatest corners of the box around the vertices.
    pub fn bounds(&self) -> [Vec3; 2] {
        let Aabb { min, max } = self.aabb();
        [min.into(), max.into()]
    }

    pub(crate) fn aabb(&self) -> Aabb {
        Aabb::of_points(self.vertices.iter().map(|it| it.position.into()))
    }

    /// The box around some meshes, and the sphere around them that has the same centre.
    pub(crate) fn bounding_volumes<'a>(
        meshes: impl Iterator<Item = &'a Self> + Clone,
    ) -> (Aabb, Vec4) {
        let points = meshes.flat_map(Self::vertices).map(|vertex| vertex.position.into());
        let aabb = Aabb::of_points(points.clone());
        let radius =
            points.map(|point| aabb.centre().distance(point)).fold(f32::MIN_POSITIVE, f32::max);
        (aabb, aabb.centre().extend(radius))
    }

    /// A hierarchy over the triangles, by their numbers, which `cache` keeps.
    pub(crate) fn cached_triangle_tree<'a>(&self, cache: &'a OnceLock<Bvh>) -> &'a Bvh {
        let sphere = |corners: [&Vertex; 3]| {
            let [a, b, c] = corners.map(|corner| corner.position);
            let centre = a.min(b).min(c).midpoint(a.max(b).max(c));
            centre.extend(centre.distance(a).max(centre.distance(b)).max(centre.distance(c)))
        };
        // Built outside the lock: while it waits for other cores, this thread may be given a task
        // that asks for the same tree.
        cache.get().unwrap_or_else(|| {
            let tree = Bvh::new(&self.corners().map(sphere).collect::<Vec<_>>());
            cache.get_or_init(|| tree)
        })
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
