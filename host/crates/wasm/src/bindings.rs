//! The Rust types that Wasmtime generates from our WIT.

wasmtime::component::bindgen!({ path: "wit", world: "full-codec" });

pub(crate) use plugins::exports::style::plugin::{condition, handler};

pub(crate) use self::exports::style::plugin::{cases, harness, transcripts, wire};
#[expect(unreachable_pub, reason = "the bindings below export it again")]
pub use self::style::plugin::types;

/// WIT's `result<T, string>`.
pub(crate) type WitResult<T> = Result<T, String>;

mod plugins {
    wasmtime::component::bindgen!({
        path: "wit",
        inline: "
            package style:host;
            world plugins {
                export style:plugin/condition@1.0.0;
                export style:plugin/handler@1.0.0;
            }
        ",
        with: { "style:plugin/types": super::types },
    });
}
