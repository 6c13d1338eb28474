//! The files that a harness may find from a path that leaves out its first folders.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::{Disk, Event, FileKind};

/// Far more than a harness searches.
const MAX_FOLDERS: usize = 2000;
const MAX_NAMES: usize = 10_000;
const SKIPPED: [&str; 2] = [".git", "node_modules"];

/// The path itself, or if it is no file and the harness completes it, each that ends in it.
pub(super) fn complete(
    partial: &str,
    event: &Event,
    start: &Path,
    disk: &dyn Disk,
) -> Vec<PathBuf> {
    let direct = start.join(partial);
    if !event.completes_paths || partial.starts_with('/') || disk.find(&direct) != FileKind::Nothing
    {
        return vec![direct];
    }
    let mut files = Vec::new();
    let mut pending = VecDeque::from([start.to_owned()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = pending.pop_front() else { break };
        for (name, kind) in disk.list(&folder, MAX_NAMES) {
            let path = folder.join(&name);
            if kind == FileKind::Directory {
                if !SKIPPED.contains(&name.as_str()) {
                    pending.push_back(path);
                }
            } else if direct.ends_with(&name) && path.to_string_lossy().ends_with(partial) {
                files.push(path);
            }
        }
    }
    if files.is_empty() { vec![direct] } else { files }
}
