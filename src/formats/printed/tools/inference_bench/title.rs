//! All the matrices of llm-inference-bench look alike. Only a title says what is in one.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Content {
    Total,
    PerRequest,
    /// With the seconds in its unit.
    Ttft(f64),
    /// Whole requests' latency, a ratio, or anything else that is not read.
    Other,
}

pub enum Titles {
    /// The tool's own.
    Printed(String),
    /// The line above a retyped table, its caption and its headings, nearest first.
    Written(Vec<String>),
}

impl Titles {
    /// `None` if they do not tell.
    pub fn content(&self) -> Option<Content> {
        match self {
            // Each version adds tables, so a speed that is not called a total may be some other speed.
            Self::Printed(title) => content(std::slice::from_ref(title), self.is_burst()),
            Self::Written(titles) => content(titles, true),
        }
    }

    pub fn is_burst(&self) -> bool {
        const LONGEST: usize = 60;
        let titles = match self {
            Self::Printed(title) => std::slice::from_ref(title),
            Self::Written(titles) => titles,
        };
        let mut titles = titles.iter().map(|title| title.to_lowercase());
        let nearest = titles.find(|title| title.contains("burst") || title.contains("sustained"));
        nearest.is_some_and(|title| !title.contains("sustained") && title.len() <= LONGEST)
    }
}

fn content(titles: &[String], unit_means_total: bool) -> Option<Content> {
    const LONGEST: usize = 120;
    let (mut is_speed, mut is_decode) = (false, false);
    for title in titles.iter().filter(|title| title.len() <= LONGEST).map(|title| title.to_lowercase()) {
        let words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let phrase = format!(" {} ", words.join(" "));
        let says = |list: &str| list.split(',').any(|word| phrase.contains(&format!(" {word} ")));
        let is_total = says("aggregate,total");
        let is_each = says("per request,per user,per stream,per req,s user,s req");
        let has_unit = says("tok s,t s,tokens s,throughput");
        let content = if says(
            "delta,δ,ratio,speedup,gain,change,difference,per watt,per gpu,s w,steps s,acceptance,normalized,normalised",
        ) {
            Content::Other
        } else if is_total && is_each {
            return None;
        } else if is_total && !says("latency") {
            Content::Total
        } else if is_each && !says("latency") {
            Content::PerRequest
        } else if says("prefill") && !says("decode") && !is_decode {
            Content::Other
        } else if has_unit || is_speed {
            // An outer heading may yet say whose speed it is.
            is_speed = true;
            continue;
        } else if says("ttft") && says("ms,s,seconds") && !says("p90,p95,p99") {
            Content::Ttft(if says("ms") { 1e-3 } else { 1.0 })
        } else if says("latency,itl,ttft") || (says("accept,power") && !is_decode) {
            Content::Other
        } else {
            is_decode |= says("decode");
            continue;
        };
        return Some(if is_speed && content == Content::Other && !has_unit { Content::Total } else { content });
    }
    ((is_speed || is_decode) && unit_means_total).then_some(Content::Total)
}
