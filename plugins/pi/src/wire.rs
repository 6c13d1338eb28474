//! The payloads that the shim makes of pi's events, and the replies to it.

use hook_dialect::tools::{self, Names};
use hook_dialect::{decode, shim};
use style_sdk::codec::{DecodeError, Decoded, Encoded, Verdict, Wire, words};
use style_sdk::{Event, FileOperation, Payload, Prompt, ToolCall};

use crate::Pi;
use crate::harness::EVENTS;

pub const TOOLS: Names = &[
    ("shell", "bash powershell"),
    ("file.read", "read"),
    ("file.write", "write"),
    ("file.edit", "edit"),
    ("search", "grep find ls"),
    ("other", "codemode"),
];

impl Wire for Pi {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        _memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        decode::with_payload(&payload, |payload| {
            let own = payload.object("event");
            let native = own.name("type").or(native).unwrap_or_default();
            let kind = hook_dialect::kind_in(EVENTS, &native)
                .ok_or_else(|| DecodeError::new(format!("unknown event `{native}`"), None))?;
            let mut event = Event {
                session_id: payload.name("sessionId"),
                cwd: payload.name("cwd"),
                model: payload.name("model"),
                provider: payload.name("provider"),
                thinking_effort: payload.name("thinking"),
                ..Event::new(kind, &native)
            };
            refine(&own, &mut event).map_err(|why| DecodeError::new(why, Some(&native)))?;
            Ok(Decoded { event, reply_hint: String::new() })
        })
    }

    fn encode(
        _native: String,
        _hint: String,
        verdict: Verdict,
        _memory: Option<String>,
    ) -> Encoded {
        Encoded { reply: shim::reply(&verdict, "event"), memory: None }
    }
}

fn refine(own: &Payload, event: &mut Event) -> Result<(), String> {
    match event.native.as_str() {
        "session_compact" => event.source = Some("compact".into()),
        "session_start" => {
            // `--continue` says `startup` too.
            let source = match own.word("reason") {
                "fork" => "fork",
                "resume" | "reload" => "resume",
                _ if own.flag("hasHistory") => "resume",
                _ => "startup",
            };
            event.source = Some(source.into());
        }
        "input" => {
            let text = own.text("text").unwrap_or_default();
            let skill =
                text.strip_prefix("/skill:").and_then(|rest| rest.split_whitespace().next());
            event.extensions.extend(skill.map(|name| ("named-skill".into(), name.into())));
            event.prompt = Some(Prompt { text, from_user: own.word("source") != "extension" });
        }
        // The user has cut it short, or the model's service has failed.
        "agent_before_settle" if own.word("outcome") != "completed" => event.kind = "other".into(),
        _ if decode::has_tool(event) => {
            if own.flag("isError") {
                event.kind = "tool.error".into();
            }
            event.extensions.push(("skill-file".into(), "SKILL.md".into()));
            event.tool = Some(call(own)?);
        }
        _ => {}
    }
    Ok(())
}

fn call(own: &Payload) -> Result<ToolCall, String> {
    let name = own.name("toolName").ok_or("it has no `toolName`")?;
    let (category, input) = (tools::category(TOOLS, &name), own.object("input"));
    let mut call = ToolCall {
        id: own.name("toolCallId"),
        output: own.raw("content").map(|_| decode::text_blocks(own, "content").join("\n")),
        mcp: decode::mcp_tool(&name, None),
        files: operations(&name, &input).into_iter().map(as_resolved).collect(),
        ..ToolCall::new(&name, category.unwrap_or("other"), own.raw("input").unwrap_or("{}"))
    };
    if call.mcp.is_some() {
        call.categories = words("mcp");
    } else if category == Some("shell") {
        call.script = decode::script(&input, if name == "bash" { "posix" } else { &name });
        decode::set_exit_code(&mut call, own.object("structuredContent").get("exit_code"));
    }
    Ok(call)
}

fn operations(tool: &str, input: &Payload) -> Vec<FileOperation> {
    match (tool, input.name("path")) {
        ("grep", path) => Vec::from_iter(tools::search(path, input.name("glob"))),
        ("read", Some(path)) => vec![tools::read(path, input, "offset limit")],
        ("write", Some(path)) => vec![tools::write(path, input.text("content"))],
        ("edit", Some(path)) => {
            let edit = |edit: &Payload| {
                tools::edit(path.clone(), edit.text("oldText"), edit.text("newText"), false)
            };
            let edits = input.objects("edits");
            if edits.is_empty() { vec![edit(input)] } else { edits.iter().map(edit).collect() }
        }
        _ => Vec::new(),
    }
}

/// pi takes a `file:` URL for its path, and expands `~`.
fn as_resolved(operation: FileOperation) -> FileOperation {
    let url = operation.path.strip_prefix("file://").and_then(|rest| rest.split(['?', '#']).next());
    match url.and_then(|url| tools::percent_decoded(&url[url.find('/')?..])) {
        Some(path) => FileOperation { path, ..operation },
        None => tools::from_home(operation),
    }
}
