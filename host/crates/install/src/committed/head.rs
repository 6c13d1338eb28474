//! Tells whether another commit has been checked out, without starting git.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use style_sys::disk;
use style_sys::git::Checkout;
use xxhash_rust::xxh3::Xxh3Default;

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
        let (own, common) = (checkout.git_dir(), checkout.common_dir());
        let mut files = vec![own.join("HEAD")];
        let head = String::from_utf8(read(&files[0])).unwrap_or_default();
        if common.join("reftable").is_dir() {
            files.extend([&own, &common].map(|dir| dir.join("reftable/tables.list")));
        } else if let Some(branch) = head.trim_end().strip_prefix("ref: ") {
            files.push(common.join(branch));
            // A branch is only looked up in there while it has no file of its own.
            if !files[1].exists() {
                files.push(common.join("packed-refs"));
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
