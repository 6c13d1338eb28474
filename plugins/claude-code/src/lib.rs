//! The codec for Claude Code.

mod cases;
mod events;
mod harness;
mod health;
mod transcript;
mod wire;

struct ClaudeCode;

style_sdk::export_codec!(ClaudeCode);
style_sdk::export_cases!(ClaudeCode);
style_sdk::export_transcripts!(ClaudeCode);
