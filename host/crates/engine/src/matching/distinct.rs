//! For `repeat: match`: each text that a rule has matched.

use std::collections::BTreeSet;

use crate::evaluator::Evaluator;
use crate::locate::match_ranges;
use crate::{Condition, Test};

/// For a rule whose conditions all hold. Empty if they match no text in particular.
pub(super) fn matched_texts(evaluator: &Evaluator) -> BTreeSet<String> {
    let conditions = evaluator.entry.rule.when.conditions.iter();
    conditions.flat_map(|condition| texts_of(condition, evaluator).unwrap_or_default()).collect()
}

fn texts_of(condition: &Condition, evaluator: &Evaluator) -> Option<Vec<String>> {
    let cx = evaluator.cx;
    Some(match condition {
        Condition::Command(test) => {
            let script = cx.script()?;
            let (paths, commands) = (cx.paths_in(&script), script.analysis.commands.iter());
            let matching = commands.filter(|command| test.matches(command, &paths) == Ok(true));
            matching.map(|command| command.render()).collect()
        }
        Condition::Field(field, Test::Ast(pattern)) => {
            let found = pattern.matches_in(evaluator.file?, field, usize::MAX, cx.world.disk());
            found.ok()??.into_iter().map(String::from).collect()
        }
        Condition::Field(field, _) if field.is_label() => return None,
        Condition::Field(field, test) => {
            let values = field.values(cx, evaluator.file).ok()??;
            values.iter().flat_map(|value| texts_in(value, test, evaluator)).collect()
        }
        // A check or a plugin is not run a second time.
        Condition::Any(parts) | Condition::All(parts) => {
            let holding = parts.iter().filter(|part| !part.runs_code() && evaluator.holds(part));
            holding.flat_map(|part| texts_of(part, evaluator).unwrap_or_default()).collect()
        }
        Condition::Changed(_) => evaluator.all_changed_files().lines().map(String::from).collect(),
        Condition::Predicate(_) => Vec::from_iter(evaluator.predicate_message.borrow().clone()),
        Condition::ReadOnly(_)
        | Condition::Earlier(_)
        | Condition::Check(_)
        | Condition::Not(_) => return None,
    })
}

fn texts_in(value: &str, test: &Test, evaluator: &Evaluator) -> Vec<String> {
    if let Test::ShellRegex(pattern) = test {
        let script = evaluator.cx.analyze(value);
        let lines = script.lines().iter().filter(|line| pattern.matches_some(line) == Ok(true));
        return lines.cloned().collect();
    }
    let found = match_ranges(test, value).into_iter().filter_map(|range| value.get(range));
    found.map(|text| text.trim().into()).collect()
}
