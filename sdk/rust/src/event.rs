//! Constructors and accessors for the types that every kind of plugin shares.

use crate::{Event, FileOperation, Reply, ToolCall};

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
            context_lost: false,
            prompt: None,
            skill: None,
            tool: None,
            assistant_text: None,
            assistant_thinking: None,
            extensions: Vec::new(),
        }
    }

    /// What a shell tool is asked to run.
    pub fn script(&self) -> Option<&str> {
        Some(&self.tool.as_ref()?.script.as_ref()?.text)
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
    /// Exit code 0 and no output, which harnesses take as having no objection.
    pub fn silent() -> Self {
        Self::stdout(String::new())
    }

    /// Exit code 0 with this JSON on stdout.
    pub fn json(value: &serde_json::Value) -> Self {
        Self::stdout(value.to_string())
    }

    /// Exit code 0 with this on stdout.
    pub fn stdout(stdout: String) -> Self {
        Self { stdout, stderr: String::new(), exit_code: 0 }
    }
}
