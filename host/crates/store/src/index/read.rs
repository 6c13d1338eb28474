//! Reads an index, one section at a time as it is needed.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use style_engine::{Entry, EventContext, Kind};

use super::layout::{Directory, LITERAL_SEPARATOR, PREAMBLE_BYTES, Row, Section, Table};
use super::{FallbackReplies, IndexError, IndexHeader, ScopeData};

const MAX_SECTION_BYTES: u64 = 1 << 28;

pub struct Index {
    pub header: IndexHeader,
    directory: Directory,
    storage: Storage,
    /// Checked when the index is opened, as damage must not come to light after a rule has run.
    scope_data: Vec<u8>,
    /// One for each table of the directory.
    tables: Vec<OnceLock<LoadedTable>>,
}

/// A table's bytes, and each of its entries that has been needed.
struct LoadedTable {
    bytes: Vec<u8>,
    entries: OnceLock<Vec<EntrySlot>>,
}

type EntrySlot = OnceLock<Box<Entry>>;

impl Index {
    /// Fails unless this build made the file, with this codec.
    pub fn open(path: &Path, build: &str, codec_key: &str) -> Result<Self, IndexError> {
        let index = Self::open_with_any_codec(path, build)?;
        if index.header.codec_key != codec_key {
            return Err(IndexError::OtherBuild);
        }
        Ok(index)
    }

    pub fn open_with_any_codec(path: &Path, build: &str) -> Result<Self, IndexError> {
        tracing::debug!(path = %path.display(), "opening the index");
        Self::new(Storage::File(File::open(path)?), Some(build))
    }

    /// For an index that has just been made.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, IndexError> {
        Self::new(Storage::Memory(bytes), None)
    }

    fn new(storage: Storage, build: Option<&str>) -> Result<Self, IndexError> {
        let last = Section::from_preamble(&storage.read_at(0, PREAMBLE_BYTES as u64)?)?;
        let bytes = storage.read(last)?;
        let made_by: &str = postcard::from_bytes(&bytes)?;
        if let Some(build) = build
            && build != made_by
        {
            return Err(IndexError::OtherBuild);
        }
        let ((header, directory), scope_data) =
            postcard::take_from_bytes::<(IndexHeader, Directory)>(&bytes)?;
        let tables = directory.tables.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { header, directory, storage, scope_data: scope_data.into(), tables })
    }

    /// Reads every part. False if the file is whole, but from another build, codec or revision.
    pub fn verify(
        path: &Path,
        build: &str,
        codec_key: &str,
        revision: &str,
    ) -> Result<bool, IndexError> {
        let index = match Self::open(path, build, codec_key) {
            Err(IndexError::OtherBuild) => return Ok(false),
            opened => opened?,
        };
        index.scope_data()?;
        index.fallbacks()?;
        index.all_entries()?;
        Ok(index.header.revision == revision)
    }

    pub fn scope_data(&self) -> Result<ScopeData, IndexError> {
        Ok(postcard::from_bytes(&self.scope_data)?)
    }

    pub fn fallbacks(&self) -> Result<Vec<FallbackReplies>, IndexError> {
        self.storage.decode(self.directory.fallbacks)
    }

    /// Every entry, whatever its kind of event.
    pub fn all_entries(&self) -> Result<Vec<&Entry>, IndexError> {
        let mut entries = Vec::new();
        for (kind, _) in &self.directory.tables {
            entries.extend(self.entries(*kind, None)?);
        }
        Ok(entries)
    }

    /// The entries on this kind of event, in output order. Given an event, only those that could
    /// match it.
    pub fn entries(
        &self,
        kind: Kind,
        cx: Option<&EventContext>,
    ) -> Result<Vec<&Entry>, IndexError> {
        let Some(loaded) = self.load_table(kind)? else { return Ok(Vec::new()) };
        let table: Table = postcard::from_bytes(&loaded.bytes)?;
        let texts: Vec<Option<String>> = table.texts.iter().map(|text| text.text(cx?)).collect();
        let mut selected = Vec::new();
        for (position, row) in table.rows.iter().enumerate() {
            if could_match(row, &texts) {
                let slots = loaded
                    .entries
                    .get_or_init(|| table.rows.iter().map(|_| OnceLock::new()).collect());
                selected.push((row.entry, &slots[position]));
            }
        }
        let mut entries = Vec::new();
        for run in selected.chunk_by(|(first, _), (second, _)| first.end() == second.offset) {
            self.load_run(run)?;
            entries.extend(run.iter().filter_map(|(_, slot)| slot.get().map(Box::as_ref)));
        }
        tracing::debug!(
            ?kind,
            selected = entries.len(),
            of = table.rows.len(),
            "read the index's entries"
        );
        Ok(entries)
    }

    /// Fills the slots of entries that lie side by side, with one read. A package's rules tend to
    /// be selected together.
    fn load_run(&self, run: &[(Section, &EntrySlot)]) -> Result<(), IndexError> {
        let (Some((first, _)), Some((last, _))) = (run.first(), run.last()) else { return Ok(()) };
        if run.iter().all(|(_, slot)| slot.get().is_some()) {
            return Ok(());
        }
        let bytes = self.storage.read_at(first.offset, last.end() - first.offset)?;
        let mut rest = bytes.as_slice();
        for (section, slot) in run {
            let encoded = rest.split_off(..section.length as usize).ok_or(IndexError::Damaged)?;
            section.check(encoded)?;
            get_or_load(slot, || Ok(postcard::from_bytes(encoded)?))?;
        }
        Ok(())
    }

    fn load_table(&self, kind: Kind) -> Result<Option<&LoadedTable>, IndexError> {
        let sections = &self.directory.tables;
        let Some(position) = sections.iter().position(|(listed, _)| *listed == kind) else {
            return Ok(None);
        };
        let (_, section) = sections[position];
        let loaded = get_or_load(&self.tables[position], || {
            Ok(LoadedTable { bytes: self.storage.read(section)?, entries: OnceLock::new() })
        })?;
        Ok(Some(loaded))
    }
}

