//! Evaluates conditions, in a logic where a value can also be missing.

use std::cell::{OnceCell, RefCell};

use super::paths::fold;
use super::touch::Touch;
use super::{
    Check, CheckResult, CheckRun, CommandTest, Condition, Entry, Field, Opinion, Predicate,
    PredicateRun, Subject, Test,
};
use crate::shell::Uncertainty;
use crate::text::excerpt;

const SHELL_COMMAND: &str = "a shell command";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Truth {
    True,
    /// With the reason, when someone is there to read it.
    False(String),
    /// With the name of what the event lacks.
    Missing(String),
    Error(String),
}

impl Truth {
    /// The first of the two that is not true.
    pub fn and(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::True { next() } else { self }
    }

    /// True if one is; otherwise the most doubtful.
    pub fn any(truths: impl Iterator<Item = Self>) -> Self {
        let doubt = |truth: &Self| match truth {
            Self::Error(_) => 2,
            Self::Missing(_) => 1,
            _ => 0,
        };
        let mut result = None;
        for truth in truths {
            result = Some(match (result, truth) {
                (_, Self::True) => return Self::True,
                (Some(Self::False(first)), Self::False(next)) if !next.is_empty() => {
                    Self::False(both_reasons(&first, &next))
                }
                (Some(earlier), truth) if doubt(&earlier) >= doubt(&truth) => earlier,
                (_, truth) => truth,
            });
        }
        result.unwrap_or(Self::False(String::new()))
    }
}

/// Names the value that was seen only once, if it is the same.
fn both_reasons(first: &str, next: &str) -> String {
    match (first.rsplit_once(": saw "), next.rsplit_once(": saw ")) {
        (Some((tested, seen)), Some((also, same))) if seen == same && tested.ends_with(also) => {
            first.into()
        }
        (Some((tested, seen)), Some((_, same))) if seen == same => format!("{tested}, or {next}"),
        _ => format!("{first}; {next}"),
    }
}

/// Why part of a call could not be looked at.
#[derive(Debug, Clone)]
pub struct Doubt {
    pub why: String,
    /// The shell rejects bad syntax itself, but it runs what is merely beyond our limits.
    pub is_limit: bool,
}

impl Doubt {
    /// The first doubt stands, unless this one is a limit, which the user must be told of.
    pub fn add_to(self, known: &mut Option<Self>) {
        if known.as_ref().is_none_or(|known| self.is_limit && !known.is_limit) {
            *known = Some(self);
        }
    }
}

impl From<Uncertainty> for Doubt {
    fn from(uncertainty: Uncertainty) -> Self {
        Self {
            why: uncertainty.to_string(),
            is_limit: matches!(uncertainty, Uncertainty::TooDeep | Uncertainty::TooLarge),
        }
    }
}

/// Evaluates one rule's conditions, on one file at a time for a file rule.
pub(super) struct Judge<'a, 'event> {
    pub subject: &'a Subject<'event>,
    pub package: &'a str,
    pub file: Option<&'a Touch>,
    /// Set when a condition failed on a script that was not read in full.
    pub uncertain: &'a OnceCell<Doubt>,
    pub check_output: RefCell<Option<String>>,
    pub predicate_message: RefCell<Option<String>>,
}

impl<'a, 'event> Judge<'a, 'event> {
    pub fn new(
        subject: &'a Subject<'event>,
        entry: &'a Entry,
        file: Option<&'a Touch>,
        uncertain: &'a OnceCell<Doubt>,
    ) -> Self {
        Self {
            subject,
            package: &entry.package,
            file,
            uncertain,
            check_output: RefCell::new(None),
            predicate_message: RefCell::new(None),
        }
    }

    pub fn holds(&self, holds: bool, why_not: impl FnOnce() -> String) -> Truth {
        match holds {
            true => Truth::True,
            false if self.subject.explains => Truth::False(why_not()),
            false => Truth::False(String::new()),
        }
    }

    /// Whatever their order: missing data outweighs a false condition, which outweighs a failure.
    /// A check or a plugin runs only while all before it hold.
    pub fn every(&self, conditions: &[Condition]) -> Truth {
        let mut so_far = Truth::True;
        for condition in conditions {
            so_far = match so_far {
                Truth::True => self.evaluate(condition),
                Truth::Error(why) if !condition.runs_code() => {
                    self.evaluate(condition).and(|| Truth::Error(why))
                }
                Truth::False(why) => {
                    self.lacks(condition).map_or(Truth::False(why), Truth::Missing)
                }
                settled => settled,
            };
        }
        so_far
    }

    /// What the event would need for this condition to be true or false, if that is cheap to tell.
    fn lacks(&self, condition: &Condition) -> Option<String> {
        match condition {
            Condition::Field(field, _) if !field.is_of_turn() => {
                matches!(self.subject.value(field, self.file), Ok(None)).then(|| field.to_string())
            }
            Condition::Command(_) => {
                self.subject.event.tool.as_ref()?.script.is_none().then(|| SHELL_COMMAND.into())
            }
            Condition::Not(inner) => self.lacks(inner),
            Condition::All(parts) => parts.iter().find_map(|part| self.lacks(part)),
            Condition::Any(parts) => {
                parts.iter().map(|part| self.lacks(part)).collect::<Option<Vec<_>>>()?.pop()
            }
            _ => None,
        }
    }

