//! Gemini CLI's transcripts. A reply is written again, whole, each time that one of its calls
//! moves on.

use hook_dialect::transcript::{self, Dialect, Reading, STOP, quoted, text_of};
use style_sdk::codec::{Batch, Chunk, Identity, Place, Site, Transcripts};
use style_sdk::{Payload, json};

use crate::{GeminiCli, events, harness, wire};

const KINDS: &str = "session.start prompt.submitted tool.pre tool.post tool.error stop";
const PREAMBLE: &str = "<session_context>";

impl Transcripts for GeminiCli {
    fn find(site: Site) -> Vec<Place> {
        vec![Place::new(format!("{}/tmp", harness::user_dir(&site)), "", ".jsonl")]
    }

    fn recognise(head: String) -> Option<Identity> {
        let records = || Payload::skim_lines(&head).flatten();
        let header = records().find(|record| record.raw("projectHash").is_some())?;
        Some(Identity {
            cwd_sha256: header.name("projectHash"),
            blind_spots: vec!["which prompts were a hook's refusal of a stop".into()],
            ..Identity::new(records().find_map(|record| workspace(&record)), KINDS)
        })
    }

    fn read(chunk: Chunk) -> Batch {
        let usual = Dialect::new(read_record, events::kind_of, wire::refine);
        transcript::read(&chunk, &Dialect { time_keys: &["timestamp", "startTime"], ..usual })
    }
}

/// The session's preamble names it. Failing that, a read shows a path both whole and from there.
fn workspace(record: &Payload) -> Option<String> {
    let preamble = text_of(record, "content").filter(|text| text.starts_with(PREAMBLE));
    let named = preamble.and_then(|text| {
        let (_, rest) = text.split_once("**Workspace Directories:**\n  - ")?;
        rest.lines().next().map(String::from)
    });
    let calls = record.objects("toolCalls");
    let mut reads = calls.iter().filter(|call| call.word("name") == "read_file");
    named.or_else(|| {
        reads.find_map(|call| {
            let path =
                call.object("args").text("file_path").filter(|path| path.starts_with('/'))?;
            Some(path.strip_suffix(&call.name("description")?)?.strip_suffix('/')?.into())
        })
    })
}

fn read_record(record: &Payload, reading: &mut Reading) -> bool {
    match record.word("type") {
        "gemini" => reply(record, reading),
        "user" => prompt(record, reading),
        "info" | "warning" | "error" => {}
        "" if record.raw("projectHash").is_some() => start(record, reading),
        "" => {
            start(&record.object("$set"), reading);
            return ["$set", "$patch", "$rewindTo"].iter().any(|key| record.raw(key).is_some());
        }
        _ => return false,
    }
    true
}

