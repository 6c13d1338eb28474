//! What a rule asks of a harness, against what the harness has.

use std::collections::BTreeSet;
use std::fmt;

use style_engine::harness::{Manifest, NativeEvent};
use style_engine::{
    Action, Activity, Boundary, Capabilities, Category, Condition, Field, Kind, Period,
    Rule as Behaviour, Target, Template, Variable,
};
use style_text::{Vocabulary, list};

use super::Setup;
use crate::Rule;

/// Something that an action asks of a reply.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Context,
    Notice,
    Deny,
    Ask,
    Allow,
    Escalate,
    Rewrite,
    Redact,
}

impl Need {
    pub(super) fn is_met_by(self, capabilities: Capabilities) -> bool {
        match self {
            Self::Context => capabilities.context,
            Self::Notice => capabilities.notice,
            Self::Deny => capabilities.deny,
            Self::Ask => capabilities.ask,
            Self::Allow => capabilities.allow,
            Self::Escalate => capabilities.escalate,
            Self::Rewrite => capabilities.rewrite && capabilities.context,
            Self::Redact => capabilities.redact,
        }
    }
}

/// As it follows "the harness cannot".
impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Context => "give the model context",
            Self::Notice => "show the user a message",
            Self::Deny => "refuse",
            Self::Ask => "ask the user",
            Self::Allow | Self::Escalate => "approve a call",
            Self::Rewrite => "rewrite a call",
            Self::Redact => "redact output",
        })
    }
}

pub(super) fn needs(behaviour: &Behaviour, kind: Kind) -> &'static [Need] {
    match behaviour.action {
        Action::Inject => &[Need::Context],
        Action::Warn if behaviour.model_text.as_ref().is_some_and(is_empty) => &[Need::Notice],
        Action::Warn => &[Need::Notice, Need::Context],
        Action::Block | Action::Interrupt => &[Need::Deny],
        Action::Ask => &[Need::Ask],
        Action::Allow if kind == Kind::PermissionRequest => &[Need::Escalate],
        Action::Allow => &[Need::Allow],
        Action::Rewrite => &[Need::Rewrite],
        Action::Redact => &[Need::Redact],
        Action::Run if is_empty(&behaviour.body) => &[],
        Action::Run => &[Need::Context],
    }
}

/// What the engine does instead where a reply cannot carry the action, and what that needs.
pub(super) fn substitute(action: Action) -> Option<(Need, &'static str)> {
    match action {
        Action::Rewrite => Some((Need::Deny, "the call is refused with the rule's text")),
        Action::Redact => Some((Need::Notice, "the user is told that a secret was shown")),
        Action::Inject
        | Action::Warn
        | Action::Block
        | Action::Interrupt
        | Action::Ask
        | Action::Allow
        | Action::Run => None,
    }
}

fn is_empty(text: &Template) -> bool {
    text.variables().next().is_none() && text.render(|_| None).is_empty()
}

/// The target in words, if the harness never shows hooks any of it.
pub(super) fn unseen_target(target: &Target, setup: &Setup) -> Option<String> {
    let manifest = setup.manifest;
    let is_seen = match target {
        Target::Tool { categories, names } => {
            categories.iter().any(|category| shows_category(manifest, *category))
                || names.iter().any(|name| !is_foreign_tool(name, setup))
        }
        Target::Mcp(_) => shows_category(manifest, Category::Mcp),
        Target::Skill(_) => {
            manifest.tool_categories.iter().any(|shown| shown == "skill")
                || manifest.names_skills_in_prompts
                || manifest.event_of(Kind::SkillExplicit).is_some()
        }
        Target::System | Target::Event(_) | Target::File { .. } | Target::Assistant => true,
    };
    if is_seen { None } else { describe_call(target) }
}

fn shows_category(manifest: &Manifest, category: Category) -> bool {
    category == Category::Any
        || manifest.tool_categories.iter().any(|shown| shown == category.as_str())
}

/// Whether only other harnesses are known to have a tool of this name.
fn is_foreign_tool(name: &str, setup: &Setup) -> bool {
    let mut manifests = setup.catalog.ids().into_iter().filter_map(|id| setup.catalog.find(id));
    !has_tool(setup.manifest, name) && manifests.any(|other| has_tool(other, name))
}

