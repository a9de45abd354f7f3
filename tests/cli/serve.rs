//! `serve`

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::page::Page;
use crate::support::{Project, Reply, cell, get, result};

struct Preview {
    project: Project,
    server: Child,
    address: SocketAddr,
}

impl Preview {
    fn start() -> Self {
        let project = Project::new();
        project.write("results/a.json", result("m", &[cell(0, 1, 51.5)])).write("tmp/private.txt", "private");
        project.write("results/b.json", result("m", &[cell(0, 1, 61.5)]));
        let mut command = project.command(&["serve", "--port", "0"]);
        command.env("TMPDIR", project.path("tmp")).env("TMP", project.path("tmp"));
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let address = url.trim().trim_start_matches("http://").trim_end_matches('/').parse().unwrap();
        Self { project, server, address }
    }

    fn get(&self, path: &str) -> Reply {
        get(self.address, path, &self.address.to_string())
    }

    #[track_caller]
    fn page_once_it_has(&self, path: &str, text: &str) -> String {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let page = self.get(path).body;
            if page.contains(text) {
                return page;
            }
            assert!(Instant::now() < deadline, "{text:?} never came: {page}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

#[test]
fn follows_results_settings_notes_and_new_files() {
    let preview = Preview::start();
    assert!(preview.address.ip().is_loopback());
    for (file, content, page, text) in [
        ("a.json", result("m", &[cell(0, 1, 1234.5)]), "/runs/a/", "1,234.5"),
        ("a.toml", "title = 'Own title'".into(), "/runs/a/", "Own title"),
        ("a.md", "A *note*.".into(), "/runs/a/", "<em>note</em>"),
        ("speedmatrix.toml", "site.title = 'Lab'".into(), "/", "Lab"),
        ("bench.log", crate::finding::table(900.5, 31.25), "/", "finch"),
        ("new/c.json", result("m", &[cell(0, 1, 77.5)]), "/runs/new--c/", "77.5"),
        (
            "own/speedmatrix.toml",
            "[[read]]\nfiles = '*.dat'\ndecode.total = '{tps}'\nparams.model = '{m}'".into(),
            "/",
            "matches no file",
        ),
        ("own/a.dat", "m,tps\nlark,42.5".into(), "/", "lark"),
        (
            "new/speedmatrix.toml",
            "[[read]]\nfiles = 'meta'\nparams.machine = '{box}'".into(),
            "/",
            "new/speedmatrix.toml",
        ),
        ("new/meta", r#"{"box": "Sparkle"}"#.into(), "/runs/new--c/", "Sparkle"),
    ] {
        let build = preview.get("/.preview/build").body;
        assert!(preview.get("/").body.contains("data-build="));
        preview.project.write(&format!("results/{file}"), content);
        preview.page_once_it_has(page, text);
        assert_ne!(preview.get("/.preview/build").body, build);
    }
    assert!(!preview.project.path("site").exists());
}

#[test]
fn shows_the_error_of_a_half_written_file_and_recovers() {
    let preview = Preview::start();
    let whole = result("m", &[cell(0, 1, 88.5)]);
    for (file, half, whole, text) in [
        ("a.json", &whole[..70], whole.as_str(), "88.5"),
        ("speedmatrix.toml", "title = '<b>", "title = 'Mended'", "Mended"),
    ] {
        preview.project.write(&format!("results/{file}"), half);
        assert!(preview.page_once_it_has("/runs/a/", &format!("{file}: ")).contains("reload.js"));
        assert!(preview.page_once_it_has("/runs/other/", "Mend the damage below").contains(file));
        preview.project.write(&format!("results/{file}"), whole);
        assert!(!preview.page_once_it_has("/runs/a/", text).contains("preview-errors"));
    }
}

#[test]
fn the_open_page_lists_warnings_and_skipped_files() {
    let preview = Preview::start();
    preview.project.write("results/a.toml", "titel = 'A typo'").write("results/other.json", r#"{"name": "x"}"#);
    preview.page_once_it_has("/", "titel");
    let page = Page::parse(&preview.page_once_it_has("/runs/b/", "other.json"));
    assert_eq!(page.texts("aside summary"), ["1 warning", "1 skipped file"]);
    assert!(page.text("#preview-warnings").contains("a.toml") && !page.has("#preview-errors"));
}

#[test]
fn the_last_run_goes_from_the_page_when_its_file_is_deleted() {
    let preview = Preview::start();
    for file in ["results/a.json", "results/b.json"] {
        std::fs::remove_file(preview.project.path(file)).unwrap();
    }
    for path in ["/", "/runs/b/"] {
        let page = preview.page_once_it_has(path, "holds no run");
        assert!(!page.contains("61.5") && page.contains("reload.js"), "{page}");
    }
    preview.project.write("results/c.json", result("m", &[cell(0, 1, 71.5)]));
    preview.page_once_it_has("/", "71.5");
}

#[test]
fn serves_the_site_and_nothing_else() {
    let preview = Preview::start();
    assert!(preview.get("/runs/a/matrix.svg").head.contains("image/svg+xml"));
    assert!(preview.get("/runs/a?theme=dark").head.contains("location: /runs/a/?theme=dark"));
    for path in
        ["/../private.txt", "/%2e%2e/private.txt", "/runs/..%2f..%2fprivate.txt", "/..\\private.txt", "/results/a.json"]
    {
        assert_eq!(preview.get(path).status, 404, "{path}");
    }
    assert_eq!(get(preview.address, "/", "example.org").status, 403);
}

#[test]
fn a_build_has_no_reload_script() {
    let preview = Preview::start();
    preview.project.run(&["build"]).exits(0);
    assert!(preview.project.files("site").values().all(|bytes| !String::from_utf8_lossy(bytes).contains(".preview/")));
}

#[test]
fn a_missing_folder_or_a_busy_port_is_refused_with_the_remedy() {
    let preview = Preview::start();
    preview.project.run(&["serve", "--port", &preview.address.port().to_string()]).exits(2).says("--port");
    preview.project.run(&["serve", "gone", "--port", "0"]).exits(2).says("gone: no such file or folder");
}

#[test]
fn a_missing_page_links_to_the_preview_and_not_to_the_public_site() {
    let preview = Preview::start();
    preview.project.write("results/speedmatrix.toml", "[site]\ntitle = 'Lab'\nbase_url = 'https://example.org/speed/'");
    let page = preview.page_once_it_has("/runs/gone/", "Lab has no page");
    assert!(page.contains("href=\"/\"") && !page.contains("example.org"), "{page}");
}
