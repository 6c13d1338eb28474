//! Evaluates conditions.

mod commands;
mod doubt;
mod truth;
mod turn;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

pub(crate) use doubt::IncompleteCall;
use style_shell::NumberRange;
use style_text::excerpt;
pub(super) use truth::MatchResult;

use super::paths::normalize_path;
use super::pattern::ranges;
use super::pattern::ranges::Start;
use super::touch::TouchedFile;
use super::{
    Check, CheckResult, CheckRun, Condition, Entry, EventContext, Field, Predicate,
    PredicateResult, PredicateRun, Test,
};

const SHELL_COMMAND: &str = "a shell command";

/// Evaluates one rule's conditions, on one file at a time for a file rule.
pub(super) struct Evaluator<'a, 'event> {
    pub cx: &'a EventContext<'event>,
    entry: &'a Entry,
    pub file: Option<&'a TouchedFile>,
    /// Set when a condition failed on a call that was not read in full.
    pub incomplete: RefCell<Option<IncompleteCall>>,
    /// Whether the question is only if the conditions could hold.
    supposes: bool,
    /// Whether the condition at hand is under an odd number of `not`s.
    is_negated: Cell<bool>,
    pub check_output: RefCell<Option<String>>,
    pub predicate_message: RefCell<Option<String>>,
}

impl<'a, 'event> Evaluator<'a, 'event> {
    pub(crate) fn new(
        cx: &'a EventContext<'event>,
        entry: &'a Entry,
        file: Option<&'a TouchedFile>,
    ) -> Self {
        Self {
            cx,
            entry,
            file,
            incomplete: RefCell::new(None),
            supposes: false,
            is_negated: Cell::new(false),
            check_output: RefCell::new(None),
            predicate_message: RefCell::new(None),
        }
    }

    /// False or missing if the conditions cannot hold, whatever was not read, whatever checks and
    /// plugins would say, and whichever file it is: any at all, or one in this judge's directory.
    pub(crate) fn suppose(self) -> MatchResult {
        let judge = Self { supposes: true, ..self };
        judge.every(&judge.entry.rule.when.conditions)
    }

    pub(crate) fn holds(&self, holds: bool, why_not: impl FnOnce() -> String) -> MatchResult {
        match holds {
            true => MatchResult::True,
            false if self.cx.explains => MatchResult::False(why_not()),
            false => MatchResult::False(String::new()),
        }
    }

    /// Whatever their order: missing data outweighs a false condition, which outweighs a failure.
    /// A check or a plugin runs only while all before it hold.
    pub(crate) fn every(&self, conditions: &[Condition]) -> MatchResult {
        let mut so_far = MatchResult::True;
        for condition in conditions {
            so_far = match so_far {
                MatchResult::True => self.evaluate(condition),
                MatchResult::Error(why) if !condition.runs_code() => {
                    self.evaluate(condition).and(|| MatchResult::Error(why))
                }
                MatchResult::False(why) => {
                    self.lacks(condition).map_or(MatchResult::False(why), MatchResult::Missing)
                }
                settled => settled,
            };
        }
        so_far
    }

    /// What the event would need for this condition to be true or false, if that is cheap to tell.
    fn lacks(&self, condition: &Condition) -> Option<String> {
        match condition {
            Condition::Field(field, _) if self.supposes && field.is_of_file() => None,
            // Not worth reading a file for.
            Condition::Field(Field::FileAdded, _)
                if self.file.is_some_and(TouchedFile::shows_added_text) =>
            {
                None
            }
            Condition::Field(Field::FileRemoved, _)
                if self.file.is_some_and(TouchedFile::is_only_deleted) =>
            {
                None
            }
            Condition::Field(field, _) if !field.is_of_turn() => {
                matches!(self.cx.value(field, self.file), Ok(None)).then(|| field.to_string())
            }
            Condition::Command(_) => {
                self.cx.event.tool.as_ref()?.script.is_none().then(|| SHELL_COMMAND.into())
            }
            Condition::Not(inner) => self.lacks(inner),
            Condition::All(parts) => parts.iter().find_map(|part| self.lacks(part)),
            Condition::Any(parts) => {
                parts.iter().map(|part| self.lacks(part)).collect::<Option<Vec<_>>>()?.pop()
            }
            _ => None,
        }
    }

    fn evaluate(&self, condition: &Condition) -> MatchResult {
        if !self.supposes {
            return self.decide(condition);
        }
        let open = MatchResult::Error(String::new());
        match (condition, self.file) {
            (Condition::Check(_) | Condition::Predicate(_), _) => open,
            // Every file of a directory gains the same: no text, or text that is unknown.
            (Condition::Field(Field::FileAdded, Test::Ast(_)), Some(directory)) => {
                match directory.added(self.cx.world.disk()) {
                    Some(_) => self.holds(false, || "file.added: nothing is added".into()),
                    None => MatchResult::Missing(Field::FileAdded.to_string()),
                }
            }
            (Condition::Field(Field::FileAdded, _), Some(_)) => self.decide(condition),
            (Condition::Field(field, _), _) if field.is_of_file() => open,
            _ => {
                let truth = self.decide(condition);
                if self.incomplete.take().is_some() { open } else { truth }
            }
        }
    }

