//! Why a test could not be run. A case that runs and fails is a result, and no error.

use std::io;
use std::path::PathBuf;

use style_install::InstallError;
use style_runtime::DryRunError;
use style_store::IndexError;
use style_text::Diagnose;
use style_text::diagnostic::Diagnostic;
use style_wasm::MakePayloadError;

/// Why there is no index to test with.
#[derive(Debug, thiserror::Error)]
pub enum IndexBuildError {
    #[error(transparent)]
    Compile(#[from] InstallError),
    #[error(transparent)]
    ReadBack(#[from] IndexError),
}

impl Diagnose for IndexBuildError {
    fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::Compile(error) => error.diagnostic(),
            Self::ReadBack(_) => None,
        }
    }
}

/// Why a case was not played to its end.
#[derive(Debug, thiserror::Error)]
pub enum CaseError {
    /// The harness, known by this title, has no such event or call.
    #[error("{harness}: {why}")]
    Unplayable { harness: String, why: String },
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Payload(MakePayloadError),
    #[error(transparent)]
    Unanswered(DryRunError),
}

impl Diagnose for CaseError {}

/// Why the real files that a case needs could not be made.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("cannot make a temporary directory")]
    TempDir(#[source] io::Error),
    #[error("cannot make {}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Directory(io::Error),
}
