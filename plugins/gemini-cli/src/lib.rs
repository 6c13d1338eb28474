//! The codec for Gemini CLI.

mod cases;
mod events;
mod harness;
mod health;
mod paths;
mod stops;
mod tools;
mod transcript;
mod wire;

struct GeminiCli;

style_sdk::export_codec!(GeminiCli);
style_sdk::export_cases!(GeminiCli);
style_sdk::export_transcripts!(GeminiCli);
