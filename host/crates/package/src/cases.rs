//! A rule's `tests`: made-up events on which it should fire, or keep quiet.

mod bare;

use std::fmt;

use style_engine::{Kind, When};
use style_text::diagnostic::Span;
use style_text::{Vocabulary, excerpt, list, vocabulary};

use super::report::{Report, SCHEMA};
use super::target::RuleContext;
use super::yaml::{Map, Node, Value};

/// The keys of each form of case; the first one identifies it.
const FORMS: [&[&str]; 12] = [
    &["shell", "output"],
    &["write", "text", "output"],
    &["edit", "text", "old", "output"],
    &["read", "output"],
    &["mcp", "input", "output"],
    &["skill", "output"],
    &["prompt"],
    &["say"],
    &["think"],
    &["stop"],
    &["event"],
    &["payload", "harness"],
];

const GIVEN: &[&str] =
    &["files", "turn_files", "turn_commands", "check_exit", "model", "provider", "thinking_effort"];

vocabulary! {
    pub enum Expectation {
        Fires = "fires",
        Quiet = "quiet",
    }
}

pub type Tests = Vec<(Expectation, TestCase)>;

#[derive(Debug, Clone)]
pub struct TestCase {
    pub input: Input,
    /// What the tool returns.
    pub output: Option<String>,
    pub given: Given,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum Input {
    Shell(String),
    Write {
        path: String,
        text: String,
    },
    Edit {
        path: String,
        text: String,
        old: Option<String>,
    },
    Read(String),
    /// `input` is the text of a JSON object.
    Mcp {
        tool: String,
        input: String,
    },
    Skill(String),
    Prompt(String),
    Say(String),
    Think(String),
    /// An event that is about no call or prompt.
    Event(Kind),
    Payload {
        harness: String,
        text: String,
    },
}

/// What has happened before the case, and what is true around it.
#[derive(Debug, Clone, Default)]
pub struct Given {
    /// Paths and contents.
    pub files: Vec<(String, String)>,
    pub turn_files: Vec<String>,
    pub turn_commands: Vec<String>,
    pub check_exit: Option<u32>,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub thinking_effort: Option<String>,
}

pub(super) fn read(
    node: Option<&Node>,
    seat: Option<&RuleContext>,
    when: &When,
    report: &mut Report,
) -> Tests {
    let Some(sides) = node.and_then(|node| report.record(node, &Expectation::words())) else {
        return Tests::new();
    };
    let mut tests = Tests::new();
    for &expectation in Expectation::ALL {
        for node in sides.get(expectation.as_str()).map_or(&[][..], |side| report.list(side)) {
            let case = match node.as_text() {
                Some(_) => bare::read(node, seat, when, report),
                None => TestCase::read(node, report),
            };
            tests.extend(case.map(|case| (expectation, case)));
        }
    }
    tests
}

impl TestCase {
    /// A case that is written as a mapping.
    pub fn read(node: &Node, report: &mut Report) -> Option<Self> {
        let Value::Map(map) = &node.value else {
            return report.wrong_type(SCHEMA, node, "a string or a mapping");
        };
        let forms = Vec::from_iter(FORMS.iter().filter(|keys| map.has(keys[0])));
        let [keys] = forms[..] else {
            report_formless(map, node, forms.is_empty(), report);
            return None;
        };
        report.unknown_keys(SCHEMA, map, &[keys, &["given"][..]].concat());
        let given = map.get("given").map_or(Given::default(), |node| given(node, report));
        let output = optional_text(map, "output", report);
        let input = input(keys[0], map, &node.span, report)?;
        Some(Self { input, output, given, span: node.span.clone() })
    }
}

fn report_formless(map: &Map, node: &Node, has_none: bool, report: &mut Report) {
    if matches!(&map.0[..], [only] if only.key.contains(' ')) {
        let message = "YAML reads this case as a mapping, because it holds `: `";
        return report.error_with_help(SCHEMA, &node.span, message, "put it in quotes");
    }
    if has_none {
        report.unknown_keys(SCHEMA, map, &[&FORMS.concat()[..], &["given"]].concat());
    }
    let forms = list(FORMS.map(|keys| keys[0]));
    report.error(SCHEMA, &node.span, format!("a case needs exactly one of: {forms}"));
}

fn input(form: &str, map: &Map, owner: &Span, report: &mut Report) -> Option<Input> {
    let node = map.get(form)?;
    let required = |key, report: &mut Report| {
        let node = report.required(SCHEMA, map, key, owner)?;
        report.text(node).map(String::from)
    };
    Some(match form {
        "shell" => Input::Shell(report.name(node)?.into()),
        "write" => {
            let text = required("text", report);
            Input::Write { path: report.name(node)?.into(), text: text? }
        }
        "edit" => {
            let (text, old) = (required("text", report), optional_text(map, "old", report));
            Input::Edit { path: report.name(node)?.into(), text: text?, old }
        }
        "read" => Input::Read(report.name(node)?.into()),
        "mcp" => {
            let input = map.get("input").map_or(Some("{}".into()), |node| object(node, report));
            Input::Mcp { tool: mcp_tool(node, report)?, input: input? }
        }
        "skill" => Input::Skill(report.name(node)?.into()),
        "prompt" => Input::Prompt(report.text(node)?.into()),
        "say" => Input::Say(report.text(node)?.into()),
        "think" => Input::Think(report.text(node)?.into()),
        "stop" if matches!(node.value, Value::Bool(true)) => Input::Event(Kind::Stop),
        "stop" => return report.wrong_type(SCHEMA, node, "`true`"),
        "event" => Input::Event(bare_event(node, report)?),
        _ => {
            let harness = required("harness", report);
            Input::Payload { text: object(node, report)?, harness: harness? }
        }
    })
}

fn optional_text(map: &Map, key: &str, report: &mut Report) -> Option<String> {
    report.text(map.get(key)?).map(String::from)
}

fn mcp_tool(node: &Node, report: &mut Report) -> Option<String> {
    let is_pair = |text: &str| {
        text.split_once('/').is_some_and(|(server, tool)| !server.is_empty() && !tool.is_empty())
    };
    report.shaped(SCHEMA, node, "`server/tool`", is_pair).map(String::from)
}

fn bare_event(node: &Node, report: &mut Report) -> Option<Kind> {
    let kinds = Kind::ALL.iter().filter(|kind| {
        !kind.has_tool()
            && !matches!(kind, Kind::PromptSubmitted | Kind::SkillExplicit | Kind::Other)
    });
    Kind::from_word(report.choice(node, &Vec::from_iter(kinds.map(|kind| kind.as_str())))?)
}

/// A mapping as JSON text, or such text as it stands.
fn object(node: &Node, report: &mut Report) -> Option<String> {
    const EXPECTED: &str = "a mapping, or the text of a JSON object";
    if let Value::Map(_) = node.value {
        return Some(node.to_json().to_string());
    }
    let is_object = |text: &str| text.trim_start().starts_with('{');
    report.shaped(SCHEMA, node, EXPECTED, is_object).map(String::from)
}

fn given(node: &Node, report: &mut Report) -> Given {
    let Some(map) = report.record(node, GIVEN) else {
        return Given::default();
    };
    let mut texts = |key| {
        let items = map.get(key).map_or(&[][..], Node::items);
        items.iter().filter_map(|item| report.name(item).map(String::from)).collect()
    };
    let (turn_files, turn_commands) = (texts("turn_files"), texts("turn_commands"));
    let files = map.get("files").and_then(|node| report.map(node)).into_iter();
    let files = files.flat_map(|files| &files.0);
    Given {
        files: files
            .filter_map(|file| Some((file.key.clone(), report.text(&file.node)?.into())))
            .collect(),
        turn_files,
        turn_commands,
        check_exit: map.get("check_exit").and_then(|node| report.integer(SCHEMA, node, 0..=255)),
        model: optional_text(map, "model", report),
        provider: optional_text(map, "provider", report),
        thinking_effort: optional_text(map, "thinking_effort", report),
    }
}

/// One short line, for a report.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(command) => write!(f, "shell {}", excerpt(command)),
            Self::Write { path, text } => write!(f, "write {path} {}", excerpt(text)),
            Self::Edit { path, text, .. } => write!(f, "edit {path} {}", excerpt(text)),
            Self::Read(path) => write!(f, "read {path}"),
            Self::Mcp { tool, input } => write!(f, "mcp {tool} {}", excerpt(input)),
            Self::Skill(name) => write!(f, "skill {name}"),
            Self::Prompt(text) => write!(f, "prompt {}", excerpt(text)),
            Self::Say(text) => write!(f, "say {}", excerpt(text)),
            Self::Think(text) => write!(f, "think {}", excerpt(text)),
            Self::Event(kind) => kind.fmt(f),
            Self::Payload { text, .. } => write!(f, "payload {}", excerpt(text)),
        }
    }
}
