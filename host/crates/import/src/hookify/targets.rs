//! The one target that a rule's event, tools and fields leave possible.

use serde_json::Value;

use super::condition::Condition;
use super::{Event, HookifyError};
use crate::conditions::{any, one_or_list};
use crate::converted::Part;
use crate::distinct;
use crate::notes::Notes;

const SHELL: &str = "Bash";
const READER: &str = "Read";
const WRITERS: [&str; 3] = ["Edit", "Write", "MultiEdit"];

/// The kind of event that has a field.
fn event_of(field: &str) -> Option<Event> {
    match field {
        "command" => Some(Event::Bash),
        "file_path" | "content" | "new_text" | "new_string" | "old_text" | "old_string" => {
            Some(Event::File)
        }
        "transcript" | "reason" => Some(Event::Stop),
        "user_prompt" => Some(Event::Prompt),
        _ => None,
    }
}

pub(super) fn choose(
    event: Event,
    matcher: Option<&str>,
    conditions: &[Condition],
    notes: &mut Notes,
) -> Result<Part, HookifyError> {
    let tools = tools(matcher.unwrap_or("*"), notes);
    let narrowed = narrowed_event(event, &tools, conditions)?;
    if let Some(foreign) = conditions.iter().find(|condition| lacks(narrowed, &condition.field)) {
        return Err(HookifyError::FieldNotInEvent {
            event: narrowed,
            field: foreign.field.clone(),
        });
    }
    match narrowed {
        Event::Bash => Ok(shell(conditions)),
        Event::File => Ok(files(event, &tools, conditions, notes)),
        Event::Stop => stop(conditions, notes),
        Event::Prompt => prompt(conditions, notes),
        Event::All => tool_calls(&tools, conditions),
    }
}

/// The kind of event that a rule is really about, going by its tools and fields.
fn narrowed_event(
    event: Event,
    tools: &[String],
    conditions: &[Condition],
) -> Result<Event, HookifyError> {
    if tools.is_empty() {
        let of_first_field = conditions.iter().find_map(|condition| event_of(&condition.field));
        return Ok(if event == Event::All { of_first_field.unwrap_or(event) } else { event });
    }
    if matches!(event, Event::Stop | Event::Prompt) {
        Err(HookifyError::NoToolToMatch(event))
    } else if tools.iter().all(|tool| tool == SHELL) {
        Ok(Event::Bash)
    } else if tools.iter().all(|tool| tool == READER || WRITERS.contains(&tool.as_str())) {
        Ok(Event::File)
    } else {
        Ok(Event::All)
    }
}

/// Whether the field belongs to another kind of event. `content` is any event's own text.
fn lacks(event: Event, field: &str) -> bool {
    match event {
        Event::All => false,
        Event::Stop | Event::Prompt if field == "content" => false,
        _ => event_of(field).is_some_and(|owner| owner != event),
    }
}

fn shell(conditions: &[Condition]) -> Part {
    let tested = conditions.iter().filter(|condition| !condition.is_always_true());
    Part::new("", "tool").with("tool", "shell").when(tested.map(on_input))
}

fn tool_calls(tools: &[String], conditions: &[Condition]) -> Result<Part, HookifyError> {
    for condition in conditions {
        if matches!(condition.field.as_str(), "transcript" | "user_prompt") {
            return Err(HookifyError::FieldNotInToolCall(condition.field.clone()));
        }
    }
    let part = if tools.is_empty() {
        Part::new("", "tool").with("tool", "*")
    } else {
        Part::new("", "tool").with("names", one_or_list(tools))
    };
    Ok(part.when(conditions.iter().map(on_input)))
}

/// The tools that `tool_matcher` names; none stands for all.
fn tools(matcher: &str, notes: &mut Notes) -> Vec<String> {
    let known = [&WRITERS[..], &[SHELL, READER]].concat();
    let mut tools = Vec::new();
    for name in matcher.split('|').filter(|name| !name.is_empty() && matcher != "*") {
        let meant = name.trim().replace(".*", "*");
        let meant =
            known.iter().copied().find(|tool| tool.eq_ignore_ascii_case(&meant)).unwrap_or(&meant);
        if meant != name || name.contains('*') {
            notes.change(format!(
                "`tool_matcher` took `{name}` as an exact name; here it is `{meant}`"
            ));
        }
        tools.push(meant.to_owned());
    }
    distinct(tools)
}

