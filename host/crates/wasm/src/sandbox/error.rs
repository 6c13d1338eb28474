//! Why a guest gave no answer.

use std::str::Utf8Error;

use style_engine::plugin::Role;
use style_text::{Diagnose, head, json_string};
use wasmtime::Trap;

use super::{LimitError, WasiError};
use crate::permissions::PermissionError;

const MAX_COMPLAINT_CHARS: usize = 300;

/// Wasmtime's own account of a failure, with its causes. It may quote names from a component.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct WasmtimeError(wasmtime::Error);

impl WasmtimeError {
    /// Leaves out the whole account, as there is no telling which parts are a component's.
    pub fn summary(&self) -> String {
        "the WebAssembly engine reported an error".into()
    }
}

impl From<wasmtime::Error> for WasmtimeError {
    fn from(error: wasmtime::Error) -> Self {
        Self(error)
    }
}

/// Why a call of a codec, a predicate or a hook failed.
#[derive(Debug, thiserror::Error)]
pub enum GuestError {
    #[error("it does not export `{function}` of {interface}")]
    MissingExport { interface: &'static str, function: &'static str },
    #[error("it does not fit its world")]
    WrongWorld(#[source] WasmtimeError),
    #[error("it does not fit the `{role}` world")]
    WrongRole { role: Role, source: WasmtimeError },
    #[error(transparent)]
    CannotStart(WasmtimeError),
    #[error("it crashed ({0})")]
    Crashed(Trap),
    #[error(transparent)]
    Limit(LimitError),
    #[error(transparent)]
    Denied(PermissionError),
    #[error(transparent)]
    Wasi(WasiError),
    #[error("its answer is too large (over {limit})")]
    AnswerTooLarge { limit: &'static str },
    #[error("its answer is malformed ({0})")]
    AnswerNotUtf8(Utf8Error),
    /// Wasmtime would not copy the answer out, and has no public type that says why.
    #[error("its answer is too large or malformed ({0})")]
    AnswerUnreadable(WasmtimeError),
    /// The guest itself has answered with this error.
    #[error("it said {}", json_string(complaint(.0), &[]))]
    Reported(String),
}

impl Diagnose for GuestError {}

impl GuestError {
    /// The cause, without any text that the guest has chosen.
    pub fn summary(&self) -> String {
        match self {
            Self::MissingExport { .. }
            | Self::WrongWorld(_)
            | Self::WrongRole { .. }
            | Self::Crashed(_)
            | Self::AnswerTooLarge { .. }
            | Self::AnswerNotUtf8(_) => self.to_string(),
            Self::CannotStart(_) => "it cannot be started".into(),
            Self::Limit(error) => error.summary(),
            Self::Denied(error) => error.summary(),
            Self::Wasi(error) => error.summary(),
            Self::AnswerUnreadable(_) => "its answer is too large or malformed".into(),
            Self::Reported(_) => "it reported an error".into(),
        }
    }

    pub(super) fn of_start(error: wasmtime::Error) -> Self {
        Self::what_stopped(error).unwrap_or_else(|error| Self::CannotStart(error.into()))
    }

    /// If nothing stopped the guest, it has returned, and the fault is in its answer.
    pub(super) fn of_call(error: wasmtime::Error) -> Self {
        Self::what_stopped(error).unwrap_or_else(|error| match error.downcast() {
            Ok(not_utf8) => Self::AnswerNotUtf8(not_utf8),
            Err(error) => Self::AnswerUnreadable(error.into()),
        })
    }

    /// Recovers the trap, or the error with which a function of ours has ended the guest.
    fn what_stopped(error: wasmtime::Error) -> wasmtime::Result<Self> {
        error
            .downcast()
            .map(Self::Denied)
            .or_else(|error| error.downcast().map(Self::Limit))
            .or_else(|error| error.downcast().map(Self::Wasi))
            .or_else(|error| error.downcast().map(Self::Crashed))
    }
}

/// As much of a guest's own error message as the user is shown.
pub(crate) fn complaint(message: &str) -> &str {
    head(message.trim(), MAX_COMPLAINT_CHARS)
}
