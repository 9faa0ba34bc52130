//! Sets of slots, as bits.

/// The positions of the ones in a word, lowest first.
#[inline]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(lowest)
    })
}

/// Sorts `slots`, which are all below `count`, and drops the repeats. It uses a bit set unless that
/// would be nearly empty.
pub fn sorted(mut slots: Vec<u32>, count: usize) -> Vec<u32> {
    if slots.len() < count / 512 {
        slots.sort_unstable();
        slots.dedup();
        return slots;
    }
    let mut words = vec![0u64; count.div_ceil(64)];
    slots.iter().for_each(|&slot| words[slot as usize / 64] |= 1 << (slot % 64));
    let mut len = 0;
    for (word, first) in words.into_iter().zip((0u32..).step_by(64)) {
        for bit in set_bits(word) {
            slots[len] = first + bit;
            len += 1;
        }
    }
    slots.truncate(len);
    slots
}
