//! How to turn one list of slots into another with little uploading.

use std::ops::Range;

/// Each copy on the GPU is a call of its own, so past this many it is quicker to upload.
const MAX_MOVES: usize = 32;
/// Sending this many unchanged items costs less than starting another upload.
const WIDEST_GAP_UPLOADED: usize = 4;

#[derive(Debug, Default, PartialEq)]
pub struct ListDiff {
    /// Stretches of the old list, and where each starts in the new one.
    pub moves: Vec<(Range<usize>, usize)>,
    /// Stretches of the new list that the old one cannot supply.
    pub uploads: Vec<Range<usize>>,
}

impl ListDiff {
    /// Both lists are in order. Unless it `may_move`, all from the first difference on is uploaded.
    pub fn new(old: &[u32], new: &[u32], may_move: bool) -> Self {
        let shared = |from: usize, to: usize| {
            old[from..].iter().zip(&new[to..]).take_while(|(a, b)| a == b).count()
        };
        let unchanged = shared(0, 0);
        let (mut diff, mut from, mut to) = (Self::default(), unchanged, unchanged);
        let mut steps = 0..4 * MAX_MOVES;
        while to < new.len() {
            if !may_move || diff.moves.len() == MAX_MOVES || steps.next().is_none() {
                return Self {
                    moves: Vec::new(),
                    uploads: std::iter::once(unchanged..new.len()).collect(),
                };
            }
            from += old[from..].partition_point(|&slot| slot < new[to]);
            let missing = old
                .get(from)
                .map_or(new.len() - to, |&next| new[to..].partition_point(|&slot| slot < next));
            diff.uploads.extend((missing > 0).then_some(to..to + missing));
            to += missing;
            let kept = shared(from, to);
            diff.moves.extend((kept > 0 && from != to).then_some((from..from + kept, to)));
            (from, to) = (from + kept, to + kept);
        }
        diff
    }
}

/// Puts stretches in order, and joins those that overlap or nearly touch.
pub fn coalesce(mut stretches: Vec<Range<usize>>) -> Vec<Range<usize>> {
    stretches.sort_by_key(|stretch| stretch.start);
    stretches.dedup_by(|next, last| {
        let joins = next.start <= last.end + WIDEST_GAP_UPLOADED;
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins
    });
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn a_slot_that_leaves_is_no_upload_and_one_that_comes_is_one() {
        let diff = ListDiff::new(&[1, 2, 3, 5, 6, 9], &[1, 3, 5, 6, 7, 9], true);
        assert_eq!(
            (diff.moves, diff.uploads.len(), &diff.uploads[0]),
            (vec![(2..5, 1)], 1, &(4..5))
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_diff_turns_the_old_list_into_the_new(marks in prop::collection::vec(0..8u8, 0..400)) {
            let without = |mark| (0..).zip(&marks).filter(|(_, its)| **its != mark).map(|(slot, _)| slot).collect::<Vec<u32>>();
            let (old, new) = (without(0), without(1));
            let (diff, mut list) = (ListDiff::new(&old, &new, true), old.clone());
            list.resize(old.len().max(new.len()), u32::MAX);
            diff.moves.into_iter().for_each(|(from, to)| list[to..][..from.len()].copy_from_slice(&old[from]));
            coalesce(diff.uploads).into_iter().for_each(|to| list[to.clone()].copy_from_slice(&new[to]));
            prop_assert_eq!(&list[..new.len()], new);
        }
    }
}
