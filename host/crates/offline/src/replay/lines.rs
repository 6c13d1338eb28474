//! A file as runs of whole lines, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

/// A longer line is left blank.
pub const MAX_LINE_BYTES: usize = 16 << 20;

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
        let mut run = Vec::with_capacity(bytes + (16 << 10));
        (&mut self.reader).take(bytes as u64).read_to_end(&mut run)?;
        let last_line = memchr::memrchr(b'\n', &run).map_or(0, |at| at + 1);
        if last_line < run.len() {
            let room = MAX_LINE_BYTES.saturating_sub(run.len() - last_line);
            let added = (&mut self.reader).take(room as u64).read_until(b'\n', &mut run)?;
            if added == room && !run.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
                self.too_long += 1;
                run.truncate(last_line);
                run.push(b'\n');
                run.shrink_to_fit();
            }
        }
        let mut text = String::from_utf8(run)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        if std::mem::take(&mut self.is_at_start) && text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::{Lines, MAX_LINE_BYTES};

    #[test]
    fn runs_end_with_lines_whatever_their_size() {
        let text = "é1\n\nlonger line\r\ncut";
        for size in 3..30 {
            let file = format!("\u{feff}{text}");
            let mut lines = Lines::new(file.as_bytes());
            let runs = std::iter::from_fn(|| lines.next(size).ok().filter(|run| !run.is_empty()));
            let runs: Vec<_> = runs.collect();
            assert_eq!(runs.concat(), text);
            assert!(runs.iter().rev().skip(1).all(|run| run.ends_with('\n')), "{runs:?}");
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
