//! A codec for the Cline CLI. A refusal by one of Cline's command hooks ends the whole run, so
//! this installs a Cline plugin, `shim.js`, and reads the payloads that it makes.

mod tools;

use style_sdk::codec::*;
use style_sdk::{Event, Payload, Prompt, Reply, json};

struct Plugin;

style_sdk::export_codec!(Plugin);
style_sdk::export_cases!(Plugin);

/// The shim's name for an event, its kind, and what a reply to it can do.
const EVENTS: [(&str, &str, &str); 4] = [
    ("sessionStart", "session.start", "add-context"),
    ("beforeRun", "prompt.submitted", "add-context"),
    ("beforeTool", "tool.pre", "add-context deny"),
    ("afterTool", "tool.post", "add-context"),
];

const CAVEAT: &str = "it gives hooks 3 seconds, so a call whose rules take longer is refused; and \
    if the user's rules and a project's both add text to one call, it keeps only the user's";

impl Harness for Plugin {
    fn describe() -> Manifest {
        let events = EVENTS.map(|(name, kind, can)| NativeEvent::new(name, kind, can, ""));
        let access = Access::new("~/.cline $CLINE_DIR ./.cline");
        Manifest {
            variables: words("CLINE_DIR"),
            tool_categories: words("shell file.read file.write file.edit search fetch task"),
            tool_names: words(tools::NAMES),
            ..Manifest::new("cline", "Cline CLI", "cline", events.into(), access)
        }
        .with_extension("shim", include_str!("shim.js"))
        .with_extension("time-limit", "3")
        .with_extension("caveat", CAVEAT)
    }

    fn locate(site: Site) -> Layout {
        let user = site.variable("CLINE_DIR").map_or(format!("{}/.cline", site.home), String::from);
        let dir = site.project.map_or(user.clone(), |root| format!("{root}/.cline"));
        Layout::new(user, vec![HookFile::new(format!("{dir}/plugins/style.json"))])
            .with_extension("shim", &format!("{dir}/plugins/style.js"))
    }

    fn spell(hook: Hook) -> Entry {
        let json = json!({"command": hook.command}).to_string();
        Entry { list_path: vec!["hooks".into(), hook.native], json }
    }

    fn inquire(_question: Question, _answers: Vec<Answer>) -> Step {
        Step::Done(Vec::new())
    }
}

impl Wire for Plugin {
    fn decode(
        bytes: Vec<u8>,
        wired_for: Option<String>,
        _memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        let text = Payload::repair(&bytes);
        let payload = Payload::parse(&text).map_err(|why| DecodeError::new(why, None))?;
        let native = payload.name("event").or(wired_for);
        let native = native.ok_or(DecodeError::new("it names no event".into(), None))?;
        let kind = EVENTS.iter().find(|event| event.0 == native).map_or("other", |event| event.1);
        let tool = kind.starts_with("tool.").then(|| tools::decode(&payload)).transpose();
        let prompt = payload.text("prompt").filter(|_| kind == "prompt.submitted");
        let event = Event {
            session_id: payload.name("sessionId"),
            turn_id: payload.name("runId"),
            agent_id: payload.name("agentId"),
            cwd: payload.name("cwd"),
            source: (kind == "session.start").then(|| "startup".into()),
            prompt: prompt.map(|text| Prompt { text: untagged(&text).into(), from_user: true }),
            tool: tool.map_err(|why| DecodeError::new(why, Some(&native)))?,
            ..Event::new(kind, &native)
        };
        Ok(Decoded { event, reply_hint: String::new() })
    }

    fn encode(_native: String, _hint: String, verdict: Verdict, _: Option<String>) -> Encoded {
        let mut said = json!({});
        if verdict.stops() {
            said = json!({"skip": true, "reason": verdict.reason});
        }
        if let Some(context) = verdict.context {
            said["appendContext"] = context.into();
        }
        let reply = if said == json!({}) { Reply::silent() } else { Reply::json(&said) };
        Encoded { reply, memory: None }
    }
}

/// Cline puts the user's words inside `<user_input mode="act">`.
fn untagged(prompt: &str) -> &str {
    let inner =
        || prompt.strip_prefix("<user_input")?.split_once('>')?.1.strip_suffix("</user_input>");
    inner().unwrap_or(prompt)
}

impl Cases for Plugin {
    fn make_payload(case: Case) -> Result<Made, String> {
        let Case { subject, text, old, output, .. } = &case;
        let call =
            |tool, input| ("beforeTool", json!({"tool": tool, "input": input, "output": output}));
        let (first, mut payload) = match case.kind.as_str() {
            "shell" => call("run_commands", json!({"commands": [subject]})),
            "read" => call("read_files", json!({"files": [{"path": subject}]})),
            "write" => call("editor", json!({"path": subject, "new_text": text})),
            "edit" => call("editor", json!({"path": subject, "old_text": old, "new_text": text})),
            "prompt" => ("beforeRun", json!({"prompt": subject})),
            "event" => ("sessionStart", json!({})),
            other => return Err(format!("there is no payload for the case `{other}`")),
        };
        payload["event"] = json!(case.native.as_deref().unwrap_or(first));
        payload["sessionId"] = json!("session-1");
        payload["cwd"] = json!(case.cwd);
        Ok(payload.to_string().into())
    }
}
