//! `KHR_draco_mesh_compression`.

use super::{
    accessors::Component,
    buffers::Document,
    schema::{self, Parsed, at},
};
use crate::{
    Cause,
    mesh::{memory::try_collect, model::Model},
};
use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder};

pub struct Decoded<'a> {
    mesh: draco_core::Mesh,
    extension: &'a schema::Draco,
}

impl<'a> Decoded<'a> {
    pub fn new(document: &Document, extension: &'a schema::Draco) -> Parsed<Self> {
        let (bytes, mut mesh) = (document.view(extension.buffer_view)?, draco_core::Mesh::new());
        // A regular grid packs to almost nothing, so no ratio tells true data from false. The
        // decoder checks these limits before it allocates.
        let limits = DecodeLimits::default()
            .with_max_faces(Model::MAX_TRIANGLES as u64)
            .with_max_decoded_bytes(Model::MAX_FILE_BYTES);
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| {
                let fault = if error.kind() == ErrorKind::LimitExceeded {
                    "over a limit"
                } else {
                    "broken"
                };
                let view = extension.buffer_view;
                Cause::new(
                    format!("the Draco data in buffer view {view} is {fault}: {error}"),
                    error,
                )
            })?;
        // The decoder's own limit on points holds only for point clouds.
        if mesh.num_points() > Model::MAX_TRIANGLES {
            let limit = Model::MAX_TRIANGLES;
            return Err(format!("its Draco data is over the limit of {limit} vertices").into());
        }
        let index_bytes = size_of_val(mesh.faces());
        document.supply(index_bytes);
        document.charge(index_bytes + mesh.num_points() * size_of::<[f32; 3]>())?;
        Ok(Self { mesh, extension })
    }

    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn triangles(&self) -> Parsed<Vec<[u32; 3]>> {
        try_collect(self.mesh.faces().iter().map(|face| face.map(|corner| corner.0)))
    }

    /// `None` if the attribute is not among the compressed ones. A missing fourth number is 1.
    pub fn numbers<const N: usize>(
        &self,
        document: &Document,
        name: &str,
        index: usize,
        subset: &[u32],
    ) -> Parsed<Option<Vec<[f32; N]>>> {
        let Some(id) = self.extension.attributes.get(name) else { return Ok(None) };
        let accessor = at(&document.root.accessors, index, "accessor")?;
        accessor.require_width::<N>(index)?;
        let (component, width) =
            (Component::new(accessor.component_type, accessor.normalized)?, accessor.width());
        let attribute = u32::try_from(id)
            .ok()
            .and_then(|id| self.mesh.attribute_by_unique_id(id))
            .ok_or_else(|| format!("its Draco data lacks {name}"))?;
        document.charge(self.mesh.num_points() * size_of::<[f32; N]>())?;
        let numbers = attribute.read_f32s(self.mesh.num_points(), width);
        let element = |&vertex: &u32| {
            let numbers = &numbers[vertex as usize * width..][..width];
            std::array::from_fn(|n| numbers.get(n).map_or(1.0, |&it| component.normalize(it)))
        };
        try_collect(subset.iter().map(element)).map(Some)
    }
}
