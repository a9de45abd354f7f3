use super::{READ_USERS, USERS, columns, params, project, show};

const FIGURES: &str = "concurrency total_tok_s ttft_ms";

#[test]
fn rows_with_equal_parameters_are_one_run_and_only_named_fields_are_published() {
    let project = project(READ_USERS, &[("users.csv", &USERS.replace('\n', ",Plover\n"))]);
    assert_eq!(columns(&project.rows("results"), FIGURES), ["1 22.75", "1 59.25 117", "8 301.5 400"]);
    assert_eq!(project.rows("results/users.csv"), project.rows("results"));
    project.run(&["build", "--strict"]).exits(0).says("Built 2 runs");
    assert!(project.files("site").values().all(|file| !String::from_utf8_lossy(file).contains("Plover")));
}

#[test]
fn a_table_gives_the_same_however_a_spreadsheet_saved_it() {
    let expected = project(READ_USERS, &[("a.csv", USERS)]).rows("results");
    let german = USERS.replace(',', ";").replace('.', ",");
    let utf16 = USERS.replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for saved in [
        format!("sep=;\r\nOur speeds;;;\r\n;;;\r\n{}", german.replace('\n', "\r\n;;;\r\n")).into_bytes(),
        format!("\u{feff}{}", USERS.replace("model,users,tps", "Model, USERS, \"TPS\"").replace('\n', "\r")).into(),
        USERS.replace("wren,8", "wren\u{a0},8").into(),
        [&[0xff, 0xfe], &utf16[..]].concat(),
        [b"Gr\xf6\xdfe\n", USERS.replace("0.4", "0.4 s").replace("59.25", "59.25 tok/s").as_bytes()].concat(),
        USERS.replace("lark", "model,users,tps,wait\nlark").replace("22.75,", "22.75,n/a\nMeasured at night").into(),
    ] {
        assert_eq!(project(READ_USERS, &[]).write("results/a.csv", &saved).rows("results"), expected);
    }
    let summed = project(READ_USERS, &[("a.csv", &format!("{USERS}Average,,127.8,\n"))]);
    assert_eq!(show(&summed).exits(0).says("line 5: left out").rows(), expected);
}

