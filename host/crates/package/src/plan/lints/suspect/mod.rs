//! Patterns written in another language than the one that reads them. They are valid, and could
//! match something, but hardly what their author had in mind.

mod commands;
mod paths;
mod texts;

use style_engine::harness::Manifest;
use style_engine::{Activity, Category, Condition, Field, Rule, Target, Test};
use style_text::Vocabulary;

pub(super) struct Suspicion {
    pub problem: String,
    pub help: String,
}

impl Suspicion {
    fn new(problem: String, help: impl Into<String>) -> Self {
        Self { problem, help: help.into() }
    }
}

pub(super) fn patterns(rule: &Rule, manifests: &[&Manifest]) -> Vec<Suspicion> {
    let mut found = match &rule.target {
        Target::Tool { names, .. } => {
            names.iter().filter_map(|name| unknown_tool(name, manifests)).collect()
        }
        Target::File { paths, .. } => paths.sources().filter_map(paths::odd_glob).collect(),
        Target::Skill(names) => {
            names.iter().filter_map(|name| as_typed_by_the_user(name)).collect()
        }
        _ => Vec::new(),
    };
    for leaf in rule.when.leaves() {
        match leaf {
            Condition::Field(Field::ToolName, Test::Equals(name)) => {
                found.extend(miscased_tool(name, manifests))
            }
            Condition::Field(field, test) => found.extend(texts::in_test(field, test)),
            Condition::Command(test) => found.extend(commands::in_test(test)),
            Condition::Earlier(earlier) => {
                found.extend(earlier.occurrences().flat_map(|each| in_activity(&each.activity)))
            }
            Condition::Changed(changed) => {
                found.extend(changed.paths.sources().filter_map(paths::odd_glob))
            }
            _ => {}
        }
    }
    found
}

fn in_activity(activity: &Activity) -> Vec<Suspicion> {
    match activity {
        Activity::Command(test) => commands::in_test(test),
        Activity::Read(paths) | Activity::Write(paths) => {
            paths.sources().filter_map(paths::odd_glob).collect()
        }
        Activity::Prompt(pattern) => Vec::from_iter(texts::in_regex(pattern)),
        Activity::Mcp(_) => Vec::new(),
    }
}

fn as_typed_by_the_user(skill: &str) -> Option<Suspicion> {
    let name = skill.strip_prefix(['/', '$'])?;
    Some(Suspicion::new(
        format!("no skill's name starts as `{skill}` does"),
        format!("write `{name}`"),
    ))
}

fn miscased_tool(name: &str, manifests: &[&Manifest]) -> Option<Suspicion> {
    let mut tools = manifests.iter().flat_map(|manifest| &manifest.tool_names);
    if tools.any(|tool| tool == name) {
        return None;
    }
    let tool = tool_at_distance(0, name, manifests);
    let Some(tool) = tool else { return unknown_tool(name, manifests) };
    Some(Suspicion::new(
        format!("`tool.name` minds case, and no tool is named `{name}`"),
        format!("write `{tool}`"),
    ))
}

fn unknown_tool(name: &str, manifests: &[&Manifest]) -> Option<Suspicion> {
    if tool_at_distance(0, name, manifests).is_some() {
        return None;
    }
    let help = if name.contains(['|', ',', '^', '$', '(']) || name.contains(".*") {
        "`names` takes a list, and `*` for any text".into()
    } else if name.contains('*') {
        return None;
    } else if Category::from_word(name).is_some() {
        format!("a category goes in `tool: {name}`")
    } else {
        format!("did you mean `{}`?", tool_at_distance(1, name, manifests)?)
    };
    Some(Suspicion { problem: format!("no harness is known to have a tool named `{name}`"), help })
}

/// A tool whose name is this many edits from `name`, in any case.
fn tool_at_distance<'a>(
    edits: usize,
    name: &str,
    manifests: &[&'a Manifest],
) -> Option<&'a String> {
    let name = name.to_lowercase();
    let mut tools = manifests.iter().flat_map(|manifest| &manifest.tool_names);
    tools.find(|tool| strsim::osa_distance(&name, &tool.to_lowercase()) == edits)
}
