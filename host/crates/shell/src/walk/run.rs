//! Simple commands: records each one, and follows it into whatever it starts.

use std::sync::Arc;

use super::fields::Reading;
use super::scope::assigned_name;
use super::{Walker, fields};
use crate::files::file_effects;
use crate::launch::{Launch, candidates, git_directories, launches, with_cmdlet_name};
use crate::limits::MAX_READINGS;
use crate::syntax::{Language, tree};
use crate::word::{Word, program};
use crate::{Command, Incomplete};

/// How far back to look for the same command when source is walked again.
const REPEAT_WINDOW: usize = 32;

impl Walker {
    pub(super) fn simple_command(
        &mut self,
        assignments: &[tree::RawWord],
        words: &[tree::RawWord],
        stdin: &Word,
    ) -> Word {
        let evaluated = self.evaluate_all(words, stdin);
        if words.is_empty() {
            for assignment in assignments {
                self.lasting_assignment(assignment, stdin);
            }
            return Word::default();
        }

        let before = self.scope.variables.clone();
        let mut temporary = Vec::new();
        for assignment in assignments {
            let word = self.expand_to_text(assignment, stdin);
            self.assign_to_environment(&word);
            temporary.push(word);
        }
        let output = self.run_each_reading(&evaluated, stdin);
        for word in &temporary {
            self.scope.variables.restore(assigned_name(word), &before);
        }
        output
    }

    fn lasting_assignment(&mut self, assignment: &tree::RawWord, stdin: &Word) {
        let words = self.expand_to_texts(assignment, stdin);
        self.each_way(words, |walker, word| walker.assign(&word));
    }

    /// Walks each of `ways` from the same start, the likeliest last. That one decides the directory.
    fn each_way<W, T>(&mut self, ways: Vec<W>, walk: impl Fn(&mut Self, W) -> T) -> Vec<T> {
        let mut ends = None;
        let mut results = Vec::with_capacity(ways.len());
        for (index, way) in ways.into_iter().enumerate().rev() {
            let start = if index > 0 { Some(self.scope.clone()) } else { None };
            let repeated = !results.is_empty();
            results
                .push(self.with_mode(|mode| mode.repeated |= repeated, |walker| walk(walker, way)));
            if let Some(start) = start {
                self.note_path(&mut ends);
                self.has_guessed |= self.scope.directory != start.directory;
                self.scope = start;
            }
        }
        self.join(ends);
        results.reverse();
        results
    }

    /// The output when any of `outputs` may be printed. A pipe is given them all in a row, so that a
    /// shell at its end is seen to run each.
    fn any_output_of(&mut self, mut outputs: Vec<Word>) -> Word {
        outputs.dedup();
        if self.mode.piped && outputs.len() > 1 {
            return Word::join(outputs.iter().chain([&Word::unknown()]), "\n");
        }
        let mut outputs = outputs.into_iter();
        let mut output = outputs.next().unwrap_or_else(Word::unknown);
        for other in outputs {
            output.push_gap("");
            output.origins.add(&other.origins);
        }
        output
    }

