//! oh-my-pi's TTSR rules.

mod front_matter;
mod globs;
mod scope;
mod targets;
mod trigger;

use front_matter::Document;
use scope::Scope;
use serde_json::Value;
use style_engine::Action;
use targets::Mapper;
use trigger::Trigger;

use super::draft::{Converted, Notes, Part, distinct};

pub(crate) fn is_enabled(text: &str) -> bool {
    !is_off(&Document::parse(text, &mut Notes::default()))
}

fn is_off(document: &Document) -> bool {
    document.get("enabled") == Some(&Value::Bool(false))
}

/// The rule, or why it is left out.
pub(crate) fn convert(name: &str, text: &str, notes: &mut Notes) -> Result<Converted, String> {
    let document = Document::parse(text, notes);
    if document.body.is_empty() {
        return Err("its body is empty, so oh-my-pi drops it too".into());
    }
    if document.text("question").is_some() {
        return Err(
            "`question` needs a judge model, and its conditions are only a prefilter".into()
        );
    }
    let agents = agents(&document, notes)?;
    let mut parts = match triggered(&document, notes) {
        Err(why) if document.get("alwaysApply") == Some(&Value::Bool(true)) => {
            notes.remark(format!("{why}, so it is a standing instruction"));
            vec![Part::new("system", "system")]
        }
        parts => parts?,
    };
    for part in &mut parts {
        let is_for_all = part.is("action", "interrupt")
            || part.is("target", "file")
            || part.is("target", "system");
        part.agents =
            if agents.is_empty() && !is_for_all { vec!["any".into()] } else { agents.clone() };
    }
    if parts.len() > 1 {
        notes.change("each target has a rule of its own, and each of those speaks once a session");
    }
    if document.get("repeatMode").or(document.get("repeatGap")).is_some() {
        notes.remark(
            "`repeatMode` and `repeatGap` are ignored, as in oh-my-pi; `refresh` does that here",
        );
    }
    if is_off(&document) {
        notes.remark("it stays disabled");
    }
    Ok(Converted {
        name: name.into(),
        id: String::new(),
        reason: document.text("description").map(String::from),
        enabled: !is_off(&document),
        body: document.body,
        parts,
    })
}

fn triggered(document: &Document, notes: &mut Notes) -> Result<Vec<Part>, String> {
    let trigger = Trigger::read(document, notes);
    if !trigger.is_usable() {
        return Err(match trigger.faults.as_slice() {
            [] => "it has no `condition` or `astCondition`".into(),
            faults => faults.join("; "),
        });
    }
    for fault in &trigger.faults {
        notes.change(format!("{fault}; the other conditions are kept"));
    }
    let mut scopes = document.strings("scope", notes);
    scopes.extend(trigger.shorthand.iter().map(|glob| format!("edit({glob}), write({glob})")));
    let scope = Scope::parse(&scopes, notes);
    let (on_prose, on_tools) = match document.text("interruptMode") {
        Some("never") => (Action::Inject, Action::Inject),
        Some("prose-only") => (Action::Interrupt, Action::Inject),
        Some("tool-only") => (Action::Inject, Action::Interrupt),
        Some("always") | None => (Action::Interrupt, Action::Interrupt),
        Some(other) => {
            notes.remark(format!(
                "`interruptMode: {other}` is not a mode, so it interrupts, as in oh-my-pi"
            ));
            (Action::Interrupt, Action::Interrupt)
        }
    };
    let globs = document.strings("globs", notes);
    let mut mapper = Mapper { trigger: &trigger, scope: &scope, globs: &globs, notes };
    let on_calls = mapper.calls().into_iter().map(|part| part.acting(on_tools));
    let on_words = mapper.words().map(|part| part.acting(on_prose));
    if on_words.is_some() && on_prose == Action::Inject {
        notes.change("a stop cannot carry guidance, so words that end a turn get no answer");
    }
    let parts: Vec<Part> = on_calls.chain(on_words).collect();
    if parts.is_empty() {
        return Err("nothing in its scope can match".into());
    }
    Ok(parts)
}

/// The agents that the rule is for; none stands for all.
fn agents(document: &Document, notes: &mut Notes) -> Result<Vec<String>, String> {
    let tokens = scope::tokens(&document.strings("agents", notes));
    let names = distinct(tokens.iter().flat_map(|token| alternatives(&token.to_lowercase())));
    if names.iter().any(|name| name == "*" || name == "**") {
        return Ok(Vec::new());
    }
    let (globs, names): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| name.contains(['*', '?', '[', '{', '!']));
    if let Some(glob) = globs.first() {
        let why = format!("`when.agent` takes names, not a glob such as `{glob}`");
        if names.is_empty() {
            return Err(why);
        }
        notes.change(format!("{why}, which is dropped"));
    }
    if names.iter().any(|name| name != "main") {
        notes.remark("check that your harness's subagents have the names in `when.agent`");
    }
    Ok(names)
}

/// `a{b,c}` as `ab` and `ac`.
fn alternatives(name: &str) -> Vec<String> {
    match name.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?))) {
        Some((start, (choices, end))) => {
            choices.split(',').map(|choice| format!("{start}{}{end}", choice.trim())).collect()
        }
        None => vec![name.into()],
    }
}
