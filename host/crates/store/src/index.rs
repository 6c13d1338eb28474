//! One harness's rules in one place, laid out so that a hook reads only what its event needs.
//!
//! After a fixed preamble comes the header, then sections that each carry a checksum: a table of
//! screens for each kind of event, and every entry by itself. An index is derived from the lock,
//! and is made again whenever it is missing, damaged, from another build or made from other rules.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use style_engine::harness::{HarnessSettings, Reply};
use style_engine::plugin::Plugin;
use style_engine::{
    Capabilities, Entry, EventContext, Kind, Prefilter, PrefilterText, TrackedState,
};
use style_package::plan::PlannedHook;
use xxhash_rust::xxh3::xxh3_64;

use super::PackageDir;

/// The format's name and number, then the header's section.
const MAGIC: &[u8; 8] = b"styleix1";
const PREAMBLE_BYTES: usize = 32;
const NEEDLE_SEPARATOR: char = '\0';

/// What every hook call reads.
#[derive(Serialize, Deserialize)]
pub struct IndexHeader {
    /// The build that made this index. It comes first, so that any other build can read it.
    pub build: String,
    pub codec_key: String,
    /// Names the rules that it was made from.
    pub revision: String,
    pub harness: String,
    pub harness_version: Option<String>,
    pub settings: HarnessSettings,
    /// The native events that rules can sit on.
    pub events: Vec<(String, Kind, Capabilities)>,
    pub tracked_state: TrackedState,
    /// The kinds on which a `fail: closed` rule sits.
    pub closed_kinds: BTreeSet<Kind>,
    /// Whether some rule asks about a call that it cannot be evaluated on.
    pub fails_asking: bool,
}

/// What only file rules, checks, plugins and native hooks need.
#[derive(Default, Serialize, Deserialize)]
pub struct ScopeData {
    pub roots: BTreeSet<PathBuf>,
    pub sources: BTreeMap<String, PackageDir>,
    /// Absolute, or from the project's root.
    pub harness_config: Vec<PathBuf>,
    pub native_hooks: Vec<PlannedHook>,
    /// Each with the name of its package.
    pub plugins: Vec<(String, Plugin)>,
}

/// The codec's own bytes for one event, for when the codec cannot run.
#[derive(Serialize, Deserialize)]
pub struct FallbackReplies {
    pub native: String,
    pub notice: Reply,
    pub refusal: Option<Reply>,
}

pub struct IndexContents<'a> {
    pub header: IndexHeader,
    pub scope_data: ScopeData,
    pub fallbacks: Vec<FallbackReplies>,
    pub entries: &'a [Entry],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Section {
    offset: u64,
    length: u64,
    checksum: [u8; 8],
}

#[derive(Serialize, Deserialize)]
struct Directory {
    scope_data: Section,
    fallbacks: Section,
    tables: Vec<(Kind, Section)>,
}

#[derive(Serialize, Deserialize)]
struct Table<'a> {
    haystacks: Vec<PrefilterText>,
    #[serde(borrow)]
    rows: Vec<Row<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Row<'a> {
    /// The position of a haystack, and the needles of which it must hold one.
    #[serde(borrow)]
    screen: Option<(usize, &'a str)>,
    entry: Section,
}

#[derive(Debug)]
struct AnotherBuild;

impl std::fmt::Display for AnotherBuild {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the index is from another build")
    }
}

enum Backing {
    File(File),
    Memory(Vec<u8>),
}

pub struct Index {
    pub header: IndexHeader,
    directory: Directory,
    backing: Backing,
    /// Checked when the index is opened, as damage must not come to light after a rule has run.
    scope_data: Vec<u8>,
    /// One for each table of the directory.
    loaded: Vec<OnceLock<Loaded>>,
}

/// A table's bytes, and each of its entries that has been needed.
struct Loaded {
    bytes: Vec<u8>,
    entries: OnceLock<Vec<OnceLock<Box<Entry>>>>,
}

impl IndexContents<'_> {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; PREAMBLE_BYTES];
        let kinds: BTreeSet<Kind> = self.entries.iter().map(|entry| entry.kind).collect();
        let tables = kinds.into_iter().map(|kind| Ok((kind, self.append_table(kind, &mut bytes)?)));
        let directory = Directory {
            tables: tables.collect::<Result<_>>()?,
            scope_data: append(&self.scope_data, &mut bytes)?,
            fallbacks: append(&self.fallbacks, &mut bytes)?,
        };
        let header = append(&(&self.header, directory), &mut bytes)?;
        let preamble =
            [*MAGIC, header.offset.to_le_bytes(), header.length.to_le_bytes(), header.checksum];
        bytes[..PREAMBLE_BYTES].copy_from_slice(preamble.as_flattened());
        Ok(bytes)
    }

    fn append_table(&self, kind: Kind, bytes: &mut Vec<u8>) -> Result<Section> {
        let mut haystacks = Vec::new();
        let mut owned = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.kind == kind) {
            let screen = Prefilter::of(&entry.rule).map(
                |Prefilter { source: haystack, literals: needles }| {
                    let known = haystacks.iter().position(|known| *known == haystack);
                    let position = known.unwrap_or_else(|| {
                        haystacks.push(haystack);
                        haystacks.len() - 1
                    });
                    (position, needles.join(&NEEDLE_SEPARATOR.to_string()))
                },
            );
            owned.push((screen, append(entry, bytes)?));
        }
        let rows = owned.iter().map(|(screen, entry)| Row {
            screen: screen.as_ref().map(|(position, needles)| (*position, needles.as_str())),
            entry: *entry,
        });
        append(&Table { haystacks, rows: rows.collect() }, bytes)
    }
}

