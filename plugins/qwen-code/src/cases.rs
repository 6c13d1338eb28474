//! The payloads that Qwen Code would send for a case.

use hook_dialect::cases::{absolute_path, exit_code, no_such_call};
use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json, serde_json};

use crate::QwenCode;

impl Cases for QwenCode {
    fn make_payload(mut case: Case) -> Result<Made, String> {
        if case.kind == "think" {
            return no_such_call(&case);
        }
        if let Some(code) = exit_code(&case) {
            let (command, output) = (&case.subject, case.output.take().unwrap_or_default());
            case.failed = code != 0;
            case.output = Some(format!(
                "Command: {command}\nDirectory: (root)\nOutput: {output}\nError: (none)\n\
                 Exit Code: {code}\nSignal: (none)\nProcess Group PGID: (none)"
            ));
        }
        let made = hook_dialect::cases::payload(&case, "prompt_id", call_for, |_| Value::Null)?;
        let mut payload: Value =
            serde_json::from_str(&made.payload).map_err(|error| error.to_string())?;
        if case.kind == "prompt" {
            payload["submitted_prompt"] = json!(case.subject);
        }
        if let Some(output) = payload.get_mut("tool_response") {
            let old = case.old.as_ref().filter(|_| case.kind == "write");
            *output = json!({"llmContent": output, "returnDisplay": {"originalContent": old}});
        }
        Ok(payload.to_string().into())
    }
}

fn call_for(case: &Case) -> Option<(&'static str, Value)> {
    let path = absolute_path(case);
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    Some(match case.kind.as_str() {
        "shell" => ("run_shell_command", json!({"command": case.subject})),
        "read" => ("read_file", json!({"file_path": path})),
        "write" => ("write_file", json!({"file_path": path, "content": text})),
        "edit" => ("edit", json!({"file_path": path, "old_string": old, "new_string": text})),
        "skill" => ("skill", json!({"skill": case.subject})),
        _ => return None,
    })
}
