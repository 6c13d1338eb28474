//! `.style/project.yaml`: the committed file that gives a project its id and lists its packages.

mod file;
mod listed;
mod pinned_codec;

use std::path::{Path, PathBuf};

pub use file::ProjectFile;
pub use listed::ListedPackage;
pub use pinned_codec::PinnedCodec;
use style_sys::disk;
use style_text::diagnostic::Code;

use crate::files;
use crate::scope::is_project_id;

/// From the project's root.
pub const FILE: &str = ".style/project.yaml";

const INVALID: Code = Code::ProjectFileInvalid;
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

pub fn path_in(root: &Path) -> PathBuf {
    root.join(FILE)
}

/// The nearest directory at or above `start` that has a project file.
pub fn enclosing(start: &Path) -> Option<&Path> {
    start.ancestors().find(|dir| path_in(dir).is_file())
}

/// Whether `root` is a checkout of this project. A hook asks, so the file is searched, not parsed.
pub fn has_id(root: &Path, id: &str) -> bool {
    ids_in(root).iter().any(|found| found == id)
}

/// What follows each `id` in the project's file. A merge conflict may leave two.
pub fn ids_in(root: &Path) -> Vec<String> {
    let Ok(file) = disk::open_regular(&path_in(root)) else { return Vec::new() };
    let mut bytes = Vec::new();
    files::read_small(&file, MAX_SEARCHED_BYTES, &mut bytes).ok();
    ids_in_text(&String::from_utf8_lossy(&bytes))
}

fn ids_in_text(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let pairs = words.windows(2).filter(|pair| pair[0] == "id" && is_project_id(pair[1]));
    pairs.map(|pair| pair[1].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_in_any_layout_but_not_in_a_comment() {
        for (text, ids) in [
            (include_str!("../../samples/project.yaml"), "1efd82bc1cbb6aa0"),
            (r#"{"id": "a-1"}"#, "a-1"),
            ("id:\r\n  'a'", "a"),
            ("<<<<<<< ours\nid: a\n=======\nid: b\n>>>>>>> theirs", "a b"),
            ("  # id: a\nvalid: b", ""),
        ] {
            assert_eq!(ids_in_text(text).join(" "), ids);
        }
    }
}
