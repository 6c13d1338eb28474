//! Qwen Code's tool calls.

use hook_dialect::decode;
use hook_dialect::tools::{self, Names};
use style_sdk::codec::words;
use style_sdk::{FileOperation, Payload, ToolCall};

pub const NAMES: Names = &[
    ("shell", "run_shell_command monitor"),
    ("file.read", "read_file zoom_image"),
    ("file.write", "write_file"),
    ("file.edit", "edit notebook_edit"),
    ("search", "grep_search glob list_directory web_search"),
    ("fetch", "web_fetch"),
    ("task", "agent"),
    ("other", "skill"),
];

/// It drops a backslash before one of these in a path.
const ESCAPED: &str = " \t()[]{};|*?$`'\"#&<>!~,";

pub fn call(payload: &Payload, input: &Payload) -> Result<ToolCall, String> {
    let mut call = decode::tool_call(payload)?;
    if let Some(category) = tools::category(NAMES, &call.name) {
        call.categories = words(category);
    }
    let response = payload.object("tool_response");
    call.output = output(&response).or_else(|| payload.text("error")).or(call.output);
    match call.name.as_str() {
        "run_shell_command" => {
            call.script = decode::script(input, "posix");
            let code = call.output.as_deref().and_then(exit_code);
            decode::set_exit_code(&mut call, code.filter(|_| !input.flag("is_background")));
            call.output = call.output.map(|report| shell_output(&report, input).into());
        }
        "monitor" => call.script = decode::script(input, "posix"),
        "cron_create" | "loop_wakeup" => call.categories.push("schedule".into()),
        "send_message" => call.categories.push("message".into()),
        name => call.files = operation(name, input, &response).map(readings).unwrap_or_default(),
    }
    Ok(call)
}

fn operation(tool: &str, input: &Payload, response: &Payload) -> Option<FileOperation> {
    if tool == "grep_search" {
        return tools::search(input.name("path"), input.name("glob"));
    }
    let path = input.name("file_path").or(input.name("notebook_path"))?;
    Some(match tool {
        "read_file" | "zoom_image" => tools::read(path, input, "offset limit pages"),
        "write_file" => {
            let old = response.object("returnDisplay").name("originalContent");
            FileOperation { old, ..tools::write(path, input.text("content")) }
        }
        "edit" => {
            let (old, new) = (input.text("old_string"), input.text("new_string"));
            tools::edit(path, old, new, input.flag("replace_all"))
        }
        "notebook_edit" => tools::edit(path, None, input.text("new_source"), false),
        _ => return None,
    })
}

/// The path as the model wrote it, and as the tool will take it.
fn readings(operation: FileOperation) -> Vec<FileOperation> {
    let mut plain = String::new();
    for c in operation.path.trim().chars() {
        if ESCAPED.contains(c) && plain.ends_with('\\') {
            plain.pop();
        }
        plain.push(c);
    }
    let other =
        (plain != operation.path).then(|| FileOperation { path: plain, ..operation.clone() });
    [operation].into_iter().chain(other).map(tools::from_home).collect()
}

/// What the model is shown, which is a string or a list of parts.
fn output(response: &Payload) -> Option<String> {
    const KEY: &str = "llmContent";
    response.raw(KEY)?;
    Some(response.text(KEY).unwrap_or_else(|| decode::text_blocks(response, KEY).join("\n")))
}

fn exit_code(report: &str) -> Option<i32> {
    let mut last_lines = report.lines().rev().take(3);
    last_lines.find_map(|line| line.strip_prefix("Exit Code: "))?.parse().ok()
}

/// Without the lines that repeat the command, and those about its process.
fn shell_output<'r>(report: &'r str, input: &Payload) -> &'r str {
    let heading = format!("Command: {}\n", input.text("command").unwrap_or_default());
    let Some((_, output)) =
        report.strip_prefix(&heading).and_then(|rest| rest.split_once("\nOutput: "))
    else {
        return report;
    };
    output.rsplit_once("\nSignal: (none)\n").map_or(output, |(output, _)| output)
}
