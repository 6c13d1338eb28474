//! Write `style` plugins in Rust.
//!
//! A codec is a `cdylib` that implements [`codec::Wire`], [`codec::Harness`] and
//! [`codec::Cases`] for one type and passes it to [`export_codec!`]. The contract is documented
//! in `wit/`.

pub mod codec;
mod payload;

pub use payload::Payload;
pub use serde_json::{self, Value, json};

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "full-codec",
        pub_export_macro: true,
        export_macro_name: "export_codec",
        default_bindings_module: "::style_sdk::bindings",
    });
}

pub use bindings::export_codec;
pub use bindings::style::plugin::types::*;

impl Event {
    /// An event about which nothing else is known yet.
    pub fn new(kind: &str, native: &str) -> Self {
        Self {
            kind: kind.into(),
            native: native.into(),
            session_id: None,
            turn_id: None,
            cwd: None,
            agent_id: None,
            agent_type: None,
            model: None,
            provider: None,
            thinking_effort: None,
            permission_mode: None,
            transcript_path: None,
            source: None,
            prompt: None,
            skill: None,
            tool: None,
            assistant_text: None,
            extensions: Vec::new(),
        }
    }
}

impl ToolCall {
    /// A call of one category, with `input` as JSON text.
    pub fn new(name: &str, category: &str, input: &str) -> Self {
        Self {
            name: name.into(),
            categories: vec![category.into()],
            id: None,
            parent_id: None,
            input: input.into(),
            output: None,
            script: None,
            mcp: None,
            files: Vec::new(),
            extensions: Vec::new(),
        }
    }
}

impl FileOperation {
    pub fn new(kind: &str, path: String, old: Option<String>, text: Option<String>) -> Self {
        Self { kind: kind.into(), path, old, text, extensions: Vec::new() }
    }
}

impl Reply {
    /// Exit code 0 with this on stdout.
    pub fn stdout(stdout: String) -> Self {
        Self { stdout, stderr: String::new(), exit_code: 0 }
    }
}
