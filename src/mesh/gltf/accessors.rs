//! Typed numbers out of buffer views: any component type, interleaved or sparse.

use super::{
    buffers::Document,
    schema::{Accessor, Parsed, at},
};
use crate::mesh::model::Model;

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
        match self.shape.as_str() {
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
        Err(format!("accessor {index} is a {:.20}, where {N} numbers are needed", self.shape)
            .into())
    }
}

impl Document<'_> {
    /// A missing fourth number is 1.
    pub fn numbers<const N: usize>(&self, index: usize) -> Parsed<Vec<[f32; N]>> {
        let accessor = at(&self.root.accessors, index, "accessor")?;
        accessor.require_width::<N>(index)?;
        let component = Component::new(accessor.component_type, accessor.normalized)?;
        self.elements(index, component, |element| {
            let mut numbers =
                element.chunks_exact(component.bytes).map(|bytes| component.number(bytes));
            std::array::from_fn(|_| numbers.next().unwrap_or(1.0))
        })
    }

    pub fn indices(&self, index: usize) -> Parsed<Vec<u32>> {
        let accessor = at(&self.root.accessors, index, "accessor")?;
        accessor.require_width::<1>(index)?;
        let component = Component::new(accessor.component_type, false)?;
        self.elements(index, component, |element| component.unsigned(element))
    }

    fn elements<T: Clone>(
        &self,
        index: usize,
        component: Component,
        read: impl Fn(&[u8]) -> T,
    ) -> Parsed<Vec<T>> {
        let accessor = &self.root.accessors[index];
        let (count, size) = (accessor.count, component.bytes * accessor.width());
        // Checks that the elements are there before anything is allocated for them.
        let stored = |view: usize, offset: usize, count: usize, size: usize| {
            let (bytes, stride) =
                (self.view(view)?, self.root.buffer_views[view].byte_stride.unwrap_or(0).max(size));
            let needed = count
                .checked_sub(1)
                .map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            let bytes = bytes.get(offset..).and_then(|rest| rest.get(..needed));
            let bytes = bytes.ok_or_else(|| {
                format!("accessor {index} runs past the end of buffer view {view}")
            })?;
            Parsed::Ok(bytes.chunks(stride).map(move |element| &element[..size]))
        };
        if count > 3 * Model::MAX_TRIANGLES {
            return Err(format!(
                "accessor {index} is over the limit of {} elements",
                3 * Model::MAX_TRIANGLES
            )
            .into());
        }
        let base = accessor
            .buffer_view
            .map(|view| stored(view, accessor.byte_offset, count, size))
            .transpose()?;
        if base.is_none() && count > self.supplied() {
            return Err(
                format!("accessor {index} has {count} elements, and no data for them").into()
            );
        }
        self.charge(count * size_of::<T>())?;
        let mut elements = match base {
            Some(base) => base.map(&read).collect(),
            None => vec![read(&[0; 64][..size]); count],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values) = (&sparse.indices, &sparse.values);
            let kind = Component::new(places.component_type, false)?;
            let places = stored(places.buffer_view, places.byte_offset, sparse.count, kind.bytes)?;
            self.charge(sparse.count * size_of::<T>())?;
            for (place, value) in
                places.zip(stored(values.buffer_view, values.byte_offset, sparse.count, size)?)
            {
                let element = elements.get_mut(kind.unsigned(place) as usize);
                *element
                    .ok_or_else(|| format!("accessor {index} has a sparse index past its end"))? =
                    read(value);
            }
        }
        Ok(elements)
    }
}
