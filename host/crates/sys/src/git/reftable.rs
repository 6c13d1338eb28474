//! Finds HEAD in a repository that keeps its refs in reftables, without starting git.

use std::cmp::Ordering;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::string::FromUtf8Error;

use crate::disk::open_regular;

/// Names are sorted and HEAD comes before `refs/`, so it is in the first block or soon after. A
/// block has at most this size.
const READ_BYTES: u64 = 16 << 20;
/// Nearly always enough.
const FIRST_READ_BYTES: u64 = 16 << 10;

#[derive(Debug, thiserror::Error)]
pub enum ReftableError {
    #[error("{}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error(transparent)]
    TableNames(#[from] FromUtf8Error),
    #[error("a reftable is damaged")]
    Damaged,
    #[error("a reftable has the unknown version {0}")]
    UnknownVersion(usize),
    #[error("no reftable has it")]
    NoHead,
}

type Result<T> = std::result::Result<T, ReftableError>;

/// Whether this is what such a repository has in its `HEAD` file.
pub fn is_stub(head_file: &[u8]) -> bool {
    head_file.trim_ascii() == b"ref: refs/heads/.invalid"
}

/// What the `HEAD` file of any other repository would hold.
pub fn head(git_dir: &Path) -> Result<Vec<u8>> {
    let dir = git_dir.join("reftable");
    // Git may merge the tables while they are read.
    newest_head(&dir, FIRST_READ_BYTES).or_else(|_| newest_head(&dir, READ_BYTES))
}

fn newest_head(dir: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let names = String::from_utf8(start_of(&dir.join("tables.list"), READ_BYTES)?)?;
    for name in names.lines().rev() {
        if name.contains('/') {
            return Err(ReftableError::Damaged);
        }
        if let Some(head) = head_in(&start_of(&dir.join(name), max_bytes)?)? {
            return Ok(head);
        }
    }
    Err(ReftableError::NoHead)
}

fn start_of(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = open_regular(path).and_then(|file| file.take(max_bytes).read_to_end(&mut bytes));
    read.map_err(|source| ReftableError::Read { path: path.into(), source })?;
    Ok(bytes)
}

struct Header {
    size: usize,
    block_size: usize,
    /// Of an object id, in bytes.
    id_size: usize,
}

impl Header {
    fn of(table: &[u8]) -> Result<Self> {
        let mut cursor = Cursor(table);
        if cursor.take(4)? != b"REFT" {
            return Err(ReftableError::Damaged);
        }
        let version = cursor.number(1)?;
        let block_size = cursor.number(3)?;
        let _update_indexes = cursor.take(16)?;
        let id_size = match version {
            1 => 20,
            2 if cursor.take(4)? == b"s256" => 32,
            2 => 20,
            _ => return Err(ReftableError::UnknownVersion(version)),
        };
        Ok(Self { size: table.len() - cursor.0.len(), block_size, id_size })
    }
}

fn head_in(table: &[u8]) -> Result<Option<Vec<u8>>> {
    let header = Header::of(table)?;
    let mut start = 0;
    // The size of the first block includes the file's header.
    let mut skipped = header.size;
    loop {
        let mut block = Cursor(table.get(start + skipped..).ok_or(ReftableError::Damaged)?);
        if block.take(1)? != b"r" {
            return Ok(None);
        }
        let size = block.number(3)?;
        let body = block.take(size.checked_sub(skipped + 4).ok_or(ReftableError::Damaged)?)?;
        let mut records = records_of(body).ok_or(ReftableError::Damaged)?;
        let mut name = Vec::new();
        while !records.0.is_empty() {
            let value = records.record(&mut name, header.id_size)?;
            match name.as_slice().cmp(b"HEAD") {
                Ordering::Less => {}
                Ordering::Equal => return Ok(value),
                Ordering::Greater => return Ok(None),
            }
        }
        let is_padded = block.take(1)? == [0];
        start += if is_padded { header.block_size.max(size) } else { size };
        skipped = 0;
    }
}

/// A block ends with three bytes for each restart point, and two for their count.
fn records_of(body: &[u8]) -> Option<Cursor<'_>> {
    let (rest, count) = body.split_last_chunk()?;
    let end = rest.len().checked_sub(3 * usize::from(u16::from_be_bytes(*count)))?;
    Some(Cursor(&rest[..end]))
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or(ReftableError::Damaged)
    }

    fn number(&mut self, size: usize) -> Result<usize> {
        Ok(self.take(size)?.iter().fold(0, |number, byte| number << 8 | usize::from(*byte)))
    }

    fn varint(&mut self) -> Result<usize> {
        let mut byte = self.number(1)?;
        let mut number = byte & 0x7f;
        while byte & 0x80 != 0 {
            byte = self.number(1)?;
            number = number.saturating_add(1).saturating_mul(0x80) | (byte & 0x7f);
        }
        Ok(number)
    }

    /// Turns the previous record's name into this one's, and returns its value as a file would
    /// hold it. A ref that was deleted has none.
    fn record(&mut self, name: &mut Vec<u8>, id_size: usize) -> Result<Option<Vec<u8>>> {
        name.truncate(self.varint()?);
        let size_and_kind = self.varint()?;
        name.extend(self.take(size_and_kind >> 3)?);
        let _update_index = self.varint()?;
        match size_and_kind & 7 {
            0 => Ok(None),
            count @ (1 | 2) => {
                let id = &self.take(count * id_size)?[..id_size];
                let digits: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
                Ok(Some(format!("{digits}\n").into()))
            }
            3 => {
                let size = self.varint()?;
                Ok(Some([b"ref: ", self.take(size)?, b"\n"].concat()))
            }
            _ => Err(ReftableError::Damaged),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A table of one block, with one symbolic ref and no restart points.
    fn table(name: &str, target: &str) -> Vec<u8> {
        let mut record = vec![0, (name.len() as u8) << 3 | 3];
        record.extend(name.bytes().chain([0, target.len() as u8]).chain(target.bytes()));
        let block_size = 24 + 4 + record.len() as u8 + 2;
        [b"REFT\x01", &[0; 19][..], &[b'r', 0, 0, block_size], &record, &[0, 0], b"REFT"].concat()
    }

    #[test]
    fn head_is_found_in_a_table_that_has_it() {
        let found = head_in(&table("HEAD", "refs/heads/main")).unwrap();
        assert_eq!(found.unwrap(), b"ref: refs/heads/main\n");
        assert_eq!(head_in(&table("AUTO_MERGE", "refs/a")).unwrap(), None);
        assert_eq!(head_in(&table("refs/b", "refs/a")).unwrap(), None);
    }

    #[test]
    fn a_table_that_is_cut_short_or_too_new_is_an_error() {
        let mut table = table("HEAD", "refs/heads/main");
        for size in 0..table.len() - 4 {
            assert!(matches!(head_in(&table[..size]), Err(ReftableError::Damaged)), "{size}");
        }
        table[4] = 3;
        assert!(matches!(head_in(&table), Err(ReftableError::UnknownVersion(3))));
    }
}
