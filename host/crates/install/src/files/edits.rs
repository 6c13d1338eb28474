//! The edits of one change to the user's files: all computed before any is made.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use style_store::UndoRecord;
use style_sys::disk;

use crate::error::{InstallError, edit_refused};

/// What a change does to one file. `None` is a file that does not exist.
pub struct FileEdit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// False for a file that only holds rules' text, whose edits `sync` makes unasked.
    pub needs_approval: bool,
    /// Whether a new file is for this user's eyes only.
    pub is_private: bool,
    /// Whether it makes the harness trust something, or run anything but our own hook.
    pub must_be_shown: bool,
}

/// The edits of one change, and what it will take to undo them.
#[derive(Default)]
pub(crate) struct Edits {
    pub files: Vec<FileEdit>,
    pub undo_records: BTreeMap<PathBuf, UndoRecord>,
}

/// A file between [`Edits::open`] and [`Edits::close`].
pub(crate) struct OpenFile {
    /// `None` if the file does not exist.
    pub text: Option<String>,
    pub undo: UndoRecord,
    pub needs_approval: bool,
    path: PathBuf,
    link_target: Option<PathBuf>,
    /// Whether the file is to be emptied, where it would otherwise be removed.
    must_stay: bool,
}

impl Edits {
    /// Reads a file in order to edit it. `None` if it has an edit already: two of a harness's
    /// files may be links to one.
    pub(crate) fn open(&mut self, path: &Path) -> Result<Option<OpenFile>, InstallError> {
        if self.files.iter().any(|edit| disk::is_same_file(&edit.path, path)) {
            return Ok(None);
        }
        let text = read_text(path)?;
        let mut undo = self.take_undo_record(path).unwrap_or_default();
        // A file that the user has since linked, as into their dotfiles, is theirs to keep.
        let link_target = link_target(path);
        let has_hard_links = disk::has_hard_links(path);
        if has_hard_links || (link_target.is_some() && link_target != undo.made_behind_link) {
            undo.created = false;
            undo.made_behind_link = None;
        }
        let must_stay = text.is_some() && !undo.created && (path.is_symlink() || has_hard_links);
        let path = path.into();
        Ok(Some(OpenFile { text, undo, needs_approval: true, path, link_target, must_stay }))
    }

    /// Gives the file its new text, or with `None` removes it.
    pub(crate) fn close(&mut self, file: OpenFile, mut after: Option<String>) {
        let OpenFile { text: before, mut undo, needs_approval, path, link_target, must_stay } =
            file;
        if must_stay {
            after.get_or_insert_default();
        }
        if undo.created {
            undo.made_behind_link = link_target;
        }
        if undo != UndoRecord::default() && after.is_some() {
            self.undo_records.insert(undo_key(&path), undo);
        }
        if after != before {
            tracing::debug!(path = %path.display(), removes = after.is_none(), "planned an edit");
            self.files.push(FileEdit {
                path,
                before,
                after,
                needs_approval,
                is_private: false,
                must_be_shown: false,
            });
        }
    }

    fn take_undo_record(&mut self, path: &Path) -> Option<UndoRecord> {
        let key = undo_key(path);
        let stored_key = self.undo_records.keys().find(|stored| undo_key(stored) == key)?.clone();
        self.undo_records.remove(&stored_key)
    }

    pub(crate) fn keep_private(&mut self, path: &Path) {
        for edit in self.files.iter_mut().filter(|edit| edit.path == path) {
            edit.is_private = true;
        }
    }

    pub(crate) fn require_showing(&mut self, path: &Path) {
        for edit in self.files.iter_mut().filter(|edit| disk::is_same_file(&edit.path, path)) {
            edit.must_be_shown = edit.after.is_some();
        }
    }

    /// `None` if the file will not exist, or is no text.
    pub(crate) fn text_after(&self, path: &Path) -> Option<String> {
        match self.files.iter().find(|edit| disk::is_same_file(&edit.path, path)) {
            Some(edit) => edit.after.clone(),
            None => fs::read_to_string(path).ok(),
        }
    }

    /// Changes a file on top of any edit that it has already. Uninstalling does not undo it.
    pub(crate) fn amend(
        &mut self,
        path: &Path,
        change: impl FnOnce(Option<&str>) -> Result<String, InstallError>,
    ) -> Result<(), InstallError> {
        if let Some(file) = self.open(path)? {
            let text = change(file.text.as_deref())?;
            self.close(file, Some(text));
        } else if let Some(edit) =
            self.files.iter_mut().find(|edit| disk::is_same_file(&edit.path, path))
        {
            edit.after = Some(change(edit.after.as_deref())?);
        }
        Ok(())
    }

    /// A file that is left empty, because it is linked, does not count.
    pub(crate) fn will_exist(&self, path: &Path) -> bool {
        match self.files.iter().find(|edit| edit.path == path) {
            Some(edit) => matches!(&edit.after, Some(text) if !text.is_empty()),
            None => fs::metadata(path).is_ok_and(|file| file.len() > 0),
        }
    }

    /// Whether every file is still as it was when the edits were computed.
    pub(crate) fn are_current(&self) -> bool {
        self.files.iter().all(|edit| read_text(&edit.path).is_ok_and(|text| text == edit.before))
    }

    /// The directories that the edits will have to make.
    pub(crate) fn new_dirs(&self) -> BTreeSet<PathBuf> {
        let created = self.files.iter().filter(|edit| edit.before.is_none());
        created.flat_map(|edit| disk::missing_dirs(&edit.path)).collect()
    }

    /// Those of `dirs` that the edits will leave empty, outermost first.
    pub(crate) fn emptied_dirs(&self, dirs: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let (written, removed): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|edit| edit.after.is_some());
        if removed.is_empty() {
            return Vec::new();
        }
        let mut gone: BTreeSet<&PathBuf> = removed.iter().map(|edit| &edit.path).collect();
        for dir in dirs.iter().rev() {
            let mut entries = fs::read_dir(dir).into_iter().flatten().flatten();
            if entries.all(|entry| gone.contains(&entry.path()))
                && !written.iter().any(|edit| edit.path.starts_with(dir))
            {
                gone.insert(dir);
            }
        }
        dirs.iter().filter(|dir| gone.contains(dir)).cloned().collect()
    }
}

/// One key for a file, however its folder is reached.
fn undo_key(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(dir), Some(name)) => disk::real_path(dir).join(name),
        _ => path.into(),
    }
}

/// Where the file really is, if it or its folder is a symbolic link.
fn link_target(path: &Path) -> Option<PathBuf> {
    let is_linked = path.ancestors().take(2).any(Path::is_symlink);
    is_linked.then(|| disk::real_path(path))
}

fn read_text(path: &Path) -> Result<Option<String>, InstallError> {
    let bytes = match disk::read_if_present(path) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return Ok(None),
        Err(source) => return Err(InstallError::Read { path: path.into(), source }),
    };
    if let Err(why) = style_text::decode_text(&bytes) {
        return Err(edit_refused(path, &why.to_string()).help("save it as UTF-8").into());
    }
    Ok(Some(String::from_utf8(bytes)?))
}
