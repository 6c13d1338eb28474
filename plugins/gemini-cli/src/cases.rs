//! The payloads that Gemini CLI would send for a case.

use hook_dialect::cases::{chosen, exit_code, finish, said};
use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json, serde_json};

use crate::GeminiCli;

impl Cases for GeminiCli {
    fn make_payload(case: Case) -> Result<Made, String> {
        let wanted = case.native.as_deref();
        let (natives, mut payload): (&[&str], _) = match (case.kind.as_str(), wanted) {
            ("prompt", _) => (&["BeforeAgent"], json!({"prompt": case.subject})),
            ("stop" | "say" | "think", _) | ("event", Some("AfterAgent")) => (
                &["AfterAgent"],
                json!({"prompt": "", "prompt_response": said(&case), "stop_hook_active": false}),
            ),
            ("event", Some("SessionEnd")) => (&["SessionEnd"], json!({"reason": "exit"})),
            ("event", _) => (&["SessionStart"], json!({"source": "startup"})),
            _ => (&["BeforeTool", "AfterTool"], call(&case)?),
        };
        let native = chosen(&case, natives)?;
        if native == "AfterTool" {
            payload["tool_response"] = response(&case);
        }
        payload["hook_event_name"] = json!(native);
        payload["session_id"] = json!("session-1");
        payload["cwd"] = json!(case.cwd);
        finish(&case, payload, thought_for)
    }
}

fn response(case: &Case) -> Value {
    let output = case.output.as_deref().unwrap_or_default();
    let mut response = json!({"llmContent": output});
    if let Some(code) = exit_code(case) {
        let ending = if code == 0 { String::new() } else { format!("\nExit Code: {code}") };
        response["llmContent"] = json!(format!("Output: {output}{ending}\nProcess Group PGID: 1"));
    } else if case.failed {
        response["error"] = json!({"message": output});
    } else if case.kind == "write" {
        let old = case.old.as_deref();
        response["returnDisplay"] =
            json!({"isNewFile": old.is_none(), "originalContent": old.unwrap_or_default()});
    }
    response
}

fn thought_for(text: &str) -> Value {
    json!({"id": "reply-1", "type": "gemini", "content": "", "thoughts": [{"description": text}]})
}

fn call(case: &Case) -> Result<Value, String> {
    let subject = &case.subject;
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    let (name, input) = match case.kind.as_str() {
        "shell" => ("run_shell_command", json!({"command": subject})),
        "read" => ("read_file", json!({"file_path": subject})),
        "write" => ("write_file", json!({"file_path": subject, "content": text})),
        "edit" => ("replace", json!({"file_path": subject, "old_string": old, "new_string": text})),
        "skill" => ("activate_skill", json!({"name": subject})),
        "mcp" => return mcp_call(subject, case.text.as_deref().unwrap_or("{}")),
        other => return Err(format!("this harness has no `{other}` call")),
    };
    Ok(json!({"tool_name": name, "tool_input": input}))
}

fn mcp_call(name: &str, input: &str) -> Result<Value, String> {
    let (server, tool) = name.split_once('/').ok_or("an MCP tool is written SERVER/TOOL")?;
    let input: Value = serde_json::from_str(input)
        .map_err(|error| format!("the MCP input is not JSON: {error}"))?;
    Ok(json!({
        "tool_name": format!("mcp_{server}_{tool}"),
        "tool_input": input,
        "mcp_context": {"server_name": server, "tool_name": tool},
    }))
}
