//! A sealed world in which to run the built binary.

mod run;
mod sandbox;

use std::path::{Path, PathBuf};

pub(crate) use run::Run;
pub(crate) use sandbox::Sandbox;
use serde_json::Value;

pub(crate) const STYLE: &str = env!("CARGO_BIN_EXE_style");
pub(crate) const HARNESSES: [&str; 2] = ["claude-code", "codex"];
pub(crate) const BUNDLED: [&str; 8] =
    ["claude-code", "codex", "copilot-cli", "cursor", "gemini-cli", "opencode", "pi", "qwen-code"];

/// A path in the repository.
pub(crate) fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A captured payload, such as `payload("codex", "PreToolUse-shell")`.
pub(crate) fn payload(harness: &str, name: &str) -> Value {
    let path = repo(&format!("fixtures/payloads/{harness}/{name}.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// The `STYLE.yaml` of a package whose other keys are `rest`.
pub(crate) fn manifest(name: &str, rest: &str) -> String {
    format!("spec: style/v0.3\nname: {name}\nversion: 1.0.0\ndescription: A test package.\n{rest}")
}
