//! The comments of a Markdown text, which its author takes for unseen.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// A comment that never closes runs to the end. One that is shown as code stays.
pub fn without_comments(markdown: &str) -> String {
    let mut comments = html_comments(markdown);
    comments.extend(link_comments(markdown));
    super::replace(markdown.into(), comments, "")
}

fn html_comments(markdown: &str) -> Vec<Range<usize>> {
    if !markdown.contains("<!--") {
        return Vec::new();
    }
    let code = code_in(markdown);
    let mut comments: Vec<Range<usize>> = Vec::new();
    for (start, _) in markdown.match_indices("<!--") {
        if !is_within(&code, start) && !is_within(&comments, start) {
            let end = markdown[start + 2..].find("-->").map_or(markdown.len(), |end| start + end + 5);
            comments.push(start..end);
        }
    }
    comments
}

/// As `[//]: # (ask first)`: the definition of a link that leads nowhere.
fn link_comments(markdown: &str) -> Vec<Range<usize>> {
    if !markdown.contains("]:") {
        return Vec::new();
    }
    let (code, mut next) = (code_in(markdown), 0);
    let comments = markdown.split_inclusive('\n').filter_map(|line| {
        let start = next;
        next += line.len();
        let (_, target) = line.trim_start().strip_prefix('[')?.split_once("]:")?;
        let leads_nowhere = matches!(target.split_whitespace().next()?, "#" | "<>");
        (leads_nowhere && !is_within(&code, start)).then_some(start..next)
    });
    comments.collect()
}

fn code_in(markdown: &str) -> Vec<Range<usize>> {
    let is_code =
        |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    Parser::new(markdown).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect()
}

/// The ranges are in order, and do not overlap.
fn is_within(ranges: &[Range<usize>], at: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at))
}
