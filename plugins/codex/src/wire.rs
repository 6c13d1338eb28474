//! Codex's payloads and replies.

use hook_dialect::{decode, encode};
use style_sdk::codec::{DecodeError, Decoded, Encoded, Verdict, Wire, words};
use style_sdk::serde_json::Map;
use style_sdk::{Event, Payload, Prompt, ToolCall};

use crate::{Codex, events, skills};

/// The reply hint of a call that the model made from a script.
const CODE_MODE: &str = "code-mode";

const MESSENGERS: [&str; 4] = ["send_input", "send_message", "followup_task", "resume_agent"];

impl Wire for Codex {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        _memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        let event = decode::event(&payload, native, events::kind_of, refine)?;
        let scripted = (event.tool.iter())
            .flat_map(|call| call.id.iter().chain(&call.parent_id))
            .any(|id| is_scripted(id));
        let reply_hint = if scripted { CODE_MODE } else { "" }.into();
        Ok(Decoded { event, reply_hint })
    }

    fn encode(native: String, hint: String, mut verdict: Verdict, _: Option<String>) -> Encoded {
        let kind = events::kind_of(&native).unwrap_or("other");
        // A refusal is thrown into the model's script, which may swallow it. Context arrives.
        if hint == CODE_MODE && kind == "tool.pre" && verdict.decision == "deny" {
            verdict.context = verdict.reason.clone();
        }
        // With an exit code Codex ignores stdout, and so the context.
        if encode::needs_exit_code(&verdict) {
            return Encoded { reply: encode::refusal_by_exit_code(&verdict), memory: None };
        }
        let mut specific = Map::new();
        // Here the word approves nothing, and without it the first call runs.
        if verdict.rewritten().is_some() {
            specific.insert("permissionDecision".into(), "allow".into());
        }
        // After a call, the reason of a refusal takes the place of its output.
        if let Some(output) = verdict.redacted().map(|redacted| redacted.output.to_owned()) {
            (verdict.decision, verdict.reason) = ("deny".into(), Some(output));
        }
        encode::reply(&native, kind, verdict, specific)
    }
}

/// Whether the call of this id was made by a script of the model's.
pub fn is_scripted(call_id: &str) -> bool {
    call_id.starts_with("exec-")
}

pub fn refine(payload: &Payload, event: &mut Event) -> Result<(), String> {
    event.turn_id = payload.name("turn_id");
    let from_user = event.agent_id.is_none();
    event.prompt = payload.text("prompt").map(|text| Prompt { text, from_user });
    if decode::has_tool(event) {
        event.tool = Some(tool_call(payload)?);
    }
    skills::add_to(event);
    Ok(())
}

fn tool_call(payload: &Payload) -> Result<ToolCall, String> {
    let mut call = decode::tool_call(payload)?;
    let input = payload.object("tool_input");
    match call.name.as_str() {
        "Bash" | "PowerShell" => {
            let is_posix = call.name == "Bash";
            call.categories = words("shell");
            call.script = decode::script(&input, if is_posix { "posix" } else { "powershell" });
        }
        "apply_patch" => {
            hook_dialect::tools::set_patch(&mut call, input.text("command").unwrap_or_default())
        }
        "spawn_agent" | "collaborationspawn_agent" => call.categories = words("task"),
        name if MESSENGERS.contains(&name.strip_prefix("collaboration").unwrap_or(name)) => {
            call.categories.push("message".into());
        }
        _ => {}
    }
    Ok(call)
}
