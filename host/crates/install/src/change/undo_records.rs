//! Decides where the home keeps what it takes to undo a change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use style_store::SharedUndoRecords;
use style_sys::disk::real_path;

use super::Change;
use crate::workspace::Workspace;

impl Change {
    /// A checkout's lock has the records of its own files, which move with it. The home keeps the
    /// others for all scopes together.
    pub(super) fn divide_undo_records(&mut self, workspace: &Workspace) {
        let created_before = self.shared_undo_after.created_dirs.iter();
        let mut dirs: BTreeSet<PathBuf> =
            created_before.map(|dir| self.as_the_edits_spell(dir).into()).collect();
        self.emptied_dirs = self.edits.emptied_dirs(&dirs);
        dirs.retain(|dir| dir.exists() && !self.emptied_dirs.contains(dir));
        dirs.extend(self.edits.new_dirs());
        let (dirs_in_lock, shared_dirs) =
            dirs.into_iter().partition(|dir| self.belongs_in_lock(dir, workspace));

        let (mut records_in_lock, mut shared_records) = (BTreeMap::new(), BTreeMap::new());
        for (path, record) in self.edits.undo_records.clone() {
            if self.belongs_in_lock(&path, workspace) {
                records_in_lock.insert(path, record);
            } else if path.exists() || self.is_edited(&path) {
                shared_records.insert(path, record);
            }
        }
        self.after.undo_records = records_in_lock;
        self.after.created_dirs = dirs_in_lock;
        self.shared_undo_after = SharedUndoRecords::new(shared_records, shared_dirs);
    }

    /// Another project may have made a folder through a link of its own.
    fn as_the_edits_spell<'a>(&'a self, dir: &'a Path) -> &'a Path {
        let real = real_path(dir);
        let mut edited = self.edits.files.iter().flat_map(|edit| edit.path.ancestors());
        edited.find(|edited| real_path(edited) == real).unwrap_or(dir)
    }

    fn belongs_in_lock(&self, path: &Path, workspace: &Workspace) -> bool {
        let Some(root) = workspace.root() else { return false };
        !self.after.packages.is_empty() && path.starts_with(root)
    }

    fn is_edited(&self, path: &Path) -> bool {
        self.edits.files.iter().any(|edit| real_path(&edit.path) == real_path(path))
    }
}
