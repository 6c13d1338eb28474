//! The places that paths are taken from: the project, its other checkouts, and the homes.

use std::fmt::Debug;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The places that a pattern can start from. Each has its spellings: as given, and with symlinks
/// followed where that differs.
#[derive(Debug, Clone, Default)]
pub struct Roots {
    /// The checkout that the session works in.
    pub project: Vec<PathBuf>,
    pub home: Vec<PathBuf>,
    pub style_home: Vec<PathBuf>,
    pub harness_config: Vec<PathBuf>,
    /// Without it, `project` is the only checkout.
    pub checkouts: Option<Arc<dyn Checkouts>>,
}

/// Finds the checkouts that a file's path is matched from, which need not be the session's.
pub trait Checkouts: Debug + Send + Sync {
    /// Those at or above this directory, innermost first.
    fn around(&self, dir: &Path) -> Vec<EnclosingCheckout>;

    /// The roots of the project's other checkouts that lie in this directory.
    fn inside(&self, _dir: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a place in this checkout has to be taken as there. In the session's own it always does.
    fn may_have(&self, root: &Path, place: &Path) -> bool;

    /// Whether the files in this directory are left to the rules of another checkout.
    fn belongs_to_another(&self, _dir: &Path, _starts_in_project: bool) -> bool {
        false
    }
}

/// A checkout that holds a file.
#[derive(Debug, Clone, PartialEq)]
pub struct EnclosingCheckout {
    pub root: PathBuf,
    /// Whether it is a checkout of the session's project, or of a project around that.
    pub is_related: bool,
}

impl Roots {
    /// The path from the project's root, if it is inside.
    pub fn in_project<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.project.iter().find_map(|root| path.strip_prefix(root).ok())
    }

    /// The path as rules see it: from the root of the project's checkout that holds it, else
    /// absolute.
    pub fn display(&self, path: &Path) -> String {
        let checkouts = self.checkouts_around(path.parent().unwrap_or(path));
        let related = checkouts.into_iter().find(|checkout| checkout.is_related);
        let in_checkout = related.and_then(|checkout| path.strip_prefix(checkout.root).ok());
        in_checkout.or(self.in_project(path)).unwrap_or(path).to_string_lossy().into()
    }

    /// The harness's files, and their counterparts in these other checkouts.
    pub(crate) fn harness_config_with(&self, checkouts: &[PathBuf]) -> Vec<PathBuf> {
        let mut files = self.harness_config.clone();
        for relative in self.harness_config.iter().filter_map(|file| self.in_project(file)) {
            let others = checkouts.iter().filter(|root| !self.project.contains(root));
            files.extend(others.map(|root| root.join(relative)));
        }
        files
    }

    pub(crate) fn checkouts_around(&self, dir: &Path) -> Vec<EnclosingCheckout> {
        match &self.checkouts {
            Some(checkouts) => checkouts.around(dir),
            None => Vec::new(),
        }
    }
}

/// `path` taken against `base`, with `.` and `..` resolved by their text alone.
pub fn normalize_path(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = normalized.pop(),
            other => normalized.push(other),
        }
    }
    normalized
}
