//! What differs between two snapshots.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use style_text::vocabulary;

use super::{Repository, Result, SnapshotError, SnapshotId};

vocabulary! {
    pub enum ChangeKind {
        Added = "added",
        Modified = "modified",
        Deleted = "deleted",
    }
}

#[derive(Debug, Clone)]
pub struct FileChange {
    /// From the project's root.
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// Added and removed; `None` for a binary file.
    pub lines: Option<(usize, usize)>,
}

impl FileChange {
    pub fn name(&self) -> String {
        self.path.to_string_lossy().into()
    }

    /// From the fields of `git diff-tree -z --raw --numstat`.
    fn from_fields(status: &[u8], path: &[u8], counts: &[u8]) -> Self {
        let kind = match status.last() {
            Some(b'A') => ChangeKind::Added,
            Some(b'D') => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        let counts = String::from_utf8_lossy(counts);
        let mut numbers = counts.split('\t').map_while(|number| number.parse().ok());
        Self {
            path: OsStr::from_bytes(path).into(),
            kind,
            lines: numbers.next().zip(numbers.next()),
        }
    }
}

impl Repository {
    pub fn changes(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<FileChange>> {
        if from == to {
            return Ok(Vec::new());
        }
        let output = self.compare(from, to, &["-z", "--raw", "--numstat"])?;
        // Two fields for each file, then one with its counts.
        let fields: Vec<&[u8]> = output.split(|byte| *byte == 0).collect();
        let (described, counted) = fields.split_at(fields.len() / 3 * 2);
        let files = described.as_chunks().0.iter().zip(counted);
        Ok(files
            .map(|([status, path], counts)| FileChange::from_fields(status, path, counts))
            .collect())
    }

    pub fn unified_diff(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<u8>> {
        self.compare(from, to, &["--patch"])
    }

    fn compare(&self, from: &SnapshotId, to: &SnapshotId, options: &[&str]) -> Result<Vec<u8>> {
        self.diff_tree(from, to, options).map_err(|error| SnapshotError::Compare(error.into()))
    }

    fn diff_tree(&self, from: &SnapshotId, to: &SnapshotId, options: &[&str]) -> Result<Vec<u8>> {
        let (from, to) = (self.current_form(from)?, self.current_form(to)?);
        self.run(&[&["diff-tree", "-r", "--no-renames"], options, &[&from.0, &to.0]].concat(), b"")
    }
}
