//! The one target that a rule's event, tools and fields leave possible.

use serde_json::Value;

use super::Event;
use super::condition::Condition;
use crate::draft::{Notes, Part, any, distinct, one_or_list};

const SHELL: &str = "Bash";
const READER: &str = "Read";
const WRITERS: [&str; 3] = ["Edit", "Write", "MultiEdit"];

/// The kind of event that has a field.
fn home_of(field: &str) -> Option<Event> {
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
) -> Result<Part, String> {
    let tools = tools(matcher.unwrap_or("*"), notes);
    let are_all = |known: &[&str]| {
        !tools.is_empty() && tools.iter().all(|tool| known.contains(&tool.as_str()))
    };
    let homes = distinct(conditions.iter().filter_map(|one| home_of(&one.field)));
    let kind = match (event, homes.as_slice()) {
        (Event::Stop | Event::Prompt, _) if tools.is_empty() => event,
        (Event::Stop | Event::Prompt, _) => {
            return Err(format!("a {event} has no tool for `tool_matcher` to match"));
        }
        _ if are_all(&[SHELL]) => Event::Bash,
        _ if are_all(&[&WRITERS[..], &[READER]].concat()) => Event::File,
        _ if !tools.is_empty() => Event::All,
        (Event::All, [home, ..]) => *home,
        _ => event,
    };
    let has_own_text =
        |field: &str| field == "content" && matches!(kind, Event::Stop | Event::Prompt);
    let is_foreign = |one: &&Condition| {
        home_of(&one.field).is_some_and(|home| home != kind && kind != Event::All)
            && !has_own_text(&one.field)
    };
    if let Some(foreign) = conditions.iter().find(is_foreign) {
        return Err(format!("a {kind} event has no `{}`, so it never matched", foreign.field));
    }
    let tested: Vec<&Condition> = conditions.iter().filter(|one| !one.is_always_true()).collect();
    match kind {
        Event::Bash => Ok(Part::new("", "tool")
            .with("tool", "shell")
            .when(tested.iter().map(|one| on_input(one)))),
        Event::File => Ok(files(event, &tools, conditions, notes)),
        Event::Stop => stop(conditions, notes),
        Event::Prompt => prompt(conditions, notes),
        Event::All => {
            if let Some(foreign) = conditions
                .iter()
                .find(|one| matches!(one.field.as_str(), "transcript" | "user_prompt"))
            {
                return Err(format!("a tool call has no `{}` here", foreign.field));
            }
            let part = Part::new("", "tool");
            let part = if tools.is_empty() {
                part.with("tool", "*")
            } else {
                part.with("names", one_or_list(&tools))
            };
            Ok(part.when(conditions.iter().map(on_input)))
        }
    }
}

/// None stands for all.
fn tools(matcher: &str, notes: &mut Notes) -> Vec<String> {
    let known = [&WRITERS[..], &[SHELL, READER]].concat();
    let mut tools = Vec::new();
    for name in matcher.split('|').filter(|name| !name.is_empty() && matcher != "*") {
        let meant = name.trim().replace(".*", "*");
        let meant = known
            .iter()
            .find(|own| own.eq_ignore_ascii_case(&meant))
            .map_or(meant.as_str(), |own| own);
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
    let has = |tool: &str| tools.iter().any(|own| own == tool);
    let is_about_paths = conditions.iter().all(|one| one.field == "file_path");
    let reads = has(READER) || (tools.is_empty() && is_about_paths && event == Event::All);
    let writes = tools.is_empty() || WRITERS.into_iter().any(has);
    if tools.is_empty() && is_about_paths && !reads {
        notes.change("hookify also ran it when the file was only read; here it watches writes");
    }
    if writes && !tools.is_empty() && !(has("Edit") && has("Write")) {
        notes.change("edits and whole writes are not told apart");
    }
    let mut part = Part::new("", "file");
    let mut needs_added_text = false;
    for condition in conditions {
        if matches!(condition.field.as_str(), "new_text" | "new_string")
            && (tools.is_empty() || has("Write"))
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
    let access = [("read", reads), ("create", writes), ("modify", writes)];
    let access: Vec<&str> =
        access.iter().filter(|(_, is_wanted)| *is_wanted).map(|(word, _)| *word).collect();
    if needs_added_text && !reads { part } else { part.with("access", one_or_list(&access)) }
}

fn prompt(conditions: &[Condition], notes: &mut Notes) -> Result<Part, String> {
    let mut part = Part::new("", "event").with("event", "prompt.submitted");
    for condition in conditions {
        if !matches!(condition.field.as_str(), "user_prompt" | "content" | "prompt") {
            return Err(format!(
                "a prompt event has no `{}`, so it never matched",
                condition.field
            ));
        }
        part.conditions.extend((!condition.is_always_true()).then(|| condition.on("prompt")));
    }
    notes.change("hookify never saw the prompt's text; here the rule does");
    Ok(part)
}

fn stop(conditions: &[Condition], notes: &mut Notes) -> Result<Part, String> {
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
            "transcript" => {
                return Err("rules cannot search the transcript; `turn.commands` or `target: assistant` may do".into());
            }
            _ => {
                return Err("a stop has no text for its pattern, so it never matched; `target: assistant` sees the model's words".into());
            }
        }
    }
    Ok(part)
}
