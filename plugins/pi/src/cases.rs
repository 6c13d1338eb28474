//! The payloads that the shim would send for a case.

use hook_dialect::cases::{chosen, exit_code, mcp_input, no_such_call};
use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json};

use crate::Pi;

impl Cases for Pi {
    fn make_payload(case: Case) -> Result<Made, String> {
        let (natives, mut event): (&[&str], _) = match (case.kind.as_str(), case.native.as_deref())
        {
            ("prompt", _) => (&["input"], json!({"text": case.subject})),
            ("skill", Some("input")) => {
                (&["input"], json!({"text": format!("/skill:{}", case.subject)}))
            }
            ("stop", _) | ("event", Some("agent_before_settle")) => {
                (&["agent_before_settle"], json!({"outcome": "completed"}))
            }
            ("event", _) => (
                &["session_start", "session_compact", "session_before_compact", "session_shutdown"],
                json!({}),
            ),
            _ => (&["tool_call", "tool_result"], call(&case)?),
        };
        let native = chosen(&case, natives)?;
        if native == "tool_result" {
            let (text, code) = (case.output.as_deref().unwrap_or_default(), exit_code(&case));
            event["content"] = json!([{"type": "text", "text": text}]);
            event["structuredContent"] = json!({"exit_code": code});
            event["isError"] = json!(case.failed || code.is_some_and(|code| code != 0));
        }
        event["type"] = json!(native);
        Ok(json!({"event": event, "cwd": case.cwd, "sessionId": "session-1"}).to_string().into())
    }
}

fn call(case: &Case) -> Result<Value, String> {
    let subject = &case.subject;
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    let (name, input) = match case.kind.as_str() {
        "shell" => ("bash", json!({"command": subject})),
        "read" => ("read", json!({"path": subject})),
        "write" => ("write", json!({"path": subject, "content": text})),
        "edit" => ("edit", json!({"path": subject, "edits": [{"oldText": old, "newText": text}]})),
        "skill" => ("read", json!({"path": format!(".pi/skills/{subject}/SKILL.md")})),
        "mcp" => (&*format!("mcp__{}", subject.replacen('/', "__", 1)), mcp_input(case)?),
        _ => return no_such_call(case),
    };
    Ok(json!({"toolName": name, "toolCallId": "call_1", "input": input}))
}
