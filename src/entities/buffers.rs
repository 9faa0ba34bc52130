//! Keeps each group's instance buffer equal to its packed records.

use super::{
    assets::Assets,
    batch::{Batch, Record},
    batcher::{BatchId, Batcher, View},
};
use crate::{
    Gpu, Result,
    gl::{
        Attribute::{Bits, Floats},
        Buffer, Layout, Usage, VertexArray,
    },
};
use slotmap::SecondaryMap;

const RECORD: Layout =
    Layout { first_location: 4, attributes: &[Floats(4), Floats(4), Floats(4), Bits] };

/// Each group's instance buffer, and the vertex array that joins it to the group's mesh.
#[derive(Default)]
pub struct InstanceBuffers {
    of_group: SecondaryMap<BatchId, (Buffer, VertexArray)>,
    /// The groups that need a larger buffer. One stays here for as long as that fails.
    behind: Vec<BatchId>,
}

impl InstanceBuffers {
    /// Plans the frame and uploads what that changed.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        batcher: &mut Batcher,
        view: View,
    ) -> Result<()> {
        batcher.update(view, |id, group| match group {
            Some(group) if self.send_changes(id, group) => {}
            Some(_) => self.behind.push(id),
            None => _ = self.of_group.remove(id),
        });
        // A group whose buffer could not be had in an earlier frame may have gone since.
        self.behind.retain(|&id| batcher.has_group(id));
        while let Some(&id) = self.behind.last() {
            self.send_whole(gpu, assets, id, batcher.group(id))?;
            self.behind.pop();
        }
        Ok(())
    }

    pub fn array(&self, id: BatchId) -> &VertexArray {
        &self.of_group[id].1
    }

    /// Returns `false` if there is no buffer that they fit in.
    fn send_changes(&self, id: BatchId, group: &Batch) -> bool {
        let records = group.packed();
        match self.of_group.get(id) {
            _ if group.changed().is_empty() => true,
            Some((buffer, _)) if size_of_val(records) <= buffer.bytes() => {
                buffer.write(group.changed().iter().map(|run| (run.start, &records[run.clone()])));
                true
            }
            _ => false,
        }
    }

    fn send_whole(&mut self, gpu: &Gpu, assets: &Assets, id: BatchId, group: &Batch) -> Result<()> {
        if !self.of_group.contains_key(id) {
            let [mesh, material] = group.key.rank;
            let label = format!("mesh {mesh} in material {material}");
            let buffer = Buffer::new(gpu, &format!("{label}: records"))?;
            let geometry = assets.meshes.get(group.key.mesh)?.geometry.clone();
            let array = VertexArray::new(gpu, &label, geometry, Some((buffer.clone(), RECORD)))?;
            self.of_group.insert(id, (buffer, array));
        }
        let ((buffer, _), records) = (&self.of_group[id], group.packed());
        // With room to grow, a group that gains one entity a frame is not sent whole each time.
        buffer.allocate(
            (records.len() + records.len() / 4 + 8) * size_of::<Record>(),
            Usage::Dynamic,
        )?;
        buffer.write([(0, records)]);
        Ok(())
    }
}
