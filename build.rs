//! Gives the program a fingerprint of its own source, so that it never keeps a page that another version made.

use std::{fs, io};

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    for root in ["src", "templates", "assets", "askama.toml", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={root}");
        for entry in WalkDir::new(root).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(&fs::read(entry.path())?);
            }
        }
    }
    println!("cargo::rustc-env=SPEEDMATRIX_SOURCE={:016x}", hasher.digest());
    Ok(())
}
