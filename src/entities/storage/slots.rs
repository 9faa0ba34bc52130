/// Sorts `slots`, which are below `count`, and drops the repeats. Many are sorted through a bit set.
pub fn in_order(mut slots: Vec<u32>, count: usize) -> Vec<u32> {
    if slots.len() < 32.max(count / 512) {
        slots.sort_unstable();
        slots.dedup();
        return slots;
    }
    let mut bits = vec![0u64; count.div_ceil(64)];
    slots.drain(..).for_each(|slot| bits[slot as usize / 64] |= 1 << (slot % 64));
    for (mut word, first) in bits.into_iter().zip((0u32..).step_by(64)) {
        while word != 0 {
            slots.push(first + word.trailing_zeros());
            word &= word - 1;
        }
    }
    slots
}
