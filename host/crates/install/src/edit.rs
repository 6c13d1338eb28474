//! Edits to the user's files: all computed before any is made.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use style_store::UndoRecord;
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};

/// `None` is a file that does not exist.
pub struct FileEdit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// False for a file that only holds rules' text, whose edits `sync` makes unasked.
    pub needs_approval: bool,
    /// Whether a new file is for this user's eyes only.
    pub is_private: bool,
}

/// The edits of one change, and the footprints that they will leave.
pub(crate) struct Edits {
    pub files: Vec<FileEdit>,
    pub footprints: BTreeMap<PathBuf, UndoRecord>,
}

impl Edits {
    /// `rewrite` gets the file's text and our footprint in it, and returns the new text.
    pub(crate) fn change(
        &mut self,
        path: &Path,
        needs_approval: bool,
        rewrite: impl FnOnce(Option<&str>, &mut UndoRecord) -> Result<Option<String>>,
    ) -> Result<()> {
        // Two of a harness's files may be links to one.
        if self.files.iter().any(|edit| disk::is_same_file(&edit.path, path)) {
            return Ok(());
        }
        let before = read_text(path)?;
        let key = footprint_key(path);
        let stored = self.footprints.keys().find(|known| footprint_key(known) == key).cloned();
        let mut footprint = stored.and_then(|it| self.footprints.remove(&it)).unwrap_or_default();
        // A file that the user has since linked, as into their dotfiles, is theirs to keep.
        let link = link_to(path);
        if disk::has_hard_links(path) || (link.is_some() && link != footprint.made_behind_link) {
            (footprint.created, footprint.made_behind_link) = (false, None);
        }
        let must_stay = !footprint.created && (path.is_symlink() || disk::has_hard_links(path));
        let mut after = rewrite(before.as_deref(), &mut footprint)?;
        if must_stay && before.is_some() {
            after.get_or_insert_default();
        }
        if footprint.created {
            footprint.made_behind_link = link;
        }
        if footprint != UndoRecord::default() && after.is_some() {
            self.footprints.insert(key, footprint);
        }
        if after != before {
            self.files.push(FileEdit {
                path: path.into(),
                before,
                after,
                needs_approval,
                is_private: false,
            });
        }
        Ok(())
    }

    pub(crate) fn keep_private(&mut self, path: &Path) {
        for edit in self.files.iter_mut().filter(|edit| edit.path == path) {
            edit.is_private = true;
        }
    }

    /// One that is left empty, because it is linked, does not count.
    pub(crate) fn will_exist(&self, path: &Path) -> bool {
        let edit = self.files.iter().find(|edit| edit.path == path);
        match edit {
            Some(edit) => edit.after.as_ref().is_some_and(|text| !text.is_empty()),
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
    pub(crate) fn vacated(&self, dirs: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let (written, removed): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|edit| edit.after.is_some());
        let mut gone: BTreeSet<&PathBuf> = removed.iter().map(|edit| &edit.path).collect();
        for dir in dirs.iter().rev().filter(|_| !removed.is_empty()) {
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
pub(crate) fn footprint_key(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((dir, name)) => disk::real_path(dir).join(name),
        None => path.into(),
    }
}

/// Where the file really is, if it or its folder is a symbolic link.
fn link_to(path: &Path) -> Option<PathBuf> {
    path.ancestors().take(2).any(Path::is_symlink).then(|| disk::real_path(path))
}

fn read_text(path: &Path) -> Result<Option<String>> {
    let bytes =
        disk::read_if_present(path).with_context(|| format!("cannot read {}", path.display()))?;
    let decode = |bytes: Vec<u8>| {
        style_text::decode_text(&bytes)
            .map_err(|why| refusal(path, &why.to_string()).help("save it as UTF-8"))?;
        Ok(String::from_utf8(bytes)?)
    };
    bytes.map(decode).transpose()
}

pub(crate) fn refusal(path: &Path, why: &str) -> Diagnostic {
    Diagnostic::error(Code::HarnessFileInvalid, format!("{} was left alone: {why}", path.display()))
}
