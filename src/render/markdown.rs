//! Users' Markdown as HTML that can neither run code nor load anything.

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd, TextMergeStream, html};

use crate::model::Text;

/// HTML that needs no more escaping.
pub struct Html(pub String);

impl askama::filters::HtmlSafe for Html {}

impl std::fmt::Display for Html {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// Raw HTML becomes text, an image becomes a link to it, and headings start at `top`.
pub fn to_html(markdown: &Text, top: HeadingLevel) -> Html {
    let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let mut outline = Outline { top, open: Vec::new() };
    let mut links_kept = Vec::new();
    let events = TextMergeStream::new(parser).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Text(text) => Some(Event::Text(redacted_again(text))),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::CodeBlock(_)) => Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))),
        Event::Start(Tag::Heading { level, .. }) => {
            let level = outline.enter(level);
            Some(Event::Start(Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() }))
        }
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(outline.current()))),
        Event::Start(Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) => {
            let keep = is_safe_link(&dest_url) && !links_kept.contains(&true);
            links_kept.push(keep);
            keep.then(|| Event::Start(Tag::Link { link_type, dest_url: redacted_again(dest_url), title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => links_kept.pop()?.then_some(Event::End(TagEnd::Link)),
        event => Some(event),
    });
    let mut out = String::new();
    html::push_html(&mut out, events);
    Html(out)
}

/// Undoing Markdown's escapes can uncover a secret, as in `hf\_…`.
fn redacted_again(text: CowStr<'_>) -> CowStr<'_> {
    match Text::block(text.trim()) {
        Some(clean) if clean.as_str() != text.trim() => text.replacen(text.trim(), &clean, 1).into(),
        _ => text,
    }
}

/// Web and mail addresses, and relative targets.
fn is_safe_link(target: &str) -> bool {
    let scheme = target.split(['/', '?', '#']).next().and_then(|start| start.split_once(':'));
    scheme.is_none_or(|(scheme, _)| ["http", "https", "mailto"].iter().any(|safe| scheme.eq_ignore_ascii_case(safe)))
}

/// Fits the user's headings under the page's own, without skipping a level.
struct Outline {
    top: HeadingLevel,
    open: Vec<HeadingLevel>,
}

impl Outline {
    fn enter(&mut self, level: HeadingLevel) -> HeadingLevel {
        self.open.retain(|open| *open < level);
        self.open.push(level);
        self.current()
    }

    fn current(&self) -> HeadingLevel {
        HeadingLevel::try_from(self.top as usize + self.open.len().saturating_sub(1)).unwrap_or(HeadingLevel::H6)
    }
}