    fn decide(&self, condition: &Condition) -> MatchResult {
        match condition {
            Condition::Field(_, test @ Test::Ast(pattern)) => {
                let disk = self.cx.world.disk();
                match self.file.map_or(Ok(None), |file| pattern.is_added_to(file, disk)) {
                    Ok(Some(found)) => self.holds(found, || format!("file.added {test}: no match")),
                    Ok(None) => {
                        MatchResult::Missing("added code in a language that `ast` reads".into())
                    }
                    Err(why) => MatchResult::Error(why.to_string()),
                }
            }
            Condition::Field(field, test) => self.field(field, test),
            Condition::Predicate(predicate) => self.predicate(predicate),
            Condition::Command(test) => self.command(test),
            Condition::Check(check) => self.check(check),
            Condition::All(parts) => self.every(parts),
            Condition::Any(parts) => MatchResult::any(parts.iter().map(|part| self.evaluate(part))),
            Condition::Not(inner) => {
                let outer = self.is_negated.replace(!self.is_negated.get());
                let truth = self.evaluate(inner);
                self.is_negated.set(outer);
                match truth {
                    MatchResult::True => self.holds(false, || format!("not: {inner} holds")),
                    MatchResult::False(_) => MatchResult::True,
                    doubtful => doubtful,
                }
            }
        }
    }

    fn field(&self, field: &Field, test: &Test) -> MatchResult {
        let values = self.cx.values(field, self.file);
        if *field == Field::FileRemoved
            && self.file.is_some_and(|file| file.is_too_large(self.cx.world.disk()))
        {
            self.doubt(IncompleteCall::of_large_file());
        }
        let values = match values {
            Ok(Some(values)) => values,
            Ok(None) => return MatchResult::Missing(field.to_string()),
            Err(why) => return MatchResult::Error(why.to_string()),
        };
        // Every changed line ends in a line feed, which `TODO$` should not have to mention.
        let has_end =
            matches!(field, Field::FileAdded | Field::FileRemoved) && test.looks_at_the_end();
        let unended =
            values.iter().filter(|_| has_end).filter_map(|value| value.strip_suffix('\n'));
        for value in values.iter().map(|value| &**value).chain(unended) {
            match self.passes_in_some_case(field, test, value) {
                Ok(true) => return MatchResult::True,
                Ok(false) => {}
                Err(why) => return MatchResult::Error(why.to_string()),
            }
        }
        if field.is_of_turn() && self.assumes_a_match_in_turn(field, test) {
            return MatchResult::True;
        }
        self.holds(false, || format!("{field} {test}: saw {}", excerpt(&values.join("\n"))))
    }

    /// A value that comes from a script may hold ranges.
    fn passes_in_some_case(
        &self,
        field: &Field,
        test: &Test,
        value: &str,
    ) -> Result<bool, crate::MatchError> {
        let is_from_script =
            field.is_of_turn() || (*field == Field::FileAdded && self.cx.script().is_some());
        let cases = if is_from_script && NumberRange::is_in(value) {
            let start = if *field == Field::TurnFiles { Start::AnyDirectory } else { Start::Text };
            ranges::cases(value, &Vec::from_iter(&test.patterns()?), start)?
        } else {
            vec![Cow::from(value)]
        };
        for case in cases {
            if self.passes(test, &case)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn passes(&self, test: &Test, value: &str) -> Result<bool, crate::MatchError> {
        Ok(match test {
            Test::Equals(text) => value == text,
            Test::Contains(text) => value.contains(text),
            Test::NotContains(text) => !value.contains(text),
            Test::StartsWith(text) => value.starts_with(text),
            Test::EndsWith(text) => value.ends_with(text),
            Test::Regex(pattern) => pattern.is_match(value)?,
            Test::ShellRegex(pattern) => self.runs_a_match(pattern, value)?,
            Test::Ast(_) => return Err(crate::MatchError::AstWithoutFile),
            Test::Glob(paths) => {
                let roots = self.cx.world.roots();
                (roots.project.first())
                    .is_some_and(|root| paths.contains(&normalize_path(root, value), false, roots))
            }
        })
    }

    fn predicate(&self, predicate: &Predicate) -> MatchResult {
        let script = self.cx.script();
        let run = PredicateRun {
            predicate,
            package: &self.entry.package,
            file: self.file,
            commands: script.as_ref().map_or(&[], |script| &script.analysis.commands),
        };
        let PredicateResult { holds, message } = match self.cx.world.predicate(&run) {
            Ok(opinion) => opinion,
            Err(why) => return MatchResult::Error(why.to_string()),
        };
        let said = message.as_ref().map_or(String::new(), |text| format!(": {}", excerpt(text)));
        if message.is_some() {
            self.predicate_message.replace(message);
        }
        match holds {
            Some(holds) => self.holds(holds, || format!("{predicate} does not hold{said}")),
            None => MatchResult::Missing(format!("what {predicate} needs{said}")),
        }
    }

    fn check(&self, check: &Check) -> MatchResult {
        let run = CheckRun {
            check,
            package: &self.entry.package,
            file: self.file.map(|file| file.path.as_path()),
        };
        match self.cx.world.check(&run) {
            CheckResult::Skipped => {
                MatchResult::Missing(format!("the result of {check}; add --run-checks"))
            }
            CheckResult::Broken(why) => MatchResult::Error(format!("{check}: {why}")),
            CheckResult::Finished { succeeded, output } => {
                self.check_output.replace(Some(output));
                let ending = if succeeded { "succeeded" } else { "failed" };
                self.holds(succeeded == check.holds_on_success, || format!("{check}: it {ending}"))
            }
        }
    }

    fn doubt(&self, doubt: IncompleteCall) {
        doubt.add_to(&mut self.incomplete.borrow_mut());
    }
}
