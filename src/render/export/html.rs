//! A fragment for someone else's page.

use askama::Template;

use crate::render::pages::assets;
use crate::render::sheet::Sheet;

#[derive(Template)]
#[template(path = "fragment.html")]
struct Fragment<'a> {
    sheet: &'a Sheet,
    styles: &'a str,
}

/// Each sheet is one line, so that Markdown passes it through as one block.
pub fn write(sheets: &[Sheet]) -> anyhow::Result<String> {
    let styles = isolated(&assets::sheet_styles());
    let mut out = String::new();
    for sheet in sheets {
        let html = Fragment { sheet, styles: &styles }.render()?.replace('\n', "");
        let (styles, content) = html.split_at(html.find("</style>").unwrap_or(0));
        // Documentation tools expand `{{ … }}` and `{% … %}` wherever they stand.
        out += &format!("{styles}{}\n", content.replace('{', "&#123;"));
    }
    Ok(out)
}

/// Drops the host's styles inside the fragment, and makes ours outrank any that it has.
fn isolated(styles: &str) -> String {
    const RESET: &str = ".speedmatrix,.speedmatrix *,.speedmatrix ::before,.speedmatrix ::after{all:revert;}";
    (RESET.to_owned() + styles).replace(';', "!important;").replace(".speedmatrix", ".speedmatrix:not(#_#_)")
}
