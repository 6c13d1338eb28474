//! The files below a directory that git would not ignore.

use std::path::Path;
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use style_sys::git;
use style_sys::git::Checkout;

use super::changes::names;
use super::{Candidate, ScanFailure};

/// Hidden files count. Symlinks are not followed.
pub(super) fn files_under(start: &Path, failures: &mut Vec<ScanFailure>) -> Vec<Candidate> {
    // Outside a repository a `.gitignore` still counts. Inside one, those above its top do not.
    let is_in_git = Checkout::around(start).is_some();
    let mut walk = WalkBuilder::new(start);
    walk.hidden(false).ignore(false).require_git(is_in_git);
    walk.filter_entry(|entry| entry.file_name() != ".git");
    let (sender, receiver) = mpsc::channel();
    walk.build_parallel().run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            sender.send(entry).ok();
            WalkState::Continue
        })
    });
    let mut files = Vec::new();
    for entry in receiver.try_iter() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                files.push(Candidate { path: entry.into_path(), edited_from: None });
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

/// What was added by force, or before its rule, is not ignored. Without git there is no telling.
fn tracked_despite_ignore_rules(dir: &Path) -> anyhow::Result<Vec<Candidate>> {
    let mut git = git::command()?;
    git.current_dir(dir).args(["-c", "core.fsmonitor=false", "ls-files", "-z"]);
    let listing = git::output(git.args(["--cached", "--ignored", "--exclude-standard"]), b"")?;
    let paths = names(&listing).map(|name| dir.join(name));
    let files = paths.filter(|path| path.symlink_metadata().is_ok_and(|entry| entry.is_file()));
    Ok(files.map(|path| Candidate { path, edited_from: None }).collect())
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