fn on_input(condition: &Condition) -> Value {
    match condition.field.as_str() {
        "content" | "new_text" | "new_string" => condition.on("tool.added"),
        "old_text" => condition.on("tool.input.old_string"),
        key => condition.on(&format!("tool.input.{key}")),
    }
}

fn files(event: Event, tools: &[String], conditions: &[Condition], notes: &mut Notes) -> Part {
    let tools: Vec<&str> = tools.iter().map(String::as_str).collect();
    let is_about_paths = conditions.iter().all(|condition| condition.field == "file_path");
    let reads =
        tools.contains(&READER) || (tools.is_empty() && is_about_paths && event == Event::All);
    let writes = tools.is_empty() || WRITERS.iter().any(|writer| tools.contains(writer));
    if tools.is_empty() && is_about_paths && !reads {
        notes.change("hookify also ran it when the file was only read; here it watches writes");
    }
    if writes && !tools.is_empty() && !(tools.contains(&"Edit") && tools.contains(&"Write")) {
        notes.change("edits and whole writes are not told apart");
    }
    let mut part = Part::new("", "file");
    let mut needs_added_text = false;
    for condition in conditions {
        if matches!(condition.field.as_str(), "new_text" | "new_string")
            && (tools.is_empty() || tools.contains(&"Write"))
        {
            notes.change("hookify did not show it the text of a Write; here it sees every write");
        }
        part.conditions.push(match condition.field.as_str() {
            _ if condition.is_always_true() => continue,
            "file_path" => condition.on_path(notes),
            "content" | "new_text" | "new_string" => {
                if condition.is_negative() {
                    notes.change("hookify looked for it in all that a call wrote; here only the added lines count");
                }
                needs_added_text |= !condition.is_negative();
                condition.on("file.added")
            }
            "old_text" | "old_string" => condition.on("file.removed"),
            _ => on_input(condition),
        });
    }
    // The default would take in deletions.
    let mut access = Vec::new();
    if reads {
        access.push("read");
    }
    if writes {
        access.extend(["create", "modify"]);
    }
    if needs_added_text && !reads { part } else { part.with("access", one_or_list(&access)) }
}

fn prompt(conditions: &[Condition], notes: &mut Notes) -> Result<Part, HookifyError> {
    let mut part = Part::new("", "event").with("event", "prompt.submitted");
    for condition in conditions {
        if !matches!(condition.field.as_str(), "user_prompt" | "content" | "prompt") {
            let field = condition.field.clone();
            return Err(HookifyError::FieldNotInEvent { event: Event::Prompt, field });
        }
        if !condition.is_always_true() {
            part.conditions.push(condition.on("prompt"));
        }
    }
    notes.change("hookify never saw the prompt's text; here the rule does");
    Ok(part)
}

fn stop(conditions: &[Condition], notes: &mut Notes) -> Result<Part, HookifyError> {
    let mut part = Part::new("", "event").with("event", "stop");
    for condition in conditions {
        match condition.field.as_str() {
            "transcript" if condition.is_always_true() => {}
            _ if condition.is_always_true() => {
                notes.change("a stop had no text for the pattern to match; here the rule applies to every stop");
            }
            "transcript" if condition.is_negative() && condition.looks_like_a_command() => {
                notes.change("rules cannot search the transcript; this one looks at the commands of the turn");
                part.conditions.push(condition.on_list("turn.commands"));
            }
            "transcript" if condition.looks_like_a_command() => {
                notes.change("rules cannot search the transcript; this one looks at the commands and files of the turn");
                part.conditions
                    .extend(any(vec![condition.on("turn.commands"), condition.on("turn.files")]));
            }
            "transcript" => return Err(HookifyError::SearchesTranscript),
            _ => return Err(HookifyError::PatternOnStop),
        }
    }
    Ok(part)
}
