//! One view's lists on the GPU, as instance buffers.

use super::{
    assets::Assets,
    impostors::StoredImpostor,
    resident::{ResidentRecords, record_words, write_record},
};
use crate::{
    Gpu, Result,
    entities::{
        storage::{Instances, Item, Prefab, Record},
        threads::{self, CHUNK},
        visibility::{DrawList, Visible},
    },
    gl::{
        Attribute::{Bits, Floats},
        Geometry, Layout, Page, Primitive, StreamBuffer, VertexArray,
    },
    mesh::lod::impostor,
};
use rustc_hash::FxHashMap;
use std::rc::{Rc, Weak};

/// A shorter list than this is sent as records, since slots would save little.
const MIN_LONG_LIST: usize = 1024;
/// A software renderer reads a resident record again for each vertex. For a larger mesh than this,
/// that costs more than sending the record does.
const MAX_LIGHT_VERTICES: usize = 64;

/// What an instance buffer holds for each item. The pixels are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Its record, as attributes with divisor 1.
    Records,
    /// Its slot among the resident records. This pays in the `scale` benchmark, where it sends a
    /// thirteenth as much.
    Slots,
    /// Its record, left in the host's memory. This is for impostors that all keep moving, and pays
    /// in `--scene models --count 1000000`, where it spares the GPU a copy of 52 MB.
    MappedRecords,
}

impl Form {
    const ALL: [Self; 3] = [Self::Records, Self::Slots, Self::MappedRecords];
}

/// Where one list is to be drawn from.
pub struct ListBuffers {
    pub form: Form,
    /// The position of its first item in the instance buffer.
    pub first: usize,
    pub array: Rc<VertexArray>,
    pub impostor: Option<Rc<StoredImpostor>>,
}

/// The page of meshes, or else the points of each item; the form; and the words in each item.
type ArrayKey = (Option<*const Page>, u32, Form, usize);

pub struct ViewBuffers {
    /// One for each list.
    pub lists: Vec<ListBuffers>,
    /// By `Form`.
    buffers: [StreamBuffer; 3],
    /// A weak hold on a page keeps its address from being given to another.
    arrays: FxHashMap<ArrayKey, (Option<Weak<Page>>, Rc<VertexArray>)>,
}

