//! Finds HEAD in a repository that keeps its refs in reftables, without starting git.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::disk::open_regular;

/// Names are sorted and HEAD comes before `refs/`, so it is in the first block or soon after. A
/// block has at most this size.
const READ_BYTES: u64 = 16 << 20;
/// Nearly always enough.
const FIRST_READ_BYTES: u64 = 16 << 10;
const DAMAGED: &str = "a reftable is damaged";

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

fn newest_head(dir: &Path, most: u64) -> Result<Vec<u8>> {
    let names = String::from_utf8(start_of(&dir.join("tables.list"), READ_BYTES)?)?;
    for name in names.lines().rev() {
        ensure!(!name.contains('/'), DAMAGED);
        if let Some(head) = head_in(&start_of(&dir.join(name), most)?)? {
            return Ok(head);
        }
    }
    bail!("no reftable has it")
}

fn start_of(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = open_regular(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    read.with_context(|| path.display().to_string())?;
    Ok(bytes)
}

fn head_in(table: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut header = Cursor(table);
    ensure!(header.take(4)? == b"REFT", DAMAGED);
    let (version, block_size) = (header.number(1)?, header.number(3)?);
    header.take(16)?;
    let id_size = match version {
        1 => 20,
        2 if header.take(4)? == b"s256" => 32,
        2 => 20,
        _ => bail!("a reftable has the unknown version {version}"),
    };
    // The first block counts the file's header as its own.
    let (mut start, mut skipped) = (0, table.len() - header.0.len());
    loop {
        let mut block = Cursor(table.get(start + skipped..).context(DAMAGED)?);
        if block.take(1)? != b"r" {
            return Ok(None);
        }
        let size = block.number(3)?;
        let body = block.take(size.checked_sub(skipped + 4).context(DAMAGED)?)?;
        let mut records = records_of(body).context(DAMAGED)?;
        let mut name = Vec::new();
        while !records.0.is_empty() {
            let value = records.record(&mut name, id_size)?;
            if name.as_slice() >= b"HEAD".as_slice() {
                return Ok(value.filter(|_| name == b"HEAD"));
            }
        }
        let is_padded = block.take(1)? == [0];
        start += if is_padded { block_size.max(size) } else { size };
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
        self.0.split_off(..count).context(DAMAGED)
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
            _ => bail!(DAMAGED),
        }
    }
}
