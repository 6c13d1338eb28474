//! The directories in which a call reads, writes or deletes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use style_engine::{Access, EventContext};

#[derive(Default)]
pub(crate) struct TouchedDirs {
    dirs: BTreeSet<PathBuf>,
    deleted: Vec<PathBuf>,
}

impl TouchedDirs {
    pub(crate) fn of(cx: &EventContext) -> Self {
        let mut touched = Self::default();
        if cx.event.tool.is_none() {
            return touched;
        }
        for file in &cx.touched_files().files {
            touched.dirs.extend(file.path.parent().map(PathBuf::from));
            touched.dirs.extend(file.real.parent().map(PathBuf::from));
            if file.access.contains(&Access::Delete) && file.real.is_dir() {
                touched.dirs.insert(file.real.clone());
                touched.deleted.push(file.real.clone());
            }
        }
        touched
    }

    pub(super) fn dirs(&self) -> impl Iterator<Item = &Path> {
        self.dirs.iter().map(PathBuf::as_path)
    }

    pub(super) fn deletes_a_directory(&self) -> bool {
        !self.deleted.is_empty()
    }

    /// Adds those of these checkouts that lie in a directory which is deleted.
    pub(super) fn add_if_deleted(&mut self, checkout_roots: Vec<PathBuf>) {
        for root in checkout_roots {
            if self.deleted.iter().any(|dir| root.starts_with(dir)) {
                self.dirs.insert(root);
            }
        }
    }
}
