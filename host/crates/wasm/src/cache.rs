//! Precompiled components.
//!
//! A precompiled file is native code, and a damaged one can crash the process. So it lives in the
//! user's private directory, is written by rename, and ends in a checksum that is verified before
//! every use. A file that fails is compiled again.

use std::any::Any;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use style_engine::plugin::PluginDirs;
use style_sys::disk;
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::Xxh3Default;

use super::{CodecSource, sandbox};

/// With the exact version of Wasmtime, which itself tells only major versions apart. Files are
/// otherwise named by content, so an upgrade of style alone compiles nothing again.
const SUFFIX: &str = ".wasmtime-48.0.11.cwasm";
/// Stands for the content of the bundled components in their keys.
pub(crate) const BUNDLED_VERSION: &str = concat!("bundled", env!("BUNDLED_DIGEST"));
const CHECKSUM_BYTES: usize = 8;
/// From this size on, a component holds an interpreter and takes seconds to compile.
const LONG_COMPILE_BYTES: usize = 1 << 20;

/// Takes a component's name and size. What it returns is dropped when the work is done.
type Watcher = fn(&str, usize) -> Box<dyn Any>;

static WATCHER: OnceLock<Watcher> = OnceLock::new();

pub fn watch_long_compiles(watcher: Watcher) {
    WATCHER.get_or_init(|| watcher);
}

#[derive(Clone)]
pub struct Cache {
    pub dir: PathBuf,
    /// Whether what had to be compiled is kept. The result of a long compile always is.
    pub writable: bool,
}

impl Cache {
    pub fn new(dirs: &PluginDirs, writable: bool) -> Self {
        Self { dir: dirs.compiled.clone(), writable }
    }

    /// Whether this build could load a file of this name. Such a file is in use however old it is.
    pub fn is_current(file_name: &str) -> bool {
        let is_outdated = file_name.contains("-bundled") && !file_name.contains(BUNDLED_VERSION);
        file_name.ends_with(SUFFIX) && !is_outdated
    }

    pub(super) fn load(&self, source: &CodecSource) -> Result<Component> {
        self.precompiled(source.key())
            .map_or_else(|| self.compile(source.key(), &source.id, &source.bytes()?), Ok)
    }

    pub(super) fn precompiled(&self, key: &str) -> Option<Component> {
        let path = self.path_of(key);
        let file = File::open(&path).ok()?;
        is_intact(&file, file.metadata().ok()?.len(), key)?;
        let engine = sandbox::engine().ok()?;
        deserialize(engine, &path).or_else(|| deserialize_copy(engine, &path, key))
    }

    /// `name` is what the user calls the component.
    pub(super) fn compile(&self, key: &str, name: &str, bytes: &[u8]) -> Result<Component> {
        let is_long = bytes.len() >= LONG_COMPILE_BYTES;
        let _progress = WATCHER.get().filter(|_| is_long).map(|watch| watch(name, bytes.len()));
        let component = Component::from_binary(sandbox::engine()?, bytes)
            .map_err(|error| anyhow!("{error:#}"))?;
        if self.writable || is_long {
            // Without its cache a hook is slow, but still right.
            self.keep(key, &component).ok();
        }
        Ok(component)
    }

    pub(super) fn keep(&self, key: &str, component: &Component) -> Result<()> {
        let mut bytes = component.serialize().map_err(|error| anyhow!("{error:#}"))?;
        // A component that was loaded from the cache still has its checksum at the end.
        if is_intact(&bytes[..], bytes.len() as u64, key).is_none() {
            let mut hasher = hasher_for(key);
            hasher.update(&bytes);
            bytes.extend(hasher.digest().to_le_bytes());
        }
        Ok(disk::store(&self.path_of(key), &bytes)?)
    }

    pub(super) fn forget(&self, key: &str) {
        std::fs::remove_file(self.path_of(key)).ok();
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.dir.join(format!("{key}{SUFFIX}"))
    }
}

/// Covering the key too, the checksum also tells one component's file from another's.
fn hasher_for(key: &str) -> Xxh3Default {
    let mut hasher = Xxh3Default::new();
    hasher.update(key.as_bytes());
    hasher
}

fn is_intact(mut file: impl Read, length: u64, key: &str) -> Option<()> {
    let mut hasher = hasher_for(key);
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

/// For a file system that lets no code be mapped from it.
#[expect(unsafe_code, reason = "wasmtime cannot vouch for precompiled code")]
fn deserialize_copy(engine: &Engine, path: &Path, key: &str) -> Option<Component> {
    let bytes = std::fs::read(path).ok()?;
    is_intact(&bytes[..], bytes.len() as u64, key)?;
    // SAFETY: the checksum has just shown these bytes to be what `keep` serialised.
    unsafe { Component::deserialize(engine, bytes) }.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_suffix_names_the_wasmtime_that_is_locked() {
        let version = SUFFIX.trim_start_matches(".wasmtime-").trim_end_matches(".cwasm");
        let lock = include_str!("../../../../Cargo.lock");
        assert!(lock.contains(&format!("name = \"wasmtime\"\nversion = \"{version}\"")));
    }

    #[test]
    fn only_files_that_this_build_could_load_are_current() {
        assert!(Cache::is_current(&format!("codex-{BUNDLED_VERSION}{SUFFIX}")));
        assert!(Cache::is_current(&format!("plugin.00ff{SUFFIX}")));
        assert!(!Cache::is_current(&format!("codex-bundled0123{SUFFIX}")));
        assert!(!Cache::is_current("plugin.00ff.wasmtime-47.0.0.cwasm"));
    }
}
