//! Why a command of this crate cannot do its work. What `style doctor` finds is not an error.

use std::io;
use std::path::PathBuf;

use style_offline::replay::CurrentDirGone;
use style_store::WriteError;
use style_text::Diagnose;
use style_text::diagnostic::Diagnostic;
use style_wasm::{CodecError, SaveError};

#[derive(Debug, thiserror::Error)]
pub enum HealthError {
    /// A fault that has a code of its own, and that the user can usually repair.
    #[error(transparent)]
    Refused(#[from] Diagnostic),
    #[error(transparent)]
    Codec(#[from] CodecError),
    #[error(transparent)]
    Precompile(#[from] SaveError),
    #[error(transparent)]
    Store(#[from] WriteError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    CurrentDir(#[from] CurrentDirGone),
    #[error("cannot read the log")]
    ReadLog(#[source] io::Error),
    #[error("cannot reset {}", state_dir.display())]
    Reset { state_dir: PathBuf, source: io::Error },
}

impl Diagnose for HealthError {
    fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::Refused(diagnostic) => Some(diagnostic),
            _ => None,
        }
    }
}
