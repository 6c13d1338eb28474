//! The files of a work tree that differ from a commit, as git tells them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use style_sys::git;
use style_sys::git::Checkout;
use style_text::diagnostic::{Code, Diagnostic};

use super::content::Content;
use super::{Candidate, Changed, content};

pub(super) struct Changes {
    top: PathBuf,
    /// `None` before the first commit.
    commit: Option<String>,
    added_only: bool,
}

impl Changes {
    pub(super) fn find(start: &Path, changed: &Changed) -> Result<Self> {
        let Some(Checkout { top, .. }) = Checkout::around(start) else {
            let message =
                format!("--changed needs a git repository, and {} is in none", start.display());
            return Err(Diagnostic::error(Code::NotARepository, message).into());
        };
        let mut changes = Self { top, commit: None, added_only: changed.added_only };
        let commit = match changed.base {
            Some(base) => Some(
                changes.git(&["merge-base", "--end-of-options", base, "HEAD"]).map_err(|why| {
                    Diagnostic::error(
                        Code::BadBase,
                        format!("cannot find where HEAD left `{base}` ({why:#})"),
                    )
                    .help("fetch that branch, with its history if the clone is shallow")
                })?,
            ),
            None => changes.git(&["rev-parse", "--verify", "HEAD"]).ok(),
        };
        changes.commit = commit.map(|id| String::from_utf8_lossy(&id).trim().into());
        Ok(changes)
    }

    /// Staged or not, and those that git neither tracks nor ignores.
    pub(super) fn files_under(&self, start: &Path) -> Result<Vec<Candidate>> {
        let mut files = Vec::new();
        let mut add = |name: &Path, before: Option<&Path>| {
            let edited_from = before.filter(|_| self.added_only).map(|name| self.top.join(name));
            files.push(Candidate { path: self.top.join(name), edited_from });
        };
        let new = if self.commit.is_some() { "--others" } else { "-co" };
        names(&self.git(&["ls-files", "-z", "--exclude-standard", new])?)
            .for_each(|name| add(name, None));
        if let Some(commit) = &self.commit {
            let listing = self.git(&[
                "diff",
                "-z",
                "--name-status",
                "--find-renames",
                "--ignore-submodules=none",
                commit,
                "--",
            ])?;
            let mut fields = names(&listing);
            while let Some((status, name)) = fields.next().zip(fields.next()) {
                match status.as_os_str().as_bytes().first() {
                    Some(b'R') => add(fields.next().unwrap_or(name), Some(name)),
                    Some(b'M') => add(name, Some(name)),
                    _ => add(name, None),
                }
            }
        }
        let is_inner = |dir: &&PathBuf| {
            (dir.starts_with(start) || start.starts_with(dir))
                && !dir.components().as_path().is_symlink()
                && git::is_work_tree_top(dir)
        };
        let inner = Vec::from_iter(files.iter().map(|file| &file.path).filter(is_inner).cloned());
        for top in inner {
            // A submodule or nested repository is compared with its own HEAD.
            let changed = Changed { base: None, added_only: self.added_only };
            files.extend(Self::find(&top, &changed)?.files_under(start)?);
        }
        files.retain(|Candidate { path, .. }| {
            path.starts_with(start) && path.symlink_metadata().is_ok_and(|entry| entry.is_file())
        });
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }

    /// `path` is absolute.
    pub(super) fn text_before(&self, path: &Path) -> Result<String> {
        if let Some(inner) = Checkout::around(path).filter(|inner| inner.top != self.top) {
            return Self { top: inner.top, commit: None, added_only: true }.text_before(path);
        }
        let mut object = OsString::from(format!("{}:", self.commit.as_deref().unwrap_or("HEAD")));
        object.push(path.strip_prefix(&self.top)?);
        Ok(match content::decode(self.git(&["cat-file".as_ref(), "blob".as_ref(), &*object])?) {
            Content::Text(text) => text,
            Content::Binary => String::new(),
        })
    }

    fn git(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        let mut git = git::command()?;
        git.current_dir(&self.top).env("GIT_OPTIONAL_LOCKS", "0").args(arguments);
        Ok(git::output(&mut git, b"")?)
    }
}

pub(super) fn names(listing: &[u8]) -> impl Iterator<Item = &Path> {
    let names = listing.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| Path::new(OsStr::from_bytes(name)))
}
