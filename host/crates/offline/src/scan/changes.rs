//! The files of a work tree that differ from a commit, as git tells them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use style_sys::git::{self, Checkout, GitError};

use super::content::{self, FileContent};
use super::error::{ScanError, UnreadableFile};
use super::request::{Candidate, Changed};
use super::walk::{is_regular_file, paths_in_listing};

pub(super) struct Changes {
    top: PathBuf,
    /// `None` before the first commit.
    commit: Option<String>,
    added_only: bool,
}

impl Changes {
    pub(super) fn find(start: &Path, changed: &Changed) -> Result<Self, ScanError> {
        let Some(Checkout { top, .. }) = Checkout::around(start) else {
            return Err(ScanError::not_in_repository(start));
        };
        let commit = match changed.base {
            Some(base) => Some(
                run_git(&top, &["merge-base", "--end-of-options", base, "HEAD"])
                    .map_err(|error| ScanError::bad_base(base, &error))?,
            ),
            None => run_git(&top, &["rev-parse", "--verify", "HEAD"]).ok(),
        };
        let commit = commit.map(|id| String::from_utf8_lossy(&id).trim().to_owned());
        tracing::debug!(commit, "comparing a work tree");
        Ok(Self { top, commit, added_only: changed.added_only })
    }

    /// Staged or not, and those that git neither tracks nor ignores.
    pub(super) fn files_under(&self, start: &Path) -> Result<Vec<Candidate>, ScanError> {
        let mut files = self.new_files()?;
        if let Some(commit) = &self.commit {
            files.extend(self.files_differing_from(commit)?);
        }
        let mut nested_files = Vec::new();
        for file in &files {
            if is_nested_work_tree(&file.path, start) {
                // A submodule or nested repository is compared with its own HEAD.
                let changed = Changed { base: None, added_only: self.added_only };
                nested_files.extend(Self::find(&file.path, &changed)?.files_under(start)?);
            }
        }
        files.extend(nested_files);
        files.retain(|file| file.path.starts_with(start) && is_regular_file(&file.path));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }

    /// The file as the commit has it. `path` is absolute.
    pub(super) fn text_before(&self, path: &Path) -> Result<String, UnreadableFile> {
        let (top, commit) = match Checkout::around(path) {
            Some(nested) if nested.top != self.top => (nested.top, "HEAD"),
            _ => (self.top.clone(), self.commit.as_deref().unwrap_or("HEAD")),
        };
        let mut object = OsString::from(format!("{commit}:"));
        object.push(path.strip_prefix(&top)?);
        let blob = git::output(git_in(&top)?.args(["cat-file", "blob"]).arg(object), b"")?;
        match content::decode(blob) {
            FileContent::Text(text) => Ok(text),
            FileContent::Binary => Ok(String::new()),
        }
    }

    /// The untracked files, and before the first commit the staged ones too.
    fn new_files(&self) -> Result<Vec<Candidate>, GitError> {
        let selection = if self.commit.is_some() { "--others" } else { "-co" };
        let listing = run_git(&self.top, &["ls-files", "-z", "--exclude-standard", selection])?;
        Ok(paths_in_listing(&listing).map(|path| self.added(path)).collect())
    }

    fn files_differing_from(&self, commit: &str) -> Result<Vec<Candidate>, GitError> {
        let arguments = [
            "diff",
            "-z",
            "--name-status",
            "--find-renames",
            "--ignore-submodules=none",
            commit,
            "--",
        ];
        Ok(self.files_in_diff(&run_git(&self.top, &arguments)?))
    }

    /// Each status is followed by a path, and that of a rename by the old path and the new.
    fn files_in_diff(&self, listing: &[u8]) -> Vec<Candidate> {
        let mut files = Vec::new();
        let mut fields = paths_in_listing(listing);
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            files.push(match status.as_os_str().as_bytes().first() {
                Some(b'R') => self.edited(path, fields.next().unwrap_or(path)),
                Some(b'M') => self.edited(path, path),
                _ => self.added(path),
            });
        }
        files
    }

    fn added(&self, path: &Path) -> Candidate {
        Candidate::newly_written(self.top.join(path))
    }

    fn edited(&self, old_path: &Path, path: &Path) -> Candidate {
        if !self.added_only {
            return self.added(path);
        }
        Candidate { path: self.top.join(path), edited_from: Some(self.top.join(old_path)) }
    }
}

/// Whether git has listed a repository that may hold files under `start`.
fn is_nested_work_tree(path: &Path, start: &Path) -> bool {
    (path.starts_with(start) || start.starts_with(path))
        // With a slash at its end, the path would lead through the link.
        && !path.components().as_path().is_symlink()
        && git::is_work_tree_top(path)
}

fn git_in(top: &Path) -> Result<Command, GitError> {
    let mut command = git::command()?;
    command.current_dir(top).env("GIT_OPTIONAL_LOCKS", "0");
    Ok(command)
}

fn run_git(top: &Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    git::output(git_in(top)?.args(arguments), b"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_modified_or_renamed_file_counts_as_edited_only_if_added_lines_are_asked_for() {
        let listing = b"M\0same\0R090\0old\0new\0A\0added\0";
        for (added_only, origins) in
            [(true, [Some("/top/same"), Some("/top/old"), None]), (false, [None; 3])]
        {
            let changes = Changes { top: "/top".into(), commit: None, added_only };
            let files = changes.files_in_diff(listing);
            let paths = Vec::from_iter(files.iter().map(|file| file.path.as_path()));
            assert_eq!(paths, ["/top/same", "/top/new", "/top/added"].map(Path::new));
            for (file, origin) in files.iter().zip(origins) {
                assert_eq!(file.edited_from.as_deref(), origin.map(Path::new));
            }
        }
    }
}
