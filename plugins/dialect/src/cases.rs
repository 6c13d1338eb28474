//! Dressing a made-up case as a payload.

use style_sdk::codec::Case;
use style_sdk::{Value, json, serde_json};

/// A harness's tool name and input for a case of kind `shell`, `read`, `write` or `edit`.
pub type CallFor = fn(&Case) -> Option<(&'static str, Value)>;

/// `turn_key` is the harness's name for the turn id.
pub fn payload(case: &Case, turn_key: &str, call_for: CallFor) -> Result<String, String> {
    let is_stop = case.native.as_ref().is_some_and(|native| native.ends_with("Stop"));
    let (natives, mut payload): (&[&str], Value) = match case.kind.as_str() {
        "prompt" => (&["UserPromptSubmit"], json!({"prompt": case.subject})),
        "event" if !is_stop => (
            &["SessionStart", "SubagentStart", "PreCompact", "SessionEnd", "Setup"],
            json!({"source": "startup"}),
        ),
        "stop" | "event" => (
            &["Stop", "SubagentStop"],
            json!({"stop_hook_active": false, "last_assistant_message": case.text}),
        ),
        _ => {
            let (name, input) = call(case, call_for)?;
            let natives = &["PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest"];
            let call = json!({"tool_name": name, "tool_input": input, "tool_use_id": "call_1"});
            (natives, call)
        }
    };
    let native = case.native.as_deref().unwrap_or(natives[0]);
    if !natives.contains(&native) {
        return Err(format!("{native} is never about that input; give it a --payload"));
    }
    let output = json!(case.output.as_deref().unwrap_or_default());
    match native {
        "PostToolUse" => payload["tool_response"] = output,
        "PostToolUseFailure" => payload["error"] = output,
        "SubagentStart" | "SubagentStop" => {
            payload["agent_id"] = json!("agent-1");
            payload["agent_type"] = json!("default");
        }
        _ => {}
    }
    payload["hook_event_name"] = json!(native);
    payload["session_id"] = json!("session-1");
    payload[turn_key] = json!("turn-1");
    payload["cwd"] = json!(case.cwd);
    payload["permission_mode"] = json!("default");
    Ok(payload.to_string())
}

fn call(case: &Case, call_for: CallFor) -> Result<(String, Value), String> {
    if case.kind != "mcp" {
        let (name, input) = call_for(case).ok_or(format!("unknown case `{}`", case.kind))?;
        return Ok((name.into(), input));
    }
    let input = serde_json::from_str(case.text.as_deref().unwrap_or("{}"))
        .map_err(|error| format!("the MCP input is not JSON: {error}"))?;
    let name = format!("mcp__{}", case.subject.replacen('/', "__", 1));
    Ok((name, input))
}
