//! Reads a rule's `tests`.

mod bare;

use style_engine::{Kind, When};
use style_text::diagnostic::Span;
use style_text::{Vocabulary, list, vocabulary};

use super::rule_context::RuleContext;
use crate::report::SCHEMA;
use crate::yaml::{Map, Node, Value};
use crate::{Expectation, Given, Input, Report, TestCase, Tests};

const GIVEN_KEYS: &[&str] = &[
    "files",
    "branch",
    "turn_files",
    "turn_commands",
    "check_exit",
    "model",
    "provider",
    "thinking_effort",
];

vocabulary! {
    /// The key that says what kind of case a mapping is.
    enum CaseForm {
        Shell = "shell",
        Write = "write",
        Edit = "edit",
        Read = "read",
        Mcp = "mcp",
        Skill = "skill",
        Prompt = "prompt",
        Say = "say",
        Think = "think",
        Stop = "stop",
        Event = "event",
        Payload = "payload",
    }
}

impl CaseForm {
    /// Every key that this form takes, but for `given`, which all of them take.
    fn keys(self) -> Vec<&'static str> {
        let further: &[&str] = match self {
            Self::Shell => &["output", "exit"],
            Self::Read | Self::Skill => &["output"],
            Self::Write => &["text", "output"],
            Self::Edit => &["text", "old", "output"],
            Self::Mcp => &["input", "output"],
            Self::Payload => &["harness"],
            Self::Prompt | Self::Say | Self::Think | Self::Stop | Self::Event => &[],
        };
        [&[self.as_str()], further].concat()
    }
}

