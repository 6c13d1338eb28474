//! A codec's bytes, under a key that changes when they do.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use style_sys::disk;
use xxhash_rust::xxh3::xxh3_128;

use crate::cache::BUNDLED_VERSION;

macro_rules! bundled {
    ($($id:literal),+) => {
        &[$(($id, include_bytes!(concat!("../../prebuilt/", $id, ".wasm")))),+]
    };
}

const BUNDLED: &[(&str, &[u8])] = bundled!("claude-code", "codex");

/// Up to this size a file is known by its content, which survives a copy of the home. A larger one
/// is known by its metadata, as every hook call would otherwise have to read it.
const MAX_HASHED_BYTES: u64 = 512 << 10;

pub struct CodecSource {
    pub id: String,
    key: String,
    content: Content,
}

enum Content {
    Bundled(&'static [u8]),
    Read(Vec<u8>),
    /// Held open, so that it stays the file that the key stands for.
    Unread(File),
}

impl CodecSource {
    /// `added` is the directory of the home's own codecs, which take precedence.
    pub fn find(id: &str, added: &Path) -> Result<Option<Self>> {
        if !style_text::is_package_name(id) {
            return Ok(None);
        }
        let path = Self::path_in(added, id);
        match disk::open_regular(&path).and_then(|file| Self::of_file(id, file)) {
            Ok(source) => Ok(Some(source)),
            Err(_) if !path.exists() => Ok(Self::bundled(id)),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    pub fn bundled(id: &str) -> Option<Self> {
        let (_, bytes) = BUNDLED.iter().find(|(known, _)| *known == id)?;
        Some(Self::new(id, BUNDLED_VERSION, Content::Bundled(bytes)))
    }

    pub(super) fn bundled_ids() -> impl Iterator<Item = &'static str> {
        BUNDLED.iter().map(|(id, _)| *id)
    }

    pub(super) fn of_bytes(id: &str, bytes: Vec<u8>) -> Self {
        Self::new(id, &format!("{:032x}", xxh3_128(&bytes)), Content::Read(bytes))
    }

    fn of_file(id: &str, file: File) -> io::Result<Self> {
        let about = file.metadata()?;
        if about.len() <= MAX_HASHED_BYTES {
            return Ok(Self::of_bytes(id, read(&file)?));
        }
        let (inode, size) = (about.ino(), about.len());
        let stamp = format!("{inode:x}.{size:x}.{:x}.{:x}", about.mtime(), about.mtime_nsec());
        Ok(Self::new(id, &stamp, Content::Unread(file)))
    }

    fn new(id: &str, version: &str, content: Content) -> Self {
        Self { id: id.into(), key: format!("{id}-{version}"), content }
    }

    pub(super) fn path_in(added: &Path, id: &str) -> PathBuf {
        added.join(format!("{id}.wasm"))
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn is_added(&self) -> bool {
        !matches!(self.content, Content::Bundled(_))
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        Ok(match &self.content {
            Content::Bundled(bytes) => Cow::Borrowed(bytes),
            Content::Read(bytes) => Cow::Borrowed(bytes),
            Content::Unread(file) => Cow::Owned(read(file)?),
        })
    }
}

fn read(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; file.metadata()?.len() as usize];
    file.read_exact_at(&mut bytes, 0)?;
    Ok(bytes)
}
