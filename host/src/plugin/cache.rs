//! Precompiled components.
//!
//! A precompiled file is native code, and a damaged one can crash the process. So it lives in the
//! user's private directory, is written by rename, and ends in a checksum that is verified before
//! every use. A file that fails is compiled again.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Source, sandbox};
use crate::disk;

const CHECKSUM_BYTES: usize = 8;

#[derive(Clone)]
pub struct Cache {
    pub dir: PathBuf,
    /// Whether what had to be compiled is kept.
    pub writable: bool,
}

impl Cache {
    pub(super) fn load(&self, source: &Source) -> Result<Component> {
        let engine = sandbox::engine()?;
        if let Some(component) = self.load_precompiled(engine, source) {
            return Ok(component);
        }
        let component =
            Component::from_binary(engine, source.bytes()).map_err(|error| anyhow!("{error:#}"))?;
        if self.writable {
            // Without its cache a hook is slow, but still right.
            self.keep(source, &component).ok();
        }
        Ok(component)
    }

    pub(super) fn keep(&self, source: &Source, component: &Component) -> Result<()> {
        let mut bytes = component.serialize().map_err(|error| anyhow!("{error:#}"))?;
        // A component that was loaded from the cache still has its checksum at the end.
        if is_intact(&bytes[..], bytes.len() as u64, source).is_none() {
            let mut hasher = hasher_for(source);
            hasher.update(&bytes);
            bytes.extend(hasher.digest().to_le_bytes());
        }
        Ok(disk::store(&self.path_of(source), &bytes)?)
    }

    fn path_of(&self, source: &Source) -> PathBuf {
        self.dir.join(format!("{}.cwasm", source.key()))
    }

    fn load_precompiled(&self, engine: &Engine, source: &Source) -> Option<Component> {
        let path = self.path_of(source);
        let file = File::open(&path).ok()?;
        is_intact(&file, file.metadata().ok()?.len(), source)?;
        deserialize(engine, &path)
    }
}

/// Covering the key too, the checksum also tells one component's file from another's.
fn hasher_for(source: &Source) -> Xxh3Default {
    let mut hasher = Xxh3Default::new();
    hasher.update(source.key().as_bytes());
    hasher
}

fn is_intact(mut file: impl Read, length: u64, source: &Source) -> Option<()> {
    let mut hasher = hasher_for(source);
    // A small buffer stays in the processor's cache, and touches few fresh pages.
    let mut buffer = [0; 32 * 1024];
    let mut left = usize::try_from(length).ok()?.checked_sub(CHECKSUM_BYTES)?;
    while left > 0 {
        let chunk = &mut buffer[..left.min(32 * 1024)];
        file.read_exact(chunk).ok()?;
        hasher.update(chunk);
        left -= chunk.len();
    }
    let mut checksum = [0; CHECKSUM_BYTES];
    file.read_exact(&mut checksum).ok()?;
    (checksum == hasher.digest().to_le_bytes()).then_some(())
}

#[expect(unsafe_code, reason = "wasmtime cannot vouch for precompiled code")]
fn deserialize(engine: &Engine, path: &Path) -> Option<Component> {
    // SAFETY: the checksum has just shown this to be what `keep` serialised, and the file is only
    // ever replaced by rename, never changed in place. Wasmtime checks its own version and flags.
    unsafe { Component::deserialize_file(engine, path) }.ok()
}
