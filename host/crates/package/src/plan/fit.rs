//! What a rule asks of a harness, against what the harness has.

use std::collections::BTreeSet;

use style_engine::harness::{Manifest, NativeEvent};
use style_engine::{
    Action, Capabilities, Category, Condition, Field, Kind, Target, Template, Variable,
};
use style_text::{Vocabulary, list};

use super::Setup;
use crate::Rule;

/// The target in words, if the harness never shows hooks any of it.
pub(super) fn unseen_target(target: &Target, setup: &Setup) -> Option<String> {
    let manifest = setup.manifest;
    let shows = |category: &str| manifest.tool_categories.iter().any(|shown| shown == category);
    let has_tool = |manifest: &Manifest, name: &str| {
        manifest.tool_names.iter().any(|own| own.eq_ignore_ascii_case(name))
    };
    let is_foreign = |name: &String| {
        let mut others = setup.catalog.ids().into_iter().filter_map(|id| setup.catalog.find(id));
        !has_tool(manifest, name) && others.any(|other| has_tool(other, name))
    };
    let is_seen = match target {
        Target::Tool { categories, names } => {
            categories.iter().any(|c| *c == Category::Any || shows(c.as_str()))
                || !names.iter().all(is_foreign)
        }
        Target::Mcp(_) => shows(Category::Mcp.as_str()),
        Target::Skill(_) => {
            shows("skill")
                || manifest.names_skills_in_prompts
                || manifest.event_of(Kind::SkillExplicit).is_some()
        }
        Target::System | Target::Event(_) | Target::File { .. } | Target::Assistant => true,
    };
    describe(target).filter(|_| !is_seen)
}

/// A fact that `when` needs and that none of the rule's events has.
pub(super) fn unknowable_fact(rule: &Rule, manifest: &Manifest) -> Option<String> {
    let events = rule.points.iter().filter_map(|kind| manifest.event_of(*kind));
    let missing: Option<Vec<_>> =
        events.map(|event| missing_fact(&rule.behaviour, event)).collect();
    missing?.pop()
}

/// A key that a condition needs, and that no call of the rule's categories has in its input.
pub(super) fn absent_input_key<'a>(
    behaviour: &'a style_engine::Rule,
    manifest: &Manifest,
) -> Option<&'a str> {
    let Target::Tool { categories, names } = &behaviour.target else {
        return None;
    };
    let is_shown = |category: &&Category| {
        **category == Category::Any
            || manifest.tool_categories.iter().any(|own| own == category.as_str())
    };
    let keys_of =
        |category: &Category| manifest.input_keys.iter().find(|(own, _)| own == category.as_str());
    let shapes: Vec<_> = categories.iter().filter(is_shown).map(keys_of).collect::<Option<_>>()?;
    let mut needed = behaviour.when.conditions.iter().filter_map(|condition| match condition {
        Condition::Field(Field::ToolInputAt(path), _) => path.split('.').next(),
        _ => None,
    });
    needed.find(|key| {
        names.is_empty() && !shapes.iter().any(|(_, keys)| keys.iter().any(|own| own == key))
    })
}

/// What the action asks of a reply, each with whether the event can do it.
pub(super) fn needs(
    behaviour: &style_engine::Rule,
    can: Capabilities,
) -> Vec<(&'static str, bool)> {
    let context = ("give the model context", can.context);
    let notice = ("show the user a message", can.notice);
    let is_silent =
        |text: &Template| text.variables().next().is_none() && text.render(|_| None).is_empty();
    match behaviour.action {
        Action::Inject => vec![context],
        Action::Warn if behaviour.model_text.as_ref().is_some_and(is_silent) => vec![notice],
        Action::Warn => vec![notice, context],
        Action::Block | Action::Interrupt => vec![("refuse", can.deny)],
        Action::Ask => vec![("ask the user", can.ask)],
    }
}

pub(super) fn missing_fact(behaviour: &style_engine::Rule, event: &NativeEvent) -> Option<String> {
    let agents = &behaviour.when.agents;
    let required = behaviour.when.required_facts().into_iter();
    let mut names = required
        .map(|fact| fact.as_str().trim_start_matches("harness."))
        .chain((!agents.any && !agents.main).then_some("agent"));
    let is_unknown = |name: &str| !event.facts.iter().any(|known| known == name);
    names.find(|name| is_unknown(name)).map(String::from).or_else(|| {
        // One of the model's words is enough to look for.
        let words = words_tested(behaviour);
        words.iter().all(|word| is_unknown(word)).then(|| words.into_iter().next())?
    })
}

/// Which of the model's words the conditions look at, by their names as facts.
pub(super) fn words_tested(behaviour: &style_engine::Rule) -> Vec<String> {
    let tested = behaviour.when.leaves().into_iter().filter_map(|leaf| match leaf {
        Condition::Field(field, _) if field.is_of_assistant() => Some(field.to_string()),
        _ => None,
    });
    tested.collect::<BTreeSet<_>>().into_iter().collect()
}

pub(super) fn needs_only_fields_of(behaviour: &style_engine::Rule, kind: Kind) -> bool {
    let tested = behaviour.when.leaves().into_iter().filter_map(|leaf| match leaf {
        Condition::Field(field, _) => Some(field),
        _ => None,
    });
    let shown = behaviour.body.variables().filter_map(|variable| match variable {
        Variable::Event(field) => Some(field),
        _ => None,
    });
    tested.chain(shown).all(|field| field.exists_at(kind))
}

/// A target that is a kind of call, in words.
pub(super) fn describe(target: &Target) -> Option<String> {
    Some(match target {
        Target::Tool { categories, names } => {
            format!(
                "the tool {}",
                list(categories.iter().map(Category::to_string).chain(names.iter().cloned()))
            )
        }
        Target::Mcp(tools) => format!(
            "the MCP tool {}",
            list(tools.iter().map(|(server, tool)| format!("{server}/{tool}")))
        ),
        Target::Skill(names) => format!("the skill {}", list(names)),
        Target::File { paths, .. } => format!("the files {}", list(paths.sources())),
        Target::System | Target::Event(_) | Target::Assistant => return None,
    })
}
