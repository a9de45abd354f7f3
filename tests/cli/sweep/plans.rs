//! Plans that are refused before anything starts, and the dry run.

use super::{Lab, assert_has};

#[test]
fn a_plan_that_cannot_run_is_refused_with_the_place_and_the_remedy() {
    let many = format!("{:?}", Vec::from_iter(0..101));
    let too_many = format!("command = 'sh bench.sh {{a}} {{b}}'\n[vary]\na = {many}\nb = {many}");
    let cases = [
        (
            "command = 'sh bench.sh'\nrepeats = 3",
            "plan.toml: line 2: `repeats` is an unknown key. Did you mean `repeat`?",
        ),
        ("command = 'sh bench.sh {ub}'\n[vary]\nn_ub = [1]", "`n_ub` under [vary] is unused. Write {n_ub}"),
        ("command = 'llama-bnech'", "`command`: there is no program llama-bnech"),
        ("command = '{p} bench.sh'\n[vary]\np = ['sh', './bench.sh']", "there is no program ./bench.sh"),
        ("command = 'sh bench.sh'\nstop = 'dokcer rm'", "`stop`: there is no program dokcer"),
        (&too_many, "more than 10,000 settings to try. List fewer values, or add a `goal`"),
        ("command = 'sh bench.sh | tee log'", "line 1: `command` has `|`, but no shell runs it"),
        ("command = 'sh \"bench.sh'", "has a quote that is not closed"),
        ("command = 'sh bench.sh", "line 1: "),
        ("", "there is nothing to run"),
        ("serve = 'sh server.sh'", "Write {port} in `serve`, or add `url`"),
        ("serve = 'sh server.sh {port}'\n[run]\ncontext = [0]", "[run]: unexpected argument '--context'"),
        ("serve = 'sh server.sh {port}'\n[run]\nconcurrency = [0]", "expected from 1 to 16384 requests"),
        ("serve = 'sh server.sh {port}'\ngoal = { context = 1 }\n[run]\ncontexts = [0]", "`goal` names no cell"),
        ("serve = 'sh server.sh {port}'\ngoal = {}\n[run]\nconcurrency = [1, 4]", "`goal` fits several cells"),
        ("command = 'sh bench.sh'\n[run]\ncontexts = [0]", "line 3: `contexts` is for our runner"),
        ("command = 'sh bench.sh'\ngoal = { metric = 'totl' }", "did you mean `total`?"),
        ("command = 'sh bench.sh'\nrepeat = 0", "`repeat` must be a whole number from 1 to 100"),
        ("command = 'sh bench.sh'\ntimeout = 1e300", "`timeout` must be a number of seconds"),
        ("command = 'sh bench.sh {a}'\n[vary]\na = []", "line 3: `a` has no value to try"),
        ("command = 'sh bench.sh {a}'\n[vary]\na = ['', '-x']", "has an empty value. Give the values names"),
        ("command = 'sh bench.sh {a}'\n[vary]\na = { glob = '*.gguf' }", "`glob` matches no file"),
        ("command = 'sh bench.sh {context}'\n[vary]\ncontext = [1]", "Call it `test` if it chooses the cells"),
        ("command = 'sh bench.sh {a}'\nexclude = [{ b = 1 }]\n[vary]\na = [1]", "[vary] has no key `b`"),
        ("command = 'sh bench.sh {a}'\nexclude = [{ a = 2 }]\n[vary]\na = [1]", "a value that [vary] does not list"),
        ("command = 'sh bench.sh {a}'\nexclude = [{ a = 1 }]\n[vary]\na = [1]", "leaves no setting to try"),
    ];
    let lab = Lab::new("");
    for (plan, message) in cases {
        lab.0.write("plan.toml", plan);
        lab.sweep(&[]).exits(2).says(message);
        assert!(!lab.0.path("results").exists() && !lab.0.path("calls").exists(), "{plan}");
    }
}

#[test]
fn a_dry_run_lists_the_commands_and_starts_nothing() {
    let lab = Lab::new(
        "\u{feff}name = 'My tuning'\r\nrepeat = 3\r\nexclude = [{ fa = 'off', cache = 'q8' }]\r\n\
         serve = '''GPU=0 sh server.sh \\\r\n  -fa {fa} {cache} --util {util} --port {port}'''\r\n\
         [vary]\r\nfa = ['on', 'off']\r\ncache = { f16 = '', q8 = '-ctk q8_0' }\r\nutil = 0.90\r\n\
         [run]\r\ncontexts = [0, '8k']\r\nskip_prefill = true\r\ndistinct_prompts = false\r\n",
    );
    let listed = lab.sweep(&["--dry-run"]).exits(0).stdout;
    assert_has(
        &listed,
        "fa=on cache=q8 util=0.90\n  GPU=0 sh server.sh -fa on -ctk q8_0 --util 0.90 --port 8080\n  \
         speedmatrix run --url http://127.0.0.1:8080 --contexts '0,8k' --skip-prefill --out result.json\nfa=off cache=f16",
    );
    assert_has(&listed, "3 settings in 3 rounds: 9 launches to do, into results/my-tuning.");
    assert!(!lab.0.path("results").exists() && !lab.0.path("launches").exists());
}

#[test]
fn a_goal_allows_more_settings_than_could_be_tried() {
    let many = format!("{:?}", Vec::from_iter(0..101));
    let lab = Lab::new(&format!("command = 'sh bench.sh {{a}} {{b}}'\ngoal = {{}}\n[vary]\na = {many}\nb = {many}"));
    assert_has(&lab.sweep(&["--dry-run"]).exits(0).stdout, "The search begins with these 201 settings");
}
