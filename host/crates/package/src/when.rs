//! A rule's `when` mapping.

use style_engine::{Agents, OneOf, Pattern, Tier, When};
use style_text::diagnostic::Code;
use style_text::{Vocabulary, is_identifier, list, suggest};

use super::report::{Report, SCHEMA};
use super::target::RuleContext;
use super::yaml::{Map, Node};
use super::{Context, conditions};

pub(crate) const KEYS: &[&str] = &[
    "model",
    "provider",
    "thinking_effort",
    "thinking_effort_approx",
    "harness",
    "agent",
    "conditions",
];

#[derive(Default)]
pub(crate) struct Clause {
    pub when: When,
    pub harnesses: Option<Vec<String>>,
    pub names_agents: bool,
    pub is_conditional: bool,
}

pub(crate) fn read(
    node: Option<&Node>,
    seat: Option<&RuleContext>,
    context: &Context,
    report: &mut Report,
) -> Clause {
    let Some(map) = node.and_then(|node| report.record(node, KEYS)) else {
        return Clause::default();
    };
    let none = Map::default();
    let harness =
        map.get("harness").and_then(|node| report.record(node, &["name", "permission_mode"]));
    let harness = harness.unwrap_or(&none);
    let when = When {
        agents: map.get("agent").map_or(Agents::default(), |node| agents(node, report)),
        model: one_of(map.get("model"), report, model),
        provider: one_of(map.get("provider"), report, provider),
        effort: one_of(map.get("thinking_effort"), report, tiers)
            .map(|OneOf { values, unknown }| OneOf { values: values.concat(), unknown }),
        effort_approximate: map.get("thinking_effort_approx").and_then(|node| report.boolean(node)),
        permission_mode: one_of(harness.get("permission_mode"), report, |report, node| {
            report.name(node).map(String::from)
        }),
        conditions: map
            .get("conditions")
            .map_or(Vec::new(), |node| conditions::read(node, seat, context, report)),
    };
    Clause {
        is_conditional: when != When::default(),
        when,
        harnesses: harness
            .get("name")
            .map(|node| report.one_or_more(node, |report, item| harness_id(item, context, report))),
        names_agents: map.has("agent"),
    }
}

fn one_of<T>(
    node: Option<&Node>,
    report: &mut Report,
    read: impl Fn(&mut Report, &Node) -> Option<T>,
) -> Option<OneOf<T>> {
    let is_unknown =
        |item: &Node| item.as_text().is_some_and(|text| text.eq_ignore_ascii_case("unknown"));
    let node = node?;
    Some(OneOf {
        unknown: node.items().iter().any(is_unknown),
        values: report.one_or_more(
            node,
            |report, item| {
                if is_unknown(item) { None } else { read(report, item) }
            },
        ),
    })
}

fn agents(node: &Node, report: &mut Report) -> Agents {
    let names = report.names(node);
    Agents {
        any: names.iter().any(|name| name == "any"),
        main: names.iter().any(|name| name == "main"),
        types: names.into_iter().filter(|name| name != "any" && name != "main").collect(),
    }
}

fn model(report: &mut Report, node: &Node) -> Option<Pattern> {
    let glob = report.text(node)?;
    let after_prefix = glob.strip_prefix("**/").unwrap_or(glob);
    let pattern = match after_prefix {
        "" => Err("it is empty".into()),
        _ if after_prefix.contains("**") => Err("`**` is allowed only as a leading `**/`".into()),
        _ => Pattern::glob(glob, true).map_err(|why| why.to_string()),
    };
    pattern
        .map_err(|why| {
            report.error(
                Code::BadModelGlob,
                &node.span,
                format!("`{glob}` is not a model glob: {why}"),
            )
        })
        .ok()
}

fn provider(report: &mut Report, node: &Node) -> Option<String> {
    let is_id = |id: &str| is_identifier(id, "_.-", 64, true);
    report
        .shaped(Code::BadProviderId, node, "an exact provider id such as `openai`", is_id)
        .map(String::from)
}

fn tiers(report: &mut Report, node: &Node) -> Option<Vec<Tier>> {
    let parse = |text: &str| {
        let text = text.trim().to_lowercase();
        let ordered = |word: &str| Tier::from_word(word.trim()).filter(|tier| *tier != Tier::Open);
        let range = match text.split_at_checked(2) {
            Some((">=", word)) => ordered(word)?..=Tier::Max,
            Some(("<=", word)) => Tier::None..=ordered(word)?,
            _ => return Some(vec![Tier::from_word(&text)?]),
        };
        Some(Tier::ALL.iter().copied().filter(|tier| range.contains(tier)).collect())
    };
    let expected =
        format!("one of {}, alone or (but for open) after `>=` or `<=`", list(Tier::ALL));
    parse(report.shaped(Code::BadEffortExpr, node, &expected, |text| parse(text).is_some())?)
}

fn harness_id(node: &Node, context: &Context, report: &mut Report) -> Option<String> {
    let name = report.text(node)?;
    let manifest = context.catalog.find(name);
    if manifest.is_none() && !context.is_approved {
        report.error_with_help(
            SCHEMA,
            &node.span,
            format!("unknown harness `{name}`"),
            suggest(name, &context.catalog.ids()),
        );
    }
    manifest.map(|manifest| manifest.id.clone())
}
