//! `KHR_draco_mesh_compression`.

use super::{
    accessors::Component,
    buffers::Document,
    schema::{self, Parsed, at},
};
use crate::{Cause, mesh::model::Model};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

pub struct Decoded<'a> {
    mesh: draco_core::Mesh,
    extension: &'a schema::Draco,
}

impl<'a> Decoded<'a> {
    pub fn new(document: &Document, extension: &'a schema::Draco) -> Parsed<Self> {
        let (bytes, mut mesh) = (document.view(extension.buffer_view)?, draco_core::Mesh::new());
        let most_bytes = Document::most_from(bytes) as u64;
        let most_items = (most_bytes / 12).min(Model::MAX_TRIANGLES as u64);
        let limits = DecodeLimits::default()
            .with_max_points(most_items)
            .with_max_faces(most_items)
            .with_max_decoded_bytes(most_bytes);
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| {
                Cause::new(
                    format!(
                        "the Draco data in buffer view {} is broken: {error}",
                        extension.buffer_view
                    ),
                    error,
                )
            })?;
        document.charge(12 * mesh.num_faces())?;
        Ok(Self { mesh, extension })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|corner| corner.0).collect()
    }

    /// `None` if the attribute is not among the compressed ones. A missing fourth number is 1.
    pub fn numbers<const N: usize>(
        &self,
        document: &Document,
        name: &str,
        index: usize,
    ) -> Parsed<Option<Vec<[f32; N]>>> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let accessor = at(&document.root.accessors, index, "accessor")?;
        accessor.require_width::<N>(index)?;
        let (component, width) =
            (Component::new(accessor.component_type, accessor.normalized)?, accessor.width());
        let attribute = self
            .mesh
            .attribute_by_unique_id(id)
            .ok_or_else(|| format!("its Draco data lacks {name}"))?;
        document.charge(self.mesh.num_points() * size_of::<[f32; N]>())?;
        let numbers = attribute.read_f32s(self.mesh.num_points(), width);
        let element = |numbers: &[f32]| {
            std::array::from_fn(|n| numbers.get(n).map_or(1.0, |&it| component.normalize(it)))
        };
        Ok(Some(numbers.chunks_exact(width).map(element).collect()))
    }
}
