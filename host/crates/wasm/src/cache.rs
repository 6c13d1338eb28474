//! Precompiled components.
//!
//! A precompiled file is native code, and a damaged one can crash the process. So it lives in the
//! user's private directory, is written by rename, and ends in a checksum that is verified before
//! every use. A file that fails is compiled again.

use std::any::Any;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use style_sys::disk;
use style_sys::mapping::MappedFile;
use style_text::Diagnose;
use wasmtime::component::Component;
use xxhash_rust::xxh3::Xxh3Default;

use crate::sandbox::{WasmtimeError, shared_engine};

/// With the exact version of Wasmtime, which itself tells only major versions apart. Files are
/// otherwise named by content, so an upgrade of style alone compiles nothing again.
const SUFFIX: &str = ".wasmtime-48.0.11.cwasm";
/// Stands for the content of the bundled components in their keys.
pub(crate) const BUNDLED_VERSION: &str = concat!("bundled", env!("BUNDLED_DIGEST"));
const CHECKSUM_BYTES: usize = 8;
/// From this size on, a component holds an interpreter and takes seconds to compile.
const LONG_COMPILE_BYTES: usize = 1 << 20;

/// Takes a component's name and size. What it returns is dropped when the compile is done.
pub type ProgressCallback = fn(&str, usize) -> Box<dyn Any>;

/// Why there is no compiled component to run.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it is not built in")]
    NotBuiltIn,
    #[error("its approved copy is missing or damaged; run `style sync`")]
    ApprovedCopyLost,
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("cannot start the WebAssembly engine")]
    Engine(#[source] &'static WasmtimeError),
    #[error(transparent)]
    Compile(WasmtimeError),
}

impl Diagnose for LoadError {}

impl LoadError {
    /// The cause, without any text from the component.
    pub fn summary(&self) -> String {
        match self {
            Self::NotBuiltIn | Self::ApprovedCopyLost | Self::Read(_) | Self::Engine(_) => {
                self.to_string()
            }
            Self::Compile(_) => "it does not compile".into(),
        }
    }
}

/// Why a component could not be stored ready to run.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(transparent)]
    Serialize(WasmtimeError),
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl Diagnose for SaveError {}

impl SaveError {
    /// The cause, without any text from the component.
    pub fn summary(&self) -> String {
        match self {
            Self::Serialize(_) => "it cannot be serialised".into(),
            Self::Write(error) => format!("it cannot be written ({})", error.kind()),
        }
    }
}

/// Whether this build could load a file of this name. Such a file is in use however old it is.
pub fn is_current_cache_file(file_name: &str) -> bool {
    let is_outdated = file_name.contains("-bundled") && !file_name.contains(BUNDLED_VERSION);
    file_name.ends_with(SUFFIX) && !is_outdated
}

#[derive(Clone)]
pub(crate) struct Cache {
    dir: Arc<Path>,
    /// Whether what had to be compiled is kept. The result of a long compile always is.
    pub(crate) is_writable: bool,
    pub(crate) on_long_compile: Option<ProgressCallback>,
}

impl Cache {
    pub(crate) fn new(dir: &Path, is_writable: bool) -> Self {
        Self { dir: dir.into(), is_writable, on_long_compile: None }
    }

    pub(crate) fn precompiled(&self, key: &str) -> Option<Component> {
        let component = load_verified(&self.path_of(key), key);
        tracing::debug!(key, hit = component.is_some(), "looked for a precompiled component");
        component
    }

    /// `name` is what the user calls the component.
    pub(crate) fn compile(
        &self,
        key: &str,
        name: &str,
        bytes: &[u8],
    ) -> Result<Component, LoadError> {
        let started = Instant::now();
        let is_long = bytes.len() >= LONG_COMPILE_BYTES;
        let _progress = match self.on_long_compile {
            Some(show_progress) if is_long => Some(show_progress(name, bytes.len())),
            _ => None,
        };
        let engine = shared_engine().map_err(LoadError::Engine)?;
        let component = Component::from_binary(engine, bytes)
            .map_err(|error| LoadError::Compile(error.into()))?;
        tracing::debug!(key, bytes = bytes.len(), took = ?started.elapsed(), "compiled a component");
        if self.is_writable || is_long {
            // Without its cache a hook is slow, but still right.
            self.save(key, &component).ok();
        }
        Ok(component)
    }

