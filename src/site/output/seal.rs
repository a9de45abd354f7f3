//! Proof that a folder's files need not be made again.
//!
//! A seal says that this very program, given these inputs, made exactly these bytes. That stays true whatever happens
//! later, so a seal can go unused, but cannot keep a stale page.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

/// A fingerprint of the program's source, and of all that a folder's files are made from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Recipe(u64);

impl Recipe {
    pub fn of(inputs: impl Hash) -> Self {
        Self(digest((env!("SPEEDMATRIX_SOURCE"), inputs)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seal {
    pub recipe: Recipe,
    files: u64,
}

impl Seal {
    const PREFIX: &str = "# made: ";

    /// The order of the files does not matter.
    pub fn of(recipe: Recipe, files: &[impl Hash + Ord]) -> Self {
        let mut files = Vec::from_iter(files);
        files.sort_unstable();
        Self { recipe, files: digest(files) }
    }

    pub fn from_line(line: &str) -> Option<Self> {
        let (recipe, files) = line.strip_prefix(Self::PREFIX)?.split_once(' ')?;
        let number = |digits| u64::from_str_radix(digits, 16).ok();
        Some(Self { recipe: Recipe(number(recipe)?), files: number(files)? })
    }

    pub fn line(&self) -> String {
        format!("{}{:016x} {:016x}\n", Self::PREFIX, self.recipe.0, self.files)
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}
