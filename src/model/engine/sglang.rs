//! The settings that an SGLang server reports.

/// The main ones, which are safe to publish. Its whole list has hundreds, with keys and addresses among them.
pub const SGLANG_OPTIONS: [&str; 14] = [
    "tp_size",
    "dp_size",
    "attn_dp_size",
    "dcp_size",
    "pp_size",
    "ep_size",
    "dtype",
    "kv_cache_dtype",
    "attention_backend",
    "mem_fraction_static",
    "chunked_prefill_size",
    "max_running_requests",
    "disable_radix_cache",
    "speculative_algorithm",
];

/// How the server is spread over GPUs.
pub struct SglangLayout {
    /// `None` if the server runs on the CPU, or is one half of a prefill and decode pair.
    pub gpus: Option<u32>,
    /// Schedulers that each have a KV cache of their own. `max_total_num_tokens` and
    /// `effective_max_running_requests_per_dp` are those of one rank, and already include `dcp_size`.
    pub ranks: u32,
}

impl SglangLayout {
    /// `setting` gives a field of `/server_info` as text, without quotes.
    pub fn of(setting: impl Fn(&str) -> Option<String>) -> Self {
        let size = |key| setting(key)?.trim_end_matches(".0").parse::<u32>().ok().filter(|size| *size > 0);
        let is = |key, value| setting(key).is_some_and(|own| own == value);
        let data = size("dp_size").unwrap_or(1);
        // Data-parallel attention divides the tensor-parallel GPUs among its ranks; plain data parallelism adds GPUs.
        let replicas = if is("enable_dp_attention", "true") { 1 } else { data };
        let gpus = || size("tp_size")?.checked_mul(size("pp_size").unwrap_or(1))?.checked_mul(replicas);
        let is_half = is("disaggregation_mode", "prefill") || is("disaggregation_mode", "decode");
        Self {
            gpus: gpus().filter(|_| !is_half && !is("device", "cpu")),
            // Before version 1.0, `dp_size` counts the attention ranks too.
            ranks: data.saturating_mul(size("attn_dp_size").unwrap_or(1)),
        }
    }
}

/// The share of drafted tokens that were accepted, from 0 to 1, given the gauges `spec_accept_rate` and
/// `spec_accept_length`. Up to version 0.5.10, the rate counts the model's own token of each step as drafted and
/// accepted. Without a version, the two gauges show which it is, since a step has a whole number of tokens.
pub fn sglang_acceptance(version: Option<&str>, rate: f64, length: Option<f64>) -> Option<f64> {
    let numbers = version.unwrap_or_default().trim_start_matches('v').split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<u32> = numbers.map_while(|number| number.parse().ok()).take(3).collect();
    let is_whole = |tokens: f64| tokens > 0.5 && (tokens - tokens.round()).abs() < 0.02;
    let counts_own_token = match numbers[..] {
        [major, minor, patch] if (major, minor) > (0, 0) => (major, minor, patch) <= (0, 5, 10),
        _ => match [length? / rate, (length? - 1.0) / rate].map(is_whole) {
            [true, true] => return None,
            [with_own_token, _] => with_own_token,
        },
    };
    let share = if counts_own_token { (length? - 1.0) / (length? / rate - 1.0) } else { rate };
    (0.0..=1.0).contains(&share).then_some(share)
}
