//! Writes an index.

use std::collections::BTreeSet;

use serde::Serialize;
use style_engine::{Entry, Kind, Prefilter};

use super::layout::{
    Directory, LITERAL_SEPARATOR, PREAMBLE_BYTES, Row, Section, StoredPrefilter, Table,
};
use super::{IndexContents, IndexError};

impl IndexContents<'_> {
    pub fn to_bytes(&self) -> Result<Vec<u8>, IndexError> {
        self.to_altered_bytes(&mut |_| {})
    }

    /// Lets `alter` change each section, in the order of writing, before its checksum is taken. That
    /// is how a test or a fuzzer gets past the checksums to the decoder.
    pub fn to_altered_bytes(
        &self,
        alter: &mut dyn FnMut(&mut Vec<u8>),
    ) -> Result<Vec<u8>, IndexError> {
        let mut writer = Writer { bytes: vec![0; PREAMBLE_BYTES], alter };
        let mut tables = Vec::new();
        for kind in self.entries.iter().map(|entry| entry.kind).collect::<BTreeSet<Kind>>() {
            let entries = self.entries.iter().filter(|entry| entry.kind == kind);
            tables.push((kind, writer.append_table(entries)?));
        }
        let directory = Directory { fallbacks: writer.append(&self.fallbacks)?, tables };
        let last = writer.append(&(&self.header, directory, &self.scope_data))?;
        writer.bytes[..PREAMBLE_BYTES].copy_from_slice(&last.to_preamble());
        Ok(writer.bytes)
    }
}

struct Writer<'a> {
    bytes: Vec<u8>,
    alter: &'a mut dyn FnMut(&mut Vec<u8>),
}

impl Writer<'_> {
    fn append(&mut self, value: &impl Serialize) -> Result<Section, IndexError> {
        let mut encoded = postcard::to_allocvec(value)?;
        (self.alter)(&mut encoded);
        let section = Section::new(self.bytes.len(), &encoded);
        self.bytes.extend(encoded);
        Ok(section)
    }

    fn append_table<'e>(
        &mut self,
        entries: impl Iterator<Item = &'e Entry>,
    ) -> Result<Section, IndexError> {
        let mut table = Table { texts: Vec::new(), rows: Vec::new() };
        for entry in entries {
            let prefilter = Prefilter::of(&entry.rule).map(|prefilter| table.store(prefilter));
            table.rows.push(Row { prefilter, entry: self.append(entry)? });
        }
        self.append(&table)
    }
}

impl Table<'_> {
    fn store(&mut self, Prefilter { source, literals }: Prefilter) -> StoredPrefilter<'static> {
        let text = match self.texts.iter().position(|known| *known == source) {
            Some(position) => position,
            None => {
                self.texts.push(source);
                self.texts.len() - 1
            }
        };
        StoredPrefilter { text, literals: literals.join(&LITERAL_SEPARATOR.to_string()).into() }
    }
}