fn has_tool(manifest: &Manifest, name: &str) -> bool {
    manifest.tool_names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// A key that a condition needs, and that no call of the rule's categories has in its input.
pub(super) fn absent_input_key<'a>(
    behaviour: &'a Behaviour,
    manifest: &Manifest,
) -> Option<&'a str> {
    let Target::Tool { categories, names } = &behaviour.target else {
        return None;
    };
    if !names.is_empty() {
        return None;
    }
    let mut present: Vec<&str> = Vec::new();
    for category in categories.iter().filter(|category| shows_category(manifest, **category)) {
        // A category whose keys the codec does not list may have any.
        let (_, keys) = manifest.input_keys.iter().find(|(name, _)| name == category.as_str())?;
        present.extend(keys.iter().map(String::as_str));
    }
    let mut needed = behaviour.when.conditions.iter().filter_map(|condition| match condition {
        Condition::Field(Field::ToolInputAt(path), _) => path.split('.').next(),
        _ => None,
    });
    needed.find(|key| !present.contains(key))
}

/// What the rule's history would need, and the harness never shows.
pub(super) fn unseen_history(behaviour: &Behaviour, manifest: &Manifest) -> Option<&'static str> {
    let call_end = manifest.event_of(Kind::ToolPost);
    let shows_prompts = manifest.event_of(Kind::PromptSubmitted).is_some();
    for leaf in behaviour.when.leaves() {
        let earlier = match leaf {
            Condition::Changed(changed) if changed.period == Period::Turn && !shows_prompts => {
                return Some("where a turn begins");
            }
            Condition::Earlier(earlier) => earlier,
            _ => continue,
        };
        if earlier.since.contains(&Boundary::Turn) && !shows_prompts {
            return Some("where a turn begins");
        }
        for occurrence in earlier.occurrences() {
            match (&occurrence.activity, call_end) {
                (Activity::Prompt(_), _) if !shows_prompts => return Some("the user's prompts"),
                (Activity::Prompt(_), _) => {}
                (_, None) => return Some("that a call has run"),
                (Activity::Mcp(_), _) if !shows_category(manifest, Category::Mcp) => {
                    return Some("MCP calls");
                }
                (_, Some(end)) if occurrence.passed.is_some() && !reveals(end, "exit_code") => {
                    return Some("a command's exit status, which `passed` needs");
                }
                _ => {}
            }
        }
    }
    None
}

/// A fact that `when` needs, if each of the rule's events lacks one.
pub(super) fn unknowable_fact(rule: &Rule, manifest: &Manifest) -> Option<String> {
    let mut missing = None;
    for event in rule.events.iter().filter_map(|kind| manifest.event_of(*kind)) {
        missing = Some(missing_fact(&rule.behaviour, event)?);
    }
    missing
}

/// A fact that `when` needs and the event does not have, by its name in manifests.
pub(super) fn missing_fact(behaviour: &Behaviour, event: &NativeEvent) -> Option<String> {
    let when = &behaviour.when;
    let facts = when.required_facts().into_iter();
    let mut names: Vec<_> =
        facts.map(|fact| fact.as_str().trim_start_matches("harness.")).collect();
    if !when.agents.any && !when.agents.main {
        names.push("agent");
    }
    if let Some(name) = names.into_iter().find(|name| !reveals(event, name)) {
        return Some(name.into());
    }
    // One kind of the model's text is enough to search.
    let fields = assistant_fields_tested(behaviour);
    if fields.iter().any(|field| reveals(event, field)) {
        return None;
    }
    fields.into_iter().next()
}

fn reveals(event: &NativeEvent, fact: &str) -> bool {
    event.facts.iter().any(|known| known == fact)
}

/// The kinds of the model's text that the conditions look at, by their names as facts.
pub(super) fn assistant_fields_tested(behaviour: &Behaviour) -> BTreeSet<String> {
    let fields = tested_fields(behaviour).filter(|field| field.is_of_assistant());
    fields.map(Field::to_string).collect()
}

pub(super) fn needs_only_fields_of(behaviour: &Behaviour, kind: Kind) -> bool {
    let quoted = behaviour.body.variables().filter_map(|variable| match variable {
        Variable::Event(field) => Some(field),
        _ => None,
    });
    tested_fields(behaviour).chain(quoted).all(|field| field.exists_at(kind))
}

fn tested_fields(behaviour: &Behaviour) -> impl Iterator<Item = &Field> {
    behaviour.when.leaves().into_iter().filter_map(|leaf| match leaf {
        Condition::Field(field, _) => Some(field),
        _ => None,
    })
}

/// A target that is a kind of call, in words.
pub(super) fn describe_call(target: &Target) -> Option<String> {
    Some(match target {
        Target::Tool { categories, names } => {
            let tools = categories.iter().map(Category::to_string).chain(names.iter().cloned());
            format!("the tool {}", list(tools))
        }
        Target::Mcp(tools) => {
            let tools = tools.iter().map(|(server, tool)| format!("{server}/{tool}"));
            format!("the MCP tool {}", list(tools))
        }
        Target::Skill(names) => format!("the skill {}", list(names)),
        Target::File { paths, .. } => format!("the files {}", list(paths.sources())),
        Target::System | Target::Event(_) | Target::Assistant => return None,
    })
}
