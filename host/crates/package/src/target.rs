//! What a rule is about, and the events on which that puts it.

use style_engine::{Access, Category, Field, Kind, PathSet, Target};
use style_text::diagnostic::{Code, Span};
use style_text::{Vocabulary, list};

use super::report::{Report, SCHEMA};
use super::yaml::{Map, Node};
use super::{Context, template};

/// Each target with the keys that only it takes.
const SELECTORS: [(&str, &[&str]); 7] = [
    ("system", &[]),
    ("tool", &["tool", "names"]),
    ("mcp", &["mcp"]),
    ("skill", &["skill"]),
    ("event", &["event"]),
    ("file", &["paths", "access"]),
    ("assistant", &[]),
];

pub(crate) fn read(
    keys: &Map,
    owner: &Span,
    context: &Context,
    report: &mut Report,
) -> Option<Target> {
    let node = report.required(SCHEMA, keys, "target", owner)?;
    if node.as_text() == Some("native") {
        report.error_with_help(
            Code::NativeFormatRemoved,
            &node.span,
            "`target: native` is obsolete",
            "move the hook to `native_hooks`",
        );
        return None;
    }
    let name = report.choice(node, &SELECTORS.map(|(name, _)| name))?;
    for (other, selectors) in SELECTORS.iter().filter(|(other, _)| *other != name) {
        report.forbid(
            SCHEMA,
            keys,
            selectors,
            &format!("is for `target: {other}`, and this rule's target is `{name}`"),
        );
    }
    let mut selector = || report.required(SCHEMA, keys, name, &node.span);
    Some(match name {
        "system" => Target::System,
        "assistant" => Target::Assistant,
        "mcp" => Target::Mcp(selector().map(|node| report.one_or_more(node, mcp_tool))?),
        "skill" => Target::Skill(selector().map(|node| report.names(node))?),
        "event" => Target::Event(
            selector().map(|node| events(node, report)).filter(|kinds| !kinds.is_empty())?,
        ),
        "tool" => {
            if !keys.has("tool") && !keys.has("names") {
                report.error(SCHEMA, &node.span, "`target: tool` needs `tool` or `names`");
            }
            Target::Tool {
                categories: keys
                    .get("tool")
                    .map_or(Vec::new(), |node| report.one_or_more(node, category)),
                names: keys.get("names").map_or(Vec::new(), |node| report.names(node)),
            }
        }
        _ => Target::File {
            paths: keys
                .get("paths")
                .map_or(PathSet::default(), |node| paths(node, context, report)),
            access: keys
                .get("access")
                .map_or(Access::WRITE.into(), |node| report.one_or_more(node, access).concat()),
        },
    })
}

fn category(report: &mut Report, node: &Node) -> Option<Category> {
    let Some(name) = node.as_text().filter(|word| word.starts_with(char::is_uppercase)) else {
        return report.word(node);
    };
    let help = format!(
        "a harness's own tool name goes in `names`; the categories are {}",
        list(Category::ALL)
    );
    report.error_with_help(SCHEMA, &node.span, format!("unknown tool category `{name}`"), help);
    None
}

fn mcp_tool(report: &mut Report, node: &Node) -> Option<(String, String)> {
    let is_pair = |text: &str| {
        (text.split_once('/')).is_some_and(|(server, tool)| {
            !server.is_empty() && !tool.is_empty() && !tool.contains('/')
        })
    };
    let (server, tool) = report.shaped(SCHEMA, node, "`server/tool`", is_pair)?.split_once('/')?;
    Some((server.into(), tool.into()))
}

fn events(node: &Node, report: &mut Report) -> Vec<Kind> {
    let mut known = Kind::words();
    known.retain(|word| ![Kind::Other.as_str(), Kind::SkillExplicit.as_str()].contains(word));
    let mut kinds =
        report.one_or_more(node, |report, item| Kind::from_word(report.choice(item, &known)?));
    kinds.sort();
    kinds.dedup();
    kinds
}

fn access(report: &mut Report, node: &Node) -> Option<Vec<Access>> {
    let word = report.choice(node, &[Access::words(), vec!["write"]].concat())?;
    Some(Access::from_word(word).map_or(Access::WRITE.into(), |access| vec![access]))
}

pub(crate) fn paths(node: &Node, context: &Context, report: &mut Report) -> PathSet {
    let mut set = PathSet::default();
    report.one_or_more(node, |report, item| {
        let pattern = template::expand_settings(item, context, report)?;
        let failure = set.push(&pattern).err()?;
        report.error(Code::BadGlob, &item.span, format!("`{pattern}`: {failure}"));
        Some(())
    });
    set
}

/// `side` is the side of a tool call that the rule takes.
pub(crate) fn points(target: &Target, side: Kind) -> Vec<Kind> {
    match target {
        Target::System => vec![Kind::SessionStart, Kind::PromptSubmitted],
        Target::Event(kinds) => kinds.clone(),
        Target::Assistant => vec![Kind::ToolPre, Kind::Stop],
        Target::Skill(_) => vec![side, Kind::SkillExplicit],
        Target::Tool { .. } | Target::Mcp(_) | Target::File { .. } => vec![side],
    }
}

/// Whether the target is a kind of call.
pub(crate) fn is_call(target: &Target) -> bool {
    !matches!(target, Target::System | Target::Event(_) | Target::Assistant)
}

/// Where a rule sits, which decides what it can look at.
pub(crate) struct RuleContext<'a> {
    pub target: &'a Target,
    pub points: &'a [Kind],
}

impl RuleContext<'_> {
    pub(crate) fn sees(&self, field: &Field, at: Kind) -> bool {
        field.exists_at(at)
            && match (field, self.target) {
                (Field::SkillName, target) => matches!(target, Target::Skill(_)),
                (Field::McpServer | Field::McpTool, Target::Tool { categories, names }) => {
                    !names.is_empty()
                        || categories.iter().any(|c| matches!(c, Category::Mcp | Category::Any))
                }
                (Field::McpServer | Field::McpTool, target) => {
                    matches!(target, Target::Mcp(_) | Target::Event(_))
                }
                (field, target) if field.is_of_assistant() => {
                    matches!(target, Target::Assistant | Target::Event(_))
                }
                (field, target) => !field.is_of_file() || matches!(target, Target::File { .. }),
            }
    }

    pub(crate) fn ever_sees(&self, field: &Field) -> bool {
        self.points.iter().any(|point| self.sees(field, *point))
    }

    /// Why the rule does not see the field, for a message.
    pub(crate) fn lack_of(&self, field: &Field) -> String {
        match self.points.iter().find(|point| !field.exists_at(**point)) {
            Some(point) if !field.is_of_file() => {
                format!("`{field}` does not exist at {point}, where this rule sits")
            }
            _ => format!("`{field}` does not exist for this rule's target"),
        }
    }
}
