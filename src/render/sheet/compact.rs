//! A sheet as short as a person would type it.

use super::{Sheet, Tone};

impl Sheet {
    pub fn compact_if(self, is_wanted: bool) -> Self {
        if is_wanted { self.compact() } else { self }
    }

    /// Figures only, and the cautions as one line. A mark stays where it is a status or a verdict.
    fn compact(mut self) -> Self {
        for tile in self.tables.iter_mut().flat_map(|table| &mut table.rows).flat_map(|row| &mut row.tiles) {
            tile.sub.clear();
            if matches!(tile.tone, Tone::Heat(_)) {
                tile.mark.clear();
            }
        }
        if let [only] = self.tables.as_mut_slice() {
            let columns = Some(only.column_axis.to_lowercase()).filter(|axis| !axis.is_empty());
            let columns = columns.map_or(String::new(), |axis| format!("columns: {axis}"));
            let parts = [self.subtitle, std::mem::take(&mut only.heading), std::mem::take(&mut only.caption), columns];
            self.subtitle = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ");
        }
        let cautions = self.notes.into_iter().filter(|note| note.is_caution).reduce(|mut line, next| {
            line.text += &format!(" {}: {}", next.term, next.text);
            line
        });
        Self { charts: Vec::new(), notes: cautions.into_iter().collect(), is_compact: true, ..self }
    }
}