    fn evaluate(&self, condition: &Condition) -> Truth {
        match condition {
            Condition::Field(_, test @ Test::Ast(pattern)) => {
                let disk = self.subject.world.disk();
                match self.file.map_or(Ok(None), |file| pattern.is_added_to(file, disk)) {
                    Ok(Some(found)) => self.holds(found, || format!("file.added {test}: no match")),
                    Ok(None) => Truth::Missing("added code in a language that `ast` reads".into()),
                    Err(why) => Truth::Error(why),
                }
            }
            Condition::Field(field, test) => self.field(field, test),
            Condition::Predicate(predicate) => self.predicate(predicate),
            Condition::Command(test) => self.command(test),
            Condition::Check(check) => self.check(check),
            Condition::All(parts) => self.every(parts),
            Condition::Any(parts) => Truth::any(parts.iter().map(|part| self.evaluate(part))),
            Condition::Not(inner) => match self.evaluate(inner) {
                Truth::True => self.holds(false, || format!("not: {inner} holds")),
                Truth::False(_) => Truth::True,
                doubtful => doubtful,
            },
        }
    }

    fn field(&self, field: &Field, test: &Test) -> Truth {
        let values = match self.subject.values(field, self.file) {
            Ok(Some(values)) => values,
            Ok(None) => return Truth::Missing(field.to_string()),
            Err(why) => return Truth::Error(why),
        };
        // Every changed line ends in a line feed, which `TODO$` should not have to mention.
        let has_end =
            matches!(field, Field::FileAdded | Field::FileRemoved) && test.looks_at_the_end();
        let unended =
            values.iter().filter(|_| has_end).filter_map(|value| value.strip_suffix('\n'));
        for value in values.iter().map(|value| &**value).chain(unended) {
            match self.passes(test, value) {
                Ok(true) => return Truth::True,
                Ok(false) => {}
                Err(why) => return Truth::Error(why),
            }
        }
        self.holds(false, || format!("{field} {test}: saw {}", excerpt(&values.join("\n"))))
    }

    pub fn passes(&self, test: &Test, value: &str) -> Result<bool, String> {
        Ok(match test {
            Test::Equals(text) => value == text,
            Test::Contains(text) => value.contains(text),
            Test::NotContains(text) => !value.contains(text),
            Test::StartsWith(text) => value.starts_with(text),
            Test::EndsWith(text) => value.ends_with(text),
            Test::Regex(pattern) => pattern.is_match(value)?,
            Test::ShellRegex(pattern) => {
                let script = self.subject.read_script(value);
                for line in script.lines() {
                    if pattern.is_match(line)? {
                        return Ok(true);
                    }
                }
                self.doubt(script.analysis.uncertain);
                false
            }
            Test::Ast(_) => return Err("`ast` needs a file".into()),
            Test::Glob(paths) => {
                let roots = self.subject.world.roots();
                (roots.project.first())
                    .is_some_and(|root| paths.contains(&fold(root, value), false, roots))
            }
        })
    }

    fn command(&self, test: &CommandTest) -> Truth {
        let Some(script) = self.subject.script() else {
            return Truth::Missing(SHELL_COMMAND.into());
        };
        for command in &script.analysis.commands {
            match test.matches(command) {
                Ok(true) => return Truth::True,
                Ok(false) => {}
                Err(why) => return Truth::Error(why),
            }
        }
        self.doubt(script.analysis.uncertain);
        self.holds(false, || {
            let is_run = |name: &String| {
                script.analysis.commands.iter().any(|command| command.program() == name)
            };
            let tested = if test.programs().any(is_run) { test.to_string() } else { test.names() };
            format!("{tested}: saw {}", excerpt(&script.lines().join("; ")))
        })
    }

    fn predicate(&self, predicate: &Predicate) -> Truth {
        let script = self.subject.script();
        let run = PredicateRun {
            predicate,
            package: self.package,
            file: self.file,
            commands: script.as_ref().map_or(&[], |script| &script.analysis.commands),
        };
        let Opinion { holds, message } = match self.subject.world.predicate(&run) {
            Ok(opinion) => opinion,
            Err(why) => return Truth::Error(why),
        };
        let said = message.as_ref().map_or(String::new(), |text| format!(": {}", excerpt(text)));
        if message.is_some() {
            self.predicate_message.replace(message);
        }
        match holds {
            Some(holds) => self.holds(holds, || format!("{predicate} does not hold{said}")),
            None => Truth::Missing(format!("what {predicate} needs{said}")),
        }
    }

    fn check(&self, check: &Check) -> Truth {
        let run = CheckRun {
            check,
            package: self.package,
            file: self.file.map(|file| file.path.as_path()),
        };
        match self.subject.world.check(&run) {
            CheckResult::Skipped => {
                Truth::Missing(format!("the result of {check}; add --run-checks"))
            }
            CheckResult::Broken(why) => Truth::Error(format!("{check}: {why}")),
            CheckResult::Finished { succeeded, output } => {
                self.check_output.replace(Some(output));
                let ending = if succeeded { "succeeded" } else { "failed" };
                self.holds(succeeded == check.holds_on_success, || format!("{check}: it {ending}"))
            }
        }
    }

    fn doubt(&self, uncertain: Option<Uncertainty>) {
        if let Some(uncertain) = uncertain {
            self.uncertain.get_or_init(|| uncertain.into());
        }
    }
}
