//! Why a file is not replayed.

use std::io;

use style_runtime::DryRunError;
use style_store::IndexError;
use style_store::trace::LineError;
use style_text::{Diagnose, list};
use style_wasm::CodecError;

#[derive(Debug, thiserror::Error)]
#[error("the current directory is gone")]
pub struct CurrentDirGone(#[from] io::Error);

impl Diagnose for CurrentDirGone {}

/// Why a file is not taken for a transcript or a trace.
#[derive(Debug, thiserror::Error)]
pub(super) enum NotReplayable {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is not UTF-8 text")]
    NotText,
    #[error(transparent)]
    Codec(#[from] CodecError),
    #[error(
        "it is neither a trace nor a transcript of {}; `style plugin add` adds another harness",
        list(harness_titles)
    )]
    UnknownFormat { harness_titles: Vec<String> },
    #[error(transparent)]
    BadTrace(LineError),
    #[error("it holds no call")]
    NoCall,
    #[error("it holds calls of `{0}`, which has no codec here; `style plugin add` adds one")]
    UnknownHarness(String),
}

/// Why a file was not played to its end.
#[derive(Debug, thiserror::Error)]
pub(super) enum PlayError {
    #[error("its harness has no rules")]
    NoRules,
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error(transparent)]
    Codec(#[from] CodecError),
    #[error(transparent)]
    Unanswered(#[from] DryRunError),
}
