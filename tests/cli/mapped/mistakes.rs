use super::{READ_USERS, USERS, project, show};

#[test]
fn a_mistake_in_a_mapping_has_its_place_and_its_remedy() {
    for (lines, place, remedy) in [
        ("decode = { ttft = '{wait}' }", "line 3, column 19: `read.decode.ttft` needs its unit", "s, ms, us or ns"),
        ("decode = { acceptance = '{x}' }", "`read.decode.acceptance` needs its unit", "% or fraction"),
        ("decode = { totl = '{tps}' }", "line 3, column 19", "did you mean `total`"),
        ("decode = { total = '{tps}', concurency = 1 }", "`read.decode.concurency`", "Did you mean `concurrency`"),
        ("decode = { total = 'tps' }", "`read.decode.total` must be", "one field in braces"),
        ("decode = { total = '{tps' }", "line 3, column 20", "{name}"),
        ("decode = { total = '{a}{b}' }", "line 3, column 20", "one field in braces"),
        ("decode = { 'total:p95' = '{a}' }", "`read.decode.total:p95`", "no such statistic"),
        ("decode = { cost = '{a}' }", "`read.decode.cost` is computed", "Remove it"),
        ("decode = { context = 0 }", "`read.decode` has no figure", "Add one"),
        ("decode = { time = '{a} s' }", "`read.decode` has `time`", "`tokens`"),
        ("decode = { ttft = '{a} s', tbt = '{b} s', stddev = '{c} s' }", "`read.decode` has `stddev`", "`total`"),
        ("decode = '{tps}'", "`read.decode` must be a table", "decode = {"),
        ("decode.total = '{tps}'\nwere = { a = 1 }", "line 4, column 8: `read.were`", "Did you mean `where`"),
        ("decode.total = '{tps}'\nrepeats = 'often'", "`read.repeats`", "true or false"),
        ("decode.total = '{tps}'\nparams.context = 1", "cannot hold `context`", "into the measurement"),
        ("decode.total = '{tps}'\nmatch = ['model']", "`read.match`", "of their own"),
        ("params.score = '{tps}'\nmatch = ['model']", "`read.match` names `model`", "to `params`"),
        ("tool = 'vllm'", "`read.tool` must be", "llama-server"),
        ("tool = 'llama-server'\neach = 'x'", "`read.each` does not go with `tool`", "Remove it"),
        ("each = 'rows'", "line 1, column 1: this `[[read]]` reads nothing", "Add `prefill`"),
    ] {
        let project = project(&format!("[[read]]\nfiles = 'a.csv'\n{lines}"), &[("a.csv", USERS)]);
        show(&project).exits(2).says("speedmatrix.toml: line").says(place).says(remedy);
    }
    show(&project("[[read]]\ndecode.total = '{a}'", &[])).exits(2).says("names no file. Add `files");
}

#[test]
fn a_fault_in_a_table_has_its_line_and_its_field() {
    for (table, message) in [
        (USERS.replace("tps", "tps_mean"), "line 1: no row has the field `tps`. The nearest is `tps_mean`"),
        (USERS.replace("301.5", "fast"), "line 3: in `tps`, \"fast\" is not a number"),
        (USERS.replace("301.5", "301,5"), "line 3: the row has 5 cells and the header 4"),
        ("model;users;tps;wait\nwren;1;1.250;\n".into(), "line 2: in `tps`, \"1.250\" is ambiguous"),
        (USERS.replace("wren,8", ",8"), "line 3: in `model`, the cell is empty, as merged cells are"),
        (USERS.replace("wren,8", "\"wren,8"), "line 3: a quote is never closed"),
        (USERS.replace("22.75,\n", "22"), "line 4: a quote is never closed, or the row is cut off"),
        (USERS.replace("wait", "wait,TPS"), "line 1: the column `TPS` comes twice"),
        (format!("{USERS}<<<<<<< a\n=======\n>>>>>>> b\n"), "line 5, column 1: the file holds a git conflict"),
    ] {
        let project = project(READ_USERS, &[("a.csv", &table), ("b.csv", &USERS.replace('5', "6"))]);
        assert_eq!(show(&project).exits(1).says(&format!("a.csv: {message}")).rows().len(), 3);
    }
}

#[test]
fn a_fault_in_json_has_its_line_and_its_field() {
    let json = "{\"model\": \"wren\", \"results\": [\n{\"n\": 1, \"speed\": {\"tps\": 50}, \"hit\": 85}\n]}";
    for (lines, message) in [
        (
            "each = 'result'\ndecode.total = '{n}'",
            "line 1: has no `result`, which `each` names. Did you mean `results`?",
        ),
        ("each = 'results'\ndecode.total = '{tps}'", "line 2: no row has the field `tps`. The nearest is `speed.tps`"),
        (
            "each = 'results'\ndecode.total = '{n}'\nparams.model = '{modle}'",
            "no row has the field `modle`. The nearest is `model`",
        ),
        ("each = 'results'\ndecode.total = '{speed}'", "line 2: in `speed`, there is a list or an object"),
        (
            "each = 'results'\ndecode = { total = 1, cache-hit = '{hit} fraction' }",
            "line 2: in `hit`, the share would be 8500%",
        ),
        (
            "each = 'results'\ndecode.total = 1\nparams.gpu_count = '{model}'",
            "line 2: in `gpu_count`, the value must be a whole",
        ),
        (
            "each = 'results'\ndecode.total = 1\nwhere.model = 'lark'",
            "no row passes `where`; in line 2, `model` is \"wren\"",
        ),
    ] {
        show(&project(&format!("[[read]]\nfiles = 'a.json'\n{lines}"), &[("a.json", json)])).exits(2).says(message);
    }
    show(&project("[[read]]\nfiles = 'a.json'\ndecode.total = 1", &[("a.json", &json[..50])])).exits(2).says("cut off");
}

#[test]
fn a_mapping_that_matches_no_file_is_a_warning() {
    let project = project(&format!("{READ_USERS}{}", READ_USERS.replace("*.csv", "gone.tsv")), &[("a.csv", USERS)]);
    project.run(&["build", "--strict"]).exits(1).says("line 5, column 1: this `[[read]]` matches no file");
}
