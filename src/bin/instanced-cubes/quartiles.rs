use crate::text::rounded;
use serde_json::{Value, json};

/// Repeated timings, summed up so that a stray slow one does not move them.
#[derive(Clone, Copy, Debug)]
pub struct Quartiles {
    pub median: f64,
    /// The first and the third.
    pub outer: [f64; 2],
    pub samples: usize,
}

impl Quartiles {
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<_> = samples.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let quantile = |fraction: f64| {
            let place = fraction * last as f64;
            let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            below + (above - below) * place.fract()
        };
        Some(Self {
            median: quantile(0.5),
            outer: [0.25, 0.75].map(quantile),
            samples: sorted.len(),
        })
    }

    /// Half of the range that holds the middle half of the samples.
    pub fn plus_or_minus(&self) -> String {
        match self.samples {
            1 => "once".into(),
            _ => format!("±{}", rounded((self.outer[1] - self.outer[0]) / 2.0)),
        }
    }

    pub fn json(&self) -> Value {
        json!({ "median": self.median, "quartiles": self.outer, "samples": self.samples })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_moves_nothing() {
        let spread = Quartiles::of([4.0, 900.0, 1.0, 3.0, 2.0]).unwrap();
        assert_eq!((spread.median, spread.outer), (3.0, [2.0, 4.0]));
        assert_eq!(Quartiles::of([1.0, 2.0]).unwrap().median, 1.5);
        assert!(Quartiles::of([]).is_none());
    }
}
