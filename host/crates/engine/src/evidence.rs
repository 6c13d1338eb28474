//! What a rule matched, so that someone can judge whether it was right to.

use serde::Serialize;
use style_text::{head, tail};

use super::judge::{Evaluator, MatchResult};
use super::locate::starts;
use super::{Condition, Field, Test};

const CHARS_BEFORE: usize = 30;
const CHARS_AFTER: usize = 170;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Evidence {
    /// For a file rule, the first file that met it.
    pub file: Option<String>,
    /// The command that matched among several, or the line around a match.
    pub matched: Option<String>,
}

impl Evidence {
    /// For conditions that all hold.
    pub(super) fn of(conditions: &[Condition], judge: &Evaluator) -> Self {
        Self {
            file: judge.file.map(|file| judge.cx.world.roots().display(&file.path)),
            matched: conditions.iter().find_map(|condition| quote(condition, judge)),
        }
    }
}

fn quote(condition: &Condition, judge: &Evaluator) -> Option<String> {
    let cx = judge.cx;
    match condition {
        Condition::Command(test) => {
            let script = cx.script().filter(|script| script.analysis.commands.len() > 1)?;
            let mut commands = script.analysis.commands.iter();
            around(&commands.find(|command| test.matches(command) == Ok(true))?.render(), 0)
        }
        Condition::Field(_, Test::Ast(pattern)) => {
            let file = judge.file?;
            file.drafts(cx.world.disk()).iter().find_map(|draft| {
                around(&draft.text, *pattern.search(&file.path, draft, 1).ok()?.first()?)
            })
        }
        Condition::Field(field, test) if is_quotable(field) => {
            let values = cx.values(field, judge.file).ok()??;
            values.iter().find_map(|value| in_value(value, test, judge))
        }
        Condition::Any(parts) | Condition::All(parts) => {
            // A check or a plugin is not run a second time.
            let holds = |part: &&Condition| {
                !part.runs_code() && judge.every(std::slice::from_ref(part)) == MatchResult::True
            };
            parts.iter().filter(holds).find_map(|part| quote(part, judge))
        }
        Condition::Predicate(_) => around(judge.predicate_message.borrow().as_ref()?, 0),
        _ => None,
    }
}

/// The other fields only say which call or file this is.
fn is_quotable(field: &Field) -> bool {
    use Field::*;
    !matches!(
        field,
        Cwd | ToolName | ToolCanonical | McpServer | McpTool | SkillName | FilePath | FileInProject
    )
}

fn in_value(value: &str, test: &Test, judge: &Evaluator) -> Option<String> {
    match test {
        Test::NotContains(_) => None,
        Test::ShellRegex(pattern) => {
            let script = judge.cx.read_script(value);
            around(script.lines().iter().find(|line| pattern.matches_some(line) == Ok(true))?, 0)
        }
        _ => {
            let whole = || (judge.passes(test, value) == Ok(true)).then_some(0);
            around(value, starts(test, value).into_iter().min().or_else(whole)?)
        }
    }
}

/// The part of the line at this offset that is near it.
fn around(text: &str, at: usize) -> Option<String> {
    let (before, after) = text.split_at_checked(at)?;
    let (before, after) = (before.rsplit('\n').next()?.trim_start(), after.lines().next()?);
    let (start, end) = (tail(before, CHARS_BEFORE), head(after, CHARS_AFTER));
    let mark = |part: &str, whole: &str| if part.len() < whole.len() { "…" } else { "" };
    let line = [mark(start, before), start, end.trim_end(), mark(end, after)].concat();
    (!line.is_empty()).then_some(line)
}
