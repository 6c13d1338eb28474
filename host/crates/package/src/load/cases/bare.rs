//! A case that is only a string: the natural input of the rule's target.

use style_engine::{Access, Category, Condition, Field, Kind, Target, Test, When};

use super::mcp_tool;
use crate::load::rule_context::RuleContext;
use crate::report::SCHEMA;
use crate::yaml::Node;
use crate::{Given, Input, Report, TestCase};

const FILE_FORMS: &str =
    "write {write: PATH, text: …}, {edit: PATH, old: …, text: …}, {read: PATH} or {shell: COMMAND}";
const OTHER_FORMS: &str =
    "write a mapping, such as {shell: COMMAND}, {stop: true} or {payload: …, harness: …}";

/// What the string is taken for. A wrong guess would let a quiet case pass for nothing.
enum Meaning {
    Command,
    WrittenPath,
    EditedPath,
    ReadPath,
    McpTool,
    Skill,
    Prompt,
    Reply,
    Thought,
    Unclear { help: &'static str },
}

pub(super) fn read(
    node: &Node,
    rule: Option<RuleContext>,
    when: &When,
    report: &mut Report,
) -> Option<TestCase> {
    let text = report.name(node)?.to_owned();
    let input = match meaning(&text, rule?.target, when) {
        Meaning::Command => Input::Shell(text),
        Meaning::WrittenPath => Input::Write { path: text, text: "x\n".into() },
        Meaning::EditedPath => Input::Edit { path: text, text: "x\n".into(), old: None },
        Meaning::ReadPath => Input::Read(text),
        Meaning::McpTool => Input::Mcp { tool: mcp_tool(node, report)?, input: "{}".into() },
        Meaning::Skill => Input::Skill(text),
        Meaning::Prompt => Input::Prompt(text),
        Meaning::Reply => Input::Say(text),
        Meaning::Thought => Input::Think(text),
        Meaning::Unclear { help } => {
            let message = "a bare string does not say enough for this rule";
            report.error_with_help(SCHEMA, &node.span, message, help);
            return None;
        }
    };
    Some(TestCase {
        input,
        output: None,
        exit: None,
        given: Given::default(),
        span: node.span.clone(),
    })
}

fn meaning(text: &str, target: &Target, when: &When) -> Meaning {
    let is_path = !tests_changed_text(when) && !text.contains(char::is_whitespace);
    match target {
        Target::Tool { categories, .. } => meaning_for_tool(categories, when, is_path),
        Target::File { access, .. } if is_path => meaning_for_file(access),
        Target::File { .. } => Meaning::Unclear { help: FILE_FORMS },
        Target::Mcp(_) => Meaning::McpTool,
        Target::Skill(_) => Meaning::Skill,
        Target::Assistant if tests_only_thinking(when) => Meaning::Thought,
        Target::Assistant => Meaning::Reply,
        Target::System => Meaning::Prompt,
        Target::Event(kinds) if kinds.contains(&Kind::PromptSubmitted) => Meaning::Prompt,
        Target::Event(kinds) if kinds.iter().any(|kind| kind.has_tool()) => Meaning::Command,
        Target::Event(_) => Meaning::Unclear { help: OTHER_FORMS },
    }
}

fn meaning_for_tool(categories: &[Category], when: &When, is_path: bool) -> Meaning {
    if tests_commands(when) || categories.contains(&Category::Shell) {
        return Meaning::Command;
    }
    match categories.first() {
        Some(Category::Any) | None if !tests_changed_text(when) => Meaning::Command,
        Some(Category::FileRead) if is_path => Meaning::ReadPath,
        Some(Category::FileWrite) if is_path => Meaning::WrittenPath,
        Some(Category::FileEdit) if is_path => Meaning::EditedPath,
        Some(Category::FileRead | Category::FileWrite | Category::FileEdit) => {
            Meaning::Unclear { help: FILE_FORMS }
        }
        _ => Meaning::Unclear { help: OTHER_FORMS },
    }
}

fn meaning_for_file(access: &[Access]) -> Meaning {
    if access.contains(&Access::Create) {
        Meaning::WrittenPath
    } else if access.contains(&Access::Modify) {
        Meaning::EditedPath
    } else if access.iter().any(|access| !access.is_write()) {
        Meaning::ReadPath
    } else {
        Meaning::Unclear { help: FILE_FORMS }
    }
}

fn tests_field(when: &When, wanted: &Field) -> bool {
    when.leaves().iter().any(|leaf| matches!(leaf, Condition::Field(field, _) if field == wanted))
}

fn tests_commands(when: &When) -> bool {
    let parses_shell = when.leaves().iter().any(|leaf| {
        matches!(leaf, Condition::Command(_) | Condition::Field(_, Test::ShellRegex(_)))
    });
    let fields = [Field::ShellScript, Field::ToolInputAt("command".into())];
    parses_shell || fields.iter().any(|field| tests_field(when, field))
}

fn tests_changed_text(when: &When) -> bool {
    let fields = [Field::FileAdded, Field::FileRemoved, Field::ToolAdded];
    fields.iter().any(|field| tests_field(when, field))
}

fn tests_only_thinking(when: &When) -> bool {
    tests_field(when, &Field::AssistantThinking) && !tests_field(when, &Field::AssistantText)
}
