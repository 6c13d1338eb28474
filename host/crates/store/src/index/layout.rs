//! The bytes of an index.
//!
//! A preamble locates the last section, which holds the header, the [`Directory`] and the scope's
//! data. So a file that is cut short fails at once. The other sections are a [`Table`] for each kind
//! of event, every entry by itself, and the fallback replies. Whatever locates a section also has
//! its checksum.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use style_engine::{Kind, PrefilterText};
use xxhash_rust::xxh3::xxh3_64;

use super::IndexError;

/// The format's name and number.
const MAGIC: [u8; 8] = *b"styleix1";
pub(super) const PREAMBLE_BYTES: usize = 32;
pub(super) const LITERAL_SEPARATOR: char = '\0';

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Section {
    pub offset: u64,
    pub length: u64,
    checksum: [u8; 8],
}

impl Section {
    pub(super) fn new(offset: usize, bytes: &[u8]) -> Self {
        Self {
            offset: offset as u64,
            length: bytes.len() as u64,
            checksum: xxh3_64(bytes).to_le_bytes(),
        }
    }

    pub(super) fn end(&self) -> u64 {
        self.offset.saturating_add(self.length)
    }

    pub(super) fn check(&self, bytes: &[u8]) -> Result<(), IndexError> {
        if xxh3_64(bytes).to_le_bytes() != self.checksum {
            return Err(IndexError::Damaged);
        }
        Ok(())
    }

    pub(super) fn to_preamble(self) -> Vec<u8> {
        [MAGIC, self.offset.to_le_bytes(), self.length.to_le_bytes(), self.checksum].concat()
    }

    pub(super) fn from_preamble(preamble: &[u8]) -> Result<Self, IndexError> {
        let (&[magic, offset, length, checksum], _) = preamble.as_chunks() else {
            return Err(IndexError::CutShort);
        };
        if magic != MAGIC {
            return Err(IndexError::OtherFormat);
        }
        Ok(Self {
            offset: u64::from_le_bytes(offset),
            length: u64::from_le_bytes(length),
            checksum,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Directory {
    pub fallbacks: Section,
    pub tables: Vec<(Kind, Section)>,
}

/// The entries on one kind of event, each with what lets a hook skip it unread.
#[derive(Serialize, Deserialize)]
pub(super) struct Table<'a> {
    /// The parts of an event that the rows' prefilters search.
    pub texts: Vec<PrefilterText>,
    #[serde(borrow)]
    pub rows: Vec<Row<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Row<'a> {
    #[serde(borrow)]
    pub prefilter: Option<StoredPrefilter<'a>>,
    pub entry: Section,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredPrefilter<'a> {
    /// A position in [`Table::texts`].
    pub text: usize,
    /// That text must hold one of these, which [`LITERAL_SEPARATOR`] parts.
    #[serde(borrow)]
    pub literals: Cow<'a, str>,
}
