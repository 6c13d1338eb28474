//! Runs WebAssembly components under limits, and turns their types into ours.

mod cache;
mod codec;
mod convert;
mod grants;
mod guest;
pub mod hook_shell;
mod identify;
mod imports;
mod inquiry;
mod library;
mod registry;
mod sandbox;
pub mod transcript;
mod wasi;

pub use cache::{Cache, watch_long_compiles};
pub use codec::*;
pub use grants::Permissions;
pub use guest::{Guest, GuestError};
pub use identify::*;
pub use inquiry::*;
pub use library::Library;
pub use registry::*;

mod bindings {
    wasmtime::component::bindgen!({ path: "wit", world: "full-codec" });

    pub(crate) use plugins::exports::style::plugin::{condition, handler};

    pub(crate) use self::exports::style::plugin::*;
    #[expect(unreachable_pub, reason = "the bindings below export it again")]
    pub use self::style::plugin::types;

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
}
