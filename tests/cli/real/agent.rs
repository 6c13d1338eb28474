//! The harnesses, and the ways in which their models call tools.

use std::path::Path;

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub(super) struct Agent {
    pub harness: &'static str,
    /// By default the rig's, which on Codex calls its tools from a script.
    pub model: Option<&'static str>,
}

impl Agent {
    pub(super) fn claude() -> Self {
        Self { harness: "claude-code", model: None }
    }

    pub(super) fn codex_code_mode() -> Self {
        Self { harness: "codex", model: None }
    }

    pub(super) fn codex_direct() -> Self {
        Self { model: Some("gpt-5.5"), ..Self::codex_code_mode() }
    }

    pub(super) fn gemini() -> Self {
        Self { harness: "gemini-cli", model: None }
    }

    /// Its codec is the example.
    pub(super) fn cline() -> Self {
        Self { harness: "cline", model: None }
    }

    pub(super) fn copilot() -> Self {
        Self { harness: "copilot-cli", model: None }
    }

    /// With this model, and OpenCode's below, files are changed by patches.
    pub(super) fn copilot_gpt() -> Self {
        Self { model: Some("gpt-5.4"), ..Self::copilot() }
    }

    pub(super) fn opencode() -> Self {
        Self { harness: "opencode", model: None }
    }

    pub(super) fn opencode_gpt() -> Self {
        Self { model: Some("gpt-5.4"), ..Self::opencode() }
    }

    pub(super) fn pi() -> Self {
        Self { harness: "pi", model: None }
    }

    pub(super) fn qwen() -> Self {
        Self { harness: "qwen-code", model: None }
    }

    pub(super) fn is_codex(self) -> bool {
        self.harness == "codex"
    }

    /// The model turns that run these commands with `dir` as their working directory.
    pub(super) fn shell_in(self, dir: &Path, commands: &[String]) -> Vec<Value> {
        if !self.is_codex() {
            let enter = format!("cd '{}'", dir.display());
            let all = [&enter].into_iter().chain(commands);
            return all.map(|command| json!({"shell": command})).collect();
        }
        // Each of Codex's commands has a shell of its own, so `cd` would not last.
        let call = |command| {
            let input = json!({"cmd": command, "workdir": dir});
            match self.model {
                Some(_) => json!({"tool": {"name": "exec_command", "input": input}}),
                None => code(&format!("text(await tools.exec_command({input}));")),
            }
        };
        commands.iter().map(call).collect()
    }
}

/// A turn in which Codex's model runs this JavaScript.
pub(super) fn code(script: &str) -> Value {
    json!({"tool": {"name": "exec", "input": script}})
}
