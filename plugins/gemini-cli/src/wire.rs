//! Gemini CLI's payloads and replies.

use hook_dialect::memory::digest;
use hook_dialect::{decode, encode};
use style_sdk::codec::{DecodeError, Decoded, Encoded, Verdict, Wire};
use style_sdk::{Event, Payload, Prompt, Reply, json, serde_json};

use crate::stops::{Memory, read_stop};
use crate::{GeminiCli, events, tools};

/// The reply hint of the user's own prompt. A call's is its digest, and a stop's is its record.
const FROM_USER: &str = "user";

impl Wire for GeminiCli {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        let mut event = decode::event(&payload, native, events::kind_of, refine)?;
        let memory = || Memory::load(memory.as_deref());
        let mut reply_hint = String::new();
        if let Some(call) = &event.tool {
            reply_hint = match &call.script {
                Some(script) => script_digest(&script.text),
                None => digest([&call.name, &call.input]),
            };
        } else if let Some(prompt) = &mut event.prompt {
            prompt.from_user = !memory().is_our_refusal(&prompt.text);
            reply_hint = if prompt.from_user { FROM_USER } else { "" }.into();
        } else if event.kind == "stop" {
            let text = Payload::repair(&payload);
            let (stop, said) = read_stop(&memory(), &Payload::parse(&text).unwrap_or_default());
            reply_hint = serde_json::to_string(&stop).unwrap_or_default();
            event.turn_id = Some(stop.turn).filter(|turn| !turn.is_empty());
            event.assistant_text = Some(said);
        }
        Ok(Decoded { event, reply_hint })
    }

    fn encode(native: String, hint: String, verdict: Verdict, before: Option<String>) -> Encoded {
        let mut memory = Memory::load(before.as_deref());
        let reason = encode::reason(&verdict);
        let refusal = verdict.stops().then_some(reason);
        // The event after a rewritten call has the new script.
        let hint = verdict.rewritten().map_or(hint, |call| script_digest(call.script));
        let mut own = verdict.context.clone();
        let mut context = Vec::new();
        match native.as_str() {
            // Gemini CLI drops context that is given here.
            "BeforeTool" => {
                if let Some(text) = own.take().filter(|_| refusal.is_none()) {
                    memory.hold(hint, text);
                }
            }
            "AfterTool" => context.extend(memory.release(&hint)),
            "BeforeAgent" if hint == FROM_USER && refusal.is_none() => {
                memory.begin_turn();
                context = memory.release_all();
            }
            "AfterAgent" => memory.record_stop(serde_json::from_str(&hint).ok(), refusal),
            _ => {}
        }
        context.extend(own);
        let mut reply = reply(&native, &verdict, &context);
        // Gemini CLI reads the JSON whatever the exit code, but also reports the hook as failed.
        if encode::needs_exit_code(&verdict) {
            reply = Reply { stdout: reply.stdout, ..encode::refusal_by_exit_code(&verdict) };
        }
        Encoded { reply, memory: memory.store(before.as_deref()) }
    }
}

fn script_digest(script: &str) -> String {
    digest(["run_shell_command", script])
}

/// Never empty, because Gemini CLI would then take stderr for the reply.
fn reply(native: &str, verdict: &Verdict, context: &[String]) -> Reply {
    let mut reply = json!({});
    let mut context = context.join("\n\n");
    if verdict.stops() {
        reply = json!({"decision": "deny", "reason": encode::reason(verdict)});
    } else if let Some(redacted) = verdict.redacted() {
        // After a call, the reason is all that the model gets.
        let text = [redacted.output, &std::mem::take(&mut context)].join("\n\n");
        reply = json!({"decision": "deny", "reason": text.trim_end()});
    }
    if !context.is_empty() {
        reply["hookSpecificOutput"] =
            json!({"additionalContext": context, "hookEventName": native});
    }
    if let Some(input) = encode::rewritten_input(verdict) {
        reply["hookSpecificOutput"] = json!({"hookEventName": native, "tool_input": input});
    }
    if let Some(notice) = &verdict.notice {
        reply["systemMessage"] = notice.as_str().into();
    }
    Reply::stdout(reply.to_string())
}

pub fn refine(payload: &Payload, event: &mut Event) -> Result<(), String> {
    // Of what hooks have said, a resumed session keeps only what came with a tool's result.
    event.context_lost = event.source.as_deref() == Some("resume");
    if matches!(event.kind.as_str(), "prompt.submitted" | "tool.pre") {
        event.extensions.push(("compaction".into(), "possible".into()));
    }
    if event.kind == "prompt.submitted" {
        event.prompt = payload
            .text("prompt")
            .map(|text| Prompt { text: without_session_context(&text).into(), from_user: true });
    } else if decode::has_tool(event) {
        let input = payload.object("tool_input");
        let call = tools::call(payload, &input)?;
        match (call.name.as_str(), &event.cwd, input.name("dir_path")) {
            ("run_shell_command", Some(cwd), Some(dir)) => {
                event.cwd = Some(hook_dialect::tools::resolve(cwd, &dir));
            }
            // With nothing to replace, it makes the file.
            ("replace", ..) if input.name("old_string").is_some() => {
                event.extensions.push(("paths".into(), "completed".into()));
            }
            ("invoke_agent", ..) => event.extensions.push(("subagent".into(), "unmarked".into())),
            ("activate_skill", ..) => event.skill = input.name("name"),
            _ => {}
        }
        if payload.object("tool_response").raw("error").is_some() {
            event.kind = "tool.error".into();
        }
        event.tool = Some(call);
    }
    Ok(())
}

/// A headless run puts what `SessionStart` hooks said, with `<` escaped, before its prompt.
fn without_session_context(prompt: &str) -> &str {
    let context = prompt.strip_prefix("<hook_context>");
    match context.and_then(|rest| rest.split_once("</hook_context>")) {
        Some((_, typed)) => typed.strip_prefix("\n\n").unwrap_or(typed),
        None => prompt,
    }
}
