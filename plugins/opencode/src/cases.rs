//! The payloads that the shim would send for a case.

use hook_dialect::cases::{absolute_path, chosen, exit_code, mcp_input, no_such_call};
use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json};

use crate::OpenCode;

impl Cases for OpenCode {
    fn make_payload(case: Case) -> Result<Made, String> {
        let natives: &[&str] = match (case.kind.as_str(), case.native.as_deref()) {
            ("prompt", _) => &["chat.message"],
            ("stop", _) | ("event", Some("session.idle")) => &["session.idle"],
            ("event", _) => &["session.created", "session.child", "session.compacted"],
            _ if case.failed => &["message.part.updated"],
            _ => &["tool.execute.before", "tool.execute.after"],
        };
        let native = chosen(&case, natives)?;
        let mut payload = match native {
            "chat.message" => {
                json!({"output": {"parts": [{"type": "text", "text": case.subject}]}})
            }
            _ if native.starts_with("session.") => json!({}),
            _ => about_call(native, &case)?,
        };
        let id = if native == "session.child" { "agent-1" } else { "session-1" };
        payload["session"] = json!({"id": id, "root": "session-1", "agent": "default"});
        payload["event"] = json!(native);
        payload["directory"] = json!(case.cwd);
        Ok(payload.to_string().into())
    }
}

fn about_call(native: &str, case: &Case) -> Result<Value, String> {
    let ((tool, args), output) = (call(case)?, case.output.as_deref().unwrap_or_default());
    Ok(match native {
        "tool.execute.before" => {
            json!({"input": {"tool": tool, "callID": "call_1"}, "output": {"args": args}})
        }
        "tool.execute.after" => json!({
            "input": {"tool": tool, "callID": "call_1", "args": args},
            "output": {"output": output, "metadata": {"exit": exit_code(case)}},
        }),
        _ => {
            let state = json!({"status": "error", "input": args, "error": output});
            json!({"properties": {"part": {"tool": tool, "callID": "call_1", "state": state}}})
        }
    })
}

fn call(case: &Case) -> Result<(String, Value), String> {
    let (subject, path) = (&case.subject, absolute_path(case));
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    let (name, input) = match case.kind.as_str() {
        "shell" => ("bash", json!({"command": subject})),
        "read" => ("read", json!({"filePath": path})),
        "write" => ("write", json!({"filePath": path, "content": text})),
        "edit" => ("edit", json!({"filePath": path, "oldString": old, "newString": text})),
        "skill" => ("skill", json!({"name": subject})),
        "mcp" => return Ok((subject.replacen('/', "_", 1), mcp_input(case)?)),
        _ => return no_such_call(case),
    };
    Ok((name.into(), input))
}
