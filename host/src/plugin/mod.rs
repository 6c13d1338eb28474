//! Runs WebAssembly components under limits, and turns their types into ours.

mod cache;
mod codec;
mod convert;
mod inquiry;
mod registry;
mod sandbox;

pub use cache::Cache;
pub use codec::{Case, Codec, DecodeFailure, Decoded, Hook};
pub use inquiry::Question;
pub use registry::{Known, Registry, Source};

mod bindings {
    wasmtime::component::bindgen!({ path: "wit", world: "full-codec" });

    pub use self::exports::style::plugin::{cases, harness, wire};
    pub use self::style::plugin::types;
}
