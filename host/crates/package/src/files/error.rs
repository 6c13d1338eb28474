//! Why a file of a package cannot be read.

use std::io;
use std::path::PathBuf;

use style_text::diagnostic::{Code, Diagnostic};

#[derive(Debug)]
pub(super) enum ReadError {
    Missing,
    Io(io::Error),
    /// The file itself, or a folder above it.
    Symlink(PathBuf),
    TooLarge(SizeLimit),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct SizeLimit {
    pub bytes: u64,
    shown: &'static str,
}

impl SizeLimit {
    pub(super) const TEXT: Self = Self { bytes: 256 << 10, shown: "256 KiB" };
    pub(super) const PLUGIN: Self = Self { bytes: 64 << 20, shown: "64 MiB" };

    pub(super) fn check(self, size: u64) -> Result<(), ReadError> {
        if size > self.bytes { Err(ReadError::TooLarge(self)) } else { Ok(()) }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

impl ReadError {
    pub(super) fn about(&self, path: &str) -> Diagnostic {
        match self {
            Self::Missing => {
                Diagnostic::error(Code::FileNotFound, format!("`{path}` does not exist"))
            }
            Self::Io(error) => {
                Diagnostic::error(Code::FileNotFound, format!("cannot read `{path}`: {error}"))
            }
            Self::Symlink(link) => {
                let message = format!("`{}` is a symbolic link", link.display());
                Diagnostic::error(Code::Symlink, message).help("a package holds real files only")
            }
            Self::TooLarge(limit) => {
                let message = format!("`{path}` is larger than {}", limit.shown);
                Diagnostic::error(Code::FileTooLarge, message)
            }
        }
    }
}
