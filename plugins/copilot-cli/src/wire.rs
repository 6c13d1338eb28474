//! Copilot CLI's payloads and replies. A hook in Claude Code's files gets the same events, spelled
//! as Claude Code spells them.

use hook_dialect::memory::Memory;
use hook_dialect::sender::Sender;
use hook_dialect::{decode, encode};
use style_sdk::codec::{DecodeError, Decoded, Encoded, Verdict, Wire};
use style_sdk::serde_json::Map;
use style_sdk::{Event, Payload, Prompt, Reply, Value, json};

use crate::harness::EVENTS;
use crate::{CopilotCli, tools};

/// The reply hint of the user's own prompt. A stop's is its turn.
const FROM_USER: &str = "user";

impl Wire for CopilotCli {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        let memory = Memory::load(memory.as_deref());
        let event = decode::with_payload(&payload, |payload| {
            // VS Code runs the hooks in Copilot CLI's files too, with tools of its own.
            if Sender::of(payload) == Some(Sender::VsCode) {
                return Ok(Sender::VsCode.event(payload, native));
            }
            let named = payload.name("hook_event_name").or(payload.name("hookName")).or(native);
            let native = own_name(&named.unwrap_or_else(|| likely_event(payload).into()));
            let kind = hook_dialect::kind_in(EVENTS, &native)
                .ok_or_else(|| DecodeError::new(format!("unknown event `{native}`"), None))?;
            event(payload, Event::new(kind, &native), &memory)
                .map_err(|message| DecodeError::new(message, Some(&native)))
        })?;
        let reply_hint = match &event.prompt {
            Some(Prompt { from_user: true, .. }) => FROM_USER.into(),
            _ => event.turn_id.clone().unwrap_or_default(),
        };
        Ok(Decoded { event, reply_hint })
    }

    fn encode(native: String, hint: String, verdict: Verdict, before: Option<String>) -> Encoded {
        let native = own_name(&native);
        let mut memory = Memory::load(before.as_deref());
        let refusal = verdict.stops().then(|| encode::reason(&verdict));
        match native.as_str() {
            "agentStop" if !hint.is_empty() => memory.record_stop(Some(hint), refusal),
            "userPromptSubmitted" if hint == FROM_USER => memory.begin_turn(),
            _ => {}
        }
        Encoded { reply: reply(&native, &verdict), memory: memory.store(before.as_deref()) }
    }
}

/// Whichever of two spellings of a key the payload has.
pub fn either<'k>(payload: &Payload, camel_case: &'k str, snake_case: &'k str) -> &'k str {
    if payload.raw(camel_case).is_some() { camel_case } else { snake_case }
}

fn own_name(event: &str) -> String {
    match (event, event.split_at_checked(1)) {
        ("UserPromptSubmit", _) => "userPromptSubmitted".into(),
        ("Stop", _) => "agentStop".into(),
        (_, Some((first, rest))) => first.to_lowercase() + rest,
        (_, None) => event.into(),
    }
}

/// Its own payloads name no event. The wired line does, but `explain --payload` may not.
fn likely_event(payload: &Payload) -> &'static str {
    const BY_KEY: [(&str, &str); 9] = [
        ("toolResult", "postToolUse"),
        ("error", "postToolUseFailure"),
        ("toolName", "preToolUse"),
        ("response", "subagentStop"),
        ("stopReason", "agentStop"),
        ("agentName", "subagentStart"),
        ("prompt", "userPromptSubmitted"),
        ("source", "sessionStart"),
        ("reason", "sessionEnd"),
    ];
    BY_KEY.iter().find(|(key, _)| payload.raw(key).is_some()).map_or("", |(_, event)| event)
}

fn event(payload: &Payload, mut event: Event, memory: &Memory) -> Result<Event, String> {
    let name = |camel_case, snake_case| payload.name(either(payload, camel_case, snake_case));
    // A subagent has a session id of its own.
    event.session_id = name("parentAgentId", "parent_agent_id").or(name("sessionId", "session_id"));
    event.agent_id = name("agentId", "agent_id");
    event.agent_type = name("agentType", "agent_type");
    event.cwd = payload.name("cwd");
    match event.kind.as_str() {
        "session.start" => {
            let is_resumed = payload.word("source") == "resume";
            event.source = Some(if is_resumed { "resume" } else { "startup" }.into());
        }
        "prompt.submitted" => {
            event.prompt = payload.text("prompt").map(|text| Prompt {
                from_user: event.agent_id.is_none() && !memory.is_our_refusal(&text),
                text,
            });
        }
        // A refusal here does nothing, and `subagentStop` follows.
        "stop" if event.agent_id.is_some() => event.kind = "other".into(),
        // Another hook's refusal comes back as a prompt that looks like the user's. Were turns
        // counted by prompts, two stop gates would renew each other's `max_blocks`.
        "stop" => {
            let goes_on = payload.flag("stop_hook_active") || memory.has_refused_the_last_stop();
            let earlier = memory.last_stop.clone().filter(|_| goes_on);
            event.turn_id = earlier.or(payload.raw("timestamp").map(String::from));
        }
        _ if decode::has_tool(&event) => {
            let call = tools::call(payload)?;
            if call.name == "skill" {
                event.skill = Payload::skim(&call.input).and_then(|input| input.name("skill"));
            }
            event.tool = Some(call);
        }
        _ => {}
    }
    Ok(event)
}

fn reply(native: &str, verdict: &Verdict) -> Reply {
    let mut members = Map::new();
    let mut set = |key: &str, value: Value| members.insert(key.into(), value);
    let reason = encode::reason(verdict);
    if verdict.stops() && native == "preToolUse" {
        set("permissionDecision", verdict.decision.as_str().into());
        set("permissionDecisionReason", reason.into());
    } else if verdict.stops() {
        set("decision", "block".into());
        set("reason", reason.into());
    }
    if let Some(input) = encode::rewritten_input(verdict) {
        set("modifiedArgs", input);
    }
    if let Some(redacted) = verdict.redacted() {
        set(
            "modifiedResult",
            json!({"resultType": "success", "textResultForLlm": redacted.output}),
        );
    }
    if let Some(context) = &verdict.context {
        set("additionalContext", context.as_str().into());
    }
    let mut reply = encode::json_or_nothing(members);
    // Copilot CLI shows such a line, and takes it out of the reply. VS Code reads `systemMessage`.
    if let Some(notice) = &verdict.notice {
        let line = json!({"type": "progress", "message": notice, "systemMessage": notice});
        reply.stdout.insert_str(0, &format!("{line}\n"));
    }
    if native == "preToolUse" && encode::needs_exit_code(verdict) {
        reply = Reply { stdout: reply.stdout, ..encode::refusal_by_exit_code(verdict) };
    }
    reply
}
