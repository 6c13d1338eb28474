//! Write `style` plugins in Rust.
//!
//! A plugin is a `cdylib` that implements some traits for one type, and exports that type:
//!
//! | Kind | Implement | Then call |
//! |---|---|---|
//! | Predicate | [`predicate::Predicate`] | [`export_predicate!`] |
//! | Hook | [`hook::Hook`] | [`export_hook!`] |
//! | Codec | [`codec::Wire`] and [`codec::Harness`] | [`export_codec!`] |
//! | A codec's made-up payloads | [`codec::Cases`] | [`export_cases!`] |
//! | A codec's transcript reader | [`codec::Transcripts`] | [`export_transcripts!`] |
//!
//! All may use [`log!`] and [`clock`]. Only predicates and hooks may use [`files`] and [`state`].

#[doc(hidden)]
pub mod bindings;
pub mod clock;
pub mod codec;
mod event;
pub mod files;
pub mod hook;
pub mod log;
mod payload;
pub mod predicate;
pub mod state;

pub use bindings::macros::*;
pub use bindings::style::plugin::types::*;
pub use payload::Payload;
pub use serde_json::{self, Value, json};

/// What a predicate or hook returns. `?` takes any error, or a string.
pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;
