//! The docs and the editor schema say what the binary does.

mod codes;
mod examples;
mod links;
mod schema;
mod tutorial;

use std::fs;
use std::path::PathBuf;

use crate::support::repo;

/// The text of each file below `dir` that has this extension.
fn texts_under(dir: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    let mut pending = vec![repo(dir)];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|own| own == extension) {
            let text = fs::read_to_string(&path).unwrap();
            found.push((path, text));
        }
    }
    found
}

fn pages() -> Vec<(PathBuf, String)> {
    ["README.md", "CONTRIBUTING.md", "docs"].map(|path| texts_under(path, "md")).concat()
}
