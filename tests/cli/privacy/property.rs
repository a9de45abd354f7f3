//! No figure of a draft, a comment or an ignored file reaches the site, whatever copies the folder holds.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Bench, git, table_of};
use crate::support::Project;

const FOLDERS: [&str; 4] = ["", "a/", "logs/old/", "z/"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Json,
    Log,
    Readme,
    Csv,
    OneRow,
    /// In one table with a public test.
    Mixed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Hiding {
    DraftFile,
    DraftFolder,
    DraftThatGitIgnores,
    Comment,
    Git,
    Setting,
}

const WHOLE_FORMS: [Form; 4] = [Form::Json, Form::Log, Form::Readme, Form::Csv];
const FORMS: [Form; 6] = [Form::Json, Form::Log, Form::Readme, Form::Csv, Form::OneRow, Form::Mixed];
const HIDINGS: [Hiding; 6] = [
    Hiding::DraftFile,
    Hiding::DraftFolder,
    Hiding::DraftThatGitIgnores,
    Hiding::Comment,
    Hiding::Git,
    Hiding::Setting,
];

/// The extension and the content.
fn written(bench: Bench, form: Form, public: Bench) -> (&'static str, String) {
    match form {
        Form::Json => ("json", bench.json()),
        Form::Log => ("log", format!("loading the model\n{}\nbuild: 5e6f7a8b (8100)\n", bench.table())),
        Form::Readme => ("md", format!("# Speeds\n\nAs measured:\n\n{}", bench.table())),
        Form::Csv => ("csv", bench.csv()),
        Form::OneRow => ("txt", table_of(&bench.rows()[1..])),
        Form::Mixed => ("md", table_of(&[public.rows(), bench.rows()].concat())),
    }
}

/// A copy of a draft lies in the open. Comments and ignored files say nothing of their copies, so each is hidden itself.
fn hide(project: &Project, stem: &str, hiding: Hiding, is_copy: bool, (extension, content): (&str, String)) {
    let (file, content) = match hiding {
        Hiding::Comment => (format!("{stem}.md"), format!("# Later\n\n<!-- not yet\n\n{content}\n-->\n")),
        Hiding::Git => (format!("{stem}-local.{extension}"), content),
        Hiding::Setting => (format!("{stem}/scratch/a.{extension}"), content),
        _ if is_copy => (format!("{stem}.{extension}"), content),
        Hiding::DraftFolder => {
            project.write(&format!("{stem}/speedmatrix.toml"), "draft = true");
            (format!("{stem}/a.{extension}"), content)
        }
        Hiding::DraftFile | Hiding::DraftThatGitIgnores => {
            let stem = if hiding == Hiding::DraftFile { stem.into() } else { format!("{stem}-local") };
            project.write(&format!("{stem}.toml"), "draft = true");
            (format!("{stem}.{extension}"), content)
        }
    };
    project.write(&file, content);
}

prop_compose! {
    /// Each has a range of speeds of its own.
    fn bench(model: &'static str, range: f64)(prefill in 0..9_000_000, decode in 0..900_000) -> Bench {
        let speed = |start: f64, rest: i32| (start * 1e4 + f64::from(rest)) / 1e4;
        Bench { model, prefill: speed(range * 1000.0, prefill), decode: speed(range * 100.0, decode) }
    }
}

fn places() -> impl Strategy<Value = Vec<(&'static str, Form)>> {
    vec((select(&FOLDERS[..]), select(&FORMS[..])), 0..5)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 64, max_shrink_iters: 40, failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_hidden_figure_reaches_the_site(
        public in bench("wren", 2.0), public_copies in places(),
        hidden in (bench("heron", 4.0), bench("ibis", 7.0)),
        ways in proptest::array::uniform2((select(&HIDINGS[..]), select(&FOLDERS[..]), select(&WHOLE_FORMS[..]), places())),
    ) {
        let project = Project::new();
        git(&project, &["init", "--quiet"]);
        project.write(".gitignore", "*-local.*").write("results/speedmatrix.toml", "ignore = ['scratch/']");
        project.write("results/m.json", public.json());
        for (index, (folder, form)) in public_copies.into_iter().enumerate() {
            let (extension, content) = written(public, form, public);
            project.write(&format!("results/{folder}public-{index}.{extension}"), content);
        }
        for (bench, (hiding, folder, form, copies)) in [hidden.0, hidden.1].into_iter().zip(ways) {
            hide(&project, &format!("results/{folder}{}-m", bench.model), hiding, false, written(bench, form, public));
            for ((folder, form), letter) in copies.into_iter().zip(['a', 'z', 'b', 'y']) {
                let stem = format!("results/{folder}{}-{letter}", bench.model);
                hide(&project, &stem, hiding, true, written(bench, form, public));
            }
        }
        project.run(&["build"]).exits(0);
        prop_assert!(public.is_on(&project));
        prop_assert!(!hidden.0.is_on(&project) && !hidden.1.is_on(&project));
    }
}
