//! Tool calls in a rollout. One that the model makes directly is recorded as it was made. One that
//! its script makes is recorded only if it ran, as an item that says what it did.

use hook_dialect::transcript::{Member, Reading, STOP, quoted, text_of};
use style_sdk::{Event, Payload, json};

/// What the output of a refused call says.
const REFUSED: &str = "blocked by PreToolUse hook";

/// The tools that no hook is shown.
const UNHOOKED: [&str; 3] = ["exec", "wait", "write_stdin"];

pub fn direct(item: &Payload, reading: &mut Reading) {
    match item.word("type") {
        "function_call" | "custom_tool_call" => {
            reading.take(STOP);
            if !UNHOOKED.contains(&item.word("name")) {
                begin(item, reading);
            }
        }
        "function_call_output" | "custom_tool_call_output" => end(item, reading),
        _ => {}
    }
}

fn begin(item: &Payload, reading: &mut Reading) {
    let arguments = item.text("arguments").unwrap_or_default();
    let parsed = Payload::parse(&arguments).ok();
    let whole = if parsed.is_some() { arguments.as_str() } else { "{}" };
    let arguments = parsed.unwrap_or_default();
    let (name, input) = match (item.word("namespace"), item.word("name")) {
        ("", "exec_command" | "shell" | "shell_command") => {
            let script = arguments.text("cmd").or_else(|| script_of(&arguments));
            ("Bash".into(), json!({"command": script}).to_string())
        }
        ("", "apply_patch") => {
            let patch = item.text("input").or_else(|| arguments.text("input"));
            ("apply_patch".into(), json!({"command": patch}).to_string())
        }
        (server, tool) if server.starts_with("mcp__") => {
            (format!("{}__{tool}", server.trim_end_matches("__")), whole.into())
        }
        (namespace, tool) => (format!("{namespace}{tool}"), whole.into()),
    };
    let cwd = arguments.raw("workdir").filter(|_| name == "Bash");
    let (id, name) = (item.word("call_id"), quoted(&name));
    let call = [
        ("tool_name", Some(name.as_str())),
        ("tool_input", Some(&input)),
        ("tool_use_id", item.raw("call_id")),
        ("cwd", cwd),
    ];
    reading.mark(id);
    reading.emit("PreToolUse", &call);
    // With no output the call never ended, so nothing is released in its place.
    reading.hold(id, "", &call);
}

fn end(item: &Payload, reading: &mut Reading) {
    let was_refused = item.raw("output").is_some_and(|output| {
        // Not what a command that ran has printed.
        let start = output.get(..200).unwrap_or(output);
        start.contains(REFUSED) && !start.contains("Process exited") && !start.contains("exit_code")
    });
    match reading.take(item.word("call_id")) {
        Some(call) if !was_refused && reading.wants("PostToolUse") => {
            let output = text_of(item, "output").unwrap_or_default();
            let (header, output) = output.split_once("\nOutput:\n").unwrap_or(("", &output));
            let (exit_code, output) = (exit_code_in(header), quoted(output));
            let call = Payload::skim(&call).unwrap_or_default();
            let end = reading.emit_from(&call, "PostToolUse", &[("tool_response", Some(&output))]);
            add_exit_code(end, exit_code);
        }
        None if was_refused => reading.count_unseen_call(),
        _ => {}
    }
}

fn exit_code_in(header: &str) -> Option<i32> {
    let code = header.lines().find_map(|line| {
        line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))
    });
    code?.parse().ok()
}

fn add_exit_code(end: Option<&mut Event>, code: Option<i32>) {
    if let Some(call) = end.and_then(|event| event.tool.as_mut()) {
        hook_dialect::decode::set_exit_code(call, code);
    }
}

pub fn scripted(item: &Payload, reading: &mut Reading) {
    if reading.is_marked(item.word("id")) {
        return;
    }
    let (name, input, output) = match item.word("type") {
        "CommandExecution" => {
            let input = json!({"command": script_of(item)}).to_string();
            ("Bash".into(), input, item.raw("aggregated_output"))
        }
        "FileChange" => {
            let input = json!({"command": patch_of(&item.object("changes"))}).to_string();
            ("apply_patch".into(), input, item.raw("stdout"))
        }
        "McpToolCall" => {
            let name = format!("mcp__{}__{}", item.word("server"), item.word("tool"));
            (name, item.raw("arguments").unwrap_or("{}").into(), item.raw("result"))
        }
        _ => return,
    };
    let (name, cwd) = (quoted(&name), item.text("cwd").map(|url| quoted(&path_of(&url))));
    let call: [Member; 5] = [
        ("tool_name", Some(&name)),
        ("tool_input", Some(&input)),
        ("tool_use_id", item.raw("id")),
        ("cwd", cwd.as_deref()),
        ("tool_response", output),
    ];
    reading.emit("PreToolUse", &call[..4]);
    let has_run = match item.word("status") {
        "declined" => false,
        "failed" => item.word("type") == "CommandExecution",
        _ => true,
    };
    if has_run {
        add_exit_code(reading.emit("PostToolUse", &call), item.get("exit_code"));
    }
}

/// The `command`, which is a script, or the words that run one.
fn script_of(holder: &Payload) -> Option<String> {
    holder.text("command").or_else(|| {
        let words: Vec<String> = holder.get("command")?;
        Some(match &words[..] {
            [_, .., flag, script] if matches!(flag.as_str(), "-c" | "-lc" | "-Command") => {
                script.clone()
            }
            _ => words
                .iter()
                .map(|word| crate::cases::shell_word(word))
                .collect::<Vec<_>>()
                .join(" "),
        })
    })
}

/// A patch that makes these changes.
fn patch_of(changes: &Payload) -> String {
    let mut patch = String::from("*** Begin Patch\n");
    for (path, change) in changes.members() {
        let change = Payload::skim(change).unwrap_or_default();
        match change.word("type") {
            "add" => {
                patch += &format!("*** Add File: {path}\n");
                patch += &crate::cases::marked('+', change.text("content").as_deref());
            }
            "delete" => patch += &format!("*** Delete File: {path}\n"),
            _ => {
                patch += &format!("*** Update File: {path}\n");
                patch.extend(change.name("move_path").map(|to| format!("*** Move to: {to}\n")));
                let diff = change.text("unified_diff").unwrap_or_default();
                for line in diff.lines().skip_while(|line| !line.starts_with("@@")) {
                    match line.as_bytes().first() {
                        Some(b'@') => patch += "@@\n",
                        Some(b' ' | b'+' | b'-') => patch.extend([line, "\n"]),
                        _ => {}
                    }
                }
            }
        }
    }
    patch + "*** End Patch\n"
}

fn path_of(url: &str) -> String {
    let Some(escaped) = url.strip_prefix("file://") else {
        return url.into();
    };
    let mut parts = escaped.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (digits, rest) = part.split_at_checked(2).unwrap_or(("", part));
        bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
    }
    String::from_utf8_lossy(&bytes).into()
}
