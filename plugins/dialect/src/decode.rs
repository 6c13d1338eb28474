//! The payload keys that several harnesses use.

use style_sdk::codec::DecodeError;
use style_sdk::{Event, FileOperation, McpTool, Payload, Script, ToolCall};

/// Reads what every event has, and leaves the rest to `refine`. `kind_of` knows the harness's
/// events.
pub fn event(
    bytes: &[u8],
    wired_for: Option<String>,
    kind_of: fn(&str) -> Option<&'static str>,
    refine: fn(&Payload, &mut Event) -> Result<(), String>,
) -> Result<Event, DecodeError> {
    with_payload(bytes, |payload| named_event(payload, wired_for, kind_of, refine))
}

pub fn with_payload<T>(
    bytes: &[u8],
    read: impl FnOnce(&Payload) -> Result<T, DecodeError>,
) -> Result<T, DecodeError> {
    let text = Payload::repair(bytes);
    read(&Payload::parse(&text).map_err(|message| DecodeError::new(message, None))?)
}

/// The same as [`event`], for a payload that is parsed already.
pub fn named_event(
    payload: &Payload,
    wired_for: Option<String>,
    kind_of: fn(&str) -> Option<&'static str>,
    refine: fn(&Payload, &mut Event) -> Result<(), String>,
) -> Result<Event, DecodeError> {
    let native = (payload.name("hook_event_name").or(wired_for))
        .ok_or_else(|| DecodeError::new("it has no `hook_event_name`".into(), None))?;
    let kind = kind_of(&native)
        .ok_or_else(|| DecodeError::new(format!("unknown event `{native}`"), None))?;
    from_payload(payload, &native, kind, refine)
        .map_err(|message| DecodeError::new(message, Some(&native)))
}

pub fn from_payload(
    payload: &Payload,
    native: &str,
    kind: &str,
    refine: fn(&Payload, &mut Event) -> Result<(), String>,
) -> Result<Event, String> {
    let mut event = Event {
        session_id: payload.name("session_id"),
        cwd: payload.name("cwd"),
        agent_id: payload.name("agent_id"),
        agent_type: payload.name("agent_type"),
        model: payload.name("model"),
        permission_mode: payload.name("permission_mode"),
        transcript_path: payload.name("transcript_path"),
        source: payload.name("source").filter(|_| kind == "session.start"),
        assistant_text: payload.text("last_assistant_message"),
        ..Event::new(kind, native)
    };
    refine(payload, &mut event)?;
    Ok(event)
}

pub fn has_tool(event: &Event) -> bool {
    event.kind.starts_with("tool.") || event.kind == "permission.request"
}

/// The call, as category `mcp` or `other`.
pub fn tool_call(payload: &Payload) -> Result<ToolCall, String> {
    let name = payload.name("tool_name").ok_or("it has no `tool_name`")?;
    let mcp = mcp_tool(&name, payload.object("mcp_server").name("name"));
    let category = if mcp.is_some() { "mcp" } else { "other" };
    Ok(ToolCall {
        id: payload.name("tool_use_id"),
        parent_id: payload.name("parent_tool_use_id"),
        output: output(payload),
        mcp,
        ..ToolCall::new(&name, category, payload.raw("tool_input").unwrap_or("{}"))
    })
}

/// Marks a read as one of a part of its file, if the input has one of these keys.
pub fn with_range(mut read: FileOperation, input: &Payload, keys: &str) -> FileOperation {
    if keys.split(' ').any(|key| input.raw(key).is_some()) {
        read.extensions.push(("range".into(), "given".into()));
    }
    read
}

/// Tells the host how a shell call has ended.
pub fn set_exit_code(call: &mut ToolCall, code: Option<i32>) {
    call.extensions.extend(code.map(|code| ("exit-code".into(), code.to_string())));
}

pub fn script(input: &Payload, dialect: &str) -> Option<Script> {
    let text = input.text("command")?;
    let dialect = dialect.into();
    Some(Script { dialect, text })
}

/// Splits `mcp__server__tool`. Either half may hold `__` itself, which only a declared server
/// name can settle.
pub fn mcp_tool(name: &str, declared_server: Option<String>) -> Option<McpTool> {
    let rest = name.strip_prefix("mcp__")?;
    let declared = declared_server.as_deref().and_then(|server| {
        let tool = rest.strip_prefix(server)?.strip_prefix("__")?;
        Some((server, tool))
    });
    let (server, tool) = declared.or_else(|| rest.split_once("__"))?;
    Some(McpTool { server: server.into(), tool: tool.into() })
}

/// The text of a tool's response, or its JSON where it has no text.
fn output(payload: &Payload) -> Option<String> {
    const KEY: &str = "tool_response";
    let raw = payload.raw(KEY)?;
    let text = match raw.as_bytes().first() {
        Some(b'"') => payload.text(KEY),
        Some(b'[') => join(text_blocks(payload, KEY)),
        _ => object_text(&payload.object(KEY)),
    };
    text.or_else(|| Some(raw.into()))
}

fn object_text(response: &Payload) -> Option<String> {
    if let Some(stdout) = response.text("stdout") {
        let streams = [Some(stdout), response.text("stderr")].into_iter().flatten();
        return join(streams.filter(|text| !text.is_empty()).collect()).or(Some(String::new()));
    }
    (response.object("file").text("content"))
        .or_else(|| join(text_blocks(response, "content")))
        .or_else(|| response.text("content"))
        .or_else(|| response.text("result"))
        .or_else(|| response.get("filenames").and_then(join))
}

pub fn text_blocks(payload: &Payload, key: &str) -> Vec<String> {
    let blocks = payload.objects(key);
    blocks.iter().filter_map(|block| block.text("text")).collect()
}

pub(crate) fn join(parts: Vec<String>) -> Option<String> {
    (!parts.is_empty()).then(|| parts.join("\n"))
}
