//! Why a change cannot be computed or made.

use std::io;
use std::path::{Path, PathBuf, StripPrefixError};
use std::string::FromUtf8Error;

use style_store::{IndexError, UnreadableUndoRecords, WriteError};
use style_text::Diagnose;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::{CodecError, SaveError};

use crate::journal::JournalError;

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    /// A fault that has a code of its own, and that the user can usually repair.
    #[error(transparent)]
    Refused(#[from] Diagnostic),
    #[error(transparent)]
    Codec(#[from] CodecError),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error(transparent)]
    Journal(#[from] JournalError),
    #[error(transparent)]
    SavePlugin(#[from] SaveError),
    #[error(transparent)]
    Store(#[from] WriteError),
    #[error(transparent)]
    UndoRecords(#[from] UnreadableUndoRecords),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    TextNotUtf8(#[from] FromUtf8Error),
    #[error(transparent)]
    OutsideCheckout(#[from] StripPrefixError),
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write to the STYLE home {}", root.display())]
    WriteHome { root: PathBuf, source: Box<Self> },
    #[error("cannot tell where this binary is")]
    BinaryUnknown(#[source] io::Error),
    #[error("this binary was replaced or removed while it ran; run the command again")]
    BinaryReplaced,
    #[error("{} is not UTF-8", .0.display())]
    PathNotUtf8(PathBuf),
}

impl Diagnose for InstallError {
    fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::Refused(diagnostic) => Some(diagnostic),
            Self::WriteHome { source, .. } => source.diagnostic(),
            _ => None,
        }
    }
}

/// Refuses to edit one of the user's files.
pub(crate) fn edit_refused(path: &Path, why: &str) -> Diagnostic {
    Diagnostic::error(Code::HarnessFileInvalid, format!("{} was left alone: {why}", path.display()))
}
