//! How a harness reaches this binary and this home.

use std::path::{Path, PathBuf};

use style_engine::normalize_path;
use style_store::Home;
use style_sys::disk::real_path;
use style_sys::process::find_program;

use crate::error::InstallError;
use crate::wired_command::{PROGRAM, WiredCommand};

pub(super) enum Launcher {
    /// `style` on `PATH`, with the default home. It works on a teammate's machine too.
    Plain,
    Absolute {
        binary: String,
        home: String,
    },
}

impl Launcher {
    pub(super) fn for_home(home: &Home) -> Result<Self, InstallError> {
        let binary = real_path(&std::env::current_exe().map_err(InstallError::BinaryUnknown)?);
        if !binary.is_file() {
            return Err(InstallError::BinaryReplaced);
        }
        let on_path = find_program(PROGRAM).filter(|found| real_path(found) == binary);
        if home.is_default() && on_path.is_some() {
            return Ok(Self::Plain);
        }
        // A package manager upgrades by moving a link, and deletes what it led to.
        let started_as = started_as().filter(|path| real_path(path) == binary);
        let link = on_path.into_iter().chain(started_as).find(|path| *path != binary);
        Ok(Self::Absolute { binary: utf8(&link.unwrap_or(binary))?, home: utf8(&home.root)? })
    }

    /// Keeps a path that is wired already and leads to this binary, if it is a link, or if a new
    /// path would cost the harness's trust.
    pub(super) fn preferring_wired(self, found: &[WiredCommand], must_keep_trust: bool) -> Self {
        let Self::Absolute { binary, home } = self else { return self };
        let real = real_path(Path::new(&binary));
        for wired in found {
            let path = Path::new(&wired.program);
            if path.is_absolute() && real_path(path) == real && (must_keep_trust || path != real) {
                return Self::Absolute { binary: wired.program.clone(), home };
            }
        }
        Self::Absolute { binary, home }
    }

    /// Whether the plain command reaches this home, through whichever copy of style.
    pub(super) fn plain_reaches(home: &Home) -> bool {
        home.is_default() && find_program(PROGRAM).is_some()
    }
}

fn started_as() -> Option<PathBuf> {
    let name = std::env::args_os().next()?.into_string().ok()?;
    if name.contains('/') {
        return Some(normalize_path(&std::env::current_dir().ok()?, name));
    }
    find_program(&name)
}

fn utf8(path: &Path) -> Result<String, InstallError> {
    path.to_str().map(String::from).ok_or_else(|| InstallError::PathNotUtf8(path.into()))
}
