//! A codec for a made-up harness. `wit/codec.wit` documents every function and field.

use style_sdk::codec::*;
use style_sdk::{Event, FileOperation, Payload, Prompt, Reply, Script, ToolCall, Value, json};

struct Plugin;

style_sdk::export_codec!(Plugin);
style_sdk::export_cases!(Plugin);

const ID: &str = "PLUGIN_NAME";

/// The harness's name for an event, its kind, and what a reply to it can do.
const EVENTS: [(&str, &str, &str); 5] = [
    ("SessionStart", "session.start", "add-context system-message"),
    ("UserPromptSubmit", "prompt.submitted", "add-context deny system-message"),
    ("PreToolUse", "tool.pre", "add-context ask deny system-message"),
    ("PostToolUse", "tool.post", "add-context system-message"),
    ("Stop", "stop", "deny system-message"),
];

impl Harness for Plugin {
    fn describe() -> Manifest {
        let events = EVENTS.map(|(name, kind, can)| NativeEvent::new(name, kind, can, ""));
        let access = Access::new(&format!("~/.{ID} ./.{ID}"));
        Manifest {
            tool_categories: words("shell file.read file.write"),
            tool_names: words("shell read write"),
            ..Manifest::new(ID, ID, ID, events.into(), access)
        }
    }

    fn locate(site: Site) -> Layout {
        let root = site.project.as_ref().unwrap_or(&site.home);
        let hooks = HookFile::new(format!("{root}/.{ID}/hooks.json"));
        Layout::new(format!("{}/.{ID}", site.home), vec![hooks])
    }

    fn spell(hook: Hook) -> Entry {
        let entry = json!({"command": hook.command, "timeout": hook.timeout_seconds});
        Entry { list_path: vec!["hooks".into(), hook.native], json: entry.to_string() }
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
        let native = payload.name("hook_event_name").or(wired_for);
        let native = native.ok_or(DecodeError::new("it names no event".into(), None))?;
        let kind = EVENTS.iter().find(|event| event.0 == native).map_or("other", |event| event.1);
        let tool = kind.starts_with("tool.").then(|| tool_call(&payload)).transpose();
        let event = Event {
            session_id: payload.name("session_id"),
            cwd: payload.name("cwd"),
            source: payload.name("source"),
            prompt: payload.text("prompt").map(|text| Prompt { text, from_user: true }),
            tool: tool.map_err(|why| DecodeError::new(why, Some(&native)))?,
            ..Event::new(kind, &native)
        };
        Ok(Decoded { event, reply_hint: String::new() })
    }

    fn encode(_native: String, _hint: String, verdict: Verdict, _: Option<String>) -> Encoded {
        // A pass says nothing: an approval would skip the harness's own permission check.
        let decision = Some(verdict.decision).filter(|decision| decision != "pass");
        let members = [
            ("decision", decision),
            ("reason", verdict.reason),
            ("context", verdict.context),
            ("notice", verdict.notice),
        ];
        let said: Value = members.into_iter().filter(|(_, text)| text.is_some()).collect();
        let reply = if said == json!({}) { Reply::silent() } else { Reply::json(&said) };
        Encoded { reply, memory: None }
    }
}

/// A call that cannot be read is an error, since no rule could see what it does.
fn tool_call(payload: &Payload) -> Result<ToolCall, String> {
    let name = payload.name("tool_name").ok_or("`tool_name` is not a name")?;
    let input = payload.object("tool_input");
    let text = |key| input.text(key).ok_or(format!("`{key}` is not a string"));
    let of_category = |category| ToolCall {
        output: payload.text("tool_response"),
        ..ToolCall::new(&name, category, payload.raw("tool_input").unwrap_or("{}"))
    };
    Ok(match name.as_str() {
        "shell" => {
            let script = Script { dialect: "posix".into(), text: text("command")? };
            ToolCall { script: Some(script), ..of_category("shell") }
        }
        "read" => {
            let read = FileOperation::new("read", text("path")?, None, None);
            ToolCall { files: vec![read], ..of_category("file.read") }
        }
        "write" => {
            let write = FileOperation::new("write", text("path")?, None, Some(text("content")?));
            ToolCall { files: vec![write], ..of_category("file.write") }
        }
        _ => of_category("other"),
    })
}

/// The reverse of `decode`, for `style explain`, `style test` and `style plugin test`.
impl Cases for Plugin {
    fn make_payload(case: Case) -> Result<Made, String> {
        let (name, output) = (&case.kind, &case.output);
        let call = |input| json!({"tool_name": name, "tool_input": input, "tool_response": output});
        let (first, mut payload) = match case.kind.as_str() {
            "shell" => ("PreToolUse", call(json!({"command": case.subject}))),
            "read" => ("PreToolUse", call(json!({"path": case.subject}))),
            "write" => ("PreToolUse", call(json!({"path": case.subject, "content": case.text}))),
            "prompt" => ("UserPromptSubmit", json!({"prompt": case.subject})),
            "stop" => ("Stop", json!({})),
            "event" => ("SessionStart", json!({"source": "startup"})),
            other => return Err(format!("there is no payload for the case `{other}`")),
        };
        payload["hook_event_name"] = json!(case.native.as_deref().unwrap_or(first));
        payload["session_id"] = json!("session-1");
        payload["cwd"] = json!(case.cwd);
        Ok(payload.to_string().into())
    }
}
