//! Why a call could not be answered by the rules.

use std::any::Any;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitStatus;

use style_install::InstallError;
use style_runtime::plugins::PluginError;
use style_text::diagnostic::Diagnostic;
use style_text::error_chain;
use style_wasm::{CodecError, DecodeFailure, UnreadableCodec};

use crate::PayloadError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum HookError {
    #[error("the hook's command line is wrong: {0}")]
    CommandLine(String),
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error(transparent)]
    UnknownHarness(Box<Diagnostic>),
    #[error(transparent)]
    UnreadableCodec(#[from] UnreadableCodec),
    #[error("the codec is gone")]
    CodecGone,
    #[error(transparent)]
    LoadCodec(CodecError),
    #[error(transparent)]
    Decode(#[from] DecodeFailure),
    /// `style sync` usually repairs this.
    #[error(transparent)]
    LoadRules(#[from] InstallError),
    /// `native` is the harness's name for the event.
    #[error("{}", error_chain(error))]
    Encode { native: String, error: CodecError },
    #[error(transparent)]
    NativeHook(#[from] NativeHookError),
    #[error(transparent)]
    NotApproved(#[from] NotApproved),
    /// Only a probe fails for this and the next.
    #[error("there is no approved project here")]
    NoProject,
    #[error("{0}")]
    IncompleteRules(String),
    #[error("it ran out of memory")]
    OutOfMemory,
    #[error("an internal error: {0}")]
    Panic(String),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum NativeHookError {
    #[error("the native hook {name} cannot be started")]
    CannotStart { name: String, source: io::Error },
    #[error("the native hook {name} timed out after {seconds} s")]
    TimedOut { name: String, seconds: u64 },
    #[error("the native hook {name} was ended by a {status}")]
    Killed { name: String, status: ExitStatus },
    #[error("in the native hook {name}, {}", error_chain(error))]
    Plugin { name: String, error: Box<PluginError> },
}

/// The harness calls us for something that this user has not approved.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NotApproved {
    #[error("this project's rules have not been approved on this machine")]
    Project,
    #[error("no rules are installed for {harness} in {}", home.display())]
    Home { harness: String, home: PathBuf },
    #[error("the native hook {0} has not been approved here")]
    NativeHook(String),
}

impl HookError {
    /// The harness's name for the event, if the payload has shown it.
    pub(crate) fn native_event(&self) -> Option<&str> {
        match self {
            Self::Decode(failure) => failure.native(),
            Self::Encode { native, .. } => Some(native),
            _ => None,
        }
    }

    /// The cause, without any text from the event, a codec or a plugin. It is fit for the log.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::CommandLine(_) => "the hook's command line is wrong".into(),
            Self::Panic(_) => "an internal error".into(),
            Self::Decode(failure) => failure.summary(),
            Self::LoadCodec(error)
            | Self::LoadRules(InstallError::Codec(error))
            | Self::Encode { error, .. } => error.summary(),
            Self::NativeHook(NativeHookError::Plugin { name, error }) => {
                format!("in the native hook {name}, {}", error.summary())
            }
            Self::Payload(_)
            | Self::UnknownHarness(_)
            | Self::UnreadableCodec(_)
            | Self::CodecGone
            | Self::LoadRules(_)
            | Self::NativeHook(_)
            | Self::NotApproved(_)
            | Self::NoProject
            | Self::IncompleteRules(_)
            | Self::OutOfMemory => self.to_string(),
        }
    }
}

/// A harness lets the event of a dead hook through without a word, so a panic must not end it.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> Result<T, HookError>) -> Result<T, HookError> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(panic) => Err(HookError::Panic(panic_message(&*panic).into())),
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    if let Some(message) = panic.downcast_ref::<String>() {
        return message;
    }
    panic.downcast_ref::<&str>().copied().unwrap_or("a panic")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_whose_summary_quotes_nothing() {
        let text = String::from("PRIVATE");
        let error = catch_panic::<()>(|| panic!("bad {text}")).unwrap_err();
        assert_eq!(error.to_string(), "an internal error: bad PRIVATE");
        assert_eq!(error.summary(), "an internal error");
    }
}
