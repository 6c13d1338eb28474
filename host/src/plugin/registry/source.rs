//! A codec's bytes, under a key that changes when they or this build do.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_128;

use crate::disk;

macro_rules! bundled {
    ($($id:literal),+) => {
        &[$(($id, include_bytes!(concat!("../../../../plugins/prebuilt/", $id, ".wasm")))),+]
    };
}

const BUNDLED: &[(&str, &[u8])] = bundled!("claude-code", "codex");

/// Up to this size a file is known by its content, which survives a copy of the home. A larger one
/// is known by its metadata, as every hook call would otherwise have to read it.
const MAX_HASHED_BYTES: u64 = 512 << 10;

pub struct Source {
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

impl Source {
    /// `added` is the directory of the home's own codecs, which take precedence.
    pub fn find(id: &str, added: &Path) -> Result<Option<Self>> {
        if !crate::package::is_package_name(id) {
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
        Some(Self::new(id, "bundled", Content::Bundled(bytes)))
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
        Self { id: id.into(), key: Self::key_prefix(id) + version, content }
    }

    pub(super) fn path_in(added: &Path, id: &str) -> PathBuf {
        added.join(format!("{id}.wasm"))
    }

    /// What the keys of all codecs with this id start with, in this build.
    pub fn key_prefix(id: &str) -> String {
        format!("{id}-{}-", crate::BUILD)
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
