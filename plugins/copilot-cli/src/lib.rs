//! The codec for GitHub Copilot CLI.

mod cases;
mod harness;
mod tools;
mod wire;

struct CopilotCli;

style_sdk::export_codec!(CopilotCli);
style_sdk::export_cases!(CopilotCli);
