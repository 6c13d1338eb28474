//! Claude Code's transcripts. Each block of a reply is a record of its own, and a call is given
//! out when its result comes, since only that shows what a write replaced.

use hook_dialect::transcript::{self, Dialect, Reading, STOP, quoted, text_of};
use style_sdk::Payload;
use style_sdk::codec::{Batch, Chunk, Identity, Place, Site, Transcripts};

use crate::{ClaudeCode, events, harness, wire};

const KINDS: &str = "session.start prompt.submitted skill.explicit tool.pre tool.post tool.error \
    subagent.start subagent.stop stop compact.pre";

/// Types of record that hold no event.
const BOOKKEEPING: &[&str] = &[
    "api-request",
    "api-request-blob",
    "api-request-shape",
    "agent-name",
    "ai-title",
    "atis-latch",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "queue-operation",
    "summary",
    "tag",
    "tools-used",
];

/// How the user records start that never reach the prompt hook.
const NO_PROMPTS: [&str; 4] = ["<command-name>", "<local-command-", "<bash-", INTERRUPTED];
const INTERRUPTED: &str = "[Request interrupted";

impl Transcripts for ClaudeCode {
    fn find(site: Site) -> Vec<Place> {
        vec![Place::new(format!("{}/projects", harness::user_dir(&site)), "", ".jsonl")]
    }

    fn recognise(head: String) -> Option<Identity> {
        let is_ours = |record: &Payload| {
            let is_message = matches!(record.word("type"), "user" | "assistant");
            record.raw("type").and(record.raw("sessionId")).is_some()
                || is_message && record.raw("message").is_some()
        };
        let mut records = Payload::skim_lines(&head).flatten().filter(is_ours).peekable();
        records.peek()?;
        let first = records.find(|record| record.raw("cwd").is_some()).unwrap_or_default();
        Some(Identity {
            harness_version: first.name("version"),
            blind_spots: vec!["that a session was resumed".into()],
            ..Identity::new(first.name("cwd"), KINDS)
        })
    }

    fn read(chunk: Chunk) -> Batch {
        transcript::read(&chunk, &Dialect::new(read_record, events::kind_of, wire::refine))
    }
}

