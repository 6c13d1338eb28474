//! Codex's transcripts, which it calls rollouts.

mod calls;

use hook_dialect::transcript::{self, Dialect, Reading, STOP, quoted, text_of};
use style_sdk::Payload;
use style_sdk::codec::{Batch, Chunk, Identity, Place, Site, Transcripts};

use crate::{Codex, config, events, wire};

const KINDS: &str = "session.start prompt.submitted tool.pre tool.post subagent.start \
    subagent.stop stop compact.pre";

const BLIND_SPOTS: [&str; 3] = [
    "that a session was resumed",
    "the permission mode",
    "a script's call that was refused, or the exact text of its patches",
];

/// Types of record that hold no event.
const BOOKKEEPING: [&str; 4] =
    ["inter_agent_communication_metadata", "session_meta", "token_usage_record", "world_state"];

impl Transcripts for Codex {
    fn find(site: Site) -> Vec<Place> {
        let place =
            |name| Place::new(format!("{}/{name}", config::user_dir(&site)), "rollout-", ".jsonl");
        ["sessions", "archived_sessions"].map(place).into()
    }

    fn recognise(head: String) -> Option<Identity> {
        let is_ours = |record: &Payload| {
            matches!(
                record.word("type"),
                "session_meta" | "turn_context" | "event_msg" | "response_item"
            )
        };
        let first = Payload::skim_lines(&head).flatten().find(is_ours)?.object("payload");
        Some(Identity {
            harness_version: first.name("cli_version"),
            blind_spots: BLIND_SPOTS.map(String::from).into(),
            ..Identity::new(first.name("cwd"), KINDS)
        })
    }

    fn read(chunk: Chunk) -> Batch {
        transcript::read(&chunk, &Dialect::new(read_record, events::kind_of, wire::refine))
    }
}

fn read_record(record: &Payload, reading: &mut Reading) -> bool {
    match record.word("type") {
        // A forked session starts with a copy of its parent's records.
        "session_meta" if reading.noted("fork").is_none() => {
            session(&record.object("payload"), reading)
        }
        "turn_context" => turn(&record.object("payload"), reading),
        "event_msg" => message(&record.object("payload"), reading),
        "response_item" => calls::direct(&record.object("payload"), reading),
        "compacted" => {
            reading.emit("PreCompact", &[]);
            reading.emit("SessionStart", &[("source", Some(r#""compact""#))]);
        }
        other => return BOOKKEEPING.contains(&other),
    }
    true
}

fn session(meta: &Payload, reading: &mut Reading) {
    reading.note("session_id", meta.raw("session_id").or(meta.raw("id")));
    reading.note("started", None);
    reading.note("fork", meta.raw("forked_from_id").and(meta.raw("id")));
    reading.note("cwd", meta.raw("cwd"));
    reading.note("provider", meta.raw("model_provider"));
    if meta.object("source").raw("subagent").is_some() {
        reading.note("agent_id", meta.raw("id"));
        reading.note("agent_type", meta.raw("agent_role").or(Some(r#""default""#)));
    }
}

fn turn(context: &Payload, reading: &mut Reading) {
    for key in ["turn_id", "cwd", "model"] {
        reading.note(key, context.raw(key));
    }
    reading.note("thinking_effort", context.raw("effort"));
    if reading.noted("started").is_none() {
        reading.note("started", Some("true"));
        let native = if is_subagent(reading) { "SubagentStart" } else { "SessionStart" };
        reading.emit(native, &[("source", Some(r#""startup""#))]);
    }
}

fn is_subagent(reading: &Reading) -> bool {
    reading.noted("agent_id").is_some()
}

/// Older rollouts have `user_message` and the like in place of items.
fn message(message: &Payload, reading: &mut Reading) {
    match message.word("type") {
        "item_completed" => {
            let threads = message.raw("thread_id").zip(reading.noted("fork"));
            if threads.is_none_or(|(its, ours)| its == ours) {
                item(&message.object("item"), reading);
            }
        }
        "user_message" => prompt(message.text("message"), reading),
        "agent_message" => said(message.text("message"), reading),
        "agent_reasoning" => reading.thought(|| message.text("text")),
        "task_complete" => reading.release_all(),
        "turn_aborted" => _ = reading.take(STOP),
        _ => {}
    }
}

fn item(item: &Payload, reading: &mut Reading) {
    match item.word("type") {
        "UserMessage" => prompt(text_of(item, "content"), reading),
        "AgentMessage" => said(text_of(item, "content"), reading),
        "Reasoning" => reading.thought(|| {
            let parts = ["summary_text", "raw_content"].map(|key| item.get::<Vec<String>>(key));
            Some(parts.into_iter().flatten().flatten().collect::<Vec<_>>().join("\n\n"))
        }),
        // A hook has refused a stop.
        "HookPrompt" => reading.release_all(),
        _ => calls::scripted(item, reading),
    }
}

fn prompt(text: Option<String>, reading: &mut Reading) {
    reading.release_all();
    reading.emit("UserPromptSubmit", &[("prompt", Some(&quoted(&text.unwrap_or_default())))]);
}

fn said(text: Option<String>, reading: &mut Reading) {
    let stop = if is_subagent(reading) { "SubagentStop" } else { "Stop" };
    if reading.wants(stop) {
        reading.hold(
            STOP,
            stop,
            &[("last_assistant_message", text.as_deref().map(quoted).as_deref())],
        );
    }
    reading.said(|| text);
}
