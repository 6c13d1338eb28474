//! Why a snapshot could not be taken, compared or restored.

use std::io;
use std::num::ParseIntError;
use std::path::PathBuf;
use std::string::FromUtf8Error;

use style_sys::git::GitError;
use style_text::Diagnose;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("cannot take a snapshot")]
    Take(#[source] Box<Self>),
    #[error("cannot compare two snapshots")]
    Compare(#[source] Box<Self>),
    #[error("cannot keep a snapshot")]
    Keep(#[source] Box<Self>),
    #[error("cannot write in {}", dir.display())]
    UnwritableDir { dir: PathBuf, source: io::Error },
    #[error("cannot delete {}", path.display())]
    Delete { path: PathBuf, source: io::Error },
    #[error("cannot set the permissions of {}", path.display())]
    SetPermissions { path: PathBuf, source: io::Error },
    #[error("{} is in the way of {}, and no snapshot holds it; move it, and try again", obstacle.display(), path.display())]
    Obstructed { obstacle: PathBuf, path: PathBuf },
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    BadMode(#[from] ParseIntError),
    #[error(transparent)]
    BadRefName(#[from] FromUtf8Error),
}

impl Diagnose for SnapshotError {}

pub(super) type Result<T, E = SnapshotError> = std::result::Result<T, E>;
