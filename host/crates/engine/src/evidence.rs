//! What a rule matched, so that someone can tell whether it was right to.

use serde::Serialize;
use style_text::{head, tail};

use crate::evaluator::Evaluator;
use crate::locate::match_offsets;
use crate::{Condition, Test};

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
    /// For a rule whose conditions all hold.
    pub(crate) fn of(evaluator: &Evaluator) -> Self {
        let conditions = &evaluator.entry.rule.when.conditions;
        Self {
            file: evaluator.file.map(|file| evaluator.cx.world.roots().display(&file.path)),
            matched: conditions.iter().find_map(|condition| quote(condition, evaluator)),
        }
    }
}

fn quote(condition: &Condition, evaluator: &Evaluator) -> Option<String> {
    let cx = evaluator.cx;
    match condition {
        Condition::Command(test) => {
            let script =
                cx.script().filter(|script| cx.explains || script.analysis.commands.len() > 1)?;
            let mut commands = script.analysis.commands.iter();
            let paths = cx.paths_in(&script);
            let matching = commands.find(|command| test.matches(command, &paths) == Ok(true))?;
            line_around(&matching.render(), 0)
        }
        Condition::Field(_, Test::Ast(pattern)) => {
            let file = evaluator.file?;
            file.written_texts(cx.world.disk()).iter().find_map(|written| {
                let found = pattern.search(&file.path, written, 1).ok()?;
                line_around(&written.text, found.first()?.start)
            })
        }
        Condition::Field(field, _) if field.is_label() => None,
        Condition::Field(field, test) => {
            let values = field.values(cx, evaluator.file).ok()??;
            values.iter().find_map(|value| quote_value(value, test, evaluator))
        }
        // A check or a plugin is not run a second time.
        Condition::Any(parts) | Condition::All(parts) => parts
            .iter()
            .filter(|part| !part.runs_code() && evaluator.holds(part))
            .find_map(|part| quote(part, evaluator)),
        Condition::Predicate(_) => line_around(evaluator.predicate_message.borrow().as_ref()?, 0),
        Condition::Earlier(_)
        | Condition::Changed(_)
        | Condition::ReadOnly(_)
        | Condition::Check(_)
        | Condition::Not(_) => None,
    }
}

fn quote_value(value: &str, test: &Test, evaluator: &Evaluator) -> Option<String> {
    match test {
        Test::NotContains(_) => None,
        Test::ShellRegex(pattern) => {
            let script = evaluator.cx.analyze(value);
            let line = script.lines().iter().find(|line| pattern.matches_some(line) == Ok(true))?;
            line_around(line, 0)
        }
        Test::Equals(_)
        | Test::Contains(_)
        | Test::StartsWith(_)
        | Test::EndsWith(_)
        | Test::Regex(_)
        | Test::SecretRegex(_)
        | Test::Glob(_)
        | Test::Greater(_)
        | Test::Less(_)
        | Test::Ast(_) => match match_offsets(test, value).into_iter().min() {
            Some(first) => line_around(value, first),
            None if evaluator.passes(test, value) == Ok(true) => line_around(value, 0),
            None => None,
        },
    }
}

/// The part of the line at this offset that is near it.
fn line_around(text: &str, offset: usize) -> Option<String> {
    let (before, after) = text.split_at_checked(offset)?;
    let before = before.rsplit('\n').next()?.trim_start();
    let after = after.lines().next()?;
    let (start, end) = (tail(before, CHARS_BEFORE), head(after, CHARS_AFTER));
    let line =
        [mark_if_cut(start, before), start, end.trim_end(), mark_if_cut(end, after)].concat();
    (!line.is_empty()).then_some(line)
}

fn mark_if_cut(part: &str, whole: &str) -> &'static str {
    if part.len() < whole.len() { "…" } else { "" }
}