    fn run_each_reading(&mut self, evaluated: &[fields::Evaluated<'_>], stdin: &Word) -> Word {
        let readings = self.readings(evaluated);
        // The reading that stands for the rest can do so only for its own program.
        if readings.len() > MAX_READINGS
            && readings.iter().any(|reading| reading.first() != readings[0].first())
        {
            self.report(Incomplete::TooLarge);
        }
        if fields::substitutions(evaluated).any(|substitution| !substitution.candidates.is_empty())
        {
            let as_written = fields::assemble(evaluated, Reading::AsWritten);
            if !readings.contains(&as_written) {
                let mut words = readings.iter().flatten();
                let is_covered = !self.has_guessed && !words.any(Word::has_invisible_gap);
                self.record_with_wrapped(as_written, is_covered);
            }
        }
        let outputs = self.each_way(readings, |walker, words| walker.run(words, stdin));
        self.any_output_of(outputs)
    }

    /// Records a form of a command whose effects are followed in another form.
    fn record_with_wrapped(&mut self, words: Vec<Word>, superseded: bool) {
        let launched = self.launches(&words, &Word::unknown());
        self.record(words.clone(), superseded);
        for launch in launched {
            if launch.is_command() && self.may_launch(&launch) {
                self.in_child(&words, &launch, |walker| {
                    walker.record_with_wrapped(launch.words.clone(), superseded);
                });
            }
        }
    }

    fn record(&mut self, words: Vec<Word>, superseded: bool) {
        let command = Command {
            directory: self.directory_of(&words),
            via: self.scope.via.clone(),
            is_guess: self.mode.is_guess,
            is_restated: self.mode.is_restated,
            candidates: if self.mode.may_be_text {
                Vec::new()
            } else {
                candidates(&words, &self.wrappers)
            },
            words,
            variables: self.scope.variables.clone(),
            hidden_operands: self.mode.hidden_operands,
            fed: self.mode.fed,
            superseded,
        };
        let mut recent = self.analysis.commands.iter().rev().take(REPEAT_WINDOW);
        let is_repeat = self.mode.repeated && recent.any(|other| command.repeats(other));
        if !is_repeat && !command.words.is_empty() {
            self.analysis.commands.push(command);
        }
    }

    fn directory_of(&mut self, words: &[Word]) -> Option<Arc<Word>> {
        if self.mode.is_remote {
            return None;
        }
        let start = Arc::clone(&self.scope.directory);
        if program(words) == "git" {
            for directory in git_directories(words) {
                self.scope.directory = Arc::new(self.absolute(&directory));
            }
        }
        Some(std::mem::replace(&mut self.scope.directory, start))
    }

    /// Runs a function, a builtin or a program, whichever the first word names.
    pub(super) fn run(&mut self, words: Vec<Word>, stdin: &Word) -> Word {
        let Some((name, arguments)) = words.split_first() else {
            return Word::unknown();
        };
        let callees = self.callees(name);
        if callees.definitions.is_empty() {
            return self.run_command(words, stdin);
        }
        self.record(words.clone(), callees.is_function);
        let outputs = self.each_way(callees.ways(), |walker, callee| match callee {
            Some(index) => walker.call_function(index, arguments, stdin),
            None => walker.follow_command(&words, stdin),
        });
        self.any_output_of(outputs)
    }

    pub(super) fn run_command(&mut self, words: Vec<Word>, stdin: &Word) -> Word {
        self.record(words.clone(), false);
        self.follow_command(&words, stdin)
    }

    fn follow_command(&mut self, words: &[Word], stdin: &Word) -> Word {
        if self.mode.language == Language::PowerShell
            && let Some(words) = with_cmdlet_name(words)
        {
            return self.run_command(words, stdin);
        }
        if words.iter().any(Word::is_abridged) && may_hide_more(words) {
            self.report(Incomplete::TooLarge);
        }
        self.follow_aliases(words, stdin);
        let read = self.touch_files(words, stdin);
        match self.builtin(words, stdin) {
            Some(output) => {
                self.route_content(words, read, stdin);
                output
            }
            None => self.program(words, read, stdin),
        }
    }
}

/// Whether what a command's words leave out could hide files or other commands. Otherwise it concerns
/// only the rules about that command.
fn may_hide_more(words: &[Word]) -> bool {
    words.first().is_some_and(Word::is_abridged)
        || matches!(
            program(words),
            "cd" | "pushd" | "eval" | "trap" | "alias" | "Invoke-Expression"
        )
        || (words.iter().any(Word::has_forgotten_part) && !file_effects(words).is_empty())
        || launches(words, &Word::unknown()).iter().any(may_hide_commands)
}

fn may_hide_commands(launch: &Launch) -> bool {
    launch.hidden_operands || !launch.is_command()
}
