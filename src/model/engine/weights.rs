//! What the name or path of a model's weights tells. Its folders may name a person or a company, and are dropped.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

/// What a model's name is made of.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelName {
    /// Without publisher or folder, extension and shard number: `Qwen3-8B-UD-Q4_K_XL`.
    pub short: String,
    /// Also without the words for a quantization or a file format: `Qwen3-8B`.
    pub base: String,
    /// `Q4_K_XL`
    pub quantization: Option<String>,
}

impl ModelName {
    pub fn of(name: &str) -> Self {
        let hub = hub_folder(name).map(|(model, _)| model);
        let short = short_name(hub.as_deref().unwrap_or(name));
        // A name that is nothing else, or that begins like a quantization, keeps its first word.
        let words: Vec<_> = weight_words(short).into_iter().filter(|(_, span)| span.start > 0).collect();
        let (mut base, mut from) = (String::new(), 0);
        for (_, span) in &words {
            base += short[from..span.start].trim_end_matches(is_mark);
            from = span.end;
        }
        let rest = short[from..].split_inclusive('-').filter(|word| from == 0 || !is_of_serving(word));
        base += String::from_iter(rest).trim_end_matches(is_mark);
        if base.matches('(').count() < base.matches(')').count() {
            base = base.replacen(')', "", 1);
        }
        let base = if base.is_empty() { short.into() } else { base };
        Self { short: short.into(), base, quantization: quantization(short, &words) }
    }

    /// Equal for all spellings of a name. Only between digits does a mark count, as `1.3b` is not `13b`.
    pub fn identity(name: &str) -> String {
        let mut identity = String::new();
        for word in name.split(|c: char| !c.is_alphanumeric() && c != '+').filter(|word| !word.is_empty()) {
            let is_digit = |c: char| c.is_ascii_digit();
            if identity.ends_with(is_digit) && word.starts_with(is_digit) {
                identity.push('-');
            }
            identity += &word.to_lowercase();
        }
        identity
    }

    /// Whether a text starts like a well-known model's name, or has a size such as `8B`.
    pub fn is_likely(text: &str) -> bool {
        const FAMILIES: &str =
            "llama|qwen|gemma|mi[sx]tral|ministral|deepseek|glm|gpt|phi|kimi|minimax|nemotron|granite";
        static MODEL: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(&format!(r"(?i)^(?:{FAMILIES})|[a-z].*[-_:.]\d+(?:\.\d+)?b(?:$|[^a-z])")).ok());
        MODEL.as_ref().is_some_and(|model| model.is_match(text))
    }

    /// Whether it is a server's address, or a word that any model may be served under.
    pub fn is_stand_in(name: &str) -> bool {
        const WORDS: [&str; 8] =
            ["model", "models", "default", "default_model", "local", "local-model", "llm", "localhost"];
        let has_port = |(_, port): (&str, &str)| port.len() > 1 && port.parse::<u16>().is_ok();
        let name = name.trim_end_matches("/v1");
        let last = file_name(name).trim_end_matches(".gguf");
        WORDS.iter().any(|word| word.eq_ignore_ascii_case(last))
            || (last.rsplit_once(':').is_some_and(has_port) && !Self::is_likely(last))
    }

    /// Whether it is all that llama-bench's table says of a model, such as `deepseek2 30B.A3B`.
    pub fn is_architecture(name: &str) -> bool {
        let is_size = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_digit() || "?AE".contains(c)) && word.contains(['B', 'M'])
        };
        name.starts_with(|c: char| c.is_ascii_lowercase()) && name.split(' ').nth(1).is_some_and(is_size)
    }

    /// The quantization in any text, such as a file's name or what an engine reports, in its usual spelling.
    pub fn quantization_in(text: &str) -> Option<String> {
        quantization(text, &weight_words(text))
    }

    /// Where a text has words for a quantization, a file format or a shard.
    pub fn weight_words_in(text: &str) -> Vec<Range<usize>> {
        weight_words(text).into_iter().map(|(_, span)| span).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum WeightWord {
    /// One of llama.cpp's types: `Q4_K_M`.
    GgufType,
    /// `FP8`, `AWQ`, `4bit`
    Precision,
    /// `GGUF`, `UD`, `00001-of-00002`
    Packaging,
}

fn is_mark(c: char) -> bool {
    matches!(c, '-' | '_' | '.' | ' ' | ':' | '@' | '(')
}

/// After the quantization, people note the context and the GPUs that they served it with: `131072`, `196k`, `tp2`.
fn is_of_serving(word: &str) -> bool {
    static WORD: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i)^(?:(?:ctx)?\d+k(?:ctx)?|ctx\d+|(?:multi|dual|single|\d+x?)gpus?|[tp]p\d+)$").ok()
    });
    let word = word.trim_matches(is_mark);
    word.parse::<u32>().is_ok_and(|tokens| tokens >= 4096 && tokens % 1024 == 0)
        || (!word.is_empty() && WORD.as_ref().is_some_and(|serving| serving.is_match(word)))
}

