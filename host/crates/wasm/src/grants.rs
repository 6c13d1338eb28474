//! What one call of a plugin may reach: its granted files, and its state. An error here is the
//! reason why the plugin is stopped.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;
use style_sys::git::{Checkout, reftable};
use style_text::excerpt;

const MAX_READ_BYTES: u64 = 16 << 20;
const MAX_NAMES: usize = 10_000;
const MAX_STATE_BYTES: usize = 64 << 10;

/// By default, nothing.
#[derive(Default)]
pub struct Permissions {
    root: PathBuf,
    readable: Vec<String>,
    bytes_read: u64,
    /// Absent unless it is granted.
    pub state: Option<BTreeMap<String, String>>,
}

impl Permissions {
    /// `readable` are paths from `root`.
    pub fn new(root: &Path, readable: &[String]) -> Self {
        Self { root: root.into(), readable: readable.into(), ..Self::default() }
    }

    pub(super) fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let room = MAX_READ_BYTES - self.bytes_read;
        let bytes = self.within_grant(path, |dir, inside| {
            // Opening a pipe would wait for ever.
            if !dir.metadata(inside)?.is_file() {
                return Err(io::ErrorKind::NotFound.into());
            }
            let mut bytes = Vec::new();
            dir.open(inside)?.take(room + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        })?;
        let size = bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        if size > room {
            return Err("it read more than 16 MiB".into());
        }
        self.bytes_read += size;
        match bytes {
            Some(bytes) if reftable::is_stub(&bytes) && Path::new(path).ends_with(".git/HEAD") => {
                self.reftable_head().map(Some)
            }
            bytes => Ok(bytes),
        }
    }

    /// So that `.git/HEAD` reads the same in every repository.
    fn reftable_head(&self) -> Result<Vec<u8>, String> {
        let checkout = Checkout::around(&self.root).ok_or("the repository has gone")?;
        let head = reftable::head(&checkout.git_dir());
        head.map_err(|error| format!("the repository's HEAD cannot be read ({error:#})"))
    }

    pub(super) fn list(&self, path: &str) -> Result<Option<Vec<String>>, String> {
        self.within_grant(path, |dir, inside| {
            let name =
                |entry: cap_std::fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
            let names = dir.read_dir(inside)?.take(MAX_NAMES + 1).map(|entry| entry.map(name));
            let mut names = names.collect::<io::Result<Vec<_>>>()?;
            if names.len() > MAX_NAMES {
                return Err(io::Error::other("it holds more than 10,000 names"));
            }
            names.sort();
            Ok(names)
        })
    }

    /// Lets `work` at the path through a directory that it cannot leave. `None` if nothing is there.
    fn within_grant<T>(
        &self,
        asked: &str,
        work: impl FnOnce(&Dir, &Path) -> io::Result<T>,
    ) -> Result<Option<T>, String> {
        let shown = excerpt(asked);
        let path: PathBuf =
            Path::new(asked).components().filter(|step| *step != Component::CurDir).collect();
        if !path.components().all(|step| matches!(step, Component::Normal(_))) {
            return Err(format!(
                "it tried to read {shown}, but a path may not be absolute or hold `..`"
            ));
        }
        let grants = self.readable.iter().map(Path::new).filter(|grant| path.starts_with(grant));
        let Some(grant) = grants.min_by_key(|grant| grant.as_os_str().len()) else {
            return Err(format!(
                "it tried to read {shown}, which is not granted; `allow: {{read: [{shown}]}}` would permit it"
            ));
        };
        match self.enter(grant, &path).and_then(|(dir, inside)| work(&dir, &inside)) {
            Ok(found) => Ok(Some(found)),
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(None),
                // This is how cap-std tells an escape from the system's own refusal.
                io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
                    Err(format!("it tried to read {shown}, where a symlink leads out of its grant"))
                }
                _ => Err(format!("it could not read {shown} ({error})")),
            },
        }
    }

    /// The granted directory and the path inside it; for a granted file, its parent and its name.
    fn enter(&self, grant: &Path, path: &Path) -> io::Result<(Dir, PathBuf)> {
        let checkout = path.starts_with(".git").then(|| Checkout::around(&self.root)).flatten();
        let (base, skipped) = checkout.map_or((self.root.clone(), 0), |found| (found.git_dir(), 1));
        let mut dir = Dir::open_ambient_dir(base, cap_std::ambient_authority())?;
        let mut rest = path.iter().skip(skipped);
        for step in grant.iter().skip(skipped) {
            let metadata = dir.symlink_metadata(step)?;
            if metadata.is_symlink() {
                return Err(io::ErrorKind::PermissionDenied.into());
            } else if !metadata.is_dir() {
                break;
            }
            dir = dir.open_dir(step)?;
            rest.next();
        }
        Ok((dir, Path::new(".").iter().chain(rest).collect()))
    }

    pub(super) fn get(&self, key: &str) -> Result<Option<String>, String> {
        Ok(self.state.as_ref().ok_or(NO_STATE)?.get(key).cloned())
    }

    pub(super) fn set(&mut self, key: String, value: Option<String>) -> Result<(), String> {
        let state = self.state.as_mut().ok_or(NO_STATE)?;
        match value {
            Some(value) => state.insert(key, value),
            None => state.remove(&key),
        };
        let size: usize = state.iter().map(|(key, value)| key.len() + value.len()).sum();
        if size > MAX_STATE_BYTES {
            Err("it kept more than 64 KiB of state".into())
        } else {
            Ok(())
        }
    }
}

const NO_STATE: &str =
    "it used state, which is not granted; `allow: {state: true}` would permit it";
