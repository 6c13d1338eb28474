//! The payloads that Cursor's documentation describes for a case.

use hook_dialect::cases::{absolute_path, chosen, exit_code, no_such_call};
use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json};

use crate::Cursor;

impl Cases for Cursor {
    fn make_payload(case: Case) -> Result<Made, String> {
        let (natives, mut payload): (&[&str], _) =
            match (case.kind.as_str(), case.native.as_deref()) {
                ("prompt", _) => (&["beforeSubmitPrompt"], json!({"prompt": case.subject})),
                ("stop", _) | ("event", Some("stop" | "subagentStop")) => {
                    (&["stop", "subagentStop"], json!({"status": "completed"}))
                }
                ("event", _) => (&["sessionStart", "preCompact", "sessionEnd"], json!({})),
                _ if case.failed => (&["postToolUseFailure"], call(&case)?),
                _ => (&["preToolUse", "postToolUse"], call(&case)?),
            };
        let (native, output) =
            (chosen(&case, natives)?, case.output.as_deref().unwrap_or_default());
        match native {
            "postToolUse" => {
                let result = json!({"exitCode": exit_code(&case), "stdout": output});
                payload["tool_output"] = json!(result.to_string());
            }
            "postToolUseFailure" => payload["error_message"] = json!(output),
            "subagentStop" => payload["subagent_type"] = json!("default"),
            _ => {}
        }
        payload["hook_event_name"] = json!(native);
        payload["conversation_id"] = json!("session-1");
        payload["workspace_roots"] = json!([case.cwd]);
        Ok(payload.to_string().into())
    }
}

fn call(case: &Case) -> Result<Value, String> {
    let path = absolute_path(case);
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    let (name, input) = match case.kind.as_str() {
        "shell" => ("Shell", json!({"command": case.subject})),
        "read" => ("Read", json!({"file_path": path})),
        "write" => ("Write", json!({"file_path": path, "content": text})),
        "edit" => ("StrReplace", json!({"file_path": path, "old_string": old, "new_string": text})),
        _ => return no_such_call(case),
    };
    Ok(json!({"tool_name": name, "tool_input": input, "tool_use_id": "call_1"}))
}