/// A text that the event does not give rules nothing out.
fn could_match(row: &Row, texts: &[Option<String>]) -> bool {
    let Some(prefilter) = &row.prefilter else { return true };
    let Some(Some(text)) = texts.get(prefilter.text) else { return true };
    prefilter.literals.split(LITERAL_SEPARATOR).any(|literal| text.contains(literal))
}

fn get_or_load<T>(
    slot: &OnceLock<T>,
    load: impl FnOnce() -> Result<T, IndexError>,
) -> Result<&T, IndexError> {
    if let Some(value) = slot.get() {
        return Ok(value);
    }
    let value = load()?;
    Ok(slot.get_or_init(|| value))
}

enum Storage {
    File(File),
    Memory(Vec<u8>),
}

impl Storage {
    fn read_at(&self, offset: u64, length: u64) -> Result<Vec<u8>, IndexError> {
        if length > MAX_SECTION_BYTES {
            return Err(IndexError::Damaged);
        }
        match self {
            Self::File(file) => {
                let mut bytes = vec![0; length as usize];
                file.read_exact_at(&mut bytes, offset)?;
                Ok(bytes)
            }
            Self::Memory(all) => {
                let rest = all.get(offset as usize..).ok_or(IndexError::CutShort)?;
                Ok(rest.get(..length as usize).ok_or(IndexError::CutShort)?.into())
            }
        }
    }

    fn read(&self, section: Section) -> Result<Vec<u8>, IndexError> {
        let bytes = self.read_at(section.offset, section.length)?;
        section.check(&bytes)?;
        Ok(bytes)
    }

    fn decode<T: DeserializeOwned>(&self, section: Section) -> Result<T, IndexError> {
        Ok(postcard::from_bytes(&self.read(section)?)?)
    }
}
