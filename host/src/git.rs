//! Finds the git checkout around a path, without starting git.

use std::fs;
use std::path::{Path, PathBuf};

use crate::disk::real_path;

pub struct Checkout {
    /// The top of the work tree.
    pub top: PathBuf,
}

impl Checkout {
    pub fn around(path: &Path) -> Option<Self> {
        // A sandbox may put an empty `.git` in any writable folder while a command runs.
        let is_top = |dir: &&Path| {
            let is_pointer = fs::metadata(dir.join(".git"))
                .is_ok_and(|entry| entry.is_file() && entry.len() > 0);
            is_pointer || dir.join(".git/HEAD").exists()
        };
        let top = path.ancestors().find(is_top)?;
        Some(Self { top: top.into() })
    }

    /// The git directory that all worktrees of the repository share.
    pub fn common_dir(&self) -> PathBuf {
        let dot_git = self.top.join(".git");
        let pointer = fs::read_to_string(&dot_git).unwrap_or_default();
        let own =
            pointer.trim_end().strip_prefix("gitdir: ").map_or(dot_git, |dir| self.top.join(dir));
        let common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
        real_path(&own.join(common.trim_end()))
    }
}
