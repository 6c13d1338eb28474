//! What a scan is asked to look at.

use std::path::{Path, PathBuf};

use style_package::Package;
use style_store::{Home, ScopeData};
use style_wasm::Library;

pub struct ScanRequest<'a> {
    pub packages: &'a [Package],
    pub scope_data: &'a ScopeData,
    pub home: &'a Home,
    pub library: &'a Library,
    /// The bound project's root.
    pub project: Option<&'a Path>,
    /// A directory or one file.
    pub start: &'a Path,
    pub changed: Option<Changed<'a>>,
    pub runs_checks: bool,
}

/// Limits a scan to the files that differ from a commit.
pub struct Changed<'a> {
    /// The commit is where `HEAD` left this one; by default `HEAD` itself.
    pub base: Option<&'a str>,
    /// Whether each file counts as edited since, and not as newly written.
    pub added_only: bool,
}

/// A file to look at.
pub(super) struct Candidate {
    pub path: PathBuf,
    /// Its path in the commit that it is compared with, if it is to count as edited.
    pub edited_from: Option<PathBuf>,
}

impl Candidate {
    pub(super) fn newly_written(path: PathBuf) -> Self {
        Self { path, edited_from: None }
    }
}