    /// Checking a file takes far less time than writing it again.
    pub(crate) fn save_if_absent(&self, key: &str, component: &Component) -> Result<(), SaveError> {
        match self.precompiled(key) {
            Some(_) => Ok(()),
            None => self.save(key, component),
        }
    }

    fn save(&self, key: &str, component: &Component) -> Result<(), SaveError> {
        let mut bytes =
            component.serialize().map_err(|error| SaveError::Serialize(error.into()))?;
        // A component that was loaded from the cache still has its checksum at the end.
        if !is_intact(&bytes, key) {
            bytes.extend(checksum(&bytes, key));
        }
        Ok(disk::store(&self.path_of(key), &bytes)?)
    }

    pub(crate) fn remove(&self, key: &str) {
        std::fs::remove_file(self.path_of(key)).ok();
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.dir.join(format!("{key}{SUFFIX}"))
    }
}

/// Covering the key too, the checksum also tells one component's file from another's.
fn checksum(code: &[u8], key: &str) -> [u8; CHECKSUM_BYTES] {
    let mut hasher = Xxh3Default::new();
    hasher.update(key.as_bytes());
    hasher.update(code);
    hasher.digest().to_le_bytes()
}

fn is_intact(bytes: &[u8], key: &str) -> bool {
    match bytes.split_last_chunk() {
        Some((code, stored)) => *stored == checksum(code, key),
        None => false,
    }
}

/// Every hook call comes here. Checking a mapping spares it a copy of the file.
#[expect(unsafe_code, reason = "wasmtime cannot vouch for precompiled code")]
fn load_verified(path: &Path, key: &str) -> Option<Component> {
    let file = File::open(path).ok()?;
    // SAFETY: the file is only ever replaced by rename, never changed in place.
    let Ok(bytes) = (unsafe { MappedFile::new(&file) }) else {
        return load_verified_copy(path, key);
    };
    if !is_intact(&bytes, key) {
        return None;
    }
    drop(bytes);
    let engine = shared_engine().ok()?;
    // SAFETY: the checksum has just shown this to be what `save` serialised, and the file does not
    // change. Wasmtime checks its own version and flags.
    match unsafe { Component::deserialize_file(engine, path) } {
        Ok(component) => Some(component),
        Err(_) => load_verified_copy(path, key),
    }
}

/// For a file system that lets no code, or nothing at all, be mapped from it.
#[expect(unsafe_code, reason = "wasmtime cannot vouch for precompiled code")]
fn load_verified_copy(path: &Path, key: &str) -> Option<Component> {
    let bytes = std::fs::read(path).ok()?;
    if !is_intact(&bytes, key) {
        return None;
    }
    let engine = shared_engine().ok()?;
    // SAFETY: the checksum has just shown these bytes to be what `save` serialised.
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
    fn a_checksum_covers_the_key_and_every_byte() {
        let mut bytes = vec![7; 40_001];
        bytes.extend(checksum(&bytes, "a"));
        assert!(is_intact(&bytes, "a"));
        assert!(!is_intact(&bytes, "b"));
        for at in [0, 40_000, bytes.len() - 1] {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert!(!is_intact(&damaged, "a"), "{at}");
            assert!(!is_intact(&bytes[..at], "a"), "{at}");
        }
    }

    #[test]
    fn only_files_that_this_build_could_load_are_current() {
        assert!(is_current_cache_file(&format!("codex-{BUNDLED_VERSION}{SUFFIX}")));
        assert!(is_current_cache_file(&format!("plugin.00ff{SUFFIX}")));
        assert!(!is_current_cache_file(&format!("codex-bundled0123{SUFFIX}")));
        assert!(!is_current_cache_file("plugin.00ff.wasmtime-47.0.0.cwasm"));
    }
}
