//! The words that people put in the names of result files.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::ModelName;

const DATE: &str = r"20[2-9]\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_t ]?[0-2]\d(?:[-_:.]?[0-5]\d){1,2}z?)?|1[7-9]\d{8}";

/// What a part of a name is, where its words tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// A date or a counter, which says nothing of the setup.
    Serial,
    Quantization,
    Backend,
    Engine,
    Gpu,
    /// Speculative decoding.
    Drafting,
}

static SORTS: LazyLock<Vec<(Sort, Regex)>> = LazyLock::new(|| {
    let serial = format!(r"{DATE}|(?:run|rep|repeat|trial|try|iter)[-_=]?\d+");
    let sorts = [
        (Sort::Serial, serial.as_str()),
        (Sort::Drafting, r"(?:no-?)?(?:mtp|eagle|spec|draft|dflash|ngram)\d*"),
        (
            Sort::Backend,
            r"(?:cuda|rocm|hip|vulkan|metal|sycl|opencl|openvino|cpu|blas)(?:[-_.]?(?:\d+|radv|amdvlk|rocwmma|wmma|cublas|therock|stable|nightl[a-z]+|(?:alpha|beta|rc)\d*))*",
        ),
        (
            Sort::Engine,
            r"vllm|sglang|trt-?llm|tensorrt(?:-llm)?|(?:ik_)?llama[-_.]?cpp|ollama|tgi|lmdeploy|mlx|exllama\w*",
        ),
        (
            Sort::Gpu,
            r"(?:\d+x-?)?(?:(?:rtx|rx)[-_]?\w+|[2-5]0[5-9]0(?:ti)?|[ahb][1238]0{1,2}|l40?s?|g[bh]\d+|gfx\d+|mi\d+x?|v100|t4)",
        ),
    ];
    sorts
        .into_iter()
        .filter_map(|(sort, words)| Some((sort, Regex::new(&format!("(?i)^(?:{words})$")).ok()?)))
        .collect()
});

/// The sort that all the values are of.
pub fn sort(values: &[&str]) -> Option<Sort> {
    let is_numbering = values.iter().all(|value| value.len() == values[0].len() && value.parse::<u8>().is_ok())
        && values
            .iter()
            .any(|value| value.starts_with("0") && value.len() > 1 && value.parse::<u8>().is_ok_and(|n| n < 10));
    let by_words = || SORTS.iter().find(|(_, words)| values.iter().all(|value| words.is_match(value)));
    let is_quantization = |value: &&str| {
        let letters: usize = ModelName::weight_words_in(value).into_iter().map(|word| plain(&value[word]).len()).sum();
        letters == plain(value).len() && ModelName::quantization_in(value).is_some()
    };
    let quantization = || values.iter().all(is_quantization).then_some(Sort::Quantization);
    is_numbering.then_some(Sort::Serial).or_else(quantization).or_else(|| by_words().map(|(sort, _)| *sort))
}

/// The places in a name whose separators part nothing, as in `Q4_K_M`, `3.5` or a date.
pub fn unbreakable(name: &str) -> Vec<Range<usize>> {
    static DATES: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!("(?i)({DATE})(?:$|[^a-z0-9])")).ok());
    let dates =
        DATES.iter().flat_map(|dates| dates.captures_iter(name)).filter_map(|found| Some(found.get(1)?.range()));
    // `UD` goes with the type after it.
    let whole = |word: Range<usize>| word.start..word.end + usize::from(name[word.clone()].eq_ignore_ascii_case("ud"));
    let words = dates.chain(ModelName::weight_words_in(name).into_iter().map(whole));
    let points = name.match_indices('.').map(|(at, _)| at..at + 1);
    words.chain(points.filter(|point| name[point.end..].starts_with(|c: char| c.is_ascii_digit()))).collect()
}

pub fn before_closing_date(name: &str) -> Option<&str> {
    static CLOSING: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!("(?i)(?:{DATE})$")).ok());
    Some(&name[..CLOSING.as_ref()?.find(name)?.start()])
}

/// The text before and after the number in values such as `tp2` and `tp4`, or `250w` and `300w`.
pub fn label<'a>(values: &[&'a str]) -> Option<(&'a str, &'a str)> {
    let around = |value: &'a str| {
        let is_digit = |c: char| c.is_ascii_digit();
        let (start, end) = (value.find(is_digit)?, value.rfind(is_digit)? + 1);
        let (before, after) = (&value[..start], &value[end..]);
        let is_word = |text: &str| text.chars().all(|c| c.is_ascii_alphabetic());
        let is_label = is_word(before.trim_end_matches('=')) && is_word(after) && before.is_empty() != after.is_empty();
        (is_label && value[start..end].parse::<f64>().is_ok()).then_some((before, after))
    };
    let first = around(values.first()?)?;
    values.iter().all(|value| around(value) == Some(first)).then_some(first)
}

/// Its letters and digits in lower case, to compare a name with what a file records.
pub fn plain(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
