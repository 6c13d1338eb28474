//! Tells whether another commit has been checked out, without starting git.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use style_sys::disk;
use style_sys::git::Checkout;
use xxhash_rust::xxh3::Xxh3Default;

/// What is checked out, as far as files tell.
pub(crate) struct Head {
    /// One of these changes whenever the commit does.
    pub files: Vec<PathBuf>,
    /// Stays the same while the commit does, unless git rearranges its refs.
    pub digest: u64,
}

impl Head {
    /// `None` outside git.
    pub(crate) fn of(root: &Path) -> Option<Self> {
        let checkout = Checkout::around(root)?;
        let (git_dir, common_dir) = (checkout.git_dir(), checkout.common_dir());
        let mut files = vec![git_dir.join("HEAD")];
        let head = String::from_utf8(read(&files[0])).unwrap_or_default();
        if common_dir.join("reftable").is_dir() {
            files.extend([&git_dir, &common_dir].map(|dir| dir.join("reftable/tables.list")));
        } else if let Some(branch) = head.trim_end().strip_prefix("ref: ") {
            files.push(common_dir.join(branch));
            // A branch is only looked up in there while it has no file of its own.
            if !files[1].exists() {
                files.push(common_dir.join("packed-refs"));
            }
        }
        let mut hasher = Xxh3Default::new();
        for file in &files {
            read(file).hash(&mut hasher);
        }
        Some(Self { files, digest: hasher.finish() })
    }
}

fn read(file: &Path) -> Vec<u8> {
    disk::read_if_present(file).ok().flatten().unwrap_or_default()
}
