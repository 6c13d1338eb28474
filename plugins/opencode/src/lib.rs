//! The codec for OpenCode.

mod cases;
mod harness;
mod wire;

struct OpenCode;

style_sdk::export_codec!(OpenCode);
style_sdk::export_cases!(OpenCode);
