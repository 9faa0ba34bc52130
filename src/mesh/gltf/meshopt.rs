//! `EXT_meshopt_compression`. The codec aborts on arguments that break its rules, so those are
//! checked here first.

use super::schema::Meshopt;
use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// The decoder takes its stride from the size of a type.
#[derive(Clone)]
struct Words<const N: usize>([u32; N]);

impl<const N: usize> Default for Words<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

pub fn decode(packed: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>, &'static str> {
    fn as_bytes<T: Pod>(items: meshopt::Result<Vec<T>>) -> Result<Vec<u8>, &'static str> {
        Ok(cast_slice(&items.map_err(|_| "its meshopt data is broken")?).to_vec())
    }
    let count = packed.count;
    match (packed.mode.as_str(), packed.byte_stride) {
        ("TRIANGLES", 2) if count.is_multiple_of(3) => {
            as_bytes::<u16>(meshopt::decode_index_buffer(bytes, count))
        }
        ("TRIANGLES", 4) if count.is_multiple_of(3) => {
            as_bytes::<u32>(meshopt::decode_index_buffer(bytes, count))
        }
        ("INDICES", 2) => as_bytes::<u16>(meshopt::decode_index_sequence(bytes, count)),
        ("INDICES", 4) => as_bytes::<u32>(meshopt::decode_index_sequence(bytes, count)),
        ("ATTRIBUTES", stride @ 4..=256) if stride.is_multiple_of(4) => {
            let mut words = decode_words(bytes, count, stride / 4);
            words
                .iter_mut()
                .try_for_each(|words| unfilter(words, packed.filter.as_deref(), stride))?;
            as_bytes(words)
        }
        _ => Err("its meshopt mode, stride and count do not go together"),
    }
}

fn decode_words(bytes: &[u8], count: usize, words_each: usize) -> meshopt::Result<Vec<u32>> {
    fn of<const N: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
        Ok(meshopt::decode_vertex_buffer::<Words<N>>(bytes, count)?
            .into_iter()
            .flat_map(|item| item.0)
            .collect())
    }
    macro_rules! decoders {
        ($($eights:literal)+) => {
            [$(
                of::<{ 8 * $eights + 1 }>, of::<{ 8 * $eights + 2 }>, of::<{ 8 * $eights + 3 }>,
                of::<{ 8 * $eights + 4 }>, of::<{ 8 * $eights + 5 }>, of::<{ 8 * $eights + 6 }>,
                of::<{ 8 * $eights + 7 }>, of::<{ 8 * $eights + 8 }>,
            )+]
        };
    }
    decoders!(0 1 2 3 4 5 6 7)[words_each - 1](bytes, count)
}

fn unfilter(words: &mut [u32], filter: Option<&str>, stride: usize) -> Result<(), &'static str> {
    match (filter.unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => return Err("its meshopt filter is unknown, or does not suit its stride"),
    }
    Ok(())
}
