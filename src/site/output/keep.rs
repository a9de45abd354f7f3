//! Keeps a folder that a build would only make again as it is.

use std::fs;
use std::io::Read;

use super::Output;
use super::manifest::Listed;
use super::seal::{Recipe, Seal};

/// A file of a run that is larger than this is made again rather than read.
const MOST_KEPT_BYTES: u64 = 64 << 20;

impl Output {
    /// Keeps the folder if it still holds what was made from this recipe, and says whether it does.
    pub fn keep(&self, folder: &str, recipe: Recipe) -> bool {
        let Some((kept, seal)) = self.still_sealed(folder, recipe) else { return false };
        let mut state = self.state();
        state.current.extend(kept);
        state.seals.push(seal);
        true
    }

    /// A check trusts no seal.
    fn still_sealed(&self, folder: &str, recipe: Recipe) -> Option<(Vec<Listed>, Seal)> {
        let seal =
            self.manifest.seal_of(recipe).filter(|_| !self.only_check && self.is_real(folder).unwrap_or(false))?;
        let mut content = Vec::with_capacity(1 << 16);
        let read = |path: &str| {
            content.clear();
            fs::File::open(self.root.join(path)).ok()?.take(MOST_KEPT_BYTES).read_to_end(&mut content).ok()?;
            Some(Listed::new(path.into(), &content))
        };
        let files: Vec<Listed> = self.manifest.files_in(folder).map(read).collect::<Option<_>>()?;
        (Seal::of(recipe, &files) == seal).then_some((files, seal))
    }
}

#[cfg(test)]
mod tests {
    use super::super::File;
    use super::*;
    use crate::catalog::Catalog;

    #[test]
    fn a_folder_is_kept_only_for_its_recipe_and_never_by_a_check() -> anyhow::Result<()> {
        let site = tempfile::tempdir()?;
        let first = Output::open(site.path(), false)?;
        first.put_made("runs/a", Recipe::of(1), &[File::new("index.html", "page")])?;
        first.finish(&Catalog::of_input(Vec::new()), &mut Vec::new())?;
        let keeps = |recipe: i32, only_check| {
            Output::open(site.path(), only_check).map(|output| output.keep("runs/a", Recipe::of(recipe)))
        };
        assert_eq!([keeps(1, false)?, keeps(2, false)?, keeps(1, true)?], [true, false, false]);
        Ok(())
    }
}
