//! Data flows one way through the modules.

use crate::support::files_under;

const ROWS: [&[&str]; 8] = [
    &["model", "disk"],
    &["formats", "analysis", "runner"],
    &["catalog"],
    &["sweep"],
    &["render"],
    &["site", "embed"],
    &["publish", "preview", "check"],
    &["cli", "api"],
];

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let row_of = |module: &str| ROWS.iter().position(|row| row.contains(&module));
    for (file, source) in files_under(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref()) {
        let module = file.split(['/', '.']).next().unwrap();
        if matches!(module, "lib" | "main") {
            continue;
        }
        let own_row = row_of(module).unwrap_or_else(|| panic!("{module} has no row"));
        for import in String::from_utf8(source).unwrap().split("crate::").skip(1) {
            let used = import.split(|c: char| !c.is_ascii_lowercase()).next().unwrap();
            assert!(used == module || row_of(used).is_some_and(|row| row < own_row), "{file} uses crate::{used}");
        }
    }
}
