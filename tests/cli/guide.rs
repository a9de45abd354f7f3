//! Follows `docs/guide.md`, block by block.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::page::Page;
use crate::support::{Output, Project, files_under, get};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs");
const ANSWER: &str = "Q8_0 decodes fastest in both setups. It leads Q4_0 by up to 3.4 times";

/// The language and the text of each fenced block.
fn blocks(markdown: &str) -> Vec<(String, String)> {
    let events: Vec<Event> = Parser::new(markdown).collect();
    let block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), Event::Text(text)] => {
            Some((language.to_string(), text.to_string()))
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn shell(project: &Project, script: &str) -> Command {
    let binaries = Path::new(env!("CARGO_BIN_EXE_speedmatrix")).parent().unwrap();
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(project.path("example")).env_clear().env("HOME", project.path(""));
    command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    command
}

fn previewed_front_page(project: &Project) -> Page {
    let mut command = shell(project, "exec speedmatrix serve --port 0");
    let mut server =
        command.env("TMPDIR", project.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut url = String::new();
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut url).unwrap();
    let host = url.trim().trim_start_matches("http://").trim_end_matches('/');
    let reply = get(host.parse().unwrap(), "/", host);
    server.kill().unwrap();
    server.wait().unwrap();
    Page::parse(&reply.body)
}

#[test]
fn the_guide_leads_from_its_example_to_a_published_answer() {
    let project = Project::new();
    for (name, content) in files_under(&Path::new(DOCS).join("example")) {
        project.write(&format!("example/{name}"), content);
    }
    let (mut printed, mut preview) = (String::new(), None);
    for (language, text) in blocks(&std::fs::read_to_string(Path::new(DOCS).join("guide.md")).unwrap()) {
        match language.as_str() {
            "sh" if text == "speedmatrix serve\n" => preview = Some(previewed_front_page(&project)),
            "sh" => printed = Output::of(&mut shell(&project, &text)).exits(0).stdout,
            "text" => text.lines().for_each(|line| assert!(printed.contains(line), "{line:?} in {printed}")),
            "toml" => _ = project.write("example/results/speedmatrix.toml", text),
            "markdown" => _ = project.write("example/README.md", text),
            other => panic!("nothing follows a block of {other}"),
        }
    }
    assert!(preview.unwrap().text(".answer").contains(ANSWER));
    assert!(project.read("example/README.md").contains("48.0"));
    let published = Page::parse(&project.read("published/index.html"));
    assert_eq!(published.text("h1"), "SmolLM2 on two cores");
    assert!(published.text(".answer").contains(ANSWER));
}
