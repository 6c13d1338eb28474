//! The files that a harness may find from a path that leaves out its first folders.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::{Disk, Event, FileKind};

/// Far more than a harness searches.
const MAX_FOLDERS: usize = 2000;
const MAX_NAMES: usize = 10_000;
const SKIPPED: [&str; 2] = [".git", "node_modules"];

/// The path itself, or if it is no file and the harness completes it, each that ends in it.
pub(super) fn meant_by(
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
        for (name, found) in disk.list(&folder, MAX_NAMES) {
            let path = folder.join(&name);
            if found == FileKind::Directory {
                pending.extend((!SKIPPED.contains(&name.as_str())).then_some(path));
            } else if direct.ends_with(&name) && path.to_string_lossy().ends_with(partial) {
                files.push(path);
            }
        }
    }
    if files.is_empty() { vec![direct] } else { files }
}
