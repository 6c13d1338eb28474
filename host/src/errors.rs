//! Diagnostics for failures that have no code of their own.

use std::error::Error;
use std::path::Path;

use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;

pub(crate) fn failed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Failed, message)
}

/// For an error that says all by itself.
pub(crate) fn failed_with(error: impl Error) -> Diagnostic {
    failed(error_chain(&error))
}

/// `context: cause`.
pub(crate) fn failed_because(context: &str, cause: &dyn Error) -> Diagnostic {
    failed(format!("{context}: {}", error_chain(cause)))
}

/// `cannot verb path: cause`.
pub(crate) fn cannot(verb: &str, path: &Path, cause: &dyn Error) -> Diagnostic {
    failed_because(&format!("cannot {verb} {}", path.display()), cause)
}
