//! A mesh on the GPU, with its levels of detail.

use super::deformable::{Deformable, Uploaded};
use crate::{
    Error, Gpu, Result,
    entities::{handles::MaterialId, storage::MeshInfo},
    gl::{
        Attribute::{Color, Floats},
        GeometryPool, Layout, PooledGeometry,
    },
    mesh::{Level, Mesh, Vertex, lod::DEFAULT_PIXEL_ERROR},
    spatial::{Aabb, Bvh},
};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock};

const VERTEX: Layout =
    Layout { first_location: 0, attributes: &[Floats(3), Floats(3), Floats(2), Color] };
const EMISSIVE_VERTEX: Layout =
    Layout { first_location: 0, attributes: &[Floats(3), Floats(3), Floats(2), Color, Floats(2)] };
/// An impostor is baked from a level that would do at this radius in pixels, which is four times
/// the most that the impostor can have.
const IMPOSTOR_SOURCE_RADIUS: f32 = 64.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EmissiveVertex(Vertex, Vec2);

pub struct StoredLevel {
    pub geometry: PooledGeometry,
    pub is_simplified: bool,
}

pub struct StoredMesh {
    pub info: Arc<MeshInfo>,
    /// Without the coarser levels, which may bulge out of it.
    pub full_aabb: Aabb,
    /// The full mesh first.
    pub levels: SmallVec<[StoredLevel; 1]>,
    pub has_vertex_colors: bool,
    /// The material that it came with, if it is from a model.
    pub model_material: Option<MaterialId>,
    pub has_emissive_uvs: bool,
    /// If clips skin or morph it.
    pub deformable: Option<Box<Deformable>>,
    /// The level that an impostor shows.
    impostor_level: usize,
    /// Few meshes are ever picked, so this is read back from the GPU when it is first needed.
    full: OnceLock<Box<(Mesh, OnceLock<Bvh>)>>,
}

impl StoredMesh {
    /// With `levels`, even none, it can have an impostor too.
    pub fn new(
        gpu: &Gpu,
        pool: &mut GeometryPool,
        rank: u32,
        mesh: &Mesh,
        levels: Option<&[Level]>,
    ) -> Result<Self> {
        let coarser = levels.unwrap_or_default();
        let meshes = || [mesh].into_iter().chain(coarser.iter().map(|level| &level.mesh));
        meshes().try_for_each(Mesh::validate)?;
        let errors = || coarser.iter().map(|level| level.error);
        if !errors().all(|error| (0.0..f32::INFINITY).contains(&error)) || !errors().is_sorted() {
            return Err(Error::Invalid(
                "the levels' errors must be finite, 0 or more, and in rising order".into(),
            ));
        }
        let mut upload = |level: &Mesh| {
            let indices = level.triangles().as_flattened();
            if mesh.emissive_uvs().is_empty() {
                return pool.add(gpu, (level.vertices(), VERTEX), indices);
            }
            let widened = |(index, &vertex)| EmissiveVertex(vertex, level.emissive_uv(index));
            let vertices: Vec<_> = level.vertices().iter().enumerate().map(widened).collect();
            pool.add(gpu, (&vertices, EMISSIVE_VERTEX), indices)
        };

        let (aabb, sphere) = Mesh::bounding_volumes(meshes());
        let max_radius = |level: &Level| DEFAULT_PIXEL_ERROR * sphere.w / level.error;
        let (impostor_level, max_impostor_radius) = match levels {
            None => (0, 0.0),
            // The caller's own levels are all used. The impostor comes after the last, and shows it.
            Some([.., last]) if !last.mesh.is_simplified => (coarser.len(), max_radius(last) / 2.0),
            Some(levels) => {
                let fine = levels.iter().filter(|it| max_radius(it) >= IMPOSTOR_SOURCE_RADIUS);
                (fine.count(), f32::INFINITY)
            }
        };
        Ok(Self {
            info: Arc::new(MeshInfo {
                rank,
                aabb,
                sphere,
                errors: errors().map(|error| (error / sphere.w).max(f32::MIN_POSITIVE)).collect(),
                triangles: meshes().map(|mesh| mesh.triangles().len()).collect(),
                max_impostor_radius,
                content_hash: mesh.content_hash(),
            }),
            full_aabb: mesh.aabb(),
            levels: meshes()
                .map(|mesh| {
                    Ok(StoredLevel { geometry: upload(mesh)?, is_simplified: mesh.is_simplified })
                })
                .collect::<Result<_>>()?,
            has_vertex_colors: meshes()
                .flat_map(Mesh::vertices)
                .any(|vertex| vertex.color != [255; 4]),
            model_material: None,
            has_emissive_uvs: !mesh.emissive_uvs().is_empty(),
            deformable: Deformable::new(meshes()).map(Box::new),
            impostor_level,
            full: OnceLock::new(),
        })
    }

    /// `None` unless it deforms and a clip has been played.
    pub fn bind_pose(&self) -> Option<&Uploaded> {
        self.deformable.as_ref()?.uploaded.as_ref()
    }

    /// What a list draws: the rest pose, or the bind pose if it `is_animated` and deforms.
    pub fn geometry(&self, level: usize, is_animated: bool) -> &PooledGeometry {
        let deformed = self.bind_pose().filter(|_| is_animated);
        deformed.map_or(&self.levels[level].geometry, |uploaded| &uploaded.levels[level])
    }

    /// These all fail if there is no memory to read the mesh back into.
    pub fn full(&self) -> Result<&Mesh> {
        Ok(&self.read_back()?.0)
    }

    /// The full mesh, and the hierarchy of its triangles, which is built when it is first needed.
    pub fn with_tree(&self) -> Result<(&Mesh, &Bvh)> {
        self.read_back().map(|(mesh, tree)| (mesh, mesh.cached_triangle_tree(tree)))
    }

    /// `errors` are those of its levels in the clip that the impostor is to show, if any.
    pub fn read_impostor_source(&self, errors: Option<&[f32]>) -> Result<Mesh> {
        let allowed = DEFAULT_PIXEL_ERROR * self.info.sphere.w / IMPOSTOR_SOURCE_RADIUS;
        let holds = |&level: &usize| errors.is_none_or(|errors| errors[level - 1] <= allowed);
        let level = (1..=self.impostor_level).rfind(holds).unwrap_or(0);
        self.deformable.as_ref().map_or_else(|| self.read(level), |it| Ok(it.levels[level].clone()))
    }

    /// The full mesh and a place for the tree of its triangles. It is read back on the first call.
    pub fn read_back(&self) -> Result<&(Mesh, OnceLock<Bvh>)> {
        match self.full.get() {
            Some(kept) => Ok(kept),
            None => self
                .read(0)
                .map(|mesh| &**self.full.get_or_init(|| Box::new((mesh, OnceLock::new())))),
        }
    }

    fn read(&self, level: usize) -> Result<Mesh> {
        let StoredLevel { geometry, is_simplified } = &self.levels[level];
        let ((vertices, emissive_uvs), triangles) = if self.has_emissive_uvs {
            let (vertices, triangles) = geometry.read()?;
            (vertices.into_iter().map(|EmissiveVertex(vertex, uv)| (vertex, uv)).unzip(), triangles)
        } else {
            let (vertices, triangles) = geometry.read()?;
            ((vertices, Vec::new()), triangles)
        };
        Ok(Mesh {
            emissive_uvs,
            is_simplified: *is_simplified,
            ..Mesh::unchecked(vertices, triangles)
        })
    }
}
