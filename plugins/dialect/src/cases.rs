//! Dressing a made-up case as a payload.

use style_sdk::codec::{Case, Made};
use style_sdk::{Value, json, serde_json};

use crate::extension;

/// A harness's tool name and input for a case of kind `shell`, `read`, `write`, `edit` or `skill`.
pub type CallFor = fn(&Case) -> Option<(&'static str, Value)>;

/// The transcript's record of a thought.
pub type ThoughtFor = fn(&str) -> Value;

/// `turn_key` is the harness's name for the turn id.
pub fn payload(
    case: &Case,
    turn_key: &str,
    call_for: CallFor,
    thought_for: ThoughtFor,
) -> Result<Made, String> {
    let is_stop = case.native.as_ref().is_some_and(|native| native.ends_with("Stop"));
    let (natives, mut payload): (&[&str], Value) = match case.kind.as_str() {
        "prompt" => (&["UserPromptSubmit"], json!({"prompt": case.subject})),
        "skill" if case.native.as_deref() == Some("UserPromptExpansion") => (
            &["UserPromptExpansion"],
            json!({"command_name": case.subject, "prompt": format!("/{}", case.subject)}),
        ),
        "event" if !is_stop => (
            &["SessionStart", "SubagentStart", "PreCompact", "SessionEnd", "Setup"],
            json!({"source": "startup"}),
        ),
        "stop" | "say" | "think" | "event" => (
            &["Stop", "SubagentStop"],
            json!({"stop_hook_active": false, "last_assistant_message": said(case)}),
        ),
        _ => {
            let (name, input) = call(case, call_for)?;
            let natives = &["PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest"];
            let call = json!({"tool_name": name, "tool_input": input, "tool_use_id": "call_1"});
            (natives, call)
        }
    };
    let first = if case.failed { "PostToolUseFailure" } else { first_showing(case, natives) };
    let native = case.native.as_deref().unwrap_or(first);
    if !natives.contains(&native) {
        return Err(format!("{native} is never about that input; give it a --payload"));
    }
    let output = json!(case.output.as_deref().unwrap_or_default());
    match native {
        "PostToolUse" if payload["tool_name"] == "Write" => {
            let kind = if case.old.is_some() { "update" } else { "create" };
            let content = case.output.as_ref().or(case.text.as_ref());
            payload["tool_response"] =
                json!({"type": kind, "content": content, "originalFile": case.old});
        }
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
    payload[turn_key] =
        json!(format!("turn-{}", extension(&case.extensions, "turn").unwrap_or("1")));
    payload["cwd"] = json!(case.cwd);
    payload["permission_mode"] = json!("default");
    finish(case, payload, thought_for)
}

/// Of a shell call that has ended.
pub fn exit_code(case: &Case) -> Option<i32> {
    extension(&case.extensions, "exit-code")?.parse().ok()
}

/// A call's output is first seen at the second of its events.
pub fn first_showing<'a>(case: &Case, natives: &[&'a str]) -> &'a str {
    natives.get(usize::from(case.output.is_some() || case.failed)).unwrap_or(&natives[0])
}

/// The model's last words, in a case that is a stop.
pub fn said(case: &Case) -> Option<&str> {
    case.text.as_deref().filter(|_| case.kind != "think")
}

/// Adds the transcript that a thought needs.
pub fn finish(case: &Case, mut payload: Value, thought_for: ThoughtFor) -> Result<Made, String> {
    if case.kind != "think" {
        return Ok(payload.to_string().into());
    }
    let path = case.transcript_path.as_ref().ok_or("only a transcript can show a thought")?;
    payload["transcript_path"] = json!(path);
    let record = thought_for(case.text.as_deref().unwrap_or_default());
    Ok(Made { transcript: Some(format!("{record}\n")), ..payload.to_string().into() })
}

/// The event to dress a case as: the one that it asks for, if that is among `natives`.
pub fn chosen<'a>(case: &'a Case, natives: &[&'a str]) -> Result<&'a str, String> {
    let native = case.native.as_deref().unwrap_or(first_showing(case, natives));
    if !natives.contains(&native) {
        return Err(format!("{native} is never about that input; give it a --payload"));
    }
    Ok(native)
}

/// The case's path, as a tool that takes only absolute ones has it.
pub fn absolute_path(case: &Case) -> String {
    crate::tools::resolve(&case.cwd, &case.subject)
}

pub fn mcp_input(case: &Case) -> Result<Value, String> {
    serde_json::from_str(case.text.as_deref().unwrap_or("{}"))
        .map_err(|error| format!("the MCP input is not JSON: {error}"))
}

pub fn no_such_call<T>(case: &Case) -> Result<T, String> {
    Err(format!("this harness has no `{}` call", case.kind))
}

fn call(case: &Case, call_for: CallFor) -> Result<(String, Value), String> {
    if case.kind != "mcp" {
        let (name, input) =
            call_for(case).ok_or(format!("this harness has no `{}` call", case.kind))?;
        return Ok((name.into(), input));
    }
    Ok((format!("mcp__{}", case.subject.replacen('/', "__", 1)), mcp_input(case)?))
}
