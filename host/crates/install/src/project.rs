//! Finds the project that a command is about.

use std::path::{Path, PathBuf};

use style_store::checkouts::{CheckoutFinder, ProjectFinder};
use style_store::project::{self, ProjectFile};
use style_store::{Home, Installation};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};

/// One checkout of a project.
pub struct Project {
    pub root: PathBuf,
    /// With a fresh id if the project has no file yet.
    pub file: ProjectFile,
}

impl Project {
    /// `given`, else the project that encloses the current directory.
    pub fn locate(given: Option<&Path>) -> Result<Option<Self>, Diagnostic> {
        let Some(given) = given else {
            let Ok(here) = std::env::current_dir() else { return Ok(None) };
            return project::enclosing(&here).map(|root| Self::at(root.into())).transpose();
        };
        match given.canonicalize() {
            Ok(root) if root.is_dir() => Self::at(root).map(Some),
            _ => {
                let message = format!("the project {} is not a directory", given.display());
                Err(Diagnostic::error(Code::ProjectBindingInvalid, message))
            }
        }
    }

    /// The checkout whose rules are in force in `dir`, where no project file says so: the file is
    /// gone, or this is a worktree that has never had it.
    pub fn with_active_rules_at(home: &Home, dir: &Path) -> Result<Option<Self>, Diagnostic> {
        for scope in ProjectFinder::new(home).around([dir.to_owned()].into_iter()) {
            if let Some(checkout) = CheckoutFinder::new(home, &scope).nearest(dir)
                && let Ok(Some(installation)) = Installation::read(home, &checkout.place)
                && installation.is_in_use()
            {
                return Self::at(installation.record.root).map(Some);
            }
        }
        Ok(None)
    }

    /// A checkout that has been deleted, and that the home still has rules for.
    pub fn deleted(home: &Home, dir: &Path) -> Option<Self> {
        let root = real_path(dir);
        if root.exists() || !Installation::all(home).iter().any(|known| known.root() == root) {
            return None;
        }
        Some(Self { root, file: ProjectFile::with_new_id() })
    }

    pub(crate) fn at(root: PathBuf) -> Result<Self, Diagnostic> {
        let file = ProjectFile::read(&root)?;
        tracing::debug!(root = %root.display(), has_file = file.is_some(), "found the project");
        Ok(Self { root, file: file.unwrap_or_else(ProjectFile::with_new_id) })
    }
}