pub(super) fn read(
    rule_keys: &Map,
    rule: Option<RuleContext>,
    when: &When,
    report: &mut Report,
) -> Tests {
    let lists = report.record_at(rule_keys, "tests", &Expectation::words());
    let mut tests = Tests::new();
    for &expectation in Expectation::ALL {
        for node in report.list_at(lists, expectation.as_str()) {
            let case = match node.value {
                Value::Text(_) => bare::read(node, rule, when, report),
                _ => TestCase::read(node, report),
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
        let form = form_of(map, &node.span, report)?;
        report_unknown_keys(map, &[form], report);
        let given = given(map, report);
        let output = report.text_at(map, "output");
        let exit =
            report.integer_at(SCHEMA, map, "exit", 0..=255).and_then(|code| code.try_into().ok());
        let input = input(form, map, &node.span, report)?;
        Some(Self { input, output, exit, given, span: node.span.clone() })
    }
}

fn form_of(map: &Map, span: &Span, report: &mut Report) -> Option<CaseForm> {
    let forms: Vec<_> = CaseForm::ALL.iter().filter(|form| map.has(form.as_str())).collect();
    if let [form] = forms[..] {
        return Some(*form);
    }
    if matches!(&map.0[..], [only] if only.key.contains(' ')) {
        let message = "YAML reads this case as a mapping, because it holds `: `";
        report.error_with_help(SCHEMA, span, message, "put it in quotes");
        return None;
    }
    if forms.is_empty() {
        report_unknown_keys(map, CaseForm::ALL, report);
    }
    report.error(SCHEMA, span, format!("a case needs exactly one of: {}", list(CaseForm::ALL)));
    None
}

fn report_unknown_keys(map: &Map, forms: &[CaseForm], report: &mut Report) {
    let known: Vec<&str> = forms.iter().flat_map(|form| form.keys()).chain(["given"]).collect();
    report.unknown_keys(SCHEMA, map, &known);
}

fn input(form: CaseForm, map: &Map, owner: &Span, report: &mut Report) -> Option<Input> {
    let node = map.get(form.as_str())?;
    Some(match form {
        CaseForm::Shell => Input::Shell(report.name(node)?.into()),
        CaseForm::Write => {
            let text = required_text(map, "text", owner, report);
            Input::Write { path: report.name(node)?.into(), text: text? }
        }
        CaseForm::Edit => {
            let text = required_text(map, "text", owner, report);
            let old = report.text_at(map, "old");
            Input::Edit { path: report.name(node)?.into(), text: text?, old }
        }
        CaseForm::Read => Input::Read(report.name(node)?.into()),
        CaseForm::Mcp => {
            let input = match map.get("input") {
                Some(node) => json_object(node, report),
                None => Some("{}".into()),
            };
            Input::Mcp { tool: mcp_tool(node, report)?, input: input? }
        }
        CaseForm::Skill => Input::Skill(report.name(node)?.into()),
        CaseForm::Prompt => Input::Prompt(report.text(node)?.into()),
        CaseForm::Say => Input::Say(report.text(node)?.into()),
        CaseForm::Think => Input::Think(report.text(node)?.into()),
        CaseForm::Stop if matches!(node.value, Value::Bool(true)) => Input::Event(Kind::Stop),
        CaseForm::Stop => return report.wrong_type(SCHEMA, node, "`true`"),
        CaseForm::Event => Input::Event(event_without_content(node, report)?),
        CaseForm::Payload => {
            let harness = required_text(map, "harness", owner, report);
            Input::Payload { text: json_object(node, report)?, harness: harness? }
        }
    })
}

fn required_text(map: &Map, key: &str, owner: &Span, report: &mut Report) -> Option<String> {
    report.required(SCHEMA, map, key, owner)?;
    report.text_at(map, key)
}

fn mcp_tool(node: &Node, report: &mut Report) -> Option<String> {
    let tool = report.shaped(SCHEMA, node, "`server/tool`", |text| {
        text.split_once('/').is_some_and(|(server, tool)| !server.is_empty() && !tool.is_empty())
    });
    tool.map(String::from)
}

fn event_without_content(node: &Node, report: &mut Report) -> Option<Kind> {
    let mut kinds = Kind::ALL.to_vec();
    kinds.retain(|kind| {
        !kind.has_tool()
            && !matches!(kind, Kind::PromptSubmitted | Kind::SkillExplicit | Kind::Other)
    });
    report.word_among(node, &kinds)
}

/// A mapping as JSON text, or such text as it stands.
fn json_object(node: &Node, report: &mut Report) -> Option<String> {
    if let Value::Map(_) = node.value {
        return Some(node.to_json().to_string());
    }
    let expected = "a mapping, or the text of a JSON object";
    let text = report.shaped(SCHEMA, node, expected, |text| text.trim_start().starts_with('{'));
    text.map(String::from)
}

/// A mapping of facts, or a list of earlier cases and such mappings.
fn given(case: &Map, report: &mut Report) -> Given {
    let mut facts = Map::default();
    let mut earlier = Vec::new();
    for item in case.items("given") {
        match &item.value {
            Value::Map(map) if !is_case(map) => {
                let known = [GIVEN_KEYS, &CaseForm::words()].concat();
                report.unknown_keys(SCHEMA, map, &known);
                facts.0.extend(map.0.iter().cloned());
            }
            Value::Map(map) => {
                report.forbid(SCHEMA, map, &["given"], "cannot be nested; make one list");
                earlier.extend(TestCase::read(item, report));
            }
            _ => _ = report.wrong_type::<()>(SCHEMA, item, "a mapping, such as `{shell: make}`"),
        }
    }
    let map = &facts;
    Given {
        earlier,
        branch: report.text_at(map, "branch"),
        turn_files: names(map.items("turn_files"), report),
        turn_commands: names(map.items("turn_commands"), report),
        files: files(map, report),
        check_exit: report.integer_at(SCHEMA, map, "check_exit", 0..=255),
        model: report.text_at(map, "model"),
        provider: report.text_at(map, "provider"),
        thinking_effort: report.text_at(map, "thinking_effort"),
    }
}

fn is_case(map: &Map) -> bool {
    CaseForm::ALL.iter().any(|form| map.has(form.as_str()))
}

fn names(items: &[Node], report: &mut Report) -> Vec<String> {
    items.iter().filter_map(|item| report.name(item)).map(String::from).collect()
}

fn files(given: &Map, report: &mut Report) -> Vec<(String, String)> {
    let files = report.map_at(given, "files").0.iter();
    files.filter_map(|file| Some((file.key.clone(), report.text(&file.node)?.into()))).collect()
}
