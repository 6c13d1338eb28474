//! Gemini CLI's tool calls.

use hook_dialect::decode;
use style_sdk::{FileOperation, McpTool, Payload, ToolCall};

use crate::paths;

/// Tool names by category.
pub const NAMES: &[(&str, &str)] = &[
    ("shell", "run_shell_command"),
    ("file.read", "read_file read_many_files"),
    ("file.write", "write_file"),
    ("file.edit", "replace"),
    ("search", "grep_search glob list_directory google_web_search"),
    ("fetch", "web_fetch"),
    ("task", "invoke_agent"),
    ("other", "activate_skill"),
];

pub fn call(payload: &Payload, input: &Payload) -> Result<ToolCall, String> {
    let name = payload.name("tool_name").ok_or("it has no `tool_name`")?;
    // `mcp_SERVER_TOOL` cannot be split, and is shortened when long.
    let server = payload.object("mcp_context");
    let mcp = server.name("server_name").zip(server.name("tool_name"));
    let listed = NAMES.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
    let unlisted = if mcp.is_some() { "mcp" } else { "other" };
    let category = listed.map_or(unlisted, |(category, _)| category);
    let response = payload.object("tool_response");

    let mut call = ToolCall::new(&name, category, payload.raw("tool_input").unwrap_or("{}"));
    call.mcp = mcp.map(|(server, tool)| McpTool { server, tool });
    call.output = output(&response);
    if category == "shell" {
        call.script = decode::script(input, "posix");
        let code = call.output.as_deref().and_then(exit_code);
        decode::set_exit_code(&mut call, code);
        call.output = call.output.map(|text| shell_output(&text).into());
    }
    let operations = file_operations(&name, input, &response).unwrap_or_default();
    let cwd = payload.text("cwd").unwrap_or_default();
    for operation in operations {
        call.files.extend(paths::readings(&operation, &name, &cwd));
    }
    Ok(call)
}

fn file_operations(tool: &str, input: &Payload, response: &Payload) -> Option<Vec<FileOperation>> {
    let read = |path| FileOperation::new("read", path, None, None);
    let change = |kind, old, text| {
        let path = input.name("file_path")?;
        Some(vec![FileOperation::new(kind, path, old, input.text(text))])
    };
    match tool {
        "read_file" => {
            let keys = "start_line end_line offset limit";
            Some(vec![decode::with_range(read(input.name("file_path")?), input, keys)])
        }
        "grep_search" => {
            let Some(glob) = input.name("include_pattern").or(input.name("include")) else {
                return Some(vec![read(input.name("dir_path")?)]);
            };
            let mut search = read(input.name("dir_path").unwrap_or(".".into()));
            search.extensions.push(("glob".into(), glob));
            Some(vec![search])
        }
        "read_many_files" => {
            let paths: Vec<String> = input.get("include")?;
            Some(paths.into_iter().map(read).collect())
        }
        "write_file" => match response.object("returnDisplay") {
            diff if diff.flag("isNewFile") => change("create", None, "content"),
            diff => change("write", diff.text("originalContent"), "content"),
        },
        "replace" => {
            let all = input.flag("allow_multiple");
            let kind = if all { "edit-all" } else { "edit" };
            change(kind, input.text("old_string"), "new_string")
        }
        _ => None,
    }
}

/// What the model is shown, which is a string, one part or a list of parts.
fn output(response: &Payload) -> Option<String> {
    const KEY: &str = "llmContent";
    let texts: Vec<String> = match response.raw(KEY)?.as_bytes().first() {
        Some(b'"') => response.text(KEY).into_iter().collect(),
        Some(b'[') => (response.objects(KEY).iter()).filter_map(|part| part.text("text")).collect(),
        _ => response.object(KEY).text("text").into_iter().collect(),
    };
    let bare: Vec<_> = texts.iter().map(|text| unwrapped(text)).collect();
    Some(bare.join("\n"))
}

fn unwrapped(text: &str) -> &str {
    let inner = text.strip_prefix("<untrusted_context>\n");
    let inner = inner.and_then(|rest| rest.strip_suffix("\n</untrusted_context>"));
    inner.unwrap_or(text)
}

/// A command that was cancelled, or is still running, is reported in other words.
fn exit_code(report: &str) -> Option<i32> {
    let mut lines = report.strip_prefix("Output: ")?.lines().rev();
    let last = lines.find(|line| {
        !line.starts_with("Process Group PGID: ") && !line.starts_with("Background PIDs: ")
    });
    match last.and_then(|line| line.split_once(": ")) {
        Some(("Exit Code", code)) => code.parse().ok(),
        Some(("Signal", _)) => None,
        _ => Some(0),
    }
}

/// Keeps the `Exit Code:` line, which is the only sign that a command failed.
fn shell_output(report: &str) -> &str {
    let text = report.strip_prefix("Output: ").unwrap_or(report);
    let cut = text.rsplit_once("\nProcess Group PGID: ");
    let cut = cut.filter(|(_, id)| id.bytes().all(|byte| byte.is_ascii_digit()));
    cut.map_or(text, |(output, _)| output)
}
