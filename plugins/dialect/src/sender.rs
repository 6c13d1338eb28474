//! Harnesses that run the hooks in another harness's files, and send payloads of their own.

use style_sdk::{Event, Payload};

const VS_CODE_TOOLS: &str = "run_in_terminal create_file read_file replace_string_in_file \
    multi_replace_string_in_file insert_edit_into_file editFiles";

#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    CopilotCli,
    Cursor,
    Devin,
    VsCode,
}

impl Sender {
    /// `None` for Claude Code's own. To mistake that for another's would switch its rules off, so
    /// one key that it may gain some day is never enough.
    pub fn of(payload: &Payload) -> Option<Self> {
        let has = |key| payload.raw(key).is_some();
        if has("cursor_version") || (has("conversation_id") && has("workspace_roots")) {
            return Some(Self::Cursor);
        }
        if has("permission_mode") {
            return None;
        }
        let (tool, transcript) = (payload.word("tool_name"), payload.text("transcript_path"));
        let transcript = transcript.unwrap_or_default();
        if VS_CODE_TOOLS.split(' ').any(|name| name == tool)
            || transcript.contains("/workspaceStorage/")
            || (has("timestamp") && has("tool_use_id") && transcript.is_empty())
        {
            Some(Self::VsCode)
        } else if has("timestamp")
            && (transcript.is_empty() || transcript.ends_with("/events.jsonl"))
        {
            Some(Self::CopilotCli)
        } else {
            (tool == "exec" && transcript.is_empty()).then_some(Self::Devin)
        }
    }

    /// The event that tells the host whose payload this is.
    pub fn event(self, payload: &Payload, wired_for: Option<String>) -> Event {
        let (id, title) = match self {
            Self::CopilotCli => ("copilot-cli", "Copilot CLI"),
            Self::Cursor => ("cursor", "Cursor"),
            Self::Devin => ("devin", "Devin"),
            Self::VsCode => ("vscode", "VS Code"),
        };
        let native = wired_for.or(payload.name("hook_event_name")).unwrap_or_default();
        let keys = ["session_id", "sessionId", "conversation_id"];
        Event {
            session_id: keys.iter().find_map(|key| payload.name(key)),
            extensions: vec![("harness".into(), id.into()), ("harness-title".into(), title.into())],
            ..Event::new("other", &native)
        }
    }
}
