//! Runs WebAssembly components under limits, and turns their types into ours.
//!
//! - A [`Codec`] speaks for one harness. The [`Registry`] finds codecs by name.
//! - A [`Guest`] is a package's predicate or hook. The [`Library`] stores and loads guests.
//!
//! Only this crate knows Wasmtime and the WIT types. It knows nothing of packages, of how rules are
//! matched, or of the layout of the home beyond the folders that it is given.
//!
//! An error's message may quote a guest, and through it an event. Its `summary` never does, and is
//! fit for a log.

mod bindings;
mod cache;
mod codec;
mod convert;
mod guest;
pub mod hook_shell;
mod identify;
mod library;
mod permissions;
mod registry;
mod sandbox;
#[cfg(test)]
mod tests;

pub use cache::{LoadError, ProgressCallback, SaveError, is_current_cache_file};
pub use codec::{
    Case, Codec, CodecError, CodecSource, DecodeFailure, Decoded, HookSpec, MakePayloadError,
    ManifestError, Question, Sender, UnreadableCodec, transcript,
};
pub use guest::Guest;
pub use identify::{ComponentInfo, identify};
pub use library::{Fetcher, Library};
pub use permissions::{PermissionError, Permissions};
pub use registry::{ComponentFile, LoadedCodec, Registry, RegistryError};
pub use sandbox::{GuestError, LimitError, WasiError, WasmtimeError};
