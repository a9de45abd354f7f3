//! What a speed is worth per GPU and in money. Unknown facts give no figure.

use crate::model::Hardware;

#[derive(Debug, Clone, Copy, Default)]
pub struct Economy {
    pub tok_s_per_gpu: Option<f64>,
    /// In the currency of `price_per_hour`, with the server busy all hour.
    pub cost_per_million_tokens: Option<f64>,
}

impl Economy {
    pub fn of(hardware: &Hardware, total_tok_s: f64) -> Self {
        let millions_an_hour = total_tok_s * 3600.0 / 1e6;
        let cost = hardware.price_per_hour.map(|price| price.get() / millions_an_hour);
        Self {
            tok_s_per_gpu: hardware.gpu_count.filter(|count| *count > 0).map(|count| total_tok_s / f64::from(count)),
            cost_per_million_tokens: cost.filter(|cost| cost.is_normal()),
        }
    }
}