fn weight_words(text: &str) -> Vec<(WeightWord, Range<usize>)> {
    const GGUF_TYPE: &str =
        r"[it]?q[1-8](?:[-_]?(?:k(?:[-_]?(?:xxl|xl|ss|[smlt]))?|xxs|xs|nl|[sm])|[-_][01](?:_[48]_[48])?)?(?:_r[48])?";
    const PRECISION: &str = r"bf16|fp?16|fp?32|fp[468](?:[-_](?:dynamic|block|e[45]m[23]))?|[mn][xv]fp[468](?:_moe|a16)?|int[2-8]|nf4|\d(?:\.\d+)?[-_]?(?:bits?|bpw)|w\d+a(?:fp)?\d+|awq|gptq|exl[23]|bnb|autoround";
    const PACKAGING: &str = r"gguf|ggml|mlx|onnx|safetensors|hf|ud|i1|imatrix|imat|quantized|\d{5}-of-\d{5}";
    static WORD: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(&format!("(?i)^(?:({GGUF_TYPE})|({PRECISION})|({PACKAGING}))(?:$|[^0-9a-z])")).ok()
    });
    let (mut words, mut free_from, bytes) = (Vec::new(), 0, text.as_bytes());
    let is_start = |at: &usize| bytes[*at].is_ascii_alphanumeric() && (*at == 0 || is_mark(bytes[at - 1].into()));
    for at in (0..bytes.len()).filter(is_start) {
        let Some(found) = WORD.as_ref().filter(|_| at >= free_from).and_then(|word| word.captures(&text[at..])) else {
            continue;
        };
        let kinds = [WeightWord::GgufType, WeightWord::Precision, WeightWord::Packaging];
        if let Some((kind, word)) = kinds.into_iter().zip(1..).find_map(|(kind, group)| Some((kind, found.get(group)?)))
        {
            free_from = at + word.end();
            words.push((kind, at..free_from));
        }
    }
    words
}

/// A GGUF file is named after what it was made from, and then after its own type.
fn quantization(text: &str, words: &[(WeightWord, Range<usize>)]) -> Option<String> {
    let of_kind =
        |kind| words.iter().filter(move |word| word.0 == kind).map(|(_, span)| text[span.clone()].to_uppercase());
    if let Some(name) = of_kind(WeightWord::GgufType).next_back() {
        let name = name.replace('-', "_");
        let (bits, size) = name.split_at(name.find(|c: char| c.is_ascii_digit())? + 1);
        let size = size.trim_start_matches('_');
        return Some(match size.strip_prefix('K') {
            _ if size.is_empty() => bits.into(),
            Some(rest) if bits.starts_with('Q') && rest.starts_with(char::is_alphabetic) => format!("{bits}_K_{rest}"),
            _ => format!("{bits}_{size}"),
        });
    }
    let usual = |name: String| match name.find("BIT").or(name.find("BPW")) {
        Some(unit) => name[..unit].trim_end_matches(is_mark).to_owned() + &name[unit..unit + 3].to_lowercase(),
        None => name.replace("_MOE", ""),
    };
    let mut names: Vec<String> = of_kind(WeightWord::Precision).map(usual).collect();
    names.dedup();
    (!names.is_empty()).then(|| names.join("-"))
}

