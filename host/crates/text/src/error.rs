//! How a typed error becomes something that the user reads.

use std::error::Error;
use std::fmt::Write;

use crate::diagnostic::{Code, Diagnostic};

/// The error and each of its sources, joined by colons.
pub fn error_chain(error: &dyn Error) -> String {
    let mut text = error.to_string();
    let mut source = error.source();
    while let Some(cause) = source {
        write!(text, ": {cause}").ok();
        source = cause.source();
    }
    text
}

/// An error that a command can end with. `?` turns it into a [`Diagnostic`].
pub trait Diagnose: Error {
    /// The diagnostic inside, if there is one. It keeps its code, place and help.
    fn diagnostic(&self) -> Option<&Diagnostic> {
        None
    }
}

impl Diagnose for std::io::Error {}

impl<E: Diagnose> From<E> for Diagnostic {
    fn from(error: E) -> Self {
        match error.diagnostic() {
            Some(diagnostic) => diagnostic.clone(),
            None => Self::error(Code::Failed, error_chain(&error)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[derive(Debug, thiserror::Error)]
    enum Example {
        #[error("cannot save")]
        Save(#[source] io::Error),
        #[error(transparent)]
        Invalid(Diagnostic),
    }

    impl Diagnose for Example {
        fn diagnostic(&self) -> Option<&Diagnostic> {
            match self {
                Self::Save(_) => None,
                Self::Invalid(diagnostic) => Some(diagnostic),
            }
        }
    }

    #[test]
    fn a_plain_error_is_told_with_its_causes() {
        let told = Diagnostic::from(Example::Save(io::Error::other("the disk is full")));
        assert_eq!(told, Diagnostic::error(Code::Failed, "cannot save: the disk is full"));
    }

    #[test]
    fn a_diagnostic_inside_keeps_its_code_and_help() {
        let inner = Diagnostic::error(Code::BadId, "no such id").help("try another");
        assert_eq!(Diagnostic::from(Example::Invalid(inner.clone())), inner);
    }
}
