//! Copilot CLI's tool calls.

use hook_dialect::decode;
use hook_dialect::tools::{self, Names};
use style_sdk::{FileOperation, Payload, ToolCall};

use crate::wire::either;

pub const NAMES: Names = &[
    ("shell", "bash powershell"),
    ("file.read", "view"),
    ("file.write", "create"),
    ("file.edit", "edit str_replace_editor apply_patch"),
    ("search", "grep rg glob web_search"),
    ("fetch", "web_fetch"),
    ("task", "task"),
    ("other", "skill"),
];

/// Hooks in Claude Code's files get Claude Code's names, with Copilot's own input.
const RENAMED: [(&str, &str); 10] = [
    ("Bash", "bash"),
    ("Read", "view"),
    ("Write", "create"),
    ("Edit", "edit"),
    ("Grep", "grep"),
    ("Glob", "glob"),
    ("WebFetch", "web_fetch"),
    ("WebSearch", "web_search"),
    ("Agent", "task"),
    ("Task", "task"),
];

pub fn call(payload: &Payload) -> Result<ToolCall, String> {
    let given = payload.name(either(payload, "toolName", "tool_name"));
    let given = given.ok_or("it has no `toolName`")?;
    let key = either(payload, "toolArgs", "tool_input");
    // Some versions send the arguments as JSON in a string. Any other string is a patch.
    let text = payload.text(key);
    let json = text.as_deref().filter(|text| Payload::parse(text).is_ok());
    let json = json.or(payload.raw(key)).unwrap_or("{}");
    let input = Payload::skim(json);
    let name = match RENAMED.iter().find(|(renamed, _)| *renamed == given) {
        Some(("Edit", _)) if input.is_none() => "apply_patch",
        Some((_, own)) => own,
        None => &given,
    };
    let input = input.unwrap_or_default();

    let category = tools::category(NAMES, name);
    let mut call = ToolCall::new(name, category.unwrap_or("other"), json);
    let result = payload.object(either(payload, "toolResult", "tool_result"));
    call.output = result.text(either(&result, "textResultForLlm", "text_result_for_llm"));
    call.output = call.output.or_else(|| payload.text("error"));
    match name {
        "bash" | "powershell" => {
            call.script = decode::script(&input, if name == "bash" { "posix" } else { name });
            let code = call.output.as_deref().and_then(exit_code);
            decode::set_exit_code(&mut call, code);
        }
        "apply_patch" => {
            let patch = input.text("input").or(input.text("patch")).or(text.clone());
            tools::set_patch(&mut call, patch.unwrap_or_default());
        }
        "write_agent" => call.categories.push("message".into()),
        // No tool of its own has a hyphen.
        _ if category.is_none() => tools::set_unsplit_mcp(&mut call, '-'),
        _ => call.files = operations(name, &input).into_iter().map(tools::from_home).collect(),
    }
    Ok(call)
}

fn operations(tool: &str, input: &Payload) -> Vec<FileOperation> {
    if matches!(tool, "grep" | "rg") {
        let mut paths: Vec<String> = input.get("paths").unwrap_or_default();
        paths.extend(input.name("paths").or(input.name("path")));
        let mut paths = Vec::from_iter(paths.into_iter().map(Some));
        paths.extend(paths.is_empty().then_some(None));
        return paths
            .into_iter()
            .filter_map(|path| tools::search(path, input.name("glob")))
            .collect();
    }
    let Some(path) = input.name("path") else { return Vec::new() };
    // `str_replace_editor` does the work of three tools.
    let command = if tool.contains("edit") { input.word("command") } else { "" };
    vec![match (tool, command) {
        ("view", _) | (_, "view") => tools::read(path, input, "view_range"),
        ("create", _) | (_, "create") => tools::write(path, input.text("file_text")),
        ("edit" | "str_replace_editor", _) => {
            tools::edit(path, input.text("old_str"), input.text("new_str"), false)
        }
        _ => return Vec::new(),
    }]
}

/// A command that is still running is reported in other words.
fn exit_code(report: &str) -> Option<i32> {
    let last = report.lines().next_back()?.strip_prefix("<shellId: ")?.strip_suffix('>')?;
    last.rsplit_once(" completed with exit code ")?.1.parse().ok()
}
