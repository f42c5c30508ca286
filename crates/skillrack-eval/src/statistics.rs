#![expect(clippy::cast_precision_loss, reason = "They are counts of runs")]

use serde::Serialize;

/// How some measurements lie.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Spread {
    /// Their mean.
    pub mean: f64,
    /// Their sample deviation, which is zero for one.
    pub stddev: f64,
    /// The least.
    pub min: f64,
    /// The most.
    pub max: f64,
}

impl Spread {
    pub(crate) fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let count = values.clone().count().max(1) as f64;
        let mean = values.clone().sum::<f64>() / count;
        let variance =
            values.clone().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
        let (min, max) = (values.clone().reduce(f64::min), values.reduce(f64::max));
        let [mean, stddev, min, max] =
            [mean, variance.sqrt(), min.unwrap_or(0.0), max.unwrap_or(0.0)].map(rounded);
        Self { mean, stddev, min, max }
    }
}

/// There is none of nothing.
pub(crate) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| rounded(part as f64 / whole as f64))
}

pub(crate) fn rounded(value: f64) -> f64 {
    (value * 10_000.0).round() / 10_000.0
}
