//! Claude Code's payloads and replies.

use hook_dialect::sender::Sender;
use hook_dialect::{decode, encode, tools};
use style_sdk::codec::{DecodeError, Decoded, Encoded, RedactedOutput, Verdict, Wire};
use style_sdk::serde_json::Map;
use style_sdk::{Event, FileOperation, Payload, Prompt, ToolCall, Value};

use crate::{ClaudeCode, events};

/// Tool names by category.
pub const TOOLS: &[(&str, &str)] = &[
    ("shell", "Bash PowerShell Monitor"),
    ("file.read", "Read"),
    ("file.write", "Write"),
    ("file.edit", "Edit MultiEdit NotebookEdit"),
    ("search", "Grep Glob WebSearch"),
    ("fetch", "WebFetch"),
    ("task", "Agent Task"),
    ("other", "Skill"),
];

/// The tools with which the model has a prompt sent later. It then looks like the user's own.
pub const SCHEDULERS: &str = "ScheduleWakeup CronCreate RemoteTrigger";

impl Wire for ClaudeCode {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        _memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        let event = decode::with_payload(&payload, |payload| match Sender::of(payload) {
            Some(sender) => Ok(sender.event(payload, native)),
            None => decode::named_event(payload, native, events::kind_of, refine),
        })?;
        Ok(Decoded { event, reply_hint: String::new() })
    }

    fn encode(native: String, _hint: String, verdict: Verdict, _memory: Option<String>) -> Encoded {
        let kind = events::kind_of(&native).unwrap_or("other");
        let mut specific = Map::new();
        // A prompt may be refused for holding a secret, and Claude Code would print it again.
        if verdict.stops() && matches!(kind, "prompt.submitted" | "skill.explicit") {
            specific.insert("suppressOriginalPrompt".into(), true.into());
        }
        if let Some(redacted) = verdict.redacted() {
            specific.insert("updatedToolOutput".into(), redacted_response(&redacted));
        }
        encode::reply(&native, kind, verdict, specific)
    }
}

/// In any shape but the tool's own, Claude Code sends the original.
fn redacted_response(redacted: &RedactedOutput) -> Value {
    let text = Payload::repair(redacted.payload.as_bytes());
    let response = Payload::skim(&text).and_then(|payload| payload.get("tool_response"));
    response.unwrap_or_else(|| redacted.output.into())
}

pub fn refine(payload: &Payload, event: &mut Event) -> Result<(), String> {
    event.turn_id = payload.name("prompt_id");
    event.thinking_effort = payload.object("effort").name("level");
    let is_main = event.agent_id.is_none();
    event.prompt = (payload.text("prompt"))
        .map(|text| Prompt { from_user: is_main && !is_notification(&text), text });
    // A subagent's payloads name its parent's transcript.
    if let Some((agent, path)) = event.agent_id.as_ref().zip(event.transcript_path.as_mut()) {
        *path = format!("{}/subagents/agent-{agent}.jsonl", path.trim_end_matches(".jsonl"));
    }
    match event.kind.as_str() {
        "skill.explicit" => event.skill = payload.name("command_name"),
        // Compaction ends with the stop of a subagent that has no type and never started.
        "subagent.stop" if event.agent_type.is_none() => event.kind = "other".into(),
        // The host takes any other prompt of a subagent for its task.
        "prompt.submitted"
            if !is_main && is_notification(&payload.text("prompt").unwrap_or_default()) =>
        {
            event.kind = "other".into();
        }
        _ if decode::has_tool(event) => {
            let input = payload.object("tool_input");
            let mut call = tool_call(payload, &input)?;
            // A monitor's command goes on after its call.
            if matches!(call.name.as_str(), "Bash" | "PowerShell") {
                decode::set_exit_code(&mut call, exit_code(&event.kind, payload, &input));
            }
            if call.name == "Skill" {
                let skill = input.name("skill");
                event.skill = skill.map(|name| name.trim_start_matches('/').into());
            }
            event.tool = Some(call);
        }
        _ => {}
    }
    Ok(())
}

fn exit_code(kind: &str, payload: &Payload, input: &Payload) -> Option<i32> {
    if kind == "tool.error" {
        return payload.text("error")?.lines().next()?.strip_prefix("Exit code ")?.parse().ok();
    }
    let response = payload.object("tool_response");
    let is_unfinished = input.flag("run_in_background")
        || response.flag("interrupted")
        || response.name("backgroundTaskId").is_some();
    // It takes 1 from `grep`, `diff` or `test` for no failure.
    let is_one =
        ["exitMeaning", "returnCodeInterpretation"].iter().any(|key| response.name(key).is_some());
    (kind == "tool.post" && !is_unfinished).then_some(is_one.into())
}

pub fn is_notification(prompt: &str) -> bool {
    prompt.trim_start().starts_with("<task-notification>")
}

fn tool_call(payload: &Payload, input: &Payload) -> Result<ToolCall, String> {
    let mut call = decode::tool_call(payload)?;
    let is_listed = |names: &str| names.split(' ').any(|name| name == call.name);
    if let Some((category, _)) = TOOLS.iter().find(|(_, names)| is_listed(names)) {
        call.categories = vec![(*category).into()];
    }
    if is_listed(SCHEDULERS) {
        call.categories.push("schedule".into());
    }
    if call.name == "SendMessage" {
        call.categories.push("message".into());
    }
    call.output = call.output.or_else(|| payload.text("error"));
    call.script = match call.name.as_str() {
        "Bash" | "Monitor" => decode::script(input, "posix"),
        "PowerShell" => decode::script(input, "powershell"),
        _ => None,
    };
    call.files = file_operations(&call.name, input, payload).unwrap_or_default();
    Ok(call)
}

fn file_operations(tool: &str, input: &Payload, payload: &Payload) -> Option<Vec<FileOperation>> {
    if let ("Grep", Some(glob)) = (tool, input.name("glob")) {
        let folder = input.name("path").unwrap_or(".".into());
        return Some(glob.split(' ').map(|glob| search(&folder, glob)).collect());
    }
    let path = ["file_path", "notebook_path", "path"].iter().find_map(|key| input.name(key))?;
    let operation =
        |kind, old, text| as_resolved(FileOperation::new(kind, path.clone(), old, text));
    let edit = |edit: &Payload| {
        let all = edit.flag("replace_all");
        let kind = if all { "edit-all" } else { "edit" };
        operation(kind, edit.text("old_string"), edit.text("new_string"))
    };
    Some(match tool {
        "Read" | "Grep" => {
            vec![decode::with_range(operation("read", None, None), input, "offset limit pages")]
        }
        "Write" => {
            let response = payload.object("tool_response");
            let created = response.text("type").as_deref() == Some("create");
            let kind = if created { "create" } else { "write" };
            vec![operation(kind, response.text("originalFile"), input.text("content"))]
        }
        "Edit" => vec![edit(input)],
        "MultiEdit" => input.objects("edits").iter().map(edit).collect(),
        "NotebookEdit" => vec![operation("edit", None, input.text("new_source"))],
        _ => return None,
    })
}

fn search(folder: &str, glob: &str) -> FileOperation {
    let mut operation = as_resolved(FileOperation::new("read", folder.into(), None, None));
    operation.extensions.push(("glob".into(), glob.into()));
    operation
}

/// Claude Code trims a path and expands its `~`, but for a search only after the hook has seen it.
fn as_resolved(operation: FileOperation) -> FileOperation {
    let path = operation.path.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    tools::from_home(FileOperation { path: path.into(), ..operation })
}