/// The session's id is written again when it is resumed.
fn start(header: &Payload, reading: &mut Reading) {
    let Some(id) = header.raw("sessionId") else { return };
    reading.release_all();
    let is_first = header.raw("projectHash").is_some();
    if is_first {
        reading.forget_marks();
    }
    reading.note("session_id", Some(id));
    // The host knows where that is.
    reading.note("cwd", Some(r#"".""#));
    if header.word("kind") == "subagent" {
        return reading.note("is_subagent", Some("true"));
    }
    let source = if is_first { r#""startup""# } else { r#""resume""# };
    reading.emit("SessionStart", &[("source", Some(source))]);
}

fn prompt(record: &Payload, reading: &mut Reading) {
    let parts = record.objects("content");
    if parts.iter().any(|part| part.raw("functionResponse").is_some()) {
        return;
    }
    let text = text_of(record, "content").filter(|text| !text.starts_with(PREAMBLE));
    if let Some(text) = text.filter(|_| is_new(record, "prompt", reading)) {
        reading.release_all();
        if reading.noted("is_subagent").is_none() {
            reading.emit("BeforeAgent", &[("prompt", Some(&quoted(without_hook_context(&text))))]);
        }
    }
}

/// Whether this part of a message or call has not been read before.
fn is_new(record: &Payload, part: &str, reading: &mut Reading) -> bool {
    record.word("id").is_empty() || reading.mark(&format!("{part} {}", record.word("id")))
}

fn reply(record: &Payload, reading: &mut Reading) {
    let thoughts = record.objects("thoughts");
    if !thoughts.is_empty() && is_new(record, "thoughts", reading) {
        let spell = |thought: &Payload| {
            let subject = thought.name("subject").map(|subject| format!("**{subject}** "));
            subject.unwrap_or_default() + &thought.text("description").unwrap_or_default()
        };
        reading.thought(|| Some(thoughts.iter().map(spell).collect::<Vec<_>>().join("\n\n")));
    }
    if record.raw("content").is_some_and(|content| content != r#""""#)
        && is_new(record, "text", reading)
    {
        reading.said(|| text_of(record, "content"));
    }
    let calls = record.objects("toolCalls");
    if !calls.is_empty() {
        reading.take(STOP);
    } else if reading.wants("AfterAgent")
        && reading.noted("is_subagent").is_none()
        && is_new(record, "stop", reading)
    {
        let stop =
            [("last_assistant_message", record.raw("content")), ("model", record.raw("model"))];
        reading.hold(STOP, "AfterAgent", &stop);
    }
    calls.iter().for_each(|one| call(one, record.raw("model"), reading));
}

fn call(call: &Payload, model: Option<&str>, reading: &mut Reading) {
    let status = call.word("status");
    let has_ended = matches!(status, "success" | "error" | "cancelled");
    if !is_new(call, if has_ended { "end" } else { "start" }, reading) {
        return;
    }
    let server = mcp_server(call);
    let members = [
        ("tool_name", call.raw("name")),
        ("tool_input", call.raw("args")),
        ("mcp_context", server.as_deref()),
        ("model", model),
    ];
    if !has_ended {
        return reading.hold(call.word("id"), "BeforeTool", &members);
    }
    reading.take(call.word("id"));
    let payload: Payload =
        members.iter().filter_map(|(key, json)| Some((*key, (*json)?))).collect();
    // Only the result shows what a write replaced.
    let display = call.raw("resultDisplay").filter(|_| call.word("name") == "write_file");
    let display = display.unwrap_or("null");
    let replaced = format!(r#"{{"returnDisplay":{display}}}"#);
    reading.emit_from(&payload, "BeforeTool", &[("tool_response", Some(&replaced))]);
    if status == "cancelled" || !reading.wants("AfterTool") {
        return;
    }
    let results = call.objects("result");
    let response = results.first().map(|part| part.object("functionResponse").object("response"));
    let response = response.unwrap_or_default();
    let error = response.raw("error").unwrap_or("null");
    if !error.starts_with("\"Tool execution blocked") {
        let output = response.text("output").or_else(|| response.text("error")).unwrap_or_default();
        let output = quoted(without_hook_context(&output));
        let response =
            format!(r#"{{"llmContent":{output},"returnDisplay":{display},"error":{error}}}"#);
        reading.emit_from(&payload, "AfterTool", &[("tool_response", Some(&response))]);
    }
}

/// An MCP tool is displayed as `TOOL (SERVER MCP Server)`.
fn mcp_server(call: &Payload) -> Option<String> {
    let name = call.text("displayName")?;
    let (tool, server) = name.strip_suffix(" MCP Server)")?.split_once(" (")?;
    Some(json!({"server_name": server, "tool_name": tool}).to_string())
}

/// What hooks add comes last. Their own `<` is escaped.
fn without_hook_context(text: &str) -> &str {
    let cut =
        text.strip_suffix("</hook_context>").and_then(|rest| rest.rsplit_once("<hook_context>"));
    cut.map_or(text, |(own, _)| own.trim_end_matches('\n'))
}
