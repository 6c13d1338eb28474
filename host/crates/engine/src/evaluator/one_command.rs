//! An `allow` rule on a shell call. Its conditions are about one command at a time, and have to
//! name whatever makes that command other than it looks.

use std::cell::Cell;

use style_shell::{Command, PlainCommand, PlainScript, Word};
use style_text::excerpt;

use super::{Evaluator, MatchResult};
use crate::read_only::{ReadOnly, may_expand_to_an_option};
use crate::{Condition, EventContext, Field, Pattern, Test};

pub(crate) struct OneCommand<'a> {
    script: &'a PlainScript,
    pub plain: &'a PlainCommand,
    /// The same command in the ordinary reading.
    pub forms: Vec<&'a Command>,
    pub doubts: Vec<Doubt>,
    /// Whether a condition that holds has named each of them.
    has_named_doubts: Cell<bool>,
}

/// Something that only a rule which names it can cover.
pub(crate) enum Doubt {
    UnknownWord(String),
    Variable(String),
    Path(String),
}

impl<'a> OneCommand<'a> {
    pub(crate) fn new(
        script: &'a PlainScript,
        plain: &'a PlainCommand,
        forms: Vec<&'a Command>,
        cx: &EventContext,
    ) -> Self {
        let mut doubts = Vec::new();
        for word in &plain.words {
            doubts.extend(word.unknown_parts().map(|part| Doubt::UnknownWord(part.into())));
            if may_expand_to_an_option(word, plain, cx) {
                doubts.push(Doubt::UnknownWord(word.text().into()));
            }
        }
        doubts
            .extend(script.variables.iter().chain(&plain.variables).cloned().map(Doubt::Variable));
        // The ordinary reading takes `cargo.exe` and `./cargo` for `cargo`.
        if let Some(program) = plain.words.first()
            && (program.is_glob()
                || forms.iter().any(|form| form.program() != program.text())
                || program.text().contains('/'))
        {
            doubts.push(Doubt::Path(program.text().into()));
        }
        Self { script, plain, forms, doubts, has_named_doubts: Cell::new(false) }
    }

    pub(crate) fn line(&self) -> String {
        match self.forms.first() {
            Some(form) => form.render(),
            None => Vec::from_iter(self.plain.words.iter().map(Word::text)).join(" "),
        }
    }
}

impl Doubt {
    /// Whether the regex spells it out, rather than match it by chance.
    pub(crate) fn is_spelled_in(&self, pattern: &Pattern) -> bool {
        self.is_in(&pattern.source().replace('\\', ""))
    }

    fn is_in(&self, text: &str) -> bool {
        match self {
            Self::UnknownWord(source) | Self::Path(source) => {
                !source.is_empty() && text.contains(source)
            }
            Self::Variable(_) => false,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::UnknownWord(source) => format!("the unknown word {}", excerpt(source)),
            Self::Variable(name) => format!("the variable {}", excerpt(name)),
            Self::Path(path) => format!("the path {}", excerpt(path)),
        }
    }
}

impl<'a> Evaluator<'a, '_> {
    pub(crate) fn covers(self, command: &'a OneCommand<'a>) -> MatchResult {
        let evaluator = Self { one_command: Some(command), ..self };
        command.has_named_doubts.set(false);
        let result = evaluator.conditions();
        match command.doubts.first() {
            _ if evaluator.incomplete.take().is_some() => {
                evaluator.false_because(|| "the call was not read in full".into())
            }
            Some(doubt) if result.is_possible() && !command.has_named_doubts.get() => {
                evaluator.false_because(|| format!("the rule does not name {}", doubt.describe()))
            }
            _ => result,
        }
    }

    /// `None` for a condition that keeps its usual meaning, as every one does under `not`.
    pub(super) fn on_one_command(&self, condition: &Condition) -> Option<MatchResult> {
        let command = self.one_command.filter(|_| !self.is_negated.get())?;
        let (holds, names_doubts) = match condition {
            Condition::Command(test) => {
                let script = self.cx.script()?;
                let paths = self.cx.paths_in(&script);
                let covers = command.forms.iter().all(|form| test.covers(form, &paths) == Ok(true));
                (
                    covers && !command.forms.is_empty(),
                    command.doubts.iter().all(|doubt| test.names(doubt)),
                )
            }
            Condition::ReadOnly(secrets) => {
                match ReadOnly::new(secrets, self.cx).check(command.script, command.plain) {
                    Ok(()) => (true, true),
                    Err(why) => return Some(self.false_because(|| format!("read_only: {why}"))),
                }
            }
            Condition::Field(field, test) if self.is_the_script(field) => {
                self.test_line(test, command)?
            }
            _ => return None,
        };
        command.has_named_doubts.set(command.has_named_doubts.get() || (holds && names_doubts));
        Some(self.true_if(holds, || format!("{condition}: saw {}", excerpt(&command.line()))))
    }

    fn is_the_script(&self, field: &Field) -> bool {
        let value = field.value(self.cx, None).ok().flatten();
        *field == Field::ToolInput
            || self
                .cx
                .raw_script()
                .is_some_and(|script| value.is_some_and(|value| value == script.text))
    }

    /// Whether the test holds, and whether it names the command's doubts.
    fn test_line(&self, test: &Test, command: &OneCommand) -> Option<(bool, bool)> {
        let line = command.line();
        Some(match test {
            Test::Equals(text) if *text == self.cx.raw_script()?.text => (true, true),
            Test::NotContains(_) => return None,
            Test::Regex(pattern) | Test::ShellRegex(pattern) => (
                pattern.matches_every(&line) == Ok(true),
                command.doubts.iter().all(|doubt| doubt.is_spelled_in(pattern)),
            ),
            Test::Equals(text)
            | Test::Contains(text)
            | Test::StartsWith(text)
            | Test::EndsWith(text) => (
                self.passes(test, &line) == Ok(true),
                command.doubts.iter().all(|doubt| doubt.is_in(text)),
            ),
            Test::SecretRegex(_)
            | Test::Glob(_)
            | Test::Ast(_)
            | Test::Greater(_)
            | Test::Less(_) => (false, false),
        })
    }
}
