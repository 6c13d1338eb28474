//! Why a scan, or one file of it, came to nothing.

use std::io;
use std::path::{Path, StripPrefixError};

use style_runtime::MAX_PAYLOAD_BYTES;
use style_sys::git::GitError;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Diagnose, error_chain};

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    /// The path or the commit that the user has named is not there.
    #[error(transparent)]
    BadRequest(Diagnostic),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("the scan crashed")]
    Crashed,
}

impl Diagnose for ScanError {
    fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::BadRequest(diagnostic) => Some(diagnostic),
            Self::Git(_) | Self::Crashed => None,
        }
    }
}

impl ScanError {
    pub(super) fn not_found(path: &Path, cause: &io::Error) -> Self {
        let message = format!("{}: {cause}", path.display());
        Self::BadRequest(Diagnostic::error(Code::FileNotFound, message))
    }

    pub(super) fn not_in_repository(path: &Path) -> Self {
        let message =
            format!("--changed needs a git repository, and {} is in none", path.display());
        Self::BadRequest(Diagnostic::error(Code::NotARepository, message))
    }

    pub(super) fn bad_base(base: &str, cause: &GitError) -> Self {
        let message = format!("cannot find where HEAD left `{base}` ({})", error_chain(cause));
        let help = "fetch that branch, with its history if the clone is shallow";
        Self::BadRequest(Diagnostic::error(Code::BadBase, message).help(help))
    }
}

/// Why a file's text, as it is or as it was, cannot be had.
#[derive(Debug, thiserror::Error)]
pub(super) enum UnreadableFile {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than {} MiB", MAX_PAYLOAD_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    OutsideWorkTree(#[from] StripPrefixError),
}
