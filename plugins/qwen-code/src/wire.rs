//! Qwen Code's payloads and replies.

use hook_dialect::memory::Memory;
use hook_dialect::{decode, encode};
use style_sdk::codec::{DecodeError, Decoded, Encoded, Verdict, Wire};
use style_sdk::serde_json::Map;
use style_sdk::{Event, Payload, Prompt, Reply, json};

use crate::harness::EVENTS;
use crate::{QwenCode, tools};

/// The reply hint of the user's own prompt. A call's is its id.
const FROM_USER: &str = "user";

impl Wire for QwenCode {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        _memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        let event = decode::event(&payload, native, kind_of, refine)?;
        let reply_hint = match (&event.prompt, &event.tool) {
            (Some(Prompt { from_user: true, .. }), _) => FROM_USER.into(),
            (_, Some(call)) => call.id.clone().unwrap_or_default(),
            _ => String::new(),
        };
        Ok(Decoded { event, reply_hint })
    }

    fn encode(
        native: String,
        hint: String,
        mut verdict: Verdict,
        before: Option<String>,
    ) -> Encoded {
        let kind = kind_of(&native).unwrap_or("other");
        let mut memory: Memory = Memory::load(before.as_deref());
        let mut own = verdict.context.take();
        let mut context = Vec::new();
        match kind {
            // Qwen Code drops context that is given here.
            "tool.pre" => {
                if let Some(text) = own.take().filter(|_| verdict.decision != "deny") {
                    memory.hold(hint, text);
                }
            }
            "tool.post" | "tool.error" => context.extend(memory.release(&hint)),
            "prompt.submitted" if hint == FROM_USER && !verdict.stops() => {
                context = memory.release_all();
            }
            _ => {}
        }
        context.extend(own);
        verdict.context = Some(context.join("\n\n")).filter(|text| !text.is_empty());
        Encoded { reply: reply(&native, kind, verdict), memory: memory.store(before.as_deref()) }
    }
}

fn kind_of(native: &str) -> Option<&'static str> {
    hook_dialect::kind_in(EVENTS, native)
}

fn reply(native: &str, kind: &str, verdict: Verdict) -> Reply {
    if encode::needs_exit_code(&verdict) {
        return encode::refusal_by_exit_code(&verdict);
    }
    let Some(redacted) = verdict.redacted() else {
        return encode::reply(native, kind, verdict, Map::new()).reply;
    };
    // The session goes on, and this reason is all that the model gets of the call.
    let text = [redacted.output, verdict.context.as_deref().unwrap_or_default()].join("\n\n");
    let mut reply = json!({"continue": false, "stopReason": text.trim_end()});
    if let Some(notice) = &verdict.notice {
        reply["systemMessage"] = notice.as_str().into();
    }
    Reply::json(&reply)
}

fn refine(payload: &Payload, event: &mut Event) -> Result<(), String> {
    event.turn_id = payload.name("prompt_id");
    if event.kind == "prompt.submitted" {
        // It also sends one after each tool's result, with no text, and for a refused stop.
        match (payload.text("submitted_prompt"), payload.name("prompt")) {
            (Some(text), _) => event.prompt = Some(Prompt { text, from_user: true }),
            (None, Some(text)) => event.prompt = Some(Prompt { text, from_user: false }),
            (None, None) => event.kind = "other".into(),
        }
    } else if decode::has_tool(event) {
        let input = payload.object("tool_input");
        let call = tools::call(payload, &input)?;
        if let (Some(_), Some(cwd), Some(dir)) = (&call.script, &event.cwd, input.name("directory"))
        {
            event.cwd = Some(hook_dialect::tools::resolve(cwd, &dir));
        }
        event.skill = input.name("skill").filter(|_| call.name == "skill");
        event.tool = Some(call);
    }
    Ok(())
}
