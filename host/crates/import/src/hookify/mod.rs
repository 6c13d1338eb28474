//! The rules of Claude Code's hookify plugin.

mod condition;
mod error;
mod front_matter;
mod targets;

use condition::Condition;
pub(crate) use error::HookifyError;
use front_matter::{Document, Keys};
use style_engine::Action;
use style_text::{Vocabulary, vocabulary};

use crate::converted::{ConvertedRule, Part};
use crate::notes::Notes;

vocabulary! {
    pub(crate) enum Event {
        Bash = "bash",
        File = "file",
        Stop = "stop",
        Prompt = "prompt",
        All = "all",
    }
}

pub(crate) fn convert(
    file_name: &str,
    text: &str,
    notes: &mut Notes,
) -> Result<ConvertedRule, HookifyError> {
    let document = Document::parse(text, notes)?;
    let event = event(&document, notes)?;
    let conditions = conditions(&document, event, notes)?;
    let part = targets::choose(event, document.get("tool_matcher"), &conditions, notes)?;
    let name = document.get("name").unwrap_or(file_name);
    let body = if document.body.is_empty() { name } else { &document.body };
    let mut part = with_action(part, action(&document, notes), body, notes);
    if part.is("target", "tool") && part.is("action", "warn") {
        part.agents.push("any".into());
    }
    if document.body.is_empty() {
        notes.change("it has no message, so its name stands in");
    }
    Ok(ConvertedRule {
        name: name.into(),
        id: String::new(),
        body: body.into(),
        reason: None,
        enabled: is_enabled(&document, notes),
        parts: vec![part],
    })
}

fn with_action(part: Part, action: Action, message: &str, notes: &mut Notes) -> Part {
    let is_stop = part.is("event", "stop");
    let model_text = message.replace("{{", r"\{{");
    match action {
        Action::Block if is_stop && part.conditions.is_empty() => {
            notes.change("nothing could satisfy this block, so it interrupts once a turn");
            part.acting(Action::Interrupt)
        }
        Action::Block => {
            if is_stop {
                notes.change(
                    "hookify refused stops without end; here the fourth in a turn goes through",
                );
            } else if part.is("event", "prompt.submitted") {
                notes.change("hookify could not block a prompt; here it is blocked");
            }
            part.acting(Action::Block)
        }
        _ if is_stop => {
            notes.remark(
                "only the user sees a warning at a stop, as in hookify; `block` tells the model",
            );
            part.acting(action).with("model_text", "")
        }
        // The messages are written for the model, which hookify kept them from.
        _ if part.is("target", "event") => part.acting(action).with("model_text", model_text),
        _ => part.acting(action).with("at", "before").with("model_text", model_text),
    }
}

fn event(document: &Document, notes: &mut Notes) -> Result<Event, HookifyError> {
    let word = document.get("event").unwrap_or("all");
    let Some(event) = Event::from_word(&word.to_lowercase()) else {
        return Err(HookifyError::UnknownEvent(word.into()));
    };
    if word != event.as_str() {
        notes.change(format!("hookify did not know `event: {word}`; here it is `{event}`"));
    }
    Ok(event)
}

fn action(document: &Document, notes: &mut Notes) -> Action {
    match document.get("action").unwrap_or("warn") {
        "block" => return Action::Block,
        "warn" => {}
        word @ ("approve" | "allow") => {
            notes.change(format!(
                "`action: {word}` only warns, as in hookify: no rule can approve a call"
            ));
        }
        word => notes
            .change(format!("`action: {word}` only warns, as in hookify; `block` would refuse")),
    }
    Action::Warn
}

fn is_enabled(document: &Document, notes: &mut Notes) -> bool {
    let word = document.get("enabled").unwrap_or("true");
    match word.to_lowercase().as_str() {
        "true" => true,
        "false" => {
            notes.remark("it stays disabled");
            false
        }
        _ => {
            notes.remark(format!("`enabled: {word}` counts as true, as in hookify"));
            true
        }
    }
}

fn conditions(
    document: &Document,
    event: Event,
    notes: &mut Notes,
) -> Result<Vec<Condition>, HookifyError> {
    if !document.conditions.is_empty() {
        if document.get("pattern").is_some() {
            notes.remark("`pattern` is ignored beside `conditions`, as in hookify");
        }
        let mut conditions = Vec::new();
        for keys in &document.conditions {
            conditions.extend(Condition::read(keys, notes)?);
        }
        return Ok(conditions);
    }
    let pattern = document.get("pattern").ok_or(HookifyError::NoCondition)?;
    let field = match event {
        Event::Bash => "command",
        Event::File => "new_text",
        Event::Stop | Event::Prompt => "content",
        Event::All => {
            notes.remark(
                "with no `event`, or `all`, a `pattern` sees only written text, as in hookify",
            );
            "content"
        }
    };
    let keys = [("field", field), ("pattern", pattern)];
    Condition::read(&Keys::from(keys.map(|(key, value)| (key.into(), value.into()))), notes)
}
