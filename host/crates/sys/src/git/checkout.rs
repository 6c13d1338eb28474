//! Finds the checkout around a path, without starting git.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::disk::{open_regular, real_path};

/// An empty `.git` does not count: a sandbox may put one in any writable folder, and leave it.
pub fn is_work_tree_top(dir: &Path) -> bool {
    let is_pointer =
        fs::metadata(dir.join(".git")).is_ok_and(|entry| entry.is_file() && entry.len() > 0);
    is_pointer || dir.join(".git/HEAD").exists()
}

pub struct Checkout {
    /// The top of the work tree.
    pub top: PathBuf,
}

impl Checkout {
    pub fn around(path: &Path) -> Option<Self> {
        let top = path.ancestors().find(|dir| is_work_tree_top(dir))?;
        Some(Self { top: top.into() })
    }

    /// The git directory of this worktree.
    pub fn git_dir(&self) -> PathBuf {
        let dot_git = self.top.join(".git");
        match text_of(&dot_git).trim_end().strip_prefix("gitdir: ") {
            Some(dir) => self.top.join(dir),
            None => dot_git,
        }
    }

    /// The git directory that all worktrees of the repository share.
    pub fn common_dir(&self) -> PathBuf {
        let git_dir = self.git_dir();
        let common = text_of(&git_dir.join("commondir"));
        real_path(&git_dir.join(common.trim_end()))
    }
}

/// Empty for what is not a file.
fn text_of(path: &Path) -> String {
    open_regular(path).and_then(io::read_to_string).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linked_worktree_leads_to_both_git_directories() {
        let temp = tempfile::tempdir().unwrap();
        let dir = temp.path().canonicalize().unwrap();
        let git_dir = dir.join("main/.git/worktrees/side");
        fs::create_dir_all(&git_dir).unwrap();
        fs::write(git_dir.join("commondir"), "../..\n").unwrap();
        // This empty one is passed over.
        fs::create_dir_all(dir.join("side/src/.git")).unwrap();
        fs::write(dir.join("side/.git"), format!("gitdir: {}\n", git_dir.display())).unwrap();

        let checkout = Checkout::around(&dir.join("side/src/lib.rs")).unwrap();
        assert_eq!(checkout.top, dir.join("side"));
        assert_eq!(checkout.git_dir(), git_dir);
        assert_eq!(checkout.common_dir(), dir.join("main/.git"));
    }
}
