//! A mesh on the GPU, with its levels of detail.

use crate::{
    Error, Gpu, Result,
    entities::storage::{Bounds, MeshBounds},
    gl::{
        Attribute::{Color, Floats},
        Buffer, BufferTexture, Geometry, Layout, Usage,
    },
    mesh::{Level, Mesh, impostor},
};
use std::hash::{DefaultHasher, Hasher};

pub const IMPOSTOR_UNIT: u8 = 2;

const VERTEX: Layout =
    Layout { first_location: 0, attributes: &[Floats(3), Floats(3), Floats(2), Color] };
/// An impostor is made from the coarsest level whose error is under this many radii, which is a
/// small part of one of its texels.
const IMPOSTOR_SOURCE_ERROR: f32 = 0.01;

pub struct StoredLevel {
    pub geometry: Geometry,
    pub vertices: usize,
    pub triangles: usize,
}

pub struct StoredMesh {
    /// The full mesh first.
    pub levels: Vec<StoredLevel>,
    /// Of each level after the first, in radii.
    pub errors: Vec<f32>,
    pub rank: u64,
    pub bounds: MeshBounds,
    pub content_hash: u64,
    pub has_vertex_colors: bool,
    pub uv_density: f32,
    /// Without one, it is drawn exactly as it was given.
    impostor_source: Option<Mesh>,
}

impl StoredMesh {
    /// With `levels`, even none, it can have an impostor too.
    pub fn new(gpu: &Gpu, rank: u64, mesh: &Mesh, levels: Option<&[Level]>) -> Result<Self> {
        let coarser = levels.unwrap_or_default();
        let meshes = || [mesh].into_iter().chain(coarser.iter().map(|level| &level.mesh));
        meshes().try_for_each(Mesh::validate)?;
        let errors = || coarser.iter().map(|level| level.error);
        if !errors().all(|error| (0.0..f32::INFINITY).contains(&error)) || !errors().is_sorted() {
            return Err(Error::Invalid(
                "the levels' errors must be finite, 0 or more, and in rising order".into(),
            ));
        }
        let upload = |(number, mesh): (usize, &Mesh)| {
            let (label, indices) =
                (format!("mesh {rank} level {number}"), mesh.triangles().as_flattened());
            let geometry = Geometry::triangles(gpu, &label, (mesh.vertices(), VERTEX), indices)?;
            Ok(StoredLevel {
                geometry,
                vertices: mesh.vertices().len(),
                triangles: mesh.triangles().len(),
            })
        };

        let [least, most] =
            meshes().map(Mesh::bounds).fold(mesh.bounds(), |[a, b], [c, d]| [a.min(c), b.max(d)]);
        let centre = least.midpoint(most);
        let vertices = || meshes().flat_map(Mesh::vertices);
        let radius = vertices()
            .map(|vertex| vertex.position.distance(centre))
            .fold(f32::MIN_POSITIVE, f32::max);
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(mesh.vertices()));
        hasher.write(bytemuck::cast_slice(mesh.triangles()));
        let fine_enough =
            coarser.iter().rfind(|level| level.error < IMPOSTOR_SOURCE_ERROR * radius);
        let impostor_source = levels.map(|_| fine_enough.map_or(mesh, |level| &level.mesh).clone());
        Ok(Self {
            levels: meshes().enumerate().map(upload).collect::<Result<_>>()?,
            errors: errors().map(|error| (error / radius).max(f32::MIN_POSITIVE)).collect(),
            rank,
            bounds: MeshBounds {
                aabb: Bounds { centre: centre.into(), half_size: ((most - least) / 2.0).into() },
                radius,
            },
            content_hash: hasher.finish(),
            has_vertex_colors: vertices().any(|vertex| vertex.color != [255; 4]),
            uv_density: impostor_source.as_ref().map_or(0.0, impostor::uv_density),
            impostor_source,
        })
    }

    pub fn can_have_impostor(&self) -> bool {
        self.impostor_source.is_some()
    }

    pub fn bake_impostor(&self, gpu: &Gpu, two_sided: bool) -> Result<BufferTexture> {
        let label = format!("mesh {} impostor", self.rank);
        let buffer = Buffer::new(gpu, &label)?;
        if let Some(source) = &self.impostor_source {
            let MeshBounds { aabb, radius } = self.bounds;
            buffer.fill(
                &impostor::bake(source, aabb.centre.into(), radius, two_sided),
                Usage::Static,
            )?;
        }
        BufferTexture::new(gpu, &label, buffer, IMPOSTOR_UNIT)
    }
}
