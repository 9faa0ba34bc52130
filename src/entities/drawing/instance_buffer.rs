//! One list of entities on the GPU, joined to the mesh that they share.

use super::list_diff::{ListDiff, coalesce};
use crate::{
    Gpu, Result,
    entities::{storage::Batch, visibility::Selection},
    gl::{
        Attribute::{Bits, Floats},
        Buffer, Geometry, Layout, Usage, VertexArray,
    },
};
use std::ops::Range;

/// What an instance buffer holds for each entity. The pixels are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Its record, which suits records that mostly change, and software renderers.
    Packed,
    /// Its slot among the resident records, which is the least to send as the camera moves.
    Indexed,
}

impl Form {
    /// With the bytes for each entity.
    fn layout(self, batch: &Batch) -> (Layout, usize) {
        let (attributes, words): (&'static [_], _) = match (self, batch.key.reach) {
            (Self::Indexed, _) => (&[Bits], 1),
            (Self::Packed, None) => {
                (&[Floats(4), Floats(4), Floats(4), Bits], batch.record_words())
            }
            (Self::Packed, Some(_)) => {
                (&[Floats(4), Floats(4), Floats(4), Bits, Floats(4)], batch.record_words())
            }
        };
        (Layout { first_location: 4, attributes }, 4 * words)
    }
}

pub struct InstanceBuffer {
    pub form: Form,
    pub array: VertexArray,
    buffer: Buffer,
    /// Where a stretch waits while it is moved: GL cannot copy between stretches that overlap.
    scratch: Option<Buffer>,
    /// The list that the buffer holds.
    slots: Vec<u32>,
}

impl InstanceBuffer {
    /// Without a `geometry`, each entity is a point.
    pub fn new(
        gpu: &Gpu,
        label: &str,
        geometry: Option<Geometry>,
        form: Form,
        batch: &Batch,
    ) -> Result<Self> {
        let buffer = Buffer::new(gpu, &format!("{label}: instances"))?;
        let items = (buffer.clone(), form.layout(batch).0);
        let array = match geometry {
            Some(geometry) => VertexArray::new(gpu, label, geometry, Some(items))?,
            None => VertexArray::of_points(gpu, label, items)?,
        };
        Ok(Self { form, array, buffer, scratch: None, slots: Vec::new() })
    }

    /// Call after each update of the `selection`. If it fails, drop this.
    pub fn follow(
        &mut self,
        gpu: &Gpu,
        batch: &Batch,
        selection: &Selection,
        level: usize,
        view_changed: bool,
    ) -> Result<()> {
        let (list, item_bytes) = (&selection.lists[level], self.form.layout(batch).1);
        if selection.mostly_edited && self.form == Form::Packed {
            self.slots.clear();
        }
        let mut diff = ListDiff::default();
        if selection.lists_changed || self.slots.is_empty() {
            // A moving camera changes a list all over, and in every frame.
            diff = ListDiff::new(&self.slots, list, !view_changed);
            reserve(gpu, &self.buffer, list.len() * item_bytes, !self.slots.is_empty())?;
            self.slots.clone_from(list);
        }
        if let Some(((first, _), (last, _))) = diff.moves.first().zip(diff.moves.last()) {
            let moved = first.start * item_bytes..last.end * item_bytes;
            let aside = match &self.scratch {
                Some(scratch) => scratch,
                None => self.scratch.insert(Buffer::new(gpu, "instances being moved")?),
            };
            reserve(gpu, aside, moved.len(), false)?;
            aside.copy_from(&self.buffer, moved, 0);
            for (from, to) in &diff.moves {
                let from =
                    (from.start - first.start) * item_bytes..(from.end - first.start) * item_bytes;
                self.buffer.copy_from(aside, from, to * item_bytes);
            }
        }
        if self.form == Form::Packed {
            diff.uploads.extend(
                selection.edited_positions[level].iter().map(|&position| position..position + 1),
            );
        }
        self.upload(batch, coalesce(diff.uploads));
        Ok(())
    }

    fn upload(&self, batch: &Batch, stretches: Vec<Range<usize>>) {
        if self.form == Form::Indexed {
            return self.buffer.write(stretches.into_iter().map(|to| (to.start, &self.slots[to])));
        }
        // Plain records that are neighbours in the batch are sent from where they lie.
        let in_batch = |to: &Range<usize>| {
            let (first, last) = (self.slots[to.start] as usize, self.slots[to.end - 1] as usize);
            (last - first + 1 == to.len() && batch.key.reach.is_none())
                .then(|| (to.start, &batch.records()[first..=last]))
        };
        let mut scattered = Vec::new();
        self.buffer.write(stretches.into_iter().filter_map(|to| {
            let neighbours = in_batch(&to);
            scattered.extend(neighbours.is_none().then_some(to));
            neighbours
        }));
        write_records(&self.buffer, batch, batch.record_words(), scattered, |position| {
            self.slots[position] as usize
        });
    }
}

/// Fills stretches of `buffer`, which holds an entity in every so many `words`.
pub fn write_records(
    buffer: &Buffer,
    batch: &Batch,
    words: usize,
    stretches: Vec<Range<usize>>,
    slot_at: impl Fn(usize) -> usize,
) {
    /// Small enough to stay in the cache between gathering and sending.
    const CHUNK: usize = 4096;
    let mut gathered = Vec::new();
    for stretch in stretches {
        for first in stretch.clone().step_by(CHUNK) {
            gathered.clear();
            (first..stretch.end.min(first + CHUNK))
                .for_each(|position| batch.append_words(slot_at(position), words, &mut gathered));
            buffer.write([(first * words, &gathered[..])]);
        }
    }
}

/// Makes `buffer` hold at least `bytes`, with room to grow, and perhaps with what it held.
pub fn reserve(gpu: &Gpu, buffer: &Buffer, bytes: usize, keep_contents: bool) -> Result<()> {
    let held = 0..buffer.bytes();
    if bytes <= held.end {
        return Ok(());
    }
    let aside = (keep_contents && !held.is_empty())
        .then(|| Buffer::new(gpu, "a buffer being grown"))
        .transpose()?;
    if let Some(aside) = &aside {
        aside.allocate(held.end, Usage::Static)?;
        aside.copy_from(buffer, held.clone(), 0);
    }
    buffer.allocate(bytes + bytes / 4 + 512, Usage::Dynamic)?;
    aside.inspect(|aside| buffer.copy_from(aside, held, 0));
    Ok(())
}
