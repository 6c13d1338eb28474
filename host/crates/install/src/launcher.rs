//! How a harness reaches this binary and this home.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use style_engine::normalize_path;
use style_store::Home;
use style_sys::disk::real_path;
use style_sys::process::find_program;

use super::WiredCommand;

pub(crate) const PROGRAM: &str = "style";

#[derive(Clone)]
pub(crate) enum Launcher {
    Plain,
    Absolute { binary: String, home: String },
}

impl Launcher {
    pub(crate) fn for_home(home: &Home) -> Result<Self> {
        let binary =
            real_path(&std::env::current_exe().context("cannot tell where this binary is")?);
        ensure!(
            binary.is_file(),
            "this binary was replaced or removed while it ran; run the command again"
        );
        let on_path = find_program(PROGRAM).filter(|found| real_path(found) == binary);
        if home.is_default() && on_path.is_some() {
            return Ok(Self::Plain);
        }
        // A package manager upgrades by moving a link, and deletes what it led to.
        let started_as = started_as().filter(|path| real_path(path) == binary);
        let link = on_path.into_iter().chain(started_as).find(|path| *path != binary);
        Ok(Self::Absolute { binary: text(&link.unwrap_or(binary))?, home: text(&home.root)? })
    }

    /// Keeps a path that is wired already and leads to this binary, if it is a link, or if a new
    /// path would cost the harness's trust.
    pub(crate) fn or_as_in(self, found: &[WiredCommand], keeps_trust: bool) -> Self {
        let Self::Absolute { binary, home } = self else { return self };
        let real = real_path(Path::new(&binary));
        let wired = found.iter().map(|wired| Path::new(&wired.program)).find(|path| {
            path.is_absolute() && real_path(path) == real && (keeps_trust || *path != real)
        });
        Self::Absolute { binary: wired.map_or(binary, |path| path.to_string_lossy().into()), home }
    }

    pub(crate) fn plain_reaches(home: &Home) -> bool {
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

fn text(path: &Path) -> Result<String> {
    path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8", path.display()))
}