fn read_record(record: &Payload, reading: &mut Reading) -> bool {
    match record.word("type") {
        "assistant" => reply(record, reading),
        "user" => user(record, reading),
        "attachment" => {
            // What the user typed while the model was at work.
            let attachment = record.object("attachment");
            if attachment.word("type") == "queued_command" {
                prompt(record, &text_of(&attachment, "prompt").unwrap_or_default(), reading);
            }
        }
        "system" if record.word("subtype") == "compact_boundary" => {
            reading.release_all();
            reading.emit("PreCompact", &[]);
            reading.emit("SessionStart", &[("source", Some(r#""compact""#))]);
        }
        "system" => {}
        "api-request-route" => match record.word("provider") {
            "firstParty" => reading.note("provider", Some(r#""anthropic""#)),
            "bedrock" | "vertex" | "foundry" => reading.note("provider", record.raw("provider")),
            _ => reading.note("provider", None),
        },
        other => return BOOKKEEPING.contains(&other),
    }
    true
}

/// Takes note of whose record this is, and starts the session or subagent at its first.
fn enter(record: &Payload, reading: &mut Reading) {
    let is_subagent = record.flag("isSidechain");
    let agent = is_subagent.then(|| record.raw("agentId").unwrap_or(r#""sidechain""#));
    reading.note("agent_id", agent);
    reading.note("session_id", record.raw("sessionId"));
    reading.note("cwd", record.raw("cwd"));
    let session = record.raw("sessionId").unwrap_or("null");
    // Only a subagent's replies name its type.
    let has_started = !is_subagent || record.word("type") == "assistant";
    let agent_type = record.raw("attributionAgent").unwrap_or(r#""general-purpose""#);
    if has_started {
        reading.note("agent_type", is_subagent.then_some(agent_type));
    }
    if has_started && reading.noted("started") != Some(session) {
        reading.note("started", Some(session));
        let native = if is_subagent { "SubagentStart" } else { "SessionStart" };
        reading.emit(native, &[("source", Some(r#""startup""#))]);
    }
}

fn reply(record: &Payload, reading: &mut Reading) {
    let message = record.object("message");
    // Claude Code's own words, such as an error from the service.
    if message.word("model") == "<synthetic>" {
        return;
    }
    enter(record, reading);
    let model = ("model", message.raw("model"));
    let effort = ("thinking_effort", record.raw("effort"));
    let stop = if record.flag("isSidechain") { "SubagentStop" } else { "Stop" };
    let may_be_last = message.word("stop_reason") != "tool_use";
    reading.said(|| message.text("content"));
    for block in message.objects("content") {
        match block.word("type") {
            "text" => reading.said(|| block.text("text")),
            "thinking" => reading.thought(|| block.text("thinking")),
            "tool_use" => {
                let call = [
                    ("tool_name", block.raw("name")),
                    ("tool_input", block.raw("input")),
                    ("tool_use_id", block.raw("id")),
                    ("cwd", record.raw("cwd")),
                    model,
                    effort,
                ];
                reading.take(STOP);
                // A call with no id can have no result.
                match block.word("id") {
                    "" => _ = reading.emit("PreToolUse", &call),
                    id => reading.hold(id, "PreToolUse", &call),
                }
                continue;
            }
            _ => continue,
        }
        if may_be_last && reading.wants(stop) {
            reading.hold(
                STOP,
                stop,
                &[("last_assistant_message", block.raw("text")), model, effort],
            );
        }
    }
}

fn user(record: &Payload, reading: &mut Reading) {
    let message = record.object("message");
    let blocks = message.objects("content");
    let mut results = blocks.iter().filter(|block| block.word("type") == "tool_result").peekable();
    if results.peek().is_some() {
        return results.for_each(|block| result(record, block, reading));
    }
    let text = text_of(&message, "content").unwrap_or_default();
    if text.starts_with(INTERRUPTED) {
        reading.take(STOP);
    }
    let is_aside = record.flag("isMeta") && record.raw("turnOrigin").is_none();
    if !is_aside || text.starts_with("Stop hook feedback") {
        reading.release_all();
    }
    enter(record, reading);
    if !is_aside && !record.flag("isCompactSummary") {
        prompt(record, &text, reading);
    }
}

fn prompt(record: &Payload, text: &str, reading: &mut Reading) {
    if record.flag("isSidechain")
        || text.is_empty()
        || NO_PROMPTS.iter().any(|start| text.starts_with(start))
    {
        return;
    }
    for (note, key) in [("prompt_id", "promptId"), ("permission_mode", "permissionMode")] {
        if record.raw(key).is_some() {
            reading.note(note, record.raw(key));
        }
    }
    let skill = tagged(text, "command-name").filter(|_| text.starts_with("<command-message>"));
    let typed = skill.map(|name| format!("{name} {}", tagged(text, "command-args").unwrap_or("")));
    let typed = quoted(typed.as_deref().map_or(text, str::trim_end));
    let typed = ("prompt", Some(typed.as_str()));
    if let Some(name) = skill.map(|name| quoted(name.trim_start_matches('/'))) {
        reading.emit("UserPromptExpansion", &[typed, ("command_name", Some(&name))]);
    }
    let submitted = reading.emit("UserPromptSubmit", &[typed]);
    if let Some(prompt) = submitted.and_then(|event| event.prompt.as_mut()) {
        prompt.from_user &= record.word("turnOrigin") != "scheduled";
    }
}

fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0)
}

fn result(record: &Payload, block: &Payload, reading: &mut Reading) {
    let Some(call) = reading.take(block.word("tool_use_id")) else { return };
    let call = Payload::skim(&call).unwrap_or_default();
    let error = block.flag("is_error").then(|| text_of(block, "content").unwrap_or_default());
    let says = |start: &str| error.as_ref().is_some_and(|error| error.starts_with(start));
    // A call that fails Claude Code's own checks is shown to no hook.
    if says("<tool_use_error>") {
        return;
    }
    let response = record.raw("toolUseResult").or(block.raw("content"));
    let replaced = response.filter(|_| call.word("tool_name") == "Write" && error.is_none());
    let before = reading.emit_from(&call, "PreToolUse", &[("tool_response", replaced)]);
    if let Some(call) = before.and_then(|event| event.tool.as_mut()) {
        call.output = None;
    }
    let was_refused = record.raw("toolDenialKind").is_some()
        || says("PreToolUse:")
        || says("The user doesn't want to");
    match &error {
        _ if was_refused => None,
        Some(error) => {
            reading.emit_from(&call, "PostToolUseFailure", &[("error", Some(&quoted(error)))])
        }
        None => reading.emit_from(&call, "PostToolUse", &[("tool_response", response)]),
    };
}

/// The id of the model's message that holds this call.
pub fn reply_with(call_id: &str, tail: &str) -> Option<String> {
    let records = tail.lines().rev().filter(|line| line.contains(call_id)).flat_map(Payload::skim);
    let replies = records.filter(|record| record.word("type") == "assistant");
    let mut messages = replies.map(|record| record.object("message"));
    let has_call = |message: &Payload| {
        message.objects("content").iter().any(|block| block.word("id") == call_id)
    };
    messages.find(has_call)?.name("id")
}
