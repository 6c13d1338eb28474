//! Cline's tools. They accept many more shapes of input than their schemas show, and a hook gets
//! the model's own, so every shape is read here.

use style_sdk::{FileOperation, Payload, Script, ToolCall, Value};

pub const NAMES: &str =
    "run_commands read_files editor apply_patch search_codebase fetch_web_content spawn_agent";

const PATH_KEYS: [&str; 6] = ["files", "paths", "file_paths", "path", "file_path", "filePath"];

/// A call that cannot be read is an error, since no rule could see what it does.
pub fn decode(payload: &Payload) -> Result<ToolCall, String> {
    let name = payload.name("tool").ok_or("`tool` is not a name")?;
    let input = || payload.get::<Value>("input").ok_or("`input` cannot be read");
    let call = |category| ToolCall {
        id: payload.name("id"),
        output: payload.get("output").as_ref().map(plain_text),
        ..ToolCall::new(&name, category, payload.raw("input").unwrap_or("{}"))
    };
    let members = payload.object("input");
    let text = |key| members.text(key).ok_or(format!("`{key}` is not a string"));
    Ok(match name.as_str() {
        "run_commands" => {
            let text = match commands(&input()?).as_slice() {
                [] => return Err("it has no command".into()),
                [only] => only.clone(),
                // Each runs in a shell of its own, so a `cd` in one must not reach the next.
                all => all.iter().map(|command| format!("(\n{command}\n)\n")).collect(),
            };
            ToolCall { script: Some(Script { dialect: "posix".into(), text }), ..call("shell") }
        }
        "read_files" => ToolCall { files: reads(&input()?), ..call("file.read") },
        "editor" => {
            let inserts = members.raw("insert_line").is_some();
            let old = if inserts { Some(String::new()) } else { members.text("old_text") };
            let (kind, category) =
                if old.is_some() { ("edit", "file.edit") } else { ("write", "file.write") };
            let change = FileOperation::new(kind, text("path")?, old, Some(text("new_text")?));
            ToolCall { files: vec![change], ..call(category) }
        }
        "apply_patch" => {
            let envelope = payload.text("input").map_or_else(|| text("input"), Ok)?;
            let patch = FileOperation::new("patch", String::new(), None, Some(envelope));
            let categories = vec!["file.edit".into(), "file.write".into()];
            ToolCall { files: vec![patch], categories, ..call("file.edit") }
        }
        "search_codebase" => call("search"),
        "fetch_web_content" => call("fetch"),
        "spawn_agent" => call("task"),
        _ => call("other"),
    })
}

fn commands(input: &Value) -> Vec<String> {
    match input {
        Value::String(command) => vec![command.clone()],
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(_) => {
            let own = match input["args"].as_array() {
                // This form is run without a shell.
                Some(args) if input["command"].is_string() => {
                    let words = [&input["command"]].into_iter().chain(args);
                    vec![words.filter_map(Value::as_str).map(quote).collect::<Vec<_>>().join(" ")]
                }
                _ => commands(&input["command"]),
            };
            [commands(&input["commands"]), own, commands(&input["cmd"])].concat()
        }
        _ => Vec::new(),
    }
}

fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn reads(input: &Value) -> Vec<FileOperation> {
    match input {
        Value::String(path) => vec![FileOperation::new("read", path.clone(), None, None)],
        Value::Array(items) => items.iter().flat_map(reads).collect(),
        Value::Object(_) => PATH_KEYS.iter().flat_map(|key| reads(&input[key])).collect(),
        _ => Vec::new(),
    }
}

/// A built-in tool returns `{result, error}`, or a list of those.
fn plain_text(output: &Value) -> String {
    match output {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join("\n"),
        _ => ["result", "error"]
            .iter()
            .find_map(|key| output[key].as_str().filter(|text| !text.is_empty()))
            .or(output["result"].as_str())
            .map_or_else(|| output.to_string(), String::from),
    }
}
