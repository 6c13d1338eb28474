//! Simple commands: records each one, and follows it into whatever it starts.

use std::slice;

use super::Walker;
use super::fields::{self, Reading};
use super::scope::assigned_name;
use crate::shell::Command;
use crate::shell::launch::{Launch, Launched, is_shell_script, launches, with_cmdlet_name};
use crate::shell::limits::Work;
use crate::shell::syntax::{Language, tree};
use crate::shell::variables::Variables;
use crate::shell::word::{Word, total_size};

/// How far back to look for the same command when source is walked again.
const REPEAT_WINDOW: usize = 32;

impl Walker {
    pub(super) fn simple_command(
        &mut self,
        assignments: &[tree::Word],
        words: &[tree::Word],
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

    fn lasting_assignment(&mut self, assignment: &tree::Word, stdin: &Word) {
        let evaluated = self.evaluate_all(slice::from_ref(assignment), stdin);
        let mut certain = !self.mode.conditional;
        for index in (0..fields::reading_count(&evaluated).max(1)).rev() {
            for word in fields::of(&evaluated, Reading::Resolved(index)) {
                self.assign(&word, certain);
            }
            certain = false;
        }
    }

    fn run_each_reading(&mut self, evaluated: &[fields::Evaluated<'_>], stdin: &Word) -> Word {
        let likeliest = fields::of(evaluated, Reading::Resolved(0));
        let count = fields::reading_count(evaluated);
        if count > 0 {
            let as_written = fields::of(evaluated, Reading::AsWritten);
            if as_written != likeliest {
                self.record_with_wrapped(as_written);
            }
        }
        for index in 1..count {
            let words = fields::of(evaluated, Reading::Resolved(index));
            self.in_subshell(|walker| {
                walker.mode.repeated = true;
                walker.run(words, stdin)
            });
        }
        self.run(likeliest, stdin)
    }

    /// Records a form of a command whose effects are followed in another form.
    fn record_with_wrapped(&mut self, words: Vec<Word>) {
        let launched = launches(&words, &Word::unknown());
        self.record(words);
        for launch in launched {
            if matches!(launch.what, Launched::Command | Launched::CommandInShell)
                && self.may_launch(&launch)
            {
                self.in_child(&launch, |walker| {
                    walker.record_with_wrapped(launch.words.clone());
                });
            }
        }
    }

    fn record(&mut self, words: Vec<Word>) {
        let command = Command {
            words,
            variables: self.scope.variables.clone(),
            hidden_operands: self.mode.hidden_operands,
            in_uncalled_function: self.mode.in_uncalled_function,
        };
        let mut recent = self.analysis.commands.iter().rev().take(REPEAT_WINDOW);
        let is_repeat = self.mode.repeated && recent.any(|other| command.repeats(other));
        if !is_repeat && !command.words.is_empty() {
            self.analysis.commands.push(command);
        }
    }

    pub(super) fn run(&mut self, words: Vec<Word>, stdin: &Word) -> Word {
        if words.is_empty() {
            return Word::unknown();
        }
        self.record(words.clone());
        if self.mode.language == Language::PowerShell
            && let Some(words) = with_cmdlet_name(&words)
        {
            return self.run(words, stdin);
        }
        self.touch_files(&words, stdin);
        // The function may be out of scope by now, so the program of that name counts as well.
        let called = self.call_function(&words, stdin);
        let output = match self.builtin(&words, stdin) {
            Some(output) => output,
            None => self.program(&words, stdin),
        };
        called.unwrap_or(output)
    }

    fn program(&mut self, words: &[Word], stdin: &Word) -> Word {
        if let Some(path) = words.first().filter(|path| path.text().contains('/'))
            && let Some(script) = self.written_text(path)
            && is_shell_script(script.text())
        {
            self.in_subshell(|walker| walker.new_shell(&script, words, stdin));
        }
        // `xargs` multiplies its input, which is wasted once nothing more can be launched.
        let has_budget = *self.budget.left(Work::Scripts) > 0;
        let unknown = Word::unknown();
        let mut output = None;
        for launch in launches(words, if has_budget { stdin } else { &unknown }) {
            if self.may_launch(&launch) {
                output = Some(self.launch(&launch, stdin));
            }
        }
        output.unwrap_or(unknown)
    }

    fn may_launch(&mut self, launch: &Launch) -> bool {
        self.may_descend() && self.afford(Work::Scripts, total_size(&launch.words))
    }

    fn launch(&mut self, launch: &Launch, stdin: &Word) -> Word {
        if let Launched::CommandInShell = launch.what {
            self.depth += 1;
            let output = self.run(launch.words.clone(), stdin);
            self.depth -= 1;
            return output;
        }
        self.in_child(launch, |walker| match &launch.what {
            Launched::Command | Launched::CommandInShell => walker.run(launch.words.clone(), stdin),
            Launched::Script(text) => walker.new_shell(text, &launch.words, stdin),
            Launched::ScriptOnStdin => walker.new_shell(stdin, &launch.words, &Word::unknown()),
            Launched::ScriptFile(path) => {
                let text = walker.contents(path, stdin);
                let unknown = Word::unknown();
                let is_stdin = path.text().starts_with("/dev/");
                walker.new_shell(
                    &text,
                    &launch.words,
                    if is_stdin { &unknown } else { stdin },
                )
            }
        })
    }

    fn in_child<T>(&mut self, launch: &Launch, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.in_subshell(|walker| {
            if launch.clears_environment {
                walker.scope.variables = Variables::default();
            }
            for name in &launch.unset {
                walker.unset(name.text());
            }
            for assignment in &launch.assignments {
                walker.assign_to_environment(assignment);
            }
            if let Some(directory) = &launch.directory {
                walker.change_directory(directory);
            }
            walker.mode.language = launch.language;
            walker.mode.hidden_operands |= launch.hidden_operands;
            walker.depth += 1;
            let result = walk(walker);
            walker.depth -= 1;
            result
        })
    }

    /// `arguments` starts with `$0`.
    pub(super) fn new_shell(&mut self, script: &Word, arguments: &[Word], stdin: &Word) -> Word {
        let (name, positional) = arguments.split_at(arguments.len().min(1));
        self.scope.variables = self.scope.variables.environment();
        self.scope.script_name = (!name.is_empty()).then(|| name.into());
        self.scope.positional = Some(positional.into());
        self.nested_script(script, stdin)
    }
}
