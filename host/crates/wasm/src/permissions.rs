//! What one call of a plugin may reach: its granted files, and its state.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;
use style_sys::git::Checkout;
use style_sys::git::reftable::{self, ReftableError};
use style_text::{error_chain, excerpt};

const MAX_READ_BYTES: u64 = 16 << 20;
const MAX_NAMES: usize = 10_000;
const MAX_STATE_BYTES: usize = 64 << 10;

/// Why a plugin that asked for a file or for state was stopped. A path is as the plugin gave it.
#[derive(Debug, thiserror::Error)]
pub enum PermissionError {
    #[error("it tried to read {}, but a path may not be absolute or hold `..`", excerpt(.0))]
    PathNotRelative(String),
    #[error(
        "it tried to read {path}, which is not granted; `allow: {{read: [{path}]}}` would permit it",
        path = excerpt(.0)
    )]
    PathNotGranted(String),
    #[error("it tried to read {}, where a symlink leads out of its grant", excerpt(.0))]
    SymlinkEscapes(String),
    #[error("it could not read {} ({cause})", excerpt(path))]
    Unreadable { path: String, cause: io::Error },
    #[error("it read more than 16 MiB")]
    ReadTooMuch,
    #[error("the repository has gone")]
    NoRepository,
    #[error("the repository's HEAD cannot be read ({})", error_chain(.0))]
    UnreadableHead(ReftableError),
    #[error("it used state, which is not granted; `allow: {{state: true}}` would permit it")]
    StateNotGranted,
    #[error("it kept more than 64 KiB of state")]
    StateTooLarge,
}

