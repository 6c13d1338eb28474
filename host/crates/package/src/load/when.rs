//! Reads a rule's `when` mapping.

use std::fmt::Display;

use style_engine::{Agents, OneOf, Pattern, Tier, When};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, is_identifier, list, suggest};

use super::rule_context::RuleContext;
use super::{Context, conditions};
use crate::report::SCHEMA;
use crate::yaml::{Map, Node};
use crate::{Report, keys};

/// `when`, and what planning needs to know of it.
pub(super) struct WhenClause {
    pub when: When,
    pub harnesses: Option<Vec<String>>,
    pub names_agents: bool,
    pub is_conditional: bool,
}

pub(super) fn read(
    rule_keys: &Map,
    rule: Option<RuleContext>,
    context: &Context,
    report: &mut Report,
) -> WhenClause {
    let map = report.record_at(rule_keys, "when", keys::WHEN);
    let harness = report.record_at(map, "harness", &["name", "permission_mode"]);
    let when = When {
        agents: map.get("agent").map(|node| agents(node, report)).unwrap_or_default(),
        model: one_of(map.get("model"), report, model),
        provider: one_of(map.get("provider"), report, provider),
        effort: one_of(map.get("thinking_effort"), report, tiers)
            .map(|OneOf { values, unknown }| OneOf { values: values.concat(), unknown }),
        effort_approximate: report.boolean_at(map, "thinking_effort_approx"),
        permission_mode: one_of(harness.get("permission_mode"), report, permission_mode),
        conditions: match map.get("conditions") {
            Some(list) => conditions::read(list, rule, context, report),
            None => Vec::new(),
        },
    };
    WhenClause {
        is_conditional: when != When::default(),
        when,
        harnesses: harness.get("name").map(|node| harness_ids(node, context, report)),
        names_agents: map.has("agent"),
    }
}

/// The values that a fact may have, among which `unknown` stands for its absence.
fn one_of<T>(
    node: Option<&Node>,
    report: &mut Report,
    read: fn(&mut Report, &Node) -> Option<T>,
) -> Option<OneOf<T>> {
    let mut allowed = OneOf { values: Vec::new(), unknown: false };
    for item in report.non_empty_items(node?) {
        if item.as_text().is_some_and(|text| text.eq_ignore_ascii_case("unknown")) {
            allowed.unknown = true;
        } else {
            allowed.values.extend(read(report, item));
        }
    }
    Some(allowed)
}

fn agents(node: &Node, report: &mut Report) -> Agents {
    let mut agents = Agents { any: false, main: false, types: Vec::new() };
    for name in report.names(node) {
        match name.as_str() {
            "any" => agents.any = true,
            "main" => agents.main = true,
            _ => agents.types.push(name),
        }
    }
    agents
}

fn model(report: &mut Report, node: &Node) -> Option<Pattern> {
    let glob = report.text(node)?;
    report.ok(model_glob(glob).map_err(|problem| problem.at(&node.span)))
}

fn model_glob(glob: &str) -> Result<Pattern, Diagnostic> {
    let after_prefix = glob.strip_prefix("**/").unwrap_or(glob);
    if after_prefix.is_empty() {
        return Err(bad_model_glob(glob, "it is empty"));
    }
    if after_prefix.contains("**") {
        return Err(bad_model_glob(glob, "`**` is allowed only as a leading `**/`"));
    }
    Pattern::glob(glob, true).map_err(|why| bad_model_glob(glob, why))
}

fn bad_model_glob(glob: &str, why: impl Display) -> Diagnostic {
    Diagnostic::error(Code::BadModelGlob, format!("`{glob}` is not a model glob: {why}"))
}

fn provider(report: &mut Report, node: &Node) -> Option<String> {
    let expected = "an exact provider id such as `openai`";
    let id =
        report.shaped(Code::BadProviderId, node, expected, |id| is_identifier(id, "_.-", 64, true));
    id.map(String::from)
}

fn permission_mode(report: &mut Report, node: &Node) -> Option<String> {
    report.name(node).map(String::from)
}

fn tiers(report: &mut Report, node: &Node) -> Option<Vec<Tier>> {
    let expected =
        format!("one of {}, alone or (but for open) after `>=` or `<=`", list(Tier::ALL));
    report.parsed(Code::BadEffortExpr, node, &expected, parse_tiers)
}

fn parse_tiers(text: &str) -> Option<Vec<Tier>> {
    let text = text.trim().to_lowercase();
    let range = match text.split_at_checked(2) {
        Some((">=", word)) => ranked_tier(word)?..=Tier::Max,
        Some(("<=", word)) => Tier::None..=ranked_tier(word)?,
        _ => return Some(vec![Tier::from_word(&text)?]),
    };
    Some(Tier::ALL.iter().copied().filter(|tier| range.contains(tier)).collect())
}

/// `open` is neither above nor below another tier.
fn ranked_tier(word: &str) -> Option<Tier> {
    Tier::from_word(word.trim()).filter(|tier| *tier != Tier::Open)
}

fn harness_ids(node: &Node, context: &Context, report: &mut Report) -> Vec<String> {
    report.one_or_more(node, |report, item| {
        let name = report.text(item)?;
        let manifest = context.catalog.find(name);
        if manifest.is_none() && !context.is_approved {
            let help = suggest(name, &context.catalog.ids());
            report.error_with_help(SCHEMA, &item.span, format!("unknown harness `{name}`"), help);
        }
        Some(manifest?.id.clone())
    })
}
