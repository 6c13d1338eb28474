//! Simple commands: records each one, and follows it into whatever it starts.

use std::sync::Arc;

use super::fields::Reading;
use super::scope::assigned_name;
use super::{Walker, fields};
use crate::files::file_effects;
use crate::launch::{Launch, candidates, git_directories, launches, with_cmdlet_name};
use crate::limits::MAX_READINGS;
use crate::message::{self, Message, Source};
use crate::proofs::Status;
use crate::syntax::tree::{Expansion, Part};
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
        let outer = self.mode;
        let pipe =
            reads_a_substitution(words).then(|| self.analysis.pipes.open(1, outer.writes_to));
        self.mode.writes_to = pipe.or(outer.writes_to);
        let evaluated = self.evaluate_all(words, stdin);
        self.mode.writes_to = outer.writes_to;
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
        self.mode.reads_from = pipe.or(outer.reads_from);
        self.mode.site = outer.site.entered(words);
        let output = self.run_each_reading(&evaluated, stdin);
        (self.mode.reads_from, self.mode.site) = (outer.reads_from, outer.site);
        for word in &temporary {
            self.scope.variables.restore(assigned_name(word), &before);
        }
        output
    }

    fn lasting_assignment(&mut self, assignment: &tree::RawWord, stdin: &Word) {
        self.begin_assignment(&Word::literal(assignment.unexpanded()));
        let words = self.expand_to_texts(assignment, stdin);
        self.each_way(words, |walker, word| walker.assign(&word));
    }

    /// Walks each of `ways` from the same start, the likeliest last. That one decides the directory.
    fn each_way<W, T>(&mut self, ways: Vec<W>, walk: impl Fn(&mut Self, W) -> T) -> Vec<T> {
        let mut ends = None;
        let mut results = Vec::with_capacity(ways.len());
        let (first_status, mut last_status) = (self.statuses.last, Status::UNREACHABLE);
        for (index, way) in ways.into_iter().enumerate().rev() {
            self.statuses.last = first_status;
            let start = if index > 0 { Some(self.scope.clone()) } else { None };
            let repeated = !results.is_empty();
            results
                .push(self.with_mode(|mode| mode.repeated |= repeated, |walker| walk(walker, way)));
            self.join_status(last_status);
            last_status = self.statuses.last;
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
        self.record(Command { superseded, is_as_written: true, ..self.command(&words) });
        for launch in launched {
            if launch.is_command() && self.may_launch(&launch) {
                self.in_child(&words, &launch, |walker| {
                    walker.record_with_wrapped(launch.words.clone(), superseded);
                });
            }
        }
    }

    /// The command that these words make, here.
    fn command(&self, words: &[Word]) -> Command {
        Command {
            words: words.into(),
            directory: None,
            via: self.scope.via.clone(),
            is_guess: self.mode.is_guess,
            is_restated: self.mode.is_restated,
            candidates: if self.mode.may_be_text {
                Vec::new()
            } else {
                candidates(words, &self.wrappers)
            },
            variables: self.scope.variables.clone(),
            hidden_operands: self.mode.hidden_operands,
            fed: self.mode.fed,
            superseded: false,
            index: self.analysis.commands.len(),
            // Text that may be prose is not known to run.
            reach: self.mode.pipeline_start.or(self.reach()).filter(|_| !self.mode.may_be_text),
            outputs: Vec::from_iter(self.mode.writes_to),
            message: Message::None,
            is_as_written: false,
            site: self.mode.site,
            last_inner: self.analysis.commands.len(),
        }
    }

    /// Returns its index, which is that of an earlier command if it only repeats that one.
    fn record(&mut self, mut command: Command) -> Option<usize> {
        command.words.first()?;
        command.directory = self.directory_of(&command.words);
        let window = if self.mode.repeated { REPEAT_WINDOW } else { 0 };
        let mut recent = self.analysis.commands.iter_mut().rev().take(window);
        let index = match recent.find(|other| command.repeats(other)) {
            Some(known) => {
                known.reach = self.analysis.proofs.common(known.reach, command.reach);
                known.outputs.append(&mut command.outputs);
                known.index
            }
            None => {
                self.analysis.commands.push(command);
                self.analysis.commands.len() - 1
            }
        };
        if let Some(pipe) = self.mode.reads_from {
            self.analysis.pipes.add_reader(pipe, index);
        }
        Some(index)
    }

    fn message_of(&mut self, words: &[Word], stdin: &Word) -> Message {
        let Some(sources) = message::sources(words) else { return Message::None };
        let paragraphs = sources.into_iter().map(|source| match source {
            Source::Text(text) => text,
            Source::File(path) => self.contents(&path, stdin),
        });
        Message::of(&Vec::from_iter(paragraphs))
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
        self.record(Command { superseded: callees.is_function, ..self.command(&words) });
        let outputs = self.each_way(callees.ways(), |walker, callee| match callee {
            Some(index) => walker.call_function(index, arguments, stdin),
            None => walker.follow_command(&words, stdin),
        });
        self.any_output_of(outputs)
    }

    pub(super) fn run_command(&mut self, words: Vec<Word>, stdin: &Word) -> Word {
        let index = self.record_run(&words, stdin);
        let first_inner = self.analysis.commands.len();
        let output = self.follow_command(&words, stdin);
        if let Some(index) = index {
            let commands = &mut self.analysis.commands;
            if let Some(last) = (first_inner..commands.len()).rfind(|at| commands[*at].is_run()) {
                commands[index].last_inner = last;
            }
            self.end_command(index);
        }
        output
    }

    fn record_run(&mut self, words: &[Word], stdin: &Word) -> Option<usize> {
        if self.scope.prints_commands {
            words.iter().for_each(|word| self.show(&word.origins));
        }
        let message = self.message_of(words, stdin);
        self.record(Command { message, ..self.command(words) })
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
        let status = self.statuses.last;
        self.follow_aliases(words, stdin);
        self.statuses.last = status;
        self.begin_command(words);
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

/// As `sh <(a)`, `sh -c "$(a)"` and `eval "$(a)"` do, unlike `sh script "$(a)"`.
fn reads_a_substitution(words: &[tree::RawWord]) -> bool {
    words.windows(2).any(|pair| {
        pair[1].parts.iter().any(|part| match part {
            Part::Expansion { kind: Expansion::Process(_), .. } => true,
            Part::Expansion { kind: Expansion::Command(_) | Expansion::Backticks(_), .. } => {
                matches!(pair[0].as_bare(), Some("-c" | "-lc" | "-e" | "eval"))
            }
            _ => false,
        })
    })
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
