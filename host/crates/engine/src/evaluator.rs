//! Evaluates a rule's `when`.

mod changed;
mod commands;
mod earlier;
mod facts;
mod one_command;
mod place;
mod result;
mod shared;
mod turn;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

pub(crate) use one_command::{Doubt, OneCommand};
use result::ConditionError;
pub(crate) use result::MatchResult;
pub(crate) use shared::SharedResults;
use shared::is_same_for_every_file;
use style_shell::NumberRange;
use style_text::excerpt;

use crate::pattern::ranges::{self, SearchStart};
use crate::randomness::secret_matches;
use crate::{
    AstPattern, Check, CheckResult, CheckRun, Condition, Entry, EventContext, Field,
    IncompleteCall, MatchError, Predicate, PredicateResult, PredicateRun, Target, Test,
    TouchedFile, normalize_path,
};

/// What a `command` condition lacks on a call of another tool.
const SHELL_COMMAND: &str = "a shell command";
/// What `earlier` and `changed` lack in a scan.
const NO_SESSION: &str = "a session";

/// Evaluates one rule's conditions, on one file at a time for a file rule.
pub(crate) struct Evaluator<'a, 'event> {
    pub cx: &'a EventContext<'event>,
    pub entry: &'a Entry,
    pub file: Option<&'a TouchedFile>,
    /// Set when a condition was false on a call that was not read in full.
    pub incomplete: RefCell<Option<IncompleteCall>>,
    pub check_output: RefCell<Option<String>>,
    pub predicate_message: RefCell<Option<String>>,
    /// What in the history or the repository decided, if someone will read it.
    pub history: RefCell<Vec<String>>,
    shared: Option<&'a SharedResults>,
    /// For an approval, the command that the conditions have to cover.
    one_command: Option<&'a OneCommand<'a>>,
    /// Whether a command with no known result is taken to have passed.
    assumes_proof: bool,
    /// Whether the question is only if the conditions could hold.
    is_hypothetical: bool,
    /// Whether the condition at hand is under an odd number of `not`s.
    is_negated: Cell<bool>,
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
            check_output: RefCell::new(None),
            predicate_message: RefCell::new(None),
            history: RefCell::default(),
            shared: None,
            one_command: None,
            assumes_proof: false,
            is_hypothetical: false,
            is_negated: Cell::new(false),
        }
    }

    pub(crate) fn conditions(&self) -> MatchResult {
        self.all(&self.entry.rule.when.conditions)
    }

    /// False if the conditions cannot hold, whatever was not read, whatever checks and plugins
    /// would say, and whichever file it is: any at all, or one in the directory that is `self.file`.
    pub(crate) fn conditions_could_hold(self) -> bool {
        Self { is_hypothetical: true, ..self }.conditions().is_possible()
    }

    pub(crate) fn holds(&self, condition: &Condition) -> bool {
        self.evaluate(condition) == MatchResult::True
    }

    fn true_if(&self, holds: bool, why_not: impl FnOnce() -> String) -> MatchResult {
        if holds { MatchResult::True } else { self.false_because(why_not) }
    }

    fn false_because(&self, why: impl FnOnce() -> String) -> MatchResult {
        MatchResult::False(self.cx.explanation(why))
    }

    /// Whatever the order of the conditions, the result is `Missing` if one lacks its data, else
    /// `False` if one is false, else `Error` if one failed. A check or a plugin runs only while all
    /// before it hold.
    fn all(&self, conditions: &[Condition]) -> MatchResult {
        let mut so_far = MatchResult::True;
        for condition in conditions {
            so_far = match so_far {
                MatchResult::True => self.evaluate(condition),
                MatchResult::Error(why) if !condition.runs_code() => {
                    self.evaluate(condition).and(|| MatchResult::Error(why))
                }
                MatchResult::False(why) => match self.missing_data(condition) {
                    Some(what) => MatchResult::Missing(what),
                    None => MatchResult::False(why),
                },
                MatchResult::Error(_) | MatchResult::Missing(_) => so_far,
            };
        }
        so_far
    }

    /// What the event would need for this condition to be true or false, if that is cheap to tell.
    fn missing_data(&self, condition: &Condition) -> Option<String> {
        match condition {
            Condition::Field(field, _) if self.lacks(field) => Some(field.to_string()),
            Condition::Command(_) | Condition::ReadOnly(_) if self.cx.call()?.script.is_none() => {
                Some(SHELL_COMMAND.into())
            }
            Condition::Not(inner) => self.missing_data(inner),
            Condition::All(parts) => parts.iter().find_map(|part| self.missing_data(part)),
            Condition::Any(parts) => {
                let mut last = None;
                for part in parts {
                    last = Some(self.missing_data(part)?);
                }
                last
            }
            Condition::Field(..)
            | Condition::Command(_)
            | Condition::Earlier(_)
            | Condition::Changed(_)
            | Condition::ReadOnly(_)
            | Condition::Predicate(_)
            | Condition::Check(_) => None,
        }
    }

    fn lacks(&self, field: &Field) -> bool {
        if field.is_of_turn() || (self.is_hypothetical && field.is_of_file()) {
            return false;
        }
        match (field, self.file) {
            // Not worth reading a file for.
            (Field::FileAdded | Field::FileIntroduced, Some(file)) if file.shows_added_text() => {
                false
            }
            (Field::FileRemoved, Some(file)) if file.is_only_deleted() => false,
            (Field::FileContent | Field::FileSize, Some(_)) => false,
            _ => matches!(field.value(self.cx, self.file), Ok(None)),
        }
    }

    fn evaluate(&self, condition: &Condition) -> MatchResult {
        match self.shared {
            Some(shared) if is_same_for_every_file(condition) => {
                self.evaluate_once(condition, shared)
            }
            _ => self.evaluate_anew(condition),
        }
    }

    fn evaluate_anew(&self, condition: &Condition) -> MatchResult {
        if self.is_hypothetical {
            self.evaluate_hypothetically(condition)
        } else {
            self.evaluate_as_is(condition)
        }
    }

    /// What could go either way counts as an error, which `not` leaves as it is.
    fn evaluate_hypothetically(&self, condition: &Condition) -> MatchResult {
        let either_way = MatchResult::Error(ConditionError::default());
        match (condition, self.file) {
            (Condition::Check(_) | Condition::Predicate(_), _) => either_way,
            // Every file of a directory gains the same: no text, or text that is unknown.
            (Condition::Field(Field::FileAdded, Test::Ast(_)), Some(directory)) => {
                match directory.added(self.cx.world.disk()) {
                    Some(_) => self.false_because(|| "file.added: nothing is added".into()),
                    None => MatchResult::Missing(Field::FileAdded.to_string()),
                }
            }
            (Condition::Field(Field::FileAdded, _), Some(_)) => self.evaluate_as_is(condition),
            (Condition::Field(field, _), _) if field.is_of_file() => either_way,
            _ => {
                let result = self.evaluate_as_is(condition);
                if self.incomplete.take().is_some() { either_way } else { result }
            }
        }
    }

    fn evaluate_as_is(&self, condition: &Condition) -> MatchResult {
        if let Some(result) = self.on_one_command(condition) {
            return result;
        }
        match condition {
            Condition::ReadOnly(secrets) => self.read_only(secrets),
            Condition::Field(field, Test::Ast(pattern)) => self.ast(field, pattern),
            Condition::Field(field, test) => self.field(field, test),
            Condition::Predicate(predicate) => self.predicate(predicate),
            Condition::Command(test) => self.command(test),
            Condition::Earlier(earlier) => self.earlier(earlier),
            Condition::Changed(changed) => self.changed(changed),
            Condition::Check(check) => self.check(check),
            Condition::All(parts) => self.all(parts),
            Condition::Any(parts) => MatchResult::any(parts.iter().map(|part| self.evaluate(part))),
            Condition::Not(inner) => self.not(inner),
        }
    }

    fn not(&self, inner: &Condition) -> MatchResult {
        let was_negated = self.is_negated.replace(!self.is_negated.get());
        let result = self.evaluate(inner);
        self.is_negated.set(was_negated);
        match result {
            MatchResult::True => self.false_because(|| format!("not: {inner} holds")),
            MatchResult::False(_) => MatchResult::True,
            MatchResult::Missing(_) | MatchResult::Error(_) => result,
        }
    }

    fn ast(&self, field: &Field, pattern: &AstPattern) -> MatchResult {
        self.note_unread_file(field);
        let found = match self.file {
            Some(file) => pattern.matches_in(file, field, 1, self.cx.world.disk()),
            None => Ok(None),
        };
        match found {
            Ok(Some(found)) => {
                self.true_if(!found.is_empty(), || format!("{field} {pattern}: no match"))
            }
            Ok(None) if *field == Field::FileAdded => {
                MatchResult::Missing("added code in a language that `ast` reads".into())
            }
            Ok(None) => MatchResult::Missing("code in a language that `ast` reads".into()),
            Err(error) => MatchResult::error(error),
        }
    }

    fn note_unread_file(&self, field: &Field) {
        let (Some(file), disk) = (self.file, self.cx.world.disk()) else { return };
        let why = match field {
            Field::FileRemoved if file.is_too_large(disk) => {
                "a file is too large to tell which lines it loses"
            }
            Field::FileContent if disk.is_too_large(&file.path) && file.content(disk).is_none() => {
                "a file is too large to read"
            }
            _ => return,
        };
        self.note_incomplete(IncompleteCall::limit(why));
    }

    fn field(&self, field: &Field, test: &Test) -> MatchResult {
        let values = match (field, self.file, &self.entry.rule.target) {
            (Field::FileShown, Some(file), Target::File { paths, .. }) => {
                Ok(Some(vec![self.cx.exposed_files().shown(file, paths, self.cx).into()]))
            }
            _ => field.values(self.cx, self.file),
        };
        self.note_unread_file(field);
        let values = match values {
            Ok(Some(values)) => values,
            Ok(None) => return MatchResult::Missing(field.to_string()),
            Err(error) => return MatchResult::error(error),
        };
        match self.any_value_passes(field, test, &values) {
            Ok(true) => MatchResult::True,
            Ok(false) if field.is_of_turn() && self.assumes_a_match_in_turn(field, test) => {
                MatchResult::True
            }
            Ok(false) => {
                self.note_unread_effects(field);
                self.false_because(|| {
                    format!("{field} {test}: saw {}", excerpt(&values.join("\n")))
                })
            }
            Err(error) => MatchResult::error(error),
        }
    }

    fn any_value_passes(
        &self,
        field: &Field,
        test: &Test,
        values: &[Cow<str>],
    ) -> Result<bool, MatchError> {
        for value in values {
            if self.passes_in_some_case(field, test, value)? {
                return Ok(true);
            }
        }
        // Every changed line ends in a line feed, which `TODO$` should not have to mention.
        if (field.is_changed_lines() || *field == Field::FileShown) && test.looks_at_the_end() {
            for value in values.iter().filter_map(|value| value.strip_suffix('\n')) {
                if self.passes_in_some_case(field, test, value)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A value that comes from a script may hold ranges, and so stand for several.
    fn passes_in_some_case(
        &self,
        field: &Field,
        test: &Test,
        value: &str,
    ) -> Result<bool, MatchError> {
        let is_from_script = field.is_of_turn()
            || field.is_of_script()
            || (*field == Field::FileAdded && self.cx.script().is_some());
        if !(is_from_script && NumberRange::is_in(value)) {
            return self.passes(test, value);
        }
        let start =
            if *field == Field::TurnFiles { SearchStart::AnyDirectory } else { SearchStart::Text };
        for case in ranges::cases(value, &Vec::from_iter(&test.patterns()?), start)? {
            if self.passes(test, &case)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn passes(&self, test: &Test, value: &str) -> Result<bool, MatchError> {
        Ok(match test {
            Test::Equals(text) => value == text,
            Test::Contains(text) => value.contains(text),
            Test::NotContains(text) => !value.contains(text),
            Test::StartsWith(text) => value.starts_with(text),
            Test::EndsWith(text) => value.ends_with(text),
            Test::Regex(pattern) => pattern.is_match(value)?,
            Test::SecretRegex(pattern) => !secret_matches(pattern, value)?.is_empty(),
            Test::ShellRegex(pattern) => self.runs_a_match(pattern, value)?,
            Test::Greater(limit) => value.trim().parse().is_ok_and(|number: f64| number > *limit),
            Test::Less(limit) => value.trim().parse().is_ok_and(|number: f64| number < *limit),
            Test::Ast(_) => return Err(MatchError::AstWithoutFile),
            Test::Glob(paths) => {
                let roots = self.cx.world.roots();
                let Some(root) = roots.project.first() else { return Ok(false) };
                paths.contains(&normalize_path(root, value), false, roots)
            }
        })
    }

    fn predicate(&self, predicate: &Predicate) -> MatchResult {
        let script = self.cx.script();
        let paths = script.as_ref().map(|script| self.cx.paths_in(script));
        let run = PredicateRun {
            paths: paths.as_ref(),
            predicate,
            package: &self.entry.package,
            file: self.file,
            commands: script.as_ref().map_or(&[], |script| &script.analysis.commands),
        };
        let PredicateResult { holds, message } = match self.cx.world.predicate(&run) {
            Ok(result) => result,
            Err(error) => return MatchResult::error(error),
        };
        let mut quoted = String::new();
        if let Some(message) = message {
            quoted = format!(": {}", excerpt(&message));
            self.predicate_message.replace(Some(message));
        }
        match holds {
            Some(holds) => self.true_if(holds, || format!("{predicate} does not hold{quoted}")),
            None => MatchResult::Missing(format!("what {predicate} needs{quoted}")),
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
            CheckResult::Broken(why) => MatchResult::Error(ConditionError {
                message: format!("{check}: {why}"),
                summary: format!("{} …: {why}", check.key()),
            }),
            CheckResult::Finished { succeeded, output } => {
                self.check_output.replace(Some(output));
                let ending = if succeeded { "succeeded" } else { "failed" };
                let holds = succeeded == check.holds_on_success;
                self.true_if(holds, || format!("{check}: it {ending}"))
            }
        }
    }

    fn note_history(&self, finding: impl FnOnce() -> String) {
        if self.cx.explains {
            self.history.borrow_mut().push(finding());
        }
    }

    fn note_incomplete(&self, reason: IncompleteCall) {
        reason.add_to(&mut self.incomplete.borrow_mut());
    }
}
