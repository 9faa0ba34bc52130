//! Typed numbers out of buffer views: any component type, interleaved or sparse.

use super::{
    buffers::Document,
    schema::{Accessor, Parsed, at},
};
use crate::{
    Cause,
    mesh::{memory::try_collect, model::Model},
};

/// How one number is stored.
#[derive(Clone, Copy)]
pub struct Component {
    code: u32,
    bytes: usize,
    /// What stands for 1, if it is normalised.
    full_scale: Option<f32>,
}

impl Component {
    pub fn new(code: u32, normalized: bool) -> Parsed<Self> {
        let (bytes, full_scale) = match code {
            5120 => (1, 127.0),
            5121 => (1, 255.0),
            5122 => (2, 32_767.0),
            5123 => (2, 65_535.0),
            5125 | 5126 => (4, 1.0),
            _ => return Err(format!("{code} is not a component type").into()),
        };
        Ok(Self { code, bytes, full_scale: (normalized && bytes < 4).then_some(full_scale) })
    }

    pub fn normalize(self, value: f32) -> f32 {
        self.full_scale.map_or(value, |full| (value / full).max(-1.0))
    }

    fn unsigned(self, bytes: &[u8]) -> u32 {
        bytes[..self.bytes].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn number(self, bytes: &[u8]) -> f32 {
        let bits = self.unsigned(bytes);
        self.normalize(match self.code {
            5120 => f32::from(bits as i8),
            5122 => f32::from(bits as i16),
            5126 => f32::from_bits(bits),
            _ => bits as f32,
        })
    }
}

impl Accessor {
    pub fn width(&self) -> usize {
        match &*self.shape {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        }
    }

    /// Fails unless it is `N` wide. A colour may lack its alpha.
    pub fn require_width<const N: usize>(&self, index: usize) -> Parsed<()> {
        if self.width() == N || (self.width(), N) == (3, 4) {
            return Ok(());
        }
        Err(self.wrong_width(index, N))
    }

    pub fn wrong_width(&self, index: usize, needed: usize) -> Cause {
        format!("accessor {index} is a {:.20}, where {needed} numbers are needed", self.shape)
            .into()
    }
}

/// Evenly spaced elements, all of which are within `bytes`.
#[derive(Clone, Copy)]
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl<'a> Strided<'a> {
    fn get(self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..][..self.size]
    }
}

impl Document<'_> {
    /// The number of positions in an accessor, once it is known that there is data for them.
    pub fn vertex_count(&self, index: usize) -> Parsed<usize> {
        let count = self.dense(index).map(|_| self.root.accessors[index].count)?;
        self.root.accessors[index].require_width::<3>(index).map(|()| count)
    }

    /// A missing fourth number is 1.
    pub fn numbers<const N: usize>(&self, index: usize) -> Parsed<Vec<[f32; N]>> {
        self.numbers_at(index, None)
    }

    /// The same for a `subset` of the elements, which is sorted and within its count.
    pub fn numbers_at<const N: usize>(
        &self,
        index: usize,
        subset: Option<&[u32]>,
    ) -> Parsed<Vec<[f32; N]>> {
        let accessor = at(&self.root.accessors, index, "accessor")?;
        accessor.require_width::<N>(index)?;
        let component = Component::new(accessor.component_type, accessor.normalized)?;
        self.elements(index, subset, |element| {
            let mut numbers =
                element.chunks_exact(component.bytes).map(|bytes| component.number(bytes));
            std::array::from_fn(|_| numbers.next().unwrap_or(1.0))
        })
    }

    pub fn indices(&self, index: usize) -> Parsed<Vec<u32>> {
        let accessor = at(&self.root.accessors, index, "accessor")?;
        accessor.require_width::<1>(index)?;
        let component = Component::new(accessor.component_type, false)?;
        self.elements(index, None, |element| component.unsigned(element))
    }

    fn elements<T>(
        &self,
        index: usize,
        subset: Option<&[u32]>,
        read: impl Fn(&[u8]) -> T,
    ) -> Parsed<Vec<T>> {
        let (dense, accessor) = (self.dense(index)?, &self.root.accessors[index]);
        let count = subset.map_or(accessor.count, <[u32]>::len);
        self.charge(count * size_of::<T>())?;
        let wanted = (0..count).map(|slot| subset.map_or(slot, |subset| subset[slot] as usize));
        let mut elements = try_collect(wanted.map(|element| read(dense.get(element))))?;
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };

        let kind = Component::new(sparse.indices.component_type, false)?;
        let [indices, values] =
            [(&sparse.indices, kind.bytes), (&sparse.values, dense.size)].map(|(data, size)| {
                self.strided(index, data.buffer_view, data.byte_offset, sparse.count, size)
            });
        let (indices, values) = (indices?, values?);
        self.charge(sparse.count * size_of::<T>())?;
        for entry in 0..sparse.count {
            let element = kind.unsigned(indices.get(entry));
            if element as usize >= accessor.count {
                return Err(format!("accessor {index} has a sparse index past its end").into());
            }
            if let Ok(slot) = subset.map_or(Ok(element as usize), |it| it.binary_search(&element)) {
                elements[slot] = read(values.get(entry));
            }
        }
        Ok(elements)
    }

    /// An accessor's elements before any sparse ones replace them. With no view, they are zeros.
    fn dense(&self, index: usize) -> Parsed<Strided<'_>> {
        const MAX_ELEMENTS: usize = 3 * Model::MAX_TRIANGLES;
        let accessor = at(&self.root.accessors, index, "accessor")?;
        let count = accessor.count;
        if count > MAX_ELEMENTS {
            return Err(
                format!("accessor {index} is over the limit of {MAX_ELEMENTS} elements").into()
            );
        }
        let size = Component::new(accessor.component_type, false)?.bytes * accessor.width();
        match accessor.buffer_view {
            Some(view) => self.strided(index, view, accessor.byte_offset, count, size),
            None if count > self.supplied() => {
                Err(format!("accessor {index} has {count} elements, and no data for them").into())
            }
            None => Ok(Strided { bytes: &[0; 64], stride: 0, size }),
        }
    }

    fn strided(
        &self,
        accessor: usize,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Parsed<Strided<'_>> {
        let bytes = self.view(view)?;
        let stride = self.root.buffer_views[view].byte_stride.unwrap_or(0).max(size);
        let needed =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        match bytes.get(offset..).and_then(|rest| rest.get(..needed)) {
            Some(bytes) => Ok(Strided { bytes, stride, size }),
            None => {
                Err(format!("accessor {accessor} runs past the end of buffer view {view}").into())
            }
        }
    }
}
