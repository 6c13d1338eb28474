//! The worktrees of a git repository, as its files record them.

use std::path::{Path, PathBuf};

use style_engine::normalize_path;
use style_sys::disk::{open_regular, real_path};
use style_sys::git::Checkout;

use crate::files::entries_in;

pub fn is_linked_worktree(dir: &Path) -> bool {
    let Some(checkout) = Checkout::around(dir) else { return false };
    checkout.git_dir().join("commondir").exists()
}

/// Where a linked worktree may get its rules from: the same folder in the main worktree, or in
/// any other if the repository is bare.
pub(super) fn rule_sources(real_dir: &Path) -> Vec<PathBuf> {
    let Some(checkout) = Checkout::around(real_dir) else { return Vec::new() };
    if !checkout.top.join(".git").is_file() || !is_linked_worktree(&checkout.top) {
        return Vec::new();
    }
    let common_dir = checkout.common_dir();
    let mut sources = sibling_worktrees(real_dir);
    if main_top(&common_dir).is_some() && common_dir.join("index").exists() {
        sources.truncate(1);
    }
    sources
}

fn main_top(common_dir: &Path) -> Option<PathBuf> {
    if common_dir.ends_with(".git") { common_dir.parent().map(PathBuf::from) } else { None }
}

/// The same folder in each other worktree of its repository, the main one first.
pub fn sibling_worktrees(real_dir: &Path) -> Vec<PathBuf> {
    let Some(checkout) = Checkout::around(real_dir) else { return Vec::new() };
    let common_dir = checkout.common_dir();
    let mut linked: Vec<PathBuf> = entries_in(&common_dir.join("worktrees"))
        .filter_map(|entry| registered_top(&entry.path()))
        .collect();
    linked.sort();
    let inside = real_dir.strip_prefix(&checkout.top).unwrap_or(Path::new(""));
    let others = main_top(&common_dir).into_iter().chain(linked).filter(|top| *top != checkout.top);
    others.map(|top| normalize_path(&top, inside)).collect()
}

/// Where the repository has this worktree on record.
fn registered_top(git_dir: &Path) -> Option<PathBuf> {
    let dot_git = std::io::read_to_string(open_regular(&git_dir.join("gitdir")).ok()?).ok()?;
    real_path(&git_dir.join(dot_git.trim_end())).parent().map(PathBuf::from)
}

/// Whether `inner` lies in a worktree of its own, of the repository that `outer` belongs to.
pub fn is_worktree_in(inner: &Path, outer: &Path) -> bool {
    let (Some(inner), Some(outer)) = (Checkout::around(inner), Checkout::around(outer)) else {
        return false;
    };
    inner.top != outer.top
        && inner.common_dir() == outer.common_dir()
        && registered_top(&inner.git_dir()) == Some(real_path(&inner.top))
}
