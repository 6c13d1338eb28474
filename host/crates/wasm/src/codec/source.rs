//! A codec's bytes, under a key that changes when they do.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use style_engine::plugin::Binary;
use style_sys::disk;
use style_text::Diagnose;
use xxhash_rust::xxh3::xxh3_128;

use crate::cache::BUNDLED_VERSION;

macro_rules! bundled {
    ($($id:literal),+) => {
        &[$(($id, include_bytes!(concat!("../../prebuilt/", $id, ".wasm")))),+]
    };
}

const BUNDLED: &[(&str, &[u8])] = bundled!(
    "claude-code",
    "codex",
    "copilot-cli",
    "cursor",
    "gemini-cli",
    "opencode",
    "pi",
    "qwen-code"
);

/// Up to this size a file is known by its content, which survives a copy of the home. A larger one
/// is known by its metadata, as every hook call would otherwise have to read it.
const MAX_HASHED_BYTES: u64 = 512 << 10;

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}", path.display())]
pub struct UnreadableCodec {
    path: PathBuf,
    source: io::Error,
}

impl Diagnose for UnreadableCodec {}

impl UnreadableCodec {
    /// The cause, without the path.
    pub fn summary(&self) -> String {
        format!("cannot read the codec ({})", self.source.kind())
    }
}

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
    /// `added_dir` holds the home's own codecs, which take precedence.
    pub fn find(id: &str, added_dir: &Path) -> Result<Option<Self>, UnreadableCodec> {
        if !style_text::is_package_name(id) {
            return Ok(None);
        }
        let path = Self::path_in(added_dir, id);
        match disk::open_regular(&path).and_then(|file| Self::of_file(id, file)) {
            Ok(source) => Ok(Some(source)),
            Err(_) if !path.exists() => Ok(Self::bundled(id)),
            Err(source) => Err(UnreadableCodec { path, source }),
        }
    }

    pub fn bundled(id: &str) -> Option<Self> {
        let (_, bytes) = BUNDLED.iter().find(|(bundled_id, _)| *bundled_id == id)?;
        Some(Self::new(id, BUNDLED_VERSION, Content::Bundled(bytes)))
    }

    pub(crate) fn bundled_ids() -> impl Iterator<Item = &'static str> {
        BUNDLED.iter().map(|(id, _)| *id)
    }

    pub(crate) fn of_bytes(id: &str, bytes: Vec<u8>) -> Self {
        Self::new(id, &format!("{:032x}", xxh3_128(&bytes)), Content::Read(bytes))
    }

    fn of_file(id: &str, file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if metadata.len() <= MAX_HASHED_BYTES {
            return Ok(Self::of_bytes(id, read_all(&file)?));
        }
        let (inode, size) = (metadata.ino(), metadata.len());
        let stamp =
            format!("{inode:x}.{size:x}.{:x}.{:x}", metadata.mtime(), metadata.mtime_nsec());
        Ok(Self::new(id, &stamp, Content::Unread(file)))
    }

    fn new(id: &str, version: &str, content: Content) -> Self {
        Self { id: id.into(), key: format!("{id}-{version}"), content }
    }

    pub(crate) fn path_in(added_dir: &Path, id: &str) -> PathBuf {
        added_dir.join(format!("{id}.wasm"))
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
            Content::Unread(file) => Cow::Owned(read_all(file)?),
        })
    }

    pub fn sha256(&self) -> io::Result<String> {
        Ok(Binary::new(&self.id, self.bytes()?.into()).digest)
    }
}

fn read_all(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; file.metadata()?.len() as usize];
    file.read_exact_at(&mut bytes, 0)?;
    Ok(bytes)
}
