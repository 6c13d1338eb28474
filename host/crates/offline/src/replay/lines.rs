//! A file as chunks of whole lines, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use crate::text::{from_utf8_lossy, remove_bom};

/// A longer line is left blank.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// Reads lines without a byte-order mark, and with what is not UTF-8 replaced.
pub struct Lines<R> {
    reader: BufReader<R>,
    is_at_start: bool,
    /// How many lines were too long.
    pub too_long: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::new(reader), is_at_start: true, too_long: 0 }
    }

    /// About so many bytes, and the rest of the line that they end in. Empty at the file's end.
    pub fn next(&mut self, bytes: usize) -> io::Result<String> {
        let mut chunk = Vec::with_capacity(bytes + (16 << 10));
        (&mut self.reader).take(bytes as u64).read_to_end(&mut chunk)?;
        let last_line_start = match memchr::memrchr(b'\n', &chunk) {
            Some(line_feed) => line_feed + 1,
            None => 0,
        };
        if last_line_start < chunk.len() {
            let room = MAX_LINE_BYTES.saturating_sub(chunk.len() - last_line_start);
            let added = (&mut self.reader).take(room as u64).read_until(b'\n', &mut chunk)?;
            if added == room && !chunk.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
                self.too_long += 1;
                chunk.truncate(last_line_start);
                chunk.push(b'\n');
                chunk.shrink_to_fit();
            }
        }
        let mut text = from_utf8_lossy(chunk);
        if std::mem::take(&mut self.is_at_start) {
            remove_bom(&mut text);
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::{Lines, MAX_LINE_BYTES};

    #[test]
    fn chunks_end_with_lines_whatever_their_size() {
        let text = "é1\n\nlonger line\r\ncut";
        for size in 3..30 {
            let file = format!("\u{feff}{text}");
            let mut lines = Lines::new(file.as_bytes());
            let chunks =
                std::iter::from_fn(|| lines.next(size).ok().filter(|chunk| !chunk.is_empty()));
            let chunks: Vec<_> = chunks.collect();
            assert_eq!(chunks.concat(), text);
            assert!(chunks.iter().rev().skip(1).all(|chunk| chunk.ends_with('\n')), "{chunks:?}");
        }
    }

    #[test]
    fn a_line_that_is_too_long_keeps_its_number() {
        let file = format!("a\n{}\nb\n", "x".repeat(MAX_LINE_BYTES));
        let mut lines = Lines::new(file.as_bytes());
        assert_eq!([lines.next(8).unwrap(), lines.next(8).unwrap()], ["a\n\n", "b\n"]);
        assert_eq!(lines.too_long, 1);
    }
}
