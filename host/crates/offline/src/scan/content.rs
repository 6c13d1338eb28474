//! A file's bytes as the text that rules see.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use style_runtime::MAX_PAYLOAD_BYTES;

use super::error::UnreadableFile;
use crate::text::{from_utf8_lossy, remove_bom};

/// As for git, a file is binary if a NUL comes this early.
const PROBE_BYTES: usize = 8000;
/// Of a larger file only the start is read at first, in case it is binary.
const PROBED_FIRST_BYTES: u64 = 256 << 10;

#[derive(Debug, PartialEq)]
pub(super) enum FileContent {
    /// Without a byte-order mark, and with every line ended by LF.
    Text(String),
    Binary,
}

/// `path` is a regular file.
pub(super) fn read(path: &Path) -> Result<FileContent, UnreadableFile> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size > PROBED_FIRST_BYTES {
        (&file).take(PROBE_BYTES as u64).read_to_end(&mut bytes)?;
        if is_binary(&bytes) {
            return Ok(FileContent::Binary);
        }
    }
    if size > MAX_PAYLOAD_BYTES as u64 {
        return Err(UnreadableFile::TooLarge);
    }
    bytes.reserve(size as usize + 1);
    (&file).take(MAX_PAYLOAD_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(decode(bytes))
}

pub(super) fn decode(bytes: Vec<u8>) -> FileContent {
    if is_binary(&bytes) {
        return FileContent::Binary;
    }
    let mut text = match utf16_decoder(&bytes) {
        Some(decode_unit) => {
            let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(decode_unit).collect();
            String::from_utf16_lossy(&units)
        }
        None => from_utf8_lossy(bytes),
    };
    remove_bom(&mut text);
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n");
    }
    FileContent::Text(text)
}

fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(PROBE_BYTES)];
    match utf16_decoder(bytes) {
        Some(_) => start.as_chunks().0.contains(&[0, 0]),
        None => memchr::memchr(0, start).is_some(),
    }
}

/// How to read a code unit, if the bytes start with a byte-order mark of UTF-16.
fn utf16_decoder(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        let encodings: [&[u8]; 4] =
            [b"a\nb\n", b"\xef\xbb\xbfa\r\nb", b"\xff\xfea\0\n\0b\0", b"\xfe\xff\0a\0\n\0b"];
        for bytes in encodings {
            assert_eq!(decode(bytes.into()), FileContent::Text("a\nb\n".into()), "{bytes:?}");
        }
    }

    #[test]
    fn only_an_early_nul_makes_a_file_binary() {
        assert_eq!(decode(b"a\0".into()), FileContent::Binary);
        assert_eq!(decode(b"\xff\xfea\0\0\0".into()), FileContent::Binary);
        let late = "a".repeat(PROBE_BYTES) + "\0";
        assert_ne!(decode(late.into()), FileContent::Binary);
    }
}
