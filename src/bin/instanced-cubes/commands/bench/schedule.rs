//! Which series there is time for.

/// What one series is expected to take at one size.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub frame_ms: f64,
    pub warm_up_ms: f64,
}

/// Predictions are rough. What is left out must be predicted this much slower than all that is
/// timed, so that it truly is slower.
const MIN_GAP: f64 = 1.5;

/// A slow frame varies little, and is costly to repeat.
pub fn min_frames(frame_ms: f64) -> usize {
    if frame_ms > 250.0 { 1 } else { 3 }
}

/// Linear extrapolation from the last two points. It never predicts a fall.
pub fn extrapolate(curve: &[(u64, f64)], size: u64) -> Option<f64> {
    match *curve {
        [] => None,
        [(_, ms)] => Some(ms),
        [.., (small, fast), (large, slow)] => {
            let slope = ((slow - fast) / (large - small) as f64).max(0.0);
            Some(slow + slope * size.saturating_sub(large) as f64)
        }
    }
}

/// The same for levels of detail. Each added copy is smaller on screen and so cheaper, and a line
/// would rule out counts that are quick. The square root is still above what the field takes.
pub fn extrapolate_levels(curve: &[(u64, f64)], size: u64) -> Option<f64> {
    let &(last, ms) = curve.last()?;
    Some(extrapolate(curve, size)?.min(ms * (size as f64 / last as f64).max(1.0).sqrt()))
}

/// The slowest predicted frame that is still timed, if the fastest go first and `budget_ms` is all
/// that there is. `None` if there is time for none.
pub fn slowest_affordable(estimates: &[Estimate], budget_ms: f64) -> Option<f64> {
    let mut sorted = estimates.to_vec();
    sorted.sort_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
    let (mut spent, mut slowest) = (0.0, None);
    for (index, estimate) in sorted.iter().enumerate() {
        spent += estimate.warm_up_ms + estimate.frame_ms * min_frames(estimate.frame_ms) as f64;
        let is_at_gap =
            sorted.get(index + 1).is_none_or(|next| next.frame_ms >= MIN_GAP * estimate.frame_ms);
        if spent <= budget_ms && is_at_gap {
            slowest = Some(estimate.frame_ms);
        }
    }
    slowest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fastest_are_kept_and_near_equals_are_never_parted() {
        let estimates =
            [1000.0, 9.0, 960.0, 400.0].map(|ms| Estimate { frame_ms: ms, warm_up_ms: ms });
        let kept = [10.0, 100.0, 900.0, 3000.0, 5000.0]
            .map(|budget| slowest_affordable(&estimates, budget));
        assert_eq!(kept, [None, Some(9.0), Some(400.0), Some(400.0), Some(1000.0)]);
    }

    #[test]
    fn levels_are_predicted_to_grow_no_faster_than_the_square_root() {
        assert_eq!(extrapolate_levels(&[(10, 10.0), (100, 100.0)], 400), Some(200.0));
        assert_eq!(extrapolate_levels(&[(10, 100.0), (100, 100.0)], 400), Some(100.0));
    }

    #[test]
    fn a_prediction_never_falls() {
        assert_eq!(extrapolate(&[(1, 20.0), (2, 5.0)], 10), Some(5.0));
        assert_eq!(extrapolate(&[(1, 5.0), (2, 6.0)], 10), Some(14.0));
    }
}
