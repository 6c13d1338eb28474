//! A case that is only a string: the natural input of the rule's target.

use style_engine::{Access, Category, Condition, Field, Kind, Target, Test, When};

use super::{Given, Input, TestCase, mcp_tool};
use crate::report::{Report, SCHEMA};
use crate::target::RuleContext;
use crate::yaml::Node;

const FILE_FORMS: &str =
    "write {write: PATH, text: …}, {edit: PATH, old: …, text: …}, {read: PATH} or {shell: COMMAND}";
const OTHER_FORMS: &str =
    "write a mapping, such as {shell: COMMAND}, {stop: true} or {payload: …, harness: …}";

pub(super) fn read(
    node: &Node,
    seat: Option<&RuleContext>,
    when: &When,
    report: &mut Report,
) -> Option<TestCase> {
    let text = report.name(node)?;
    let input = match seat?.target {
        Target::Mcp(_) => Ok(Input::Mcp { tool: mcp_tool(node, report)?, input: "{}".into() }),
        target => natural(text.into(), target, when),
    };
    let unclear = |help| {
        let message = "a bare string does not say enough for this rule";
        report.error_with_help(SCHEMA, &node.span, message, help);
    };
    let input = input.map_err(unclear).ok()?;
    Some(TestCase { input, output: None, given: Given::default(), span: node.span.clone() })
}

/// An error says what to write instead. A wrong guess would let a quiet case pass for nothing.
fn natural(text: String, target: &Target, when: &When) -> Result<Input, &'static str> {
    let leaves = when.leaves();
    let tests = |wanted: &Field| {
        leaves.iter().any(|leaf| matches!(leaf, Condition::Field(field, _) if field == wanted))
    };
    let is_about_commands = tests(&Field::ToolInputAt("command".into()))
        || (leaves.iter()).any(|leaf| {
            matches!(leaf, Condition::Command(_) | Condition::Field(_, Test::ShellRegex(_)))
        });
    let is_about_text = [Field::FileAdded, Field::FileRemoved, Field::ToolAdded].iter().any(tests);
    let is_path = !is_about_text && !text.contains(char::is_whitespace);
    let write = |path| Input::Write { path, text: "x\n".into() };
    let edit = |path| Input::Edit { path, text: "x\n".into(), old: None };
    match target {
        Target::Tool { categories, .. } => match categories.first() {
            _ if is_about_commands || categories.contains(&Category::Shell) => {
                Ok(Input::Shell(text))
            }
            Some(Category::Any) | None if !is_about_text => Ok(Input::Shell(text)),
            Some(Category::FileRead) if is_path => Ok(Input::Read(text)),
            Some(Category::FileWrite) if is_path => Ok(write(text)),
            Some(Category::FileEdit) if is_path => Ok(edit(text)),
            Some(Category::FileRead | Category::FileWrite | Category::FileEdit) => Err(FILE_FORMS),
            _ => Err(OTHER_FORMS),
        },
        Target::File { access, .. } if is_path && access.contains(&Access::Create) => {
            Ok(write(text))
        }
        Target::File { access, .. } if is_path && access.contains(&Access::Modify) => {
            Ok(edit(text))
        }
        Target::File { access, .. } if is_path && access.contains(&Access::Read) => {
            Ok(Input::Read(text))
        }
        Target::File { .. } => Err(FILE_FORMS),
        Target::Skill(_) => Ok(Input::Skill(text)),
        Target::Assistant if tests(&Field::AssistantThinking) && !tests(&Field::AssistantText) => {
            Ok(Input::Think(text))
        }
        Target::Assistant => Ok(Input::Say(text)),
        Target::System => Ok(Input::Prompt(text)),
        Target::Event(kinds) if kinds.contains(&Kind::PromptSubmitted) => Ok(Input::Prompt(text)),
        Target::Event(kinds) if kinds.iter().any(|kind| kind.has_tool()) => Ok(Input::Shell(text)),
        Target::Event(_) | Target::Mcp(_) => Err(OTHER_FORMS),
    }
}
