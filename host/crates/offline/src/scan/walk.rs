//! The files below a directory that git would not ignore.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use style_sys::git::{self, Checkout, GitError};

use super::report::ScanFailure;
use super::request::Candidate;

/// Hidden files count. Symlinks are not followed.
pub(super) fn files_under(start: &Path, failures: &mut Vec<ScanFailure>) -> Vec<Candidate> {
    let is_in_git = Checkout::around(start).is_some();
    let mut files = Vec::new();
    for entry in walk(start, is_in_git) {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                files.push(Candidate::newly_written(entry.into_path()));
            }
            // A malformed line of a `.gitignore` hides nothing.
            Err(error) if error.is_io() => failures.push(failure(start, error)),
            _ => {}
        }
    }
    if is_in_git && start.is_dir() {
        files.extend(tracked_despite_ignore_rules(start).unwrap_or_default());
    }
    files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    files.dedup_by(|a, b| a.path == b.path);
    files
}

/// The paths that git prints with `-z`.
pub(super) fn paths_in_listing(listing: &[u8]) -> impl Iterator<Item = &Path> {
    let names = listing.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| Path::new(OsStr::from_bytes(name)))
}

/// A symlink is not one, wherever it leads.
pub(super) fn is_regular_file(path: &Path) -> bool {
    matches!(path.symlink_metadata(), Ok(metadata) if metadata.is_file())
}

fn walk(start: &Path, is_in_git: bool) -> mpsc::Receiver<Result<DirEntry, ignore::Error>> {
    let mut builder = WalkBuilder::new(start);
    // Outside a repository a `.gitignore` still counts. Inside one, those above its top do not.
    builder.hidden(false).ignore(false).require_git(is_in_git);
    builder.filter_entry(|entry| entry.file_name() != ".git");
    let (sender, entries) = mpsc::channel();
    builder.build_parallel().run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            sender.send(entry).ok();
            WalkState::Continue
        })
    });
    entries
}

/// What was added by force, or before its rule, is not ignored. Without git there is no telling.
fn tracked_despite_ignore_rules(dir: &Path) -> Result<Vec<Candidate>, GitError> {
    let mut git = git::command()?;
    git.current_dir(dir).args(["-c", "core.fsmonitor=false", "ls-files", "-z"]);
    let listing = git::output(git.args(["--cached", "--ignored", "--exclude-standard"]), b"")?;
    let paths = paths_in_listing(&listing).map(|path| dir.join(path));
    Ok(paths.filter(|path| is_regular_file(path)).map(Candidate::newly_written).collect())
}

fn failure(path: &Path, error: ignore::Error) -> ScanFailure {
    match error {
        ignore::Error::WithPath { path, err } => failure(&path, *err),
        ignore::Error::WithDepth { err, .. } => failure(path, *err),
        _ => ScanFailure {
            path: path.into(),
            rule: None,
            why: error.to_string(),
            fails_closed: false,
        },
    }
}
