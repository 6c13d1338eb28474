//! The tool calls that Codex would make for a case.

use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json, serde_json};

use crate::{Codex, skills};

impl Cases for Codex {
    fn make_payload(mut case: Case) -> Result<Made, String> {
        if case.kind == "skill" && case.native.as_deref() == Some("UserPromptSubmit") {
            case.kind = "prompt".into();
            case.subject.insert(0, '$');
        }
        let made = hook_dialect::cases::payload(&case, "turn_id", call_for, thought_for)?;
        match hook_dialect::cases::exit_code(&case).zip(case.transcript_path) {
            Some((code, transcript)) => with_exit_code(&made, code, &transcript),
            None => Ok(made),
        }
    }
}

/// Only the transcript shows it.
fn with_exit_code(made: &Made, code: i32, transcript: &str) -> Result<Made, String> {
    let mut payload: Value =
        serde_json::from_str(&made.payload).map_err(|error| error.to_string())?;
    payload["transcript_path"] = json!(transcript);
    let item = json!({"type": "CommandExecution", "id": payload["tool_use_id"], "exit_code": code});
    Ok(Made { transcript: Some(format!("{}\n", completed(item))), ..payload.to_string().into() })
}

fn completed(item: Value) -> Value {
    json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
}

fn thought_for(text: &str) -> Value {
    completed(json!({"type": "Reasoning", "summary_text": [text]}))
}

fn call_for(case: &Case) -> Option<(&'static str, Value)> {
    let subject = &case.subject;
    let added = marked('+', case.text.as_deref());
    let removed = marked('-', case.old.as_deref());
    let patch = |body| format!("*** Begin Patch\n{body}*** End Patch\n");
    let (tool, command) = match case.kind.as_str() {
        "shell" => ("Bash", subject.clone()),
        "read" => ("Bash", format!("cat {}", shell_word(subject))),
        "skill" => {
            let file = format!(".agents/skills/{subject}/{}", skills::FILE);
            ("Bash", format!("cat {}", shell_word(&file)))
        }
        "write" if case.old.is_none() => {
            ("apply_patch", patch(format!("*** Add File: {subject}\n{added}")))
        }
        "edit" | "write" => {
            ("apply_patch", patch(format!("*** Update File: {subject}\n@@\n{removed}{added}")))
        }
        _ => return None,
    };
    Some((tool, json!({"command": command})))
}

pub fn marked(sign: char, text: Option<&str>) -> String {
    let lines = text.unwrap_or_default().lines();
    lines.map(|line| format!("{sign}{line}\n")).collect()
}

pub fn shell_word(path: &str) -> String {
    if !path.is_empty() && (path.chars()).all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return path.into();
    }
    format!("'{}'", path.replace('\'', r"'\''"))
}
