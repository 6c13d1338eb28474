//! Decides where the home keeps what it takes to undo a change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use style_store::SharedUndoRecords;
use style_sys::disk::real_path;

use super::{Change, Workspace};

impl Change {
    /// A checkout's lock has those of its own files, which move with it.
    pub(super) fn keep_footprints(&mut self, workspace: &Workspace) {
        // Another project may have made a folder through a link of its own.
        let edited = self.edits.files.iter().flat_map(|edit| edit.path.ancestors());
        let spelled = |dir: &PathBuf| {
            edited.clone().find(|own| real_path(own) == real_path(dir)).unwrap_or(dir).into()
        };
        let mut dirs: BTreeSet<PathBuf> =
            self.shared_after.created_dirs.iter().map(spelled).collect();
        self.vacated_dirs = self.edits.vacated(&dirs);
        dirs.retain(|dir| dir.exists() && !self.vacated_dirs.contains(dir));
        dirs.extend(self.edits.new_dirs());
        let root = workspace.root().filter(|_| !self.after.packages.is_empty());
        let is_own = |path: &Path| root.is_some_and(|root| path.starts_with(root));
        let footprints = self.edits.footprints.clone().into_iter();
        let (own, mut shared): (BTreeMap<_, _>, BTreeMap<_, _>) =
            footprints.partition(|(path, _)| is_own(path));
        let is_written = |path: &Path| {
            self.edits.files.iter().any(|edit| real_path(&edit.path) == real_path(path))
        };
        shared.retain(|path, _| path.exists() || is_written(path));
        let (own_dirs, shared_dirs) = dirs.into_iter().partition(|dir| is_own(dir));
        (self.after.undo_records, self.after.created_dirs) = (own, own_dirs);
        self.shared_after = SharedUndoRecords::new(shared, shared_dirs);
    }
}
