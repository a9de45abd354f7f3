//! Small helpers for the names and values of fields.

/// Whether `word` is one of the words in `list`.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// `16.0` and `16` are one setting.
pub fn whole(value: &str) -> &str {
    value.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok()).unwrap_or(value)
}

/// People who type a table write such a mark for "as in the row above".
pub fn fill_dittos(cells: &mut [String], above: &[String]) {
    const MARKS: [&str; 9] = ["\"", "''", "“", "”", "„", "〃", "-\"-", "ditto", "同上"];
    for (cell, above) in cells.iter_mut().zip(above) {
        if MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark)) {
            cell.clone_from(above);
        }
    }
}
