//! Why a task could not be moved or changed.

use std::io;
use std::path::PathBuf;

use style_engine::PathSetError;
use style_store::WriteError;
use style_text::Diagnose;
use style_text::diagnostic::{Code, Diagnostic};

use crate::snapshot::SnapshotError;

#[derive(Debug, thiserror::Error)]
pub enum LoopError {
    #[error(transparent)]
    Diagnostic(#[from] Diagnostic),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    StepFiles(#[from] PathSetError),
    #[error("cannot use {}", dir.display())]
    UnusableDir { dir: PathBuf, source: io::Error },
    #[error("cannot move {}", path.display())]
    SetAside { path: PathBuf, source: io::Error },
    #[error("cannot remove the last plan")]
    RemovePlan(#[source] io::Error),
    #[error("the plan has no step {0}")]
    NoSuchStep(usize),
    #[error("files have changed since the preview, so nothing was rolled back; run this again")]
    ChangedSincePreview,
    #[error("the rollback is incomplete; `style loop rollback {undo_label}` undoes it")]
    IncompleteRollback { undo_label: String, source: SnapshotError },
}

impl Diagnose for LoopError {
    fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::Diagnostic(diagnostic) => Some(diagnostic),
            _ => None,
        }
    }
}

pub fn not_set_up(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::LoopNotSetUp, why).help("run `style loop init` in the project")
}

pub(crate) fn damaged(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::TaskDamaged, why)
        .help("`style loop cancel` sets the task aside, and leaves your files as they are")
}
