//! The tool calls that Claude Code would make for a case.

use style_sdk::codec::{Case, Cases};
use style_sdk::{Value, json};

use crate::ClaudeCode;

impl Cases for ClaudeCode {
    fn make_payload(case: Case) -> Result<String, String> {
        hook_dialect::cases::payload(&case, "prompt_id", call_for)
    }
}

fn call_for(case: &Case) -> Option<(&'static str, Value)> {
    let path = if case.subject.starts_with('/') {
        case.subject.clone()
    } else {
        format!("{}/{}", case.cwd.trim_end_matches('/'), case.subject)
    };
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    Some(match case.kind.as_str() {
        "shell" => ("Bash", json!({"command": case.subject})),
        "read" => ("Read", json!({"file_path": path})),
        "write" => ("Write", json!({"file_path": path, "content": text})),
        "edit" => ("Edit", json!({"file_path": path, "old_string": old, "new_string": text})),
        _ => return None,
    })
}
