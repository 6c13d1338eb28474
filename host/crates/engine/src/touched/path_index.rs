//! The paths of many touched files, in a form that is quick to search.

use std::cell::OnceCell;

use super::TouchedFile;
use super::name_list::NameList;

/// Positions are those of `TouchedFiles::files`.
#[derive(Default)]
pub(crate) struct PathIndex {
    /// Both spellings of each path.
    pub paths: NameList,
    /// Paths that stand for others, and so concern any rule.
    pub ranges: Vec<usize>,
    pub directories: Vec<usize>,
    /// For each of `directories`, all the names in it.
    pub contents: OnceCell<NameList>,
}

impl PathIndex {
    pub(crate) fn of(files: &[TouchedFile]) -> Self {
        let mut index = Self::default();
        for (at, file) in files.iter().enumerate() {
            index.paths.push(&format!("{}/{}", file.path.display(), file.real.display()));
            if file.has_range {
                index.ranges.push(at);
            } else if file.directory_to_list().is_some() {
                index.directories.push(at);
            }
        }
        index
    }
}
