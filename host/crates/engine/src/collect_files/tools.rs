//! The files of file tools and of patches.

use std::path::Path;
use std::rc::Rc;

use style_shell::patch::{self, FilePatch, Operation, Patch};

use super::{Access, Change, Collector, Extent};
use crate::{FileOperation, IncompleteCall, OperationKind};

impl Collector<'_> {
    pub(super) fn add_operation(&mut self, operation: &FileOperation, path: &Path) {
        let (old, new) = (operation.old.clone(), operation.text.clone().unwrap_or_default());
        match operation.kind {
            OperationKind::Read if self.is_search || operation.has_range => {
                self.read(path, self.is_search)
            }
            OperationKind::Read => self.view_whole(path),
            OperationKind::Delete => self.delete(path, true),
            OperationKind::Patch => self.add_patch(&self.paths.start.clone(), &patch::parse(&new)),
            OperationKind::Create => {
                self.create(path, Change::Overwrite { old: Some(String::new()), new })
            }
            OperationKind::Write if old.is_some() => {
                self.modify(path, Change::Overwrite { old, new })
            }
            OperationKind::Write => self.write(path, Change::Overwrite { old, new }),
            OperationKind::Edit | OperationKind::EditAll => {
                // Replacing nothing is how an edit tool makes a file.
                let may_create = old.as_deref() == Some("");
                let everywhere = operation.kind == OperationKind::EditAll;
                let change = Change::Edit { old: old.unwrap_or_default(), new, everywhere };
                if may_create { self.write(path, change) } else { self.modify(path, change) }
            }
        }
    }

    pub(super) fn add_patch(&mut self, directory: &Path, patch: &Patch) {
        self.touched.has_patch = true;
        if let Some(reason) = unread_part(patch) {
            self.note_incomplete(reason);
        }
        for file in &patch.files {
            self.add_file_patch(directory, file);
        }
    }

    fn add_file_patch(&mut self, directory: &Path, file: &FilePatch) {
        let path = directory.join(&file.path);
        match &file.operation {
            Operation::Add => {
                let change = Change::Overwrite { old: None, new: file.added_text() };
                if self.is_done { self.create(&path, change) } else { self.write(&path, change) }
            }
            Operation::Update => self.modify(&path, Change::Patch(Rc::new(file.clone()))),
            Operation::Delete => self.delete(&path, false),
            Operation::Move { to } => {
                let change = Change::Patch(Rc::new(file.clone()));
                self.add(&path, &[Access::Rename], Extent::File, Some(change.clone()));
                let to = directory.join(to);
                self.note_destination(&path, &to);
                self.move_to(&to, Extent::File, Change::MovedFrom(path));
                self.move_to(&to, Extent::File, change);
            }
        }
    }
}

fn unread_part(patch: &Patch) -> Option<IncompleteCall> {
    let why = if patch.is_cut {
        format!("the patch has more than {} files and chunks", patch::MAX_PARTS)
    } else if patch.unreadable {
        "the patch cannot be read in full".into()
    } else {
        return None;
    };
    Some(IncompleteCall { why, is_limit: patch.is_cut, hides_only_writes: true })
}
