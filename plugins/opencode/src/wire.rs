//! The payloads that the shim makes of OpenCode's events, and the replies to it.

use hook_dialect::tools::{self, Names};
use hook_dialect::{decode, shim};
use style_sdk::codec::{DecodeError, Decoded, Encoded, Verdict, Wire};
use style_sdk::{Event, FileOperation, Payload, Prompt, ToolCall};

use crate::OpenCode;
use crate::harness::EVENTS;

pub const TOOLS: Names = &[
    ("shell", "bash"),
    ("file.read", "read"),
    ("file.write", "write"),
    ("file.edit", "edit apply_patch"),
    ("search", "grep glob websearch"),
    ("fetch", "webfetch"),
    ("task", "task"),
    (
        "other",
        "skill plan_enter plan_exit list_mcp_resources list_mcp_resource_templates read_mcp_resource",
    ),
];

impl Wire for OpenCode {
    fn decode(
        payload: Vec<u8>,
        native: Option<String>,
        _memory: Option<String>,
    ) -> Result<Decoded, DecodeError> {
        decode::with_payload(&payload, |payload| {
            let native = payload.name("event").or(native).unwrap_or_default();
            let kind = hook_dialect::kind_in(EVENTS, &native)
                .ok_or_else(|| DecodeError::new(format!("unknown event `{native}`"), None))?;
            let mut event = with_session(payload, Event::new(kind, &native));
            refine(payload, &mut event).map_err(|why| DecodeError::new(why, Some(&native)))?;
            Ok(Decoded { event, reply_hint: String::new() })
        })
    }

    fn encode(
        _native: String,
        _hint: String,
        verdict: Verdict,
        _memory: Option<String>,
    ) -> Encoded {
        Encoded { reply: shim::reply(&verdict, "output"), memory: None }
    }
}

/// A subagent is a session below the user's.
fn with_session(payload: &Payload, event: Event) -> Event {
    let (session, model) = (payload.object("session"), payload.object("session").object("model"));
    let named =
        ["input", "properties"].iter().find_map(|key| payload.object(key).name("sessionID"));
    let (id, root) = (session.name("id").or(named), session.name("root"));
    let agent_id = id.clone().filter(|_| root.is_some() && root != id);
    Event {
        session_id: root.or(id),
        agent_type: agent_id.as_ref().and(session.name("agent")),
        agent_id,
        cwd: payload.name("directory"),
        model: model.name("modelID"),
        provider: model.name("providerID"),
        ..event
    }
}

fn refine(payload: &Payload, event: &mut Event) -> Result<(), String> {
    let (input, output) = (payload.object("input"), payload.object("output"));
    match (event.native.as_str(), event.agent_id.is_some()) {
        // Its parent has the result by then.
        ("session.compacted" | "session.idle", true) => event.kind = "other".into(),
        ("session.compacted", _) => event.source = Some("compact".into()),
        ("session.created", _) => {
            let is_resumed = payload.object("session").flag("isResumed");
            event.source = Some(if is_resumed { "resume" } else { "startup" }.into());
        }
        ("chat.message", is_subagent) => {
            // OpenCode adds the files that the user mentions as such parts, and the shim its texts.
            let parts = output.objects("parts");
            let typed = parts.iter().filter(|part| !part.flag("synthetic"));
            let typed = Vec::from_iter(typed.filter_map(|part| part.text("text")));
            let from_user = !is_subagent && parts.iter().any(|part| !part.flag("synthetic"));
            event.prompt = Some(Prompt { text: typed.join("\n"), from_user });
        }
        ("tool.execute.before", _) => set_call(event, &input, output.raw("args"))?,
        ("tool.execute.after", _) => {
            set_call(event, &input, input.raw("args"))?;
            let call = event.tool.as_mut().ok_or("it has no call")?;
            let text = output.text("output");
            call.output = text.or_else(|| Some(decode::text_blocks(&output, "content").join("\n")));
            let code = output.object("metadata").get("exit").filter(|_| call.script.is_some());
            decode::set_exit_code(call, code);
        }
        ("message.part.updated", _) => {
            let part = payload.object("properties").object("part");
            set_call(event, &part, part.object("state").raw("input"))?;
            event.tool.as_mut().ok_or("it has no call")?.output =
                part.object("state").text("error");
        }
        _ => {}
    }
    Ok(())
}

fn set_call(event: &mut Event, about: &Payload, arguments: Option<&str>) -> Result<(), String> {
    let name = about.name("tool").ok_or("it names no `tool`")?;
    let (category, arguments) = (tools::category(TOOLS, &name), arguments.unwrap_or("{}"));
    let input = Payload::skim(arguments).unwrap_or_default();
    let mut call = ToolCall::new(&name, category.unwrap_or("other"), arguments);
    call.id = about.name("callID");
    match name.as_str() {
        "bash" => {
            call.script = decode::script(&input, "posix");
            if let (Some(cwd), Some(dir)) = (&event.cwd, input.name("workdir")) {
                event.cwd = Some(tools::resolve(cwd, &dir));
            }
        }
        "apply_patch" => tools::set_patch(&mut call, input.text("patchText").unwrap_or_default()),
        "skill" => event.skill = input.name("name"),
        _ if category.is_none() => tools::set_unsplit_mcp(&mut call, '_'),
        _ => call.files.extend(operation(&name, &input)),
    }
    event.tool = Some(call);
    Ok(())
}

fn operation(tool: &str, input: &Payload) -> Option<FileOperation> {
    if tool == "grep" {
        return tools::search(input.name("path"), input.name("include"));
    }
    let path = input.name("filePath")?;
    match (tool, input.name("oldString")) {
        ("read", _) => Some(tools::read(path, input, "offset limit")),
        ("write", _) => Some(tools::write(path, input.text("content"))),
        // With nothing to replace, it writes the file.
        ("edit", None) => Some(tools::write(path, input.text("newString"))),
        ("edit", old) => {
            Some(tools::edit(path, old, input.text("newString"), input.flag("replaceAll")))
        }
        _ => None,
    }
}
