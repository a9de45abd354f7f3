//! What must not reach the site. Each test builds one, and searches all of its files.

mod drafts;
mod git;
mod photos;
mod property;
mod text;

use std::process::Command;

use serde_json::json;

use crate::support::{Output, Project};

/// One test of llama-bench, which can be written in each form that people keep it in.
#[derive(Debug, Clone, Copy)]
struct Bench {
    model: &'static str,
    prefill: f64,
    decode: f64,
}

const PUBLIC: Bench = Bench { model: "wren", prefill: 4012.3457, decode: 120.1349 };
const SECRET: Bench = Bench { model: "heron", prefill: 9371.6418, decode: 773.2861 };

impl Bench {
    fn rows(self) -> [String; 2] {
        [("pp512", self.prefill, 3.17), ("tg128", self.decode, 0.26)].map(|(test, speed, deviation)| {
            format!("| {} 8B Q4_0 | 4.33 GiB | 8.03 B | CUDA | 99 | {test} | {speed:.2} ± {deviation} |\n", self.model)
        })
    }

    fn table(self) -> String {
        table_of(&self.rows())
    }

    fn json(self) -> String {
        let rows = [(512, 0, self.prefill, 3.1712), (0, 128, self.decode, 0.2589)].map(|(prompt, output, speed, deviation)| {
            json!({
                "build_commit": "5e6f7a8b", "build_number": 8100, "backends": "CUDA", "gpu_info": "Test GPU",
                "model_filename": format!("{}-8b-Q4_0.gguf", self.model), "model_type": format!("{} 8B Q4_0", self.model),
                "n_gpu_layers": 99, "n_prompt": prompt, "n_gen": output, "n_depth": 0, "avg_ts": speed,
                "stddev_ts": deviation, "avg_ns": (f64::from(prompt + output) / speed * 1e9) as u64,
            })
        });
        json!(rows).to_string()
    }

    /// As someone would type it into our CSV, with a name of their own.
    fn csv(self) -> String {
        let Self { model, prefill, decode } = self;
        format!(
            "model,phase,context_tokens,concurrency,total_tok_s\nMy {model},prefill,512,1,{prefill:.1}\n\
             My {model},decode,0,1,{decode:.1}\n"
        )
    }

    /// Whether any file of the site holds one of its figures, to one decimal or more.
    fn is_on(self, project: &Project) -> bool {
        let spellings = |speed: f64| [format!("{speed:.1}"), format!("{speed:.2}"), speed.to_string()];
        let site = project.files("site");
        // Pictures and scripts hold many numbers that are no figures.
        let texts = site.iter().filter(|(name, _)| [".json", ".csv", ".md"].iter().any(|end| name.ends_with(end)));
        let texts: String = texts.map(|(_, content)| String::from_utf8_lossy(content)).collect();
        [self.prefill, self.decode].into_iter().flat_map(spellings).any(|figure| texts.contains(&figure))
    }
}

fn table_of(rows: &[String]) -> String {
    format!("| model | size | params | backend | ngl | test | t/s |\n|---|--:|--:|---|--:|--:|--:|\n{}", rows.concat())
}

/// With one public result.
fn project() -> Project {
    let project = Project::new();
    project.write("results/public.log", PUBLIC.table());
    project
}

fn site_text(project: &Project) -> String {
    project
        .files("site")
        .iter()
        .map(|(name, content)| format!("{name}\n{}\n", String::from_utf8_lossy(content)))
        .collect()
}

#[track_caller]
fn git(project: &Project, args: &[&str]) {
    Output::of(Command::new("git").args(args).current_dir(project.path(""))).exits(0);
}