fn append(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result<Section> {
    let encoded = postcard::to_allocvec(value)?;
    let section = Section {
        offset: bytes.len() as u64,
        length: encoded.len() as u64,
        checksum: xxh3_64(&encoded).to_le_bytes(),
    };
    bytes.extend(encoded);
    Ok(section)
}

impl Backing {
    fn read_at(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        ensure!(length <= 1 << 28, "the index is damaged");
        let mut bytes = vec![0; length as usize];
        match self {
            Self::File(file) => file.read_exact_at(&mut bytes, offset)?,
            Self::Memory(all) => {
                let part = all.get(offset as usize..).and_then(|rest| rest.get(..bytes.len()));
                bytes.copy_from_slice(part.context("the index is cut short")?);
            }
        }
        Ok(bytes)
    }

    fn read(&self, section: Section) -> Result<Vec<u8>> {
        let bytes = self.read_at(section.offset, section.length)?;
        ensure!(xxh3_64(&bytes).to_le_bytes() == section.checksum, "the index is damaged");
        Ok(bytes)
    }

    fn decode<T: DeserializeOwned>(&self, section: Section) -> Result<T> {
        Ok(postcard::from_bytes(&self.read(section)?)?)
    }
}

impl Index {
    /// Fails unless this build made the file, with this codec.
    pub fn open(path: &Path, build: &str, codec_key: &str) -> Result<Self> {
        let index = Self::open_with_any_codec(path, build)?;
        ensure!(index.header.codec_key == codec_key, AnotherBuild);
        Ok(index)
    }

    pub fn open_with_any_codec(path: &Path, build: &str) -> Result<Self> {
        Self::new(Backing::File(File::open(path)?), Some(build))
    }

    /// For an index that has just been made.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::new(Backing::Memory(bytes), None)
    }

    fn new(backing: Backing, build: Option<&str>) -> Result<Self> {
        let preamble = backing.read_at(0, PREAMBLE_BYTES as u64)?;
        let (&[magic, offset, length, checksum], _) = preamble.as_chunks::<8>() else {
            anyhow::bail!("the index is cut short");
        };
        ensure!(magic == *MAGIC, "the index has another format");
        let (offset, length) = (u64::from_le_bytes(offset), u64::from_le_bytes(length));
        let bytes = backing.read(Section { offset, length, checksum })?;
        let made_by: &str = postcard::from_bytes(&bytes)?;
        ensure!(build.is_none_or(|build| build == made_by), AnotherBuild);
        let (header, directory): (_, Directory) = postcard::from_bytes(&bytes)?;
        let loaded = directory.tables.iter().map(|_| OnceLock::new()).collect();
        let scope_data = backing.read(directory.scope_data)?;
        Ok(Self { header, directory, backing, scope_data, loaded })
    }

    /// Reads every part. False if the file is whole, but from another build, codec or revision.
    pub fn verify(path: &Path, build: &str, codec_key: &str, revision: &str) -> Result<bool> {
        let index = match Self::open(path, build, codec_key) {
            Err(error) if error.is::<AnotherBuild>() => return Ok(false),
            opened => opened?,
        };
        index.scope_data().and(index.fallbacks()).and(index.all_entries())?;
        Ok(index.header.revision == revision)
    }

    pub fn scope_data(&self) -> Result<ScopeData> {
        Ok(postcard::from_bytes(&self.scope_data)?)
    }

    /// Every entry, whatever its kind of event.
    pub fn all_entries(&self) -> Result<Vec<&Entry>> {
        let of_kinds = self.directory.tables.iter().map(|(kind, _)| self.entries(*kind, None));
        Ok(of_kinds.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    pub fn fallbacks(&self) -> Result<Vec<FallbackReplies>> {
        self.backing.decode(self.directory.fallbacks)
    }

    /// The entries on this kind of event, in output order. Given a subject, only those that could
    /// match it.
    pub fn entries(&self, kind: Kind, cx: Option<&EventContext>) -> Result<Vec<&Entry>> {
        let mut tables = self.directory.tables.iter().zip(&self.loaded);
        let Some(((_, section), slot)) = tables.find(|((own, _), _)| *own == kind) else {
            return Ok(Vec::new());
        };
        let loaded = get_or_load(slot, || {
            Ok(Loaded { bytes: self.backing.read(*section)?, entries: OnceLock::new() })
        })?;
        let table: Table = postcard::from_bytes(&loaded.bytes)?;
        let texts: Vec<Option<String>> =
            table.haystacks.iter().map(|haystack| haystack.text(cx?)).collect();
        let could_match = |(_, row): &(usize, &Row)| {
            row.screen.is_none_or(|(position, needles)| match texts.get(position) {
                Some(Some(text)) => {
                    needles.split(NEEDLE_SEPARATOR).any(|needle| text.contains(needle))
                }
                _ => true,
            })
        };
        let entry = |(at, row): (usize, &Row)| {
            let slots = (loaded.entries)
                .get_or_init(|| table.rows.iter().map(|_| OnceLock::new()).collect());
            get_or_load(&slots[at], || self.backing.decode(row.entry)).map(Box::as_ref)
        };
        table.rows.iter().enumerate().filter(could_match).map(entry).collect()
    }
}

fn get_or_load<T>(slot: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match slot.get() {
        Some(value) => Ok(value),
        None => load().map(|value| slot.get_or_init(|| value)),
    }
}
