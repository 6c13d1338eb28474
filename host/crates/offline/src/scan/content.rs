//! A file's bytes as the text that rules see.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use style_runtime::MAX_PAYLOAD_BYTES;

/// As for git, a file is binary if a NUL comes this early.
const PROBE_BYTES: usize = 8000;

pub(super) enum Content {
    /// Without a byte-order mark, and with every line ended by LF.
    Text(String),
    Binary,
}

/// `path` is a regular file.
pub(super) fn read(path: &Path) -> Result<Content> {
    const PROBED_FIRST_BYTES: u64 = 256 * 1024;
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size > PROBED_FIRST_BYTES {
        (&file).take(PROBE_BYTES as u64).read_to_end(&mut bytes)?;
        if is_binary(&bytes) {
            return Ok(Content::Binary);
        }
    }
    let most = MAX_PAYLOAD_BYTES as u64;
    ensure!(size <= most, "it is larger than {} MiB", most >> 20);
    bytes.reserve(size as usize + 1);
    (&file).take(most).read_to_end(&mut bytes)?;
    Ok(decode(bytes))
}

pub(super) fn decode(bytes: Vec<u8>) -> Content {
    let mut text = match utf16_order(&bytes) {
        _ if is_binary(&bytes) => return Content::Binary,
        Some(unit) => {
            String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
        }
        None => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
    };
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n");
    }
    Content::Text(text)
}

fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(PROBE_BYTES)];
    match utf16_order(bytes) {
        Some(_) => start.as_chunks().0.contains(&[0, 0]),
        None => memchr::memchr(0, start).is_some(),
    }
}

fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}
