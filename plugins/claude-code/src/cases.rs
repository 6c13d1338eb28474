//! The tool calls that Claude Code would make for a case.

use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json};

use crate::ClaudeCode;

impl Cases for ClaudeCode {
    fn make_payload(mut case: Case) -> Result<Made, String> {
        if let Some(code @ 1..) = hook_dialect::cases::exit_code(&case) {
            case.failed = true;
            case.output = Some(format!("Exit code {code}\n{}", case.output.unwrap_or_default()));
        }
        hook_dialect::cases::payload(&case, "prompt_id", call_for, thought_for)
    }
}

fn thought_for(text: &str) -> Value {
    let content = json!([{"type": "thinking", "thinking": text}]);
    json!({"type": "assistant", "message": {"content": content, "stop_reason": "end_turn"}})
}

fn call_for(case: &Case) -> Option<(&'static str, Value)> {
    let path = hook_dialect::cases::absolute_path(case);
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    Some(match case.kind.as_str() {
        "shell" => ("Bash", json!({"command": case.subject})),
        "read" => ("Read", json!({"file_path": path})),
        "write" => ("Write", json!({"file_path": path, "content": text})),
        "edit" => ("Edit", json!({"file_path": path, "old_string": old, "new_string": text})),
        "skill" => ("Skill", json!({"skill": case.subject})),
        _ => return None,
    })
}
