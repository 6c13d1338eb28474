//! Reads what a rule is about.

use style_engine::{Access, Category, Kind, PathSet, Target};
use style_text::diagnostic::{Code, Span};
use style_text::{Vocabulary, list, vocabulary};

use super::{Context, settings};
use crate::Report;
use crate::report::SCHEMA;
use crate::yaml::{Map, Node};

vocabulary! {
    enum TargetKind {
        System = "system",
        Tool = "tool",
        Mcp = "mcp",
        Skill = "skill",
        Event = "event",
        File = "file",
        Assistant = "assistant",
    }
}

impl TargetKind {
    /// The keys that only this target takes.
    fn selectors(self) -> &'static [&'static str] {
        match self {
            Self::System | Self::Assistant => &[],
            Self::Tool => &["tool", "names"],
            Self::Mcp => &["mcp"],
            Self::Skill => &["skill"],
            Self::Event => &["event"],
            Self::File => &["paths", "access", "except_access"],
        }
    }
}

pub(super) fn read(
    keys: &Map,
    owner: &Span,
    context: &Context,
    report: &mut Report,
) -> Option<Target> {
    let node = report.required(SCHEMA, keys, "target", owner)?;
    if node.as_text() == Some("native") {
        let (message, help) = ("`target: native` is obsolete", "move the hook to `native_hooks`");
        report.error_with_help(Code::NativeFormatRemoved, &node.span, message, help);
        return None;
    }
    let kind: TargetKind = report.word(node)?;
    for other in TargetKind::ALL.iter().filter(|other| **other != kind) {
        let why = format!("is for `target: {other}`, and this rule's target is `{kind}`");
        report.forbid(SCHEMA, keys, other.selectors(), &why);
    }
    match kind {
        TargetKind::System => Some(Target::System),
        TargetKind::Assistant => Some(Target::Assistant),
        TargetKind::Tool => Some(tool_target(keys, &node.span, report)),
        TargetKind::File => Some(file_target(keys, context, report)),
        TargetKind::Mcp => {
            let tools = report.required(SCHEMA, keys, "mcp", &node.span)?;
            Some(Target::Mcp(report.one_or_more(tools, mcp_tool)))
        }
        TargetKind::Skill => {
            let names = report.required(SCHEMA, keys, "skill", &node.span)?;
            Some(Target::Skill(report.names(names)))
        }
        TargetKind::Event => {
            let events = report.required(SCHEMA, keys, "event", &node.span)?;
            event_target(events, report)
        }
    }
}

/// Whether the target is a kind of call.
pub(super) fn is_call(target: &Target) -> bool {
    !matches!(target, Target::System | Target::Event(_) | Target::Assistant)
}

pub(super) fn paths(node: &Node, context: &Context, report: &mut Report) -> PathSet {
    let mut set = PathSet::default();
    for item in report.non_empty_items(node) {
        let Some(text) = settings::expand(item, context.header, report) else { continue };
        // Under `|`, patterns stand as they do in a `.gitignore`.
        let mut patterns = Vec::from_iter(text.trim().lines().map(str::trim));
        if patterns.len() > 1 {
            patterns.retain(|line| !line.is_empty() && !line.starts_with('#'));
        }
        if patterns.is_empty() {
            patterns.push("");
        }
        for pattern in patterns.into_iter().flat_map(|pattern| expand(pattern, context)) {
            if let Err(why) = set.push(&pattern) {
                report.error(Code::BadGlob, &item.span, format!("`{pattern}`: {why}"));
            }
        }
    }
    set
}

/// `@harness-credentials` stands for what the codecs name.
fn expand(pattern: &str, context: &Context) -> Vec<String> {
    let Some(sign @ ("" | "!")) = pattern.strip_suffix("@harness-credentials") else {
        return vec![pattern.into()];
    };
    let manifests = context.catalog.ids().into_iter().filter_map(|id| context.catalog.find(id));
    let files = manifests.flat_map(|manifest| &manifest.credentials);
    let patterns = Vec::from_iter(files.map(|file| format!("{sign}{file}")));
    // A set without a pattern would hold every file.
    if patterns.is_empty() { vec![pattern.into()] } else { patterns }
}

fn tool_target(keys: &Map, owner: &Span, report: &mut Report) -> Target {
    if !keys.has("tool") && !keys.has("names") {
        report.error(SCHEMA, owner, "`target: tool` needs `tool` or `names`");
    }
    let categories = keys.get("tool").map(|node| report.one_or_more(node, category));
    let names = keys.get("names").map(|node| report.names(node));
    Target::Tool { categories: categories.unwrap_or_default(), names: names.unwrap_or_default() }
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

fn file_target(keys: &Map, context: &Context, report: &mut Report) -> Target {
    let paths = keys.get("paths").map(|node| paths(node, context, report)).unwrap_or_default();
    let mut kinds = match keys.get("access") {
        Some(node) => report.one_or_more(node, access).concat(),
        None => Access::WRITE.into(),
    };
    if let Some(node) = keys.get("except_access") {
        let excepted = report.one_or_more(node, access).concat();
        let count = kinds.len();
        kinds.retain(|kind| !excepted.contains(kind));
        if kinds.len() == count {
            let (message, help) =
                ("`access` has no such kind to take out", "it defaults to `write`");
            report.error_with_help(SCHEMA, &node.span, message, help);
        } else if kinds.is_empty() {
            report.error(SCHEMA, &node.span, "this takes out all that `access` has");
        }
    }
    Target::File { paths, access: kinds }
}

fn access(report: &mut Report, node: &Node) -> Option<Vec<Access>> {
    const WRITE: &str = "write";
    match report.choice(node, &[Access::words(), vec![WRITE]].concat())? {
        WRITE => Some(Access::WRITE.into()),
        word => {
            let named = Access::from_word(word)?;
            let kinds = Access::ALL.iter().filter(|kind| **kind == named || kind.broad() == named);
            Some(kinds.copied().collect())
        }
    }
}

pub(super) fn mcp_tool(report: &mut Report, node: &Node) -> Option<(String, String)> {
    report.parsed(SCHEMA, node, "`server/tool`", |text| {
        let (server, tool) = text.split_once('/')?;
        let is_pair = !server.is_empty() && !tool.is_empty() && !tool.contains('/');
        is_pair.then(|| (server.into(), tool.into()))
    })
}

fn event_target(node: &Node, report: &mut Report) -> Option<Target> {
    let mut known = Kind::ALL.to_vec();
    known.retain(|kind| !matches!(kind, Kind::Other | Kind::SkillExplicit));
    let mut kinds = report.one_or_more(node, |report, item| report.word_among(item, &known));
    kinds.sort();
    kinds.dedup();
    if kinds.is_empty() { None } else { Some(Target::Event(kinds)) }
}