#[test]
fn json_rows_lie_in_lists_lines_or_objects_and_see_what_is_around_them() {
    let shapes = [
        ("", r#"[{"m":"wren","n":1,"tps":50.5},{"m":"wren","n":4,"tps":"160"}]"#, "{m}", "{n}", "{tps}"),
        (
            "",
            "{\"m\":\"wren\",\"n\":1,\"s\":{\"p5.0\":[50.5]}}\n{\"m\":\"wren\",\"n\":4,\"s\":{\"p5.0\":[160]}}",
            "{m}",
            "{n}",
            "{s.p5.0.0}",
        ),
        (
            "a.b",
            r#"{"c":{"m":"wren"},"a":[{"n":1,"b":[{"tps":50.5}]},{"n":4,"b":[{"tps":160},{"tps":NaN}]}]}"#,
            "{c.m}",
            "{n}",
            "{tps}",
        ),
        ("by", r#"{"by":{"m":"wren","1":{"tps":50.5},"4":{"tps":160},"8":{"tps":null}}}"#, "{m}", "{@key}", "{tps}"),
        ("*.speeds", r#"{"wren":{"speeds":{"1":50.5,"4":160}}}"#, "{@key1}", "{@key}", "{@value}"),
        ("*", r#"{"wren":[{"n":1,"tps":50.5},{"n":4,"tps":160}]}"#, "{@key}", "{n}", "{tps}"),
    ];
    for (each, content, model, load, total) in shapes {
        let each = if each.is_empty() { String::new() } else { format!("each = '{each}'") };
        let settings = format!(
            "[[read]]\nfiles = 'a.dat'\n{each}\nparams.model = '{model}'\ndecode = {{ concurrency = '{load}', total = '{total}' }}"
        );
        let project = project(&settings, &[("a.dat", content)]);
        assert_eq!(columns(&project.rows("results"), "concurrency total_tok_s"), ["1 50.5", "4 160"], "{content}");
        assert_eq!(params(&project, "results", "model"), ["wren"]);
    }
}

#[test]
fn a_measurement_takes_units_counts_and_a_spread() {
    let settings = r#"[[read]]
        files = "a.csv"
        where = { ok = true, kind = ["a", "b"] }
        prefill = [{ context = "4k", tokens = 4096, time = "{us} us" }, { context = 512, total = "{pp}" }]
        [read.end_to_end]
        rate = "{rate}"
        total = "{tps}"
        stddev = "{sd}"
        samples = 3
        failed = "{bad}"
        acceptance = "{share} fraction""#;
    let table = "ok,kind,us,pp,rate,tps,sd,bad,share\nTRUE,a,2000000,900.5 ± 4.5,0.5,70,1.5,0,0.857\n\
                 True,B,,,2,200,,3,40%\ntrue,a,,,4,0,,,\nfalse,a,1,1,8,1,,,\ntrue,c,1,1,9,1,,,\n";
    let rows = project(settings, &[("a.csv", table)]).rows("results");
    assert_eq!(
        columns(&rows, "phase status total_tok_s total_stddev acceptance_percent"),
        [
            "end_to_end failed",
            "end_to_end partial 200  40",
            "end_to_end valid 70 1.5 85.7",
            "prefill valid 2048",
            "prefill valid 900.5 4.5"
        ]
    );
}

#[test]
fn rows_of_one_cell_are_repeats_only_on_request_and_a_later_day_is_a_new_run() {
    let table = "model,users,tps,wait,flash,day\nwren,1,50.5,,on,13/2/2026\n\nwren,1,60.5,,off,13/2/2026\n";
    let said = "a.csv: line 4: has the same setup and cell as line 2. They differ in `flash`.";
    show(&project(READ_USERS, &[("a.csv", table)])).exits(2).says(said).says("repeats = true");
    let repeats = project(&format!("{READ_USERS}repeats = true"), &[("a.csv", table)]);
    repeats.run(&["build"]).exits(0).says("Built 1 run ");
    assert!(repeats.run(&["show", "results"]).stdout.contains("55.5"));

    let dated = READ_USERS.replace(r#""{model}""#, r#""{model}", date = "{day}""#);
    project(&dated, &[("a.csv", &table.replace("off,13/2", "off,1/3"))]).run(&["build"]).exits(0).says("Built 2 runs");
}

#[test]
fn a_long_table_is_read_by_several_mappings_with_the_timestamps_of_scripts() {
    let table = "stat,Test Name,at,value\nmean,pp,20260213_101911,900.5\nmax,pp,,999\nmean,tg,1770977951.5,41.5\n";
    let mapping = |test, phase| {
        format!(
            "[[read]]\nfiles = 'a.csv'\nwhere = {{ stat = 'mean', test_name = '{test}' }}\nparams.date = '{{at}}'\n{phase}.total = '{{value}}'\n"
        )
    };
    let project = project(&(mapping("pp", "prefill") + &mapping("tg", "decode")), &[("a.csv", table)]);
    assert_eq!(columns(&project.rows("results"), "phase total_tok_s"), ["decode 41.5", "prefill 900.5"]);
    assert_eq!(project.run(&["show", "results", "--format", "json"]).json()["date"], "2026-02-13T10:19:11");
}

#[test]
fn files_of_one_sweep_merge_and_one_of_them_may_lack_a_field() {
    let settings = "[[read]]\nfiles = 'own/'\nend_to_end = { concurrency = '{n}', total = '{tps}', power = '{w}' }";
    let files = [
        ("own/q_c1.json", r#"{"n":1,"tps":50.5}"#),
        ("own/q_c8.json", r#"{"n":8,"tps":301,"w":250}"#),
        ("own/x.txt", ""),
    ];
    let project = project(settings, &files);
    project.run(&["build", "--strict"]).exits(0).says("Built 1 run ");
    assert_eq!(project.rows("results/own/q_c1.json").len(), 1);
}

#[test]
fn mapped_text_is_redacted_and_a_mapped_draft_holds_its_copies_back() {
    let settings = READ_USERS.replace(r#""{model}""#, r#""{model}", a = "{api_key}", b = "{url}""#);
    let table = "model,users,tps,wait,api_key,url\n/home/ann/wren,1,59.25,0.117,plumtree9,http://plover.lan:8000/v1\n";
    let project = project(&settings, &[("a.csv", table)]);
    assert_eq!(params(&project, "results", "model a b"), ["$HOME/wren <redacted> http://<host>:8000/v1"]);

    project.write("results/b.csv", table).write("results/a.toml", "draft = true");
    project.run(&["build"]).exits(2).says("b.csv: repeats figures of the draft results/a.csv");
}

#[test]
fn a_servers_log_is_read_only_when_a_rule_names_it() {
    let log = "slot print_timing: id  0 | task 0 | \n\
               prompt eval time =    1000.00 ms /   600 tokens (    1.67 ms per token,   600.00 tokens per second)\n       \
               eval time =    4000.00 ms /   200 tokens (   20.00 ms per token,    50.00 tokens per second)\n      \
               total time =    5000.00 ms /   800 tokens\n";
    show(&project("", &[("server.log", log)])).exits(2);
    let project =
        project("[[read]]\nfiles = '*.log'\ntool = 'llama-server'", &[("server.log", log), ("idle.log", "started")]);
    let rows = show(&project).exits(0).says("idle.log: holds no timing lines").rows();
    assert_eq!(columns(&rows, "phase total_tok_s per_request_tok_s"), ["decode  50", "prefill 600"]);
}

#[test]
fn a_row_without_a_speed_does_not_take_that_of_the_summary_around_it() {
    let settings = "[[read]]\nfiles = 'a.json'\neach = 'tests'\nparams = { model = '{model}' }\n\
                    decode = { context = 0, concurrency = '{users}', total = '{tps}' }";
    let file =
        r#"{"model": "wren", "tps": 175.5, "tests": [{"users": 1, "tps": 50.5}, {"users": 64, "error": "oom"}]}"#;
    let rows = show(&project(settings, &[("a.json", file)])).exits(0).rows();
    assert_eq!(columns(&rows, "concurrency total_tok_s"), ["1 50.5"]);
}

#[test]
fn merged_cells_do_not_pool_the_rows_of_two_cards_and_ditto_marks_fill_them() {
    let settings = "[[read]]\nfiles = 'a.csv'\nparams = { model = 'wren', gpu = '{card}' }\n\
                    decode = { context = 0, concurrency = '{users}', total = '{tps}' }";
    let table = |blank| format!("card,users,tps\nA100,1,50\n{blank},8,300\nH100,1,70\n{blank},16,900\n");
    show(&project(settings, &[("a.csv", &table(""))])).exits(2).says("line 5: in `card`, the cell is empty");
    assert_eq!(params(&project(settings, &[("a.csv", &table("〃"))]), "results", "gpu"), ["A100", "H100"]);
}
