use super::{check, listed, words};
use crate::{Invocation, analyze};

/// A row is `COMMAND WORDS [+ VALUE FLAGS] ? FLAG @ SCRIPT`.
fn invocation(row: &str) -> Option<(Invocation, &str)> {
    let (query, script) = row.split_once(" @ ")?;
    let (name, flag) = query.split_once(" ? ")?;
    let (name, extra) = name.split_once(" + ").unwrap_or((name, ""));
    let commands = analyze(script).commands;
    let mut calls =
        commands.iter().filter_map(|command| command.invocation(&words(name), &words(extra)));
    Some((calls.next()?, flag))
}

/// The answer is whether the flag is given, its values in brackets, and the operands.
#[test]
fn flags_values_and_operands() {
    check(include_str!("options.txt"), |row| {
        let Some((call, flag)) = invocation(row) else {
            return "other".into();
        };
        let values = listed(call.values(flag).map(|word| word.text().into()));
        let operands = listed(call.operands().iter().map(|word| word.text().into()));
        let hidden = if call.has_hidden_operands() { " …" } else { "" };
        format!("{} [{values}] {operands}{hidden}", call.has_flag(flag))
    });
}
