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
use style_text::error_chain;
use targets::TargetMapper;
use trigger::{Trigger, UnusablePattern};

use crate::converted::{ConvertedRule, Part};
use crate::distinct;
use crate::notes::Notes;

/// Why a TTSR rule is left out.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TtsrError {
    #[error("its body is empty, so oh-my-pi drops it too")]
    EmptyBody,
    #[error("`question` needs a judge model, and its conditions are only a prefilter")]
    NeedsJudge,
    #[error("it has no `condition` or `astCondition`")]
    NoCondition,
    #[error("{}", joined(.0))]
    NoUsablePattern(Vec<UnusablePattern>),
    #[error("nothing in its scope can match")]
    EmptyScope,
    #[error("`when.agent` takes names, not a glob such as `{0}`")]
    AgentGlob(String),
}

fn joined(faults: &[UnusablePattern]) -> String {
    faults.iter().map(|fault| error_chain(fault)).collect::<Vec<_>>().join("; ")
}

pub(crate) fn is_enabled(text: &str) -> bool {
    !is_off(&Document::parse(text, &mut Notes::default()))
}

fn is_off(document: &Document) -> bool {
    document.get("enabled") == Some(&Value::Bool(false))
}

pub(crate) fn convert(
    name: &str,
    text: &str,
    notes: &mut Notes,
) -> Result<ConvertedRule, TtsrError> {
    let document = Document::parse(text, notes);
    if document.body.is_empty() {
        return Err(TtsrError::EmptyBody);
    }
    if document.text("question").is_some() {
        return Err(TtsrError::NeedsJudge);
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
    Ok(ConvertedRule {
        name: name.into(),
        id: String::new(),
        reason: document.text("description").map(String::from),
        enabled: !is_off(&document),
        body: document.body,
        parts,
    })
}

fn triggered(document: &Document, notes: &mut Notes) -> Result<Vec<Part>, TtsrError> {
    let trigger = Trigger::read(document, notes);
    if !trigger.is_usable() {
        if trigger.faults.is_empty() {
            return Err(TtsrError::NoCondition);
        }
        return Err(TtsrError::NoUsablePattern(trigger.faults));
    }
    for fault in &trigger.faults {
        notes.change(format!("{}; the other conditions are kept", error_chain(fault)));
    }
    let mut scopes = document.strings("scope", notes);
    scopes.extend(trigger.shorthand.iter().map(|glob| format!("edit({glob}), write({glob})")));
    let scope = Scope::parse(&scopes, notes);
    let (on_prose, on_tools) = actions(document, notes);
    let globs = document.strings("globs", notes);
    let mut mapper = TargetMapper { trigger: &trigger, scope: &scope, globs: &globs, notes };
    let on_calls = mapper.calls().into_iter().map(|part| part.acting(on_tools));
    let on_words = mapper.words().map(|part| part.acting(on_prose));
    if on_words.is_some() && on_prose == Action::Inject {
        notes.change("a stop cannot carry guidance, so words that end a turn get no answer");
    }
    let parts: Vec<Part> = on_calls.chain(on_words).collect();
    if parts.is_empty() {
        return Err(TtsrError::EmptyScope);
    }
    Ok(parts)
}

/// The actions for a match in the model's words, and for one in a tool call.
fn actions(document: &Document, notes: &mut Notes) -> (Action, Action) {
    match document.text("interruptMode") {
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
    }
}

/// The agents that the rule is for; none stands for all.
fn agents(document: &Document, notes: &mut Notes) -> Result<Vec<String>, TtsrError> {
    let tokens = scope::tokens(&document.strings("agents", notes));
    let names = distinct(tokens.iter().flat_map(|token| alternatives(&token.to_lowercase())));
    if names.iter().any(|name| name == "*" || name == "**") {
        return Ok(Vec::new());
    }
    let (globs, names): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| name.contains(['*', '?', '[', '{', '!']));
    if let Some(glob) = globs.first() {
        let why = TtsrError::AgentGlob(glob.clone());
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
    if let Some((start, rest)) = name.split_once('{')
        && let Some((choices, end)) = rest.split_once('}')
    {
        return choices.split(',').map(|choice| format!("{start}{}{end}", choice.trim())).collect();
    }
    vec![name.into()]
}