impl ViewBuffers {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let [records, slots, mapped] = Form::ALL.map(|form| {
            StreamBuffer::new(gpu, &format!("instances: {form:?}"), form == Form::MappedRecords)
        });
        let buffers = [records?, slots?, mapped?];
        Ok(Self { lists: Vec::new(), buffers, arrays: FxHashMap::default() })
    }

    /// If the lists are `unchanged` since the last call, only records can differ.
    pub fn upload(
        &mut self,
        (gpu, assets, instances): (&Gpu, &Assets, &Instances),
        (visible, unchanged): (&Visible, bool),
        resident: &mut ResidentRecords,
        mut impostor_of: impl FnMut(&Prefab, impostor::Form) -> Result<Rc<StoredImpostor>>,
    ) -> Result<()> {
        let geometry = |list: &DrawList| {
            let mesh =
                assets.meshes.get(list.batch.mesh_id).ok().filter(|_| !list.is_impostor())?;
            Some(mesh.geometry(list.key.level as usize, list.key.is_animated()))
        };
        let is_light = |list: &DrawList| {
            geometry(list).is_none_or(|mesh| mesh.vertex_count() <= MAX_LIGHT_VERTICES)
        };
        // A clip's segments always go as slots. They are split from a list that would be long at
        // rest, and playing must upload no more than standing still does.
        let suits_slots = |list: &&DrawList| {
            (list.range.len() >= MIN_LONG_LIST || list.key.impostor.is_segmented)
                && !list.has_parts
                && !list.batch.material.raw
                && (is_light(list) || !gpu.capabilities().software)
        };
        let wanted: usize =
            visible.lists.iter().filter(suits_slots).map(|list| list.range.len()).sum();
        let is_resident = resident.sync(gpu, instances, wanted)?;

        let words = |form| if form == Form::Slots { 1 } else { record_words(instances) };
        let (mut counts, mut sources) = ([0; 3], Form::ALL.map(|_| Vec::new()));
        let has_same_slots =
            unchanged && is_resident && self.lists.iter().any(|list| list.form == Form::Slots);
        self.lists.clear();
        for list in &visible.lists {
            let form = if is_resident && suits_slots(&list) {
                Form::Slots
            } else if resident.is_busy() && list.is_impostor() && list.range.len() >= MIN_LONG_LIST
            {
                Form::MappedRecords
            } else {
                Form::Records
            };
            let impostor = list
                .is_impostor()
                .then(|| impostor_of(&instances.prefabs[list.prefab], list.key.impostor))
                .transpose()?;
            let points = impostor.as_ref().map_or(0, |impostor| impostor.layout.points);
            let array =
                self.array(gpu, (geometry(list).map(|it| it.page()), points), form, words(form))?;
            self.lists.push(ListBuffers { form, first: counts[form as usize], array, impostor });
            counts[form as usize] += list.range.len();
            let chunks = visible.items[list.range.clone()].chunks(CHUNK);
            sources[form as usize].extend(chunks.map(|items| (items, list.key.is_animated())));
        }
        for ((form, buffer), sources) in Form::ALL.into_iter().zip(&mut self.buffers).zip(&sources)
        {
            match form {
                Form::Slots if has_same_slots => {}
                Form::Slots => stream(buffer, sources, 1, |items, _, target| {
                    target.iter_mut().zip(items).for_each(|(word, item)| *word = item.slot)
                })?,
                _ => stream(buffer, sources, words(form), |items, is_animated, target| {
                    for (&item, words) in items.iter().zip(target.chunks_exact_mut(words(form))) {
                        write_record(instances, item, words);
                        if is_animated {
                            words[Record::COLOR_WORD] = playback_word(instances, item);
                        }
                    }
                })?,
            }
        }
        Ok(())
    }

    /// Call once a mesh has been removed, since a vertex array would keep its page's buffers.
    pub fn forget_freed_pages(&mut self) {
        self.arrays.retain(|_, (page, _)| page.as_ref().is_none_or(|page| page.strong_count() > 0));
    }

    fn array(
        &mut self,
        gpu: &Gpu,
        (page, points): (Option<&Rc<Page>>, u32),
        form: Form,
        words: usize,
    ) -> Result<Rc<VertexArray>> {
        let key = (page.map(Rc::as_ptr), points, form, words);
        if let Some((_, array)) = self.arrays.get(&key) {
            return Ok(array.clone());
        }
        let attributes: &'static [_] = match words {
            1 => &[Bits],
            Record::WORDS => &[Floats(4), Floats(4), Floats(4), Bits],
            _ => &[Floats(4), Floats(4), Floats(4), Bits, Floats(4)],
        };
        let items = (
            self.buffers[form as usize].buffer().clone(),
            Layout { first_location: 8, attributes },
        );
        let array = Rc::new(match page {
            Some(page) => VertexArray::new(gpu, "meshes", page.geometry().clone(), Some(items))?,
            None if points == 1 => VertexArray::of_points(gpu, "impostors", items)?,
            None => VertexArray::new(
                gpu,
                "segments",
                Geometry::generated(Primitive::Points, points),
                Some(items),
            )?,
        });
        self.arrays.insert(key, (page.map(Rc::downgrade), array.clone()));
        Ok(array)
    }
}

/// What an animated item has in place of its colour: its slot in the playback table, which holds the
/// colour too, and in the top bit whether it stays white. So it uploads no more than it would at rest.
#[inline]
fn playback_word(instances: &Instances, item: Item) -> u32 {
    item.slot | u32::from(item.part != Item::WHOLE && !instances.part(item).takes_tint) << 31
}

/// Fills `buffer` with so many `words` for each item. Each source is a run of items, and whether
/// they are animated, and `write` gives its words. Many are written on all cores.
fn stream(
    buffer: &mut StreamBuffer,
    sources: &[(&[Item], bool)],
    words: usize,
    write: impl Fn(&[Item], bool, &mut [u32]) + Sync,
) -> Result<()> {
    let count: usize = sources.iter().map(|(items, _)| items.len()).sum();
    buffer.replace(count * words, |mut rest| {
        let jobs = sources.iter().map(|&source| {
            (source, rest.split_off_mut(..source.0.len() * words).unwrap_or_default())
        });
        // Four words take about as long to write as an instance does to cull.
        threads::for_each(count * words.div_ceil(4), jobs, |((items, is_animated), target)| {
            write(items, is_animated, target)
        });
    })
}
