//! Cursor's payloads and replies. A hook in Claude Code's files gets the same payloads.

use hook_dialect::memory::Memory;
use hook_dialect::tools::{self, Names};
use hook_dialect::{decode, encode};
use style_sdk::codec::{DecodeError, Decoded, Encoded, Verdict, Wire};
use style_sdk::{Event, FileOperation, Payload, Prompt, Reply, ToolCall, Value, json};

use crate::Cursor;
use crate::harness::EVENTS;

pub const TOOLS: Names = &[
    ("shell", "Shell"),
    ("file.read", "Read"),
    ("file.write", "Write"),
    ("file.edit", "StrReplace Edit Delete"),
    ("search", "Grep Glob WebSearch"),
    ("fetch", "WebFetch"),
    ("task", "Task"),
];

/// The reply hint of the user's own prompt. A stop's is its turn.
const FROM_USER: &str = "user";

impl Wire for Cursor {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        let memory = Memory::load(memory.as_deref());
        let event = decode::with_payload(&payload, |payload| {
            let native = own_name(&payload.name("hook_event_name").or(native).unwrap_or_default());
            // It gains events often, and an unknown one must not lock the user out.
            let kind = hook_dialect::kind_in(EVENTS, &native).unwrap_or("other");
            event(payload, Event::new(kind, &native), &memory)
                .map_err(|why| DecodeError::new(why, Some(&native)))
        })?;
        let reply_hint = match &event.prompt {
            Some(Prompt { from_user: true, .. }) => FROM_USER.into(),
            _ => event.turn_id.clone().unwrap_or_default(),
        };
        Ok(Decoded { event, reply_hint })
    }

    fn encode(native: String, hint: String, verdict: Verdict, before: Option<String>) -> Encoded {
        let (native, mut memory) = (own_name(&native), Memory::load(before.as_deref()));
        let refusal = verdict.stops().then(|| encode::reason(&verdict));
        match (native.as_str(), verdict.context.clone()) {
            ("stop", _) => memory.record_stop(Some(hint), refusal),
            ("beforeSubmitPrompt", _) if hint == FROM_USER => memory.begin_turn(),
            (_, Some(context)) if refusal.is_none() => memory.hold(String::new(), context),
            _ => {}
        }
        // Never empty, since Cursor may take that for a failure.
        let reply = match (native.as_str(), refusal, &verdict.notice) {
            ("preToolUse", Some(reason), _) => {
                json!({"permission": "deny", "agent_message": reason, "user_message": reason})
            }
            ("beforeSubmitPrompt", Some(reason), _) => {
                json!({"continue": false, "user_message": reason})
            }
            ("beforeSubmitPrompt", None, _) => json!({"continue": true}),
            ("stop" | "subagentStop", Some(reason), _) => json!({"followup_message": reason}),
            ("sessionStart" | "postToolUse", ..) => with_context(&memory.release_all()),
            ("preCompact", _, Some(notice)) => json!({"user_message": notice}),
            _ => json!({}),
        };
        Encoded { reply: Reply::json(&reply), memory: memory.store(before.as_deref()) }
    }
}

fn with_context(texts: &[String]) -> Value {
    if texts.is_empty() { json!({}) } else { json!({"additional_context": texts.join("\n\n")}) }
}

/// The line in Claude Code's files has Claude Code's name for the event.
fn own_name(event: &str) -> String {
    match (event, event.split_at_checked(1)) {
        ("UserPromptSubmit", _) => "beforeSubmitPrompt".into(),
        (_, Some((first, rest))) => first.to_lowercase() + rest,
        (_, None) => event.into(),
    }
}

fn event(payload: &Payload, mut event: Event, memory: &Memory) -> Result<Event, String> {
    let roots: Vec<String> = payload.get("workspace_roots").unwrap_or_default();
    event.session_id = payload.name("conversation_id").or(payload.name("session_id"));
    event.cwd = payload.name("cwd").or(roots.into_iter().next());
    event.model = payload.name("model_id").or(payload.name("model"));
    match event.kind.as_str() {
        "session.start" => event.source = Some("startup".into()),
        "prompt.submitted" => {
            let prompt = |text: String| Prompt { from_user: !memory.is_our_refusal(&text), text };
            event.prompt = payload.text("prompt").map(prompt);
        }
        "stop" | "subagent.stop" if matches!(payload.word("status"), "aborted" | "error") => {
            event.kind = "other".into();
        }
        "subagent.stop" => {
            event.agent_type = payload.name("subagent_type");
            event.agent_id = payload.name("subagent_id").or(event.agent_type.clone());
        }
        // A follow-up is a generation of its own, so the turn goes by its first.
        "stop" => {
            let earlier = memory.last_stop.clone().filter(|_| memory.has_refused_the_last_stop());
            event.turn_id = earlier.or(payload.name("generation_id")).filter(|id| !id.is_empty());
        }
        // Some hook has refused the call, so it has not run.
        "tool.error" if payload.word("failure_type") == "permission_denied" => {
            event.kind = "other".into()
        }
        _ if decode::has_tool(&event) => {
            let input = payload.object("tool_input");
            if let Some(dir) = input.name("working_directory").or(input.name("cwd")) {
                event.cwd = Some(tools::resolve(event.cwd.as_deref().unwrap_or("."), &dir));
            }
            event.tool = Some(call(payload, &input)?);
        }
        _ => {}
    }
    Ok(event)
}

fn call(payload: &Payload, input: &Payload) -> Result<ToolCall, String> {
    let name = payload.name("tool_name").ok_or("it has no `tool_name`")?;
    let category = tools::category(TOOLS, &name).unwrap_or("other");
    let mut call = ToolCall::new(&name, category, payload.raw("tool_input").unwrap_or("{}"));
    call.id = payload.name("tool_use_id");
    call.files.extend(operation(&name, input).map(tools::from_home));
    // The result is JSON in a string.
    let result = payload.text("tool_output");
    let members = result.as_deref().and_then(Payload::skim).unwrap_or_default();
    let streams =
        Vec::from_iter(["stdout", "output", "stderr"].iter().filter_map(|key| members.text(key)));
    let printed = (!streams.is_empty()).then(|| streams.join("\n"));
    if category == "shell" {
        call.script = decode::script(input, "posix");
        decode::set_exit_code(&mut call, members.get("exitCode"));
    }
    call.output = printed.or(result.clone()).or(payload.text("error_message"));
    Ok(call)
}

/// The documentation gives no file tool's input, so each usual spelling counts.
fn operation(tool: &str, input: &Payload) -> Option<FileOperation> {
    let path = ["file_path", "path", "target_file"].iter().find_map(|key| input.name(key));
    let content = input.text("content").or(input.text("contents"));
    Some(match tool {
        "Grep" => tools::search(path, input.name("glob"))?,
        "Read" => tools::read(path?, input, "offset limit"),
        "Delete" => FileOperation::new("delete", path?, None, None),
        "Write" | "StrReplace" | "Edit" => match input
            .text("new_string")
            .filter(|_| content.is_none())
        {
            Some(new) => {
                tools::edit(path?, input.text("old_string"), Some(new), input.flag("replace_all"))
            }
            None => tools::write(path?, content),
        },
        _ => return None,
    })
}
