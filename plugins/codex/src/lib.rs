//! The codec for Codex CLI.

mod cases;
mod config;
mod events;
mod facts;
mod harness;
mod health;
mod skills;
mod transcript;
mod trust;
mod wire;

struct Codex;

style_sdk::export_codec!(Codex);
style_sdk::export_cases!(Codex);
style_sdk::export_transcripts!(Codex);