impl PermissionError {
    /// The cause, without the path that the plugin gave.
    pub fn summary(&self) -> String {
        match self {
            Self::PathNotRelative(_) => "it tried to read a path that is absolute or climbs".into(),
            Self::PathNotGranted(_) => "it tried to read a path that is not granted".into(),
            Self::SymlinkEscapes(_) => "it tried to follow a symlink out of its grant".into(),
            Self::Unreadable { cause, .. } => {
                format!("it could not read a path ({})", cause.kind())
            }
            Self::UnreadableHead(_) => "the repository's HEAD cannot be read".into(),
            Self::ReadTooMuch
            | Self::NoRepository
            | Self::StateNotGranted
            | Self::StateTooLarge => self.to_string(),
        }
    }
}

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

    pub(crate) fn read_file(&mut self, path: &str) -> Result<Option<Vec<u8>>, PermissionError> {
        let room = MAX_READ_BYTES - self.bytes_read;
        let read = self.within_grant(path, |dir, inside| read_start(dir, inside, room + 1))?;
        let Some(bytes) = read else { return Ok(None) };
        if bytes.len() as u64 > room {
            return Err(PermissionError::ReadTooMuch);
        }
        self.bytes_read += bytes.len() as u64;
        if reftable::is_stub(&bytes) && Path::new(path).ends_with(".git/HEAD") {
            return self.reftable_head().map(Some);
        }
        Ok(Some(bytes))
    }

    pub(crate) fn list_names(&self, path: &str) -> Result<Option<Vec<String>>, PermissionError> {
        self.within_grant(path, sorted_names)
    }

    pub(crate) fn get_state(&self, key: &str) -> Result<Option<String>, PermissionError> {
        let state = self.state.as_ref().ok_or(PermissionError::StateNotGranted)?;
        Ok(state.get(key).cloned())
    }

    pub(crate) fn set_state(
        &mut self,
        key: String,
        value: Option<String>,
    ) -> Result<(), PermissionError> {
        let state = self.state.as_mut().ok_or(PermissionError::StateNotGranted)?;
        match value {
            Some(value) => state.insert(key, value),
            None => state.remove(&key),
        };
        let size: usize = state.iter().map(|(key, value)| key.len() + value.len()).sum();
        if size > MAX_STATE_BYTES {
            return Err(PermissionError::StateTooLarge);
        }
        Ok(())
    }

    /// So that `.git/HEAD` reads the same in every repository.
    fn reftable_head(&self) -> Result<Vec<u8>, PermissionError> {
        let checkout = Checkout::around(&self.root).ok_or(PermissionError::NoRepository)?;
        reftable::head(&checkout.git_dir()).map_err(PermissionError::UnreadableHead)
    }

    /// Gives `read` the path within a directory that it cannot leave. `None` if nothing is there.
    fn within_grant<T>(
        &self,
        asked: &str,
        read: impl FnOnce(&Dir, &Path) -> io::Result<T>,
    ) -> Result<Option<T>, PermissionError> {
        let path: PathBuf =
            Path::new(asked).components().filter(|step| *step != Component::CurDir).collect();
        if !path.components().all(|step| matches!(step, Component::Normal(_))) {
            return Err(PermissionError::PathNotRelative(asked.into()));
        }
        let grants = self.readable.iter().map(Path::new).filter(|grant| path.starts_with(grant));
        let Some(widest) = grants.min_by_key(|grant| grant.as_os_str().len()) else {
            return Err(PermissionError::PathNotGranted(asked.into()));
        };
        match self.open_grant(widest, &path).and_then(|(dir, inside)| read(&dir, &inside)) {
            Ok(found) => Ok(Some(found)),
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(None),
                // This is how cap-std tells an escape from the system's own refusal.
                io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
                    Err(PermissionError::SymlinkEscapes(asked.into()))
                }
                _ => Err(PermissionError::Unreadable { path: asked.into(), cause: error }),
            },
        }
    }

    /// The granted directory and the path inside it; for a granted file, its parent and its name.
    fn open_grant(&self, grant: &Path, path: &Path) -> io::Result<(Dir, PathBuf)> {
        // `.git` stands for the git directory, wherever that is.
        let (base, skipped) = if path.starts_with(".git")
            && let Some(checkout) = Checkout::around(&self.root)
        {
            (checkout.git_dir(), 1)
        } else {
            (self.root.clone(), 0)
        };
        let mut dir = Dir::open_ambient_dir(base, cap_std::ambient_authority())?;
        let mut rest = path.iter().skip(skipped);
        for step in grant.iter().skip(skipped) {
            let metadata = dir.symlink_metadata(step)?;
            if metadata.is_symlink() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            if !metadata.is_dir() {
                break;
            }
            dir = dir.open_dir(step)?;
            rest.next();
        }
        Ok((dir, Path::new(".").iter().chain(rest).collect()))
    }
}

fn read_start(dir: &Dir, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    if !dir.metadata(path)?.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut bytes = Vec::new();
    dir.open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn sorted_names(dir: &Dir, path: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in dir.read_dir(path)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
        if names.len() > MAX_NAMES {
            return Err(io::Error::other("it holds more than 10,000 names"));
        }
    }
    names.sort();
    Ok(names)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_granted_files_are_read_and_no_summary_names_a_path() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("notes")).unwrap();
        fs::write(root.path().join("notes/a"), "granted").unwrap();
        fs::write(root.path().join("private"), "not granted").unwrap();
        std::os::unix::fs::symlink("../private", root.path().join("notes/private")).unwrap();
        let mut permissions = Permissions::new(root.path(), &["notes".into()]);

        assert_eq!(permissions.read_file("./notes/a").unwrap().unwrap(), b"granted");
        assert_eq!(permissions.read_file("notes/absent").unwrap(), None);
        assert_eq!(permissions.list_names("notes").unwrap().unwrap(), ["a", "private"]);
        for (path, why) in [
            ("private", r#"`allow: {read: ["private"]}` would permit it"#),
            ("notes/../private", "may not be absolute or hold `..`"),
            ("/private", "may not be absolute or hold `..`"),
            ("notes/private", "a symlink leads out of its grant"),
        ] {
            let error = permissions.read_file(path).unwrap_err();
            assert!(error.to_string().contains(why), "{error}");
            assert!(!error.summary().contains("private"), "{}", error.summary());
        }
    }
}
