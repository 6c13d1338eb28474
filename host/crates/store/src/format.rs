//! What all our JSON files have in common: a `format` number, and the ways in which they fail.

use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use style_sys::disk;
use style_text::Diagnose;

/// A later version of style wrote the file.
#[derive(Debug, thiserror::Error)]
#[error("it has format {found}, and this version of style reads up to {known}; upgrade style")]
pub struct NewerFormat {
    found: u32,
    known: u32,
}

/// The caller says which file it is about.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    NewerFormat(#[from] NewerFormat),
}

impl Diagnose for ReadError {}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Encode(#[from] serde_json::Error),
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot remove {}", path.display())]
    Remove { path: PathBuf, source: io::Error },
}

impl Diagnose for WriteError {}

/// The one key that every format of every file has.
#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

/// Reads a JSON file of ours, in a format up to `known`.
pub fn from_json<T: DeserializeOwned>(bytes: &[u8], known: u32) -> Result<T, ReadError> {
    check_format(serde_json::from_slice::<Versioned>(bytes)?.format, known)?;
    Ok(serde_json::from_slice(bytes)?)
}

/// `None` if there is no such file.
pub(crate) fn read_json<T: DeserializeOwned>(
    path: &Path,
    known: u32,
) -> Result<Option<T>, ReadError> {
    let bytes = disk::read_if_present(path)?;
    tracing::debug!(path = %path.display(), found = bytes.is_some(), "read a stored file");
    bytes.map(|bytes| from_json(&bytes, known)).transpose()
}

pub(crate) fn to_pretty_json(value: &impl Serialize) -> Result<Vec<u8>, WriteError> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub(crate) fn check_format(found: u32, known: u32) -> Result<(), NewerFormat> {
    if found > known {
        return Err(NewerFormat { found, known });
    }
    Ok(())
}