fn short_name(name: &str) -> &str {
    const ENDINGS: [&str; 6] = [":latest", ".gguf", ".safetensors", ".bin", ".onnx", ".llamafile"];
    let mut name = file_name(name.trim());
    // A proxy puts its server in front, as in `lab:Qwen3-8B`. Ollama's `qwen3:8b` is one name.
    let is_server = |(server, model): &(&str, &str)| {
        let model = model.rsplit(':').next().unwrap_or(model);
        let is_whole = model.contains('-')
            && weight_words(model).first().is_none_or(|(_, word)| word.start > 0)
            && (ModelName::is_likely(model) || model.starts_with(char::is_uppercase));
        is_whole && !server.contains('-') && !ModelName::is_likely(server)
    };
    while let Some((_, model)) = name.split_once(':').filter(is_server) {
        name = model;
    }
    let without = |ending: &str| {
        let (rest, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        (end.eq_ignore_ascii_case(ending) && !rest.is_empty()).then_some(rest)
    };
    gguf_name(ENDINGS.into_iter().find_map(without).unwrap_or(name))
}

/// Raw text, which has yet to be redacted.
pub struct Weights {
    pub model: String,
    pub quantization: Option<String>,
    pub revision: Option<String>,
}

impl Weights {
    /// From a hub's `owner/name`, a folder or a GGUF file.
    pub fn of(name: &str) -> Self {
        let hub = hub_folder(name);
        let revision = hub.as_ref().map(|(_, revision)| (*revision).to_owned());
        if name.ends_with(".gguf") {
            let (model, quantization) = split_quantization(gguf_name(name));
            return Self { model: model.into(), quantization, revision };
        }
        let is_path = name.starts_with(['/', '.', '~']) || name.contains('\\') || name.contains(":/");
        let model = hub.map_or_else(|| if is_path { file_name(name) } else { name }.into(), |(model, _)| model);
        Self { model, quantization: None, revision }
    }
}

/// A count of bytes or of parameters in billions, to the digits that tables print: `55.79 GiB`, `135M`, `8030261248`.
pub fn billions(amount: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 9] = [
        ("", 1e-9),
        ("B", 1.0),
        ("M", 1e-3),
        ("T", 1e3),
        ("GB", 1.0),
        ("MB", 1e-3),
        ("GiB", 1.073_741_824),
        ("MiB", 1.048_576e-3),
        ("TiB", 1_099.511_627_776),
    ];
    let (number, unit) = amount.split_at(amount.find(char::is_alphabetic).unwrap_or(amount.len()));
    let (_, scale) = UNITS.iter().find(|(name, _)| *name == unit.trim())?;
    let billions = number.trim().replace(',', ".").parse::<f64>().ok()? * scale;
    let steps = if billions < 1.0 { 1000.0 } else { 100.0 };
    Some((billions * steps).round() / steps).filter(|billions| billions.is_normal() && *billions > 0.0)
}

/// Of a path on any system.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Without folders and extension, and without the `-00001-of-00003` of a model in several files.
pub fn gguf_name(path: &str) -> &str {
    let name = file_name(path).trim_end_matches(".gguf");
    let shard = name.rsplit_once("-00001-of-").filter(|(_, count)| count.bytes().all(|byte| byte.is_ascii_digit()));
    shard.map_or(name, |(name, _)| name.trim_end_matches(".gguf"))
}

/// `Q4_K_M`, `BF16`, `MXFP4` and the like, in upper case.
pub fn is_quantization(word: &str) -> bool {
    let rest = ["IQ", "TQ", "Q", "BF", "F", "MXFP", "NVFP"].iter().find_map(|start| word.strip_prefix(start));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// `Qwen3-8B` and `UD-Q4_K_XL` from `Qwen3-8B-UD-q4_k_xl`.
fn split_quantization(name: &str) -> (&str, Option<String>) {
    let ends_name = |(kind, span): &(_, Range<usize>)| *kind != WeightWord::Packaging && span.end == name.len();
    let Some((_, span)) = weight_words(name).pop().filter(ends_name).filter(|(_, span)| span.start > 0) else {
        return (name, None);
    };
    let upper = name.to_ascii_uppercase();
    let at = upper[..span.start - 1].strip_suffix("-UD").map_or(span.start - 1, str::len);
    (&name[..at], Some(upper[at + 1..].into()))
}

/// The model and revision in a path of the Hugging Face cache, `models--owner--name/snapshots/REVISION`.
fn hub_folder(path: &str) -> Option<(String, &str)> {
    let mut folders = path.split(['/', '\\']);
    let model = folders.find_map(|folder| folder.strip_prefix("models--"))?;
    let revision = folders.next().filter(|folder| *folder == "snapshots").and(folders.next())?;
    Some((model.replacen("--", "/", 1), revision))
}

#[cfg(test)]
mod tests {
    use super::Weights;

    fn facts(name: &str) -> String {
        let Weights { model, quantization, revision } = Weights::of(name);
        [Some(model), quantization, revision].iter().flatten().map(|fact| format!("[{fact}]")).collect()
    }

    #[test]
    fn a_path_gives_the_model_and_keeps_its_folders_private() {
        assert_eq!(facts("Qwen/Qwen3-8B"), "[Qwen/Qwen3-8B]");
        assert_eq!(facts("/srv/acme/Qwen3-8B/"), "[Qwen3-8B]");
        assert_eq!(facts(r"D:\acme\Qwen3-8B-UD-q4_k_xl-00001-of-00002.gguf"), "[Qwen3-8B][UD-Q4_K_XL]");
        assert_eq!(facts("acme/finch_1b_f16.gguf"), "[finch_1b][F16]");
        assert_eq!(facts("acme/plain.gguf"), "[plain]");
        assert_eq!(facts("/data/hub/models--Qwen--Qwen3-8B/snapshots/b968826d"), "[Qwen/Qwen3-8B][b968826d]");
    }
}
