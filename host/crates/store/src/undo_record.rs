//! How to undo our edits to other programs' files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use style_text::Diagnose;

use crate::Home;
use crate::format::{ReadError, WriteError, read_json, to_pretty_json};

const FORMAT: u32 = 1;

/// What it takes to undo our edits to one file, whatever the user has changed around them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UndoRecord {
    pub created: bool,
    /// The whole text of a file that held only white space.
    pub was_blank: Option<String>,
    /// The text of each JSON object or list that was empty, by its keys.
    pub was_empty: Vec<(Vec<String>, String)>,
    /// The lists in which we have left a placeholder.
    pub placeholders: BTreeSet<Vec<String>>,
    /// The top-level keys that we added because the harness requires them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub added_keys: BTreeSet<String>,
    pub bom_removed: bool,
    /// The text that we put into a file that is not JSON.
    pub inserted: Option<String>,
    /// Where a link led when we made the file through it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made_behind_link: Option<PathBuf>,
}

impl UndoRecord {
    /// Adds what another scope has done to the same file.
    fn merge(&mut self, other: &Self) {
        self.created |= other.created;
        self.bom_removed |= other.bom_removed;
        self.was_blank = self.was_blank.take().or(other.was_blank.clone());
        self.inserted = self.inserted.take().or(other.inserted.clone());
        self.made_behind_link = self.made_behind_link.take().or(other.made_behind_link.clone());
        self.placeholders.extend(other.placeholders.iter().cloned());
        self.added_keys.extend(other.added_keys.iter().cloned());
        for (keys, text) in &other.was_empty {
            if self.was_empty.iter().all(|(known, _)| known != keys) {
                self.was_empty.push((keys.clone(), text.clone()));
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}; if it is damaged, remove it", path.display())]
pub struct UnreadableUndoRecords {
    path: PathBuf,
    source: ReadError,
}

impl Diagnose for UnreadableUndoRecords {}

/// For files that several scopes or checkouts share, such as the user's own hook file. Whichever
/// leaves such a file last needs what the first one found there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SharedUndoRecords {
    format: u32,
    #[serde(rename = "footprints")]
    pub undo_records: BTreeMap<PathBuf, UndoRecord>,
    pub created_dirs: BTreeSet<PathBuf>,
}

impl SharedUndoRecords {
    pub fn new(
        undo_records: BTreeMap<PathBuf, UndoRecord>,
        created_dirs: BTreeSet<PathBuf>,
    ) -> Self {
        Self { format: FORMAT, undo_records, created_dirs }
    }

    pub fn path(home: &Home) -> PathBuf {
        home.root.join("footprints.json")
    }

    pub fn read(home: &Home) -> Result<Self, UnreadableUndoRecords> {
        let path = Self::path(home);
        match read_json(&path, FORMAT) {
            Ok(Some(records)) => Ok(records),
            Ok(None) => Ok(Self::new(BTreeMap::new(), BTreeSet::new())),
            Err(source) => Err(UnreadableUndoRecords { path, source }),
        }
    }

    /// `None` if there is nothing to keep.
    pub fn to_bytes(&self) -> Result<Option<Vec<u8>>, WriteError> {
        if self.undo_records.is_empty() && self.created_dirs.is_empty() {
            return Ok(None);
        }
        to_pretty_json(self).map(Some)
    }

    /// Adds what another record knows of the same files.
    pub fn merge(
        &mut self,
        undo_records: &BTreeMap<PathBuf, UndoRecord>,
        dirs: &BTreeSet<PathBuf>,
    ) {
        for (path, record) in undo_records {
            self.undo_records.entry(path.clone()).or_default().merge(record);
        }
        self.created_dirs.extend(dirs.iter().cloned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_record_of_a_file_wins_and_the_stored_keys_stay() {
        let first = UndoRecord { was_blank: Some(" ".into()), ..UndoRecord::default() };
        let second =
            UndoRecord { created: true, was_blank: Some("\n".into()), ..UndoRecord::default() };
        let mut shared = SharedUndoRecords::new(BTreeMap::new(), BTreeSet::new());
        assert_eq!(shared.to_bytes().unwrap(), None);
        for record in [first, second] {
            shared.merge(&[("/a".into(), record)].into(), &BTreeSet::new());
        }
        let stored: serde_json::Value =
            serde_json::from_slice(&shared.to_bytes().unwrap().unwrap()).unwrap();
        assert_eq!(stored["footprints"]["/a"]["was_blank"], " ");
        assert_eq!(stored["footprints"]["/a"]["created"], true);
    }
}
