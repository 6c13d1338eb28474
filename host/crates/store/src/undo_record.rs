//! How to undo our edits to files that several scopes or checkouts share, such as the user's own
//! hook file. Whichever leaves such a file last needs what the first one found there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use style_sys::disk;

use super::{Home, UndoRecord, from_json};

const FORMAT: u32 = 1;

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

    pub fn read(home: &Home) -> Result<Self> {
        let path = Self::path(home);
        let read = || match disk::read_if_present(&path)? {
            Some(bytes) => from_json(&bytes, FORMAT),
            None => Ok(Self::new(BTreeMap::new(), BTreeSet::new())),
        };
        read()
            .with_context(|| format!("cannot read {}; if it is damaged, remove it", path.display()))
    }

    /// `None` if there is nothing to keep.
    pub fn to_bytes(&self) -> Result<Option<Vec<u8>>> {
        if self.undo_records.is_empty() && self.created_dirs.is_empty() {
            return Ok(None);
        }
        Ok(Some((serde_json::to_string_pretty(self)? + "\n").into()))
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
