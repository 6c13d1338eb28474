//! The codec for Qwen Code.

mod cases;
mod harness;
mod tools;
mod wire;

struct QwenCode;

style_sdk::export_codec!(QwenCode);
style_sdk::export_cases!(QwenCode);
