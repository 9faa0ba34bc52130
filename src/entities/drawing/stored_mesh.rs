//! A mesh on the GPU, with its levels of detail.

use crate::{
    Error, Gpu, Result, Sampling,
    entities::{
        handles::TextureId,
        storage::{Bounds, MeshBounds},
        visibility::Bvh,
    },
    gl::{
        Attribute::{Color, Floats},
        Buffer, BufferTexture, Geometry, Layout, Usage,
    },
    mesh::{Level, Mesh, Vertex, impostor, surface::Surface},
};
use glam::Vec4;
use std::{
    cell::{OnceCell, RefCell},
    rc::{Rc, Weak},
};

pub const IMPOSTOR_UNIT: u8 = 2;

const VERTEX: Layout =
    Layout { first_location: 0, attributes: &[Floats(3), Floats(3), Floats(2), Color] };
/// An impostor is made from the coarsest level whose error is under this many radii, which is a
/// small part of one of its texels.
const IMPOSTOR_SOURCE_ERROR: f32 = 0.01;

/// All that an impostor depends on of a material, since it is coloured and lit as it is drawn.
#[derive(PartialEq)]
pub struct Coverage {
    pub two_sided: bool,
    pub cutout: Option<(f32, Option<TextureId>, Sampling)>,
}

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
    /// Off, it is drawn exactly as it was given.
    pub has_levels: bool,
    /// For picking.
    pub full: Mesh,
    triangle_tree: OnceCell<Bvh>,
    /// Where a coarser mesh than the full one will do for making an impostor.
    impostor_source: Option<Mesh>,
    impostors: RefCell<Vec<(Coverage, Weak<BufferTexture>)>>,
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
        let fine_enough =
            coarser.iter().rfind(|level| level.error < IMPOSTOR_SOURCE_ERROR * radius);
        let impostor_source = fine_enough.map(|level| level.mesh.clone());
        Ok(Self {
            levels: meshes().enumerate().map(upload).collect::<Result<_>>()?,
            errors: errors().map(|error| (error / radius).max(f32::MIN_POSITIVE)).collect(),
            rank,
            bounds: MeshBounds {
                aabb: Bounds { centre: centre.into(), half_size: ((most - least) / 2.0).into() },
                radius,
            },
            content_hash: mesh.content_hash(),
            has_vertex_colors: vertices().any(|vertex| vertex.color != [255; 4]),
            has_levels: levels.is_some(),
            full: mesh.clone(),
            triangle_tree: OnceCell::new(),
            impostor_source,
            impostors: RefCell::default(),
        })
    }

    /// Its slots are the full mesh's triangles. It is built at the first pick.
    pub fn triangle_tree(&self) -> &Bvh {
        self.triangle_tree.get_or_init(|| {
            let sphere = |corners: [&Vertex; 3]| {
                let [a, b, c] = corners.map(|corner| corner.position);
                let centre = a.min(b).min(c).midpoint(a.max(b).max(c));
                centre.extend(centre.distance(a).max(centre.distance(b)).max(centre.distance(c)))
            };
            let spheres: Vec<Vec4> = self.full.corners().map(sphere).collect();
            Bvh::new(&spheres, 0..spheres.len() as u32)
        })
    }

    /// Batches with the same `coverage` share one, for as long as any of them holds it.
    pub fn impostor(
        &self,
        gpu: &Gpu,
        coverage: Coverage,
        surface: &Surface,
    ) -> Result<Rc<BufferTexture>> {
        let mut made = self.impostors.borrow_mut();
        made.retain(|(_, texture)| texture.strong_count() > 0);
        if let Some(texture) = made.iter().find(|it| it.0 == coverage).and_then(|it| it.1.upgrade())
        {
            return Ok(texture);
        }
        let (label, MeshBounds { aabb, radius }) =
            (format!("mesh {} impostor", self.rank), self.bounds);
        let (buffer, source) =
            (Buffer::new(gpu, &label)?, self.impostor_source.as_ref().unwrap_or(&self.full));
        buffer.fill(&impostor::bake(source, aabb.centre.into(), radius, surface), Usage::Static)?;
        let texture = Rc::new(BufferTexture::new(gpu, &label, buffer, IMPOSTOR_UNIT)?);
        made.push((coverage, Rc::downgrade(&texture)));
        Ok(texture)
    }
}
