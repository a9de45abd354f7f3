//! Whatever stops a build, each file is whole, the user's files stay, and the next build repairs the site.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use super::project_of;
use crate::support::Project;

type Files = BTreeMap<String, Vec<u8>>;

fn many_runs() -> Project {
    let names: Vec<String> = (0..40).map(|number| format!("run-{number:02}")).collect();
    let project = project_of(&names.iter().map(String::as_str).collect::<Vec<_>>());
    project.write("site/CNAME", "mine");
    project
}

fn clean_build(project: &Project) -> Files {
    let _ = fs::remove_dir_all(project.path("clean"));
    project.write("clean/CNAME", "mine").run(&["build", "--out", "clean"]).exits(0);
    project.files("clean")
}

#[track_caller]
fn assert_each_file_is_from(project: &Project, builds: &[&Files]) {
    for (name, content) in project.files("site").iter().filter(|(name, _)| !name.contains(".speedmatrix-")) {
        assert!(builds.iter().any(|build| build.get(name) == Some(content)), "{name} is not whole");
    }
}

#[track_caller]
fn assert_next_build_repairs(project: &Project) {
    project.run(&["build"]).exits(0);
    assert!(project.files("site") == clean_build(project));
}

#[test]
fn a_killed_build() {
    let project = many_runs();
    let mut builds = vec![clean_build(&project)];
    for (round, moment) in ["runs", "runs/run-05", "assets", "runs/run-30/data.csv"].into_iter().enumerate() {
        project.write("results/speedmatrix.toml", format!("[model]\nrevision = \"{round}\""));
        builds.push(clean_build(&project));
        let watched = project.path("site").join(moment);
        let state = || (watched.exists(), watched.metadata().and_then(|metadata| metadata.modified()).ok());
        let before = state();
        let mut build = project.command(&["build"]).stderr(Stdio::null()).spawn().unwrap();
        while state() == before && build.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        build.kill().unwrap();
        build.wait().unwrap();
        assert_each_file_is_from(&project, &builds.iter().collect::<Vec<_>>());
    }
    // Pages that only a killed build wrote must go as well.
    (0..35).for_each(|number| fs::remove_file(project.path(&format!("results/run-{number:02}.json"))).unwrap());
    assert_next_build_repairs(&project);
}

#[test]
fn two_builds_at_once() {
    let project = many_runs();
    project.write("few/only.json", project.read("results/run-00.json"));
    project.write("alone/CNAME", "mine").run(&["build", "few", "--out", "alone"]).exits(0);
    let builds = ["results", "few", "results"]
        .map(|results| project.command(&["build", results]).stderr(Stdio::null()).spawn().unwrap());
    for mut build in builds {
        assert!(build.wait().unwrap().success());
    }
    assert!([clean_build(&project), project.files("alone")].contains(&project.files("site")));
}

#[test]
fn a_list_of_files_that_points_outside_removes_nothing() {
    let project = project_of(&["a"]);
    project.write("precious.txt", "mine").write("site/.git/config", "mine");
    let absolute = project.path("precious.txt");
    project.write("site/.speedmatrix-files", format!("../precious.txt\n{}\n.git/config\n", absolute.display()));
    project.run(&["build"]).exits(0);
    assert_eq!((project.read("precious.txt"), project.read("site/.git/config")), ("mine".into(), "mine".into()));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;
    use crate::support::Output;

    /// A limit on file size makes writes fail part-way, as a full disk does.
    #[test]
    fn a_full_disk() {
        let project = many_runs();
        project.run(&["build"]).exits(0);
        let before = project.files("site");
        project
            .write("results/speedmatrix.toml", "[model]\nrevision = \"2\"")
            .write("results/new.json", project.read("results/run-00.json"));
        let mut limited = Command::new("sh");
        limited.args(["-c", "trap '' XFSZ; ulimit -f 18; exec \"$0\" build", env!("CARGO_BIN_EXE_speedmatrix")]);
        project.write("results/run-00.md", "A long note. ".repeat(3000));
        Output::of(limited.current_dir(project.path(""))).exits(2).says("free some space");
        assert_each_file_is_from(&project, &[&before, &clean_build(&project)]);
        assert_next_build_repairs(&project);
    }

    #[test]
    fn a_read_only_folder() {
        let project = many_runs();
        let set_mode =
            |path: &str, mode| fs::set_permissions(project.path(path), fs::Permissions::from_mode(mode)).unwrap();
        set_mode("", 0o755);
        set_mode("site", 0o555);
        let mut build = project.command(&["build"]);
        if rustix::process::geteuid().is_root() {
            // Root may write anywhere, and another user may not reach the binary where it is.
            let copied = Command::new("cp").arg(env!("CARGO_BIN_EXE_speedmatrix")).arg(project.path("binary")).status();
            assert!(copied.unwrap().success());
            build = Command::new(project.path("binary"));
            build.arg("build").current_dir(project.path("")).uid(65534).gid(65534);
        }
        Output::of(&mut build).exits(2).says("make it writable");
        assert_eq!(project.files("site").len(), 1);
        set_mode("site", 0o755);
        assert_next_build_repairs(&project);
    }

    #[test]
    fn links_that_lead_out_of_the_site_are_never_followed() {
        for link in ["runs", "runs/a", "assets", "runs/gone", "runs/a/index.html", ".speedmatrix-files"] {
            let project = project_of(&["a", "gone"]);
            project.run(&["build"]).exits(0);
            fs::remove_file(project.path("results/gone.json")).unwrap();
            project.write("outside/index.html", "mine").write("outside/gone/index.html", "mine");
            let (before, at) = (project.files("outside"), project.path("site").join(link));
            let target = project.path(if at.is_dir() { "outside" } else { "outside/index.html" });
            fs::remove_file(&at).or_else(|_| fs::remove_dir_all(&at)).unwrap();
            symlink(target, &at).unwrap();
            let can_go_on = matches!(link, "runs/gone" | "runs/a/index.html");
            project.run(&["build"]).exits(if can_go_on { 0 } else { 2 });
            assert!(project.files("outside") == before, "{link}");
        }
    }

    #[test]
    fn link_loops() {
        let project = project_of(&["deep/a"]);
        symlink("..", project.path("results/deep/up")).unwrap();
        symlink("circle", project.path("circle")).unwrap();
        project.run(&["build"]).says("Built 1 run");
        project.run(&["build", "--out", "circle"]).exits(2).says("circle");
    }
}
