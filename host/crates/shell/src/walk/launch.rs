//! Follows a program into the commands and scripts that it starts.

use std::sync::Arc;

use super::Walker;
use crate::command::Via;
use crate::exposure::{Origins, given_to_unknown, loaded_by};
use crate::launch::{
    Launch, Launched, Mount, guessed_launches, hands_on_status, is_known_program, is_shell_script,
    launches,
};
use crate::limits::Work;
use crate::listing;
use crate::options::Invocation;
use crate::proofs::StatusOptions;
use crate::queries::QueryLanguage;
use crate::variables::{POSITIONAL, Variables};
use crate::word::{Payload, Word, program, total_size};

/// A wrapper's subcommand is among so many of its first words.
const WRAPPER_WORDS: usize = 12;

impl Walker {
    /// Runs a command that is no builtin, and has `read` these files.
    pub(super) fn program(&mut self, words: &[Word], mut read: Origins, stdin: &Word) -> Word {
        self.note_queries(words, stdin);
        let (started, is_wrapper) = self.start_all(words, stdin);
        if !is_wrapper || hands_on_its_input(words) {
            read.add(&stdin.origins);
        }
        let may_be_no_program = self.mode.is_guess || self.mode.may_be_text;
        if !is_wrapper && !may_be_no_program && !is_known_program(program(words)) {
            read.add(&self.origins_of_files(&given_to_unknown(words), stdin));
        }
        let mut origins = self.route_content(words, read, stdin);
        origins.add(&started.origins);
        let mut output = self.known_output(words, stdin).unwrap_or(started);
        output.origins = origins;
        if let Some(listing) = listing::printed_by(words, stdin) {
            output.payload = Some(listing);
        }
        output
    }

    /// The output of what the program starts, and whether it is sure to start anything.
    fn start_all(&mut self, words: &[Word], stdin: &Word) -> (Word, bool) {
        let (mut output, mut origins, mut is_wrapper) =
            (Word::unknown(), Origins::default(), false);
        if let Some(path) = words.first().filter(|path| path.text().contains('/'))
            && let Some(script) = self.written_text(path)
            && is_shell_script(script.text())
        {
            let printed = self.in_subshell(|walker| {
                walker.scope.options = StatusOptions::default();
                walker.new_shell(&script, words, stdin)
            });
            origins = printed.origins;
        }
        let items = if program(words) == "xargs" {
            self.xargs_input(words, stdin)
        } else {
            Word::unknown()
        };
        let launches = self.launches(words, &items);
        for launch in &launches {
            if self.may_launch(launch) {
                let status = self.statuses.last;
                let printed = self.launch(words, launch, stdin);
                if launches.len() > 1 || !hands_on_status(words, launch, &self.wrappers) {
                    self.statuses.last = status;
                }
                origins.add(&printed.origins);
                if !launch.is_guess && !launch.may_be_text {
                    (output, is_wrapper) = (printed, true);
                }
            }
        }
        output.origins = origins;
        (output, is_wrapper)
    }

    pub(super) fn launches(&self, words: &[Word], items: &Word) -> Vec<Launch> {
        let known = launches(words, items);
        if known.is_empty() && !self.mode.may_be_text {
            return guessed_launches(words, &self.wrappers);
        }
        known
    }

    fn note_queries(&mut self, words: &[Word], stdin: &Word) {
        let Some(language) = QueryLanguage::of(words) else { return };
        let mut inputs = vec![self.copy(stdin)];
        if let Some(Payload::Unescaped(other)) = stdin.payload.as_deref() {
            inputs.push(self.copy(other));
        }
        for word in words[1..].iter().filter(|word| !word.has_blank()) {
            let value_start = word.text().find('=').map_or(0, |equals| equals + 1);
            inputs.extend(self.written_text(&word.tail(value_start)));
        }
        self.analysis.queries.extend(language.queries(words, &inputs));
    }

    fn xargs_input(&mut self, words: &[Word], stdin: &Word) -> Word {
        let input = match Invocation::parse(words).value("-a|--arg-file") {
            Some(path) => self.contents(path, stdin),
            None => self.copy(stdin),
        };
        // It is multiplied, which is wasted once nothing more can be launched.
        if self.afford(Work::Scripts, input.size()) { input } else { Word::unknown() }
    }

    pub(super) fn may_launch(&mut self, launch: &Launch) -> bool {
        self.may_descend() && self.afford(Work::Scripts, total_size(&launch.words))
    }

    fn launch(&mut self, wrapper: &[Word], launch: &Launch, stdin: &Word) -> Word {
        if let Launched::CommandInShell = launch.what {
            self.depth += 1;
            let sees_functions = !matches!(program(wrapper), "command" | "builtin");
            let run = if sees_functions { Self::run } else { Self::run_command };
            let output = run(self, launch.words.clone(), stdin);
            self.depth -= 1;
            return output;
        }
        self.in_child(wrapper, launch, |walker| match &launch.what {
            Launched::Command | Launched::CommandInShell => {
                walker.run_command(launch.words.clone(), stdin)
            }
            Launched::Script(text) => walker.new_shell(text, &launch.words, stdin),
            Launched::ScriptOnStdin => walker.script_on_stdin(stdin, &launch.words),
            Launched::ScriptFile(path) => {
                let text = walker.contents(path, stdin);
                let unknown = Word::unknown();
                let is_stdin = path.text().starts_with("/dev/");
                walker.new_shell(&text, &launch.words, if is_stdin { &unknown } else { stdin })
            }
        })
    }

    pub(super) fn in_child<T>(
        &mut self,
        wrapper: &[Word],
        launch: &Launch,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.in_subshell(|walker| {
            let own_words = &wrapper[..wrapper.len().saturating_sub(launch.words.len())];
            let loaded = walker.origins_of_files(&loaded_by(own_words), &Word::unknown());
            if launch.is_remote {
                walker.mount(&launch.mounts);
            }
            if launch.clears_environment {
                walker.scope.variables = Variables::default();
                walker.scope.loaded = Origins::default();
            }
            walker.scope.loaded.add(&loaded);
            for name in &launch.unset {
                walker.unset(name.text());
            }
            for assignment in &launch.assignments {
                walker.assign_to_environment(assignment);
            }
            if let Some(directory) = &launch.directory {
                walker.change_directory(directory);
                walker.scope.is_cd_unchecked = false;
            }
            let words = wrapper.iter().take(WRAPPER_WORDS).map(shortened).collect();
            walker.scope.via = Some(Arc::new(Via { words, outer: walker.scope.via.take() }));
            walker.scope.prints_commands = launch.prints_commands;
            walker.scope.options = launch.options;
            walker.mode.language = launch.language;
            walker.mode.is_remote |= launch.is_remote;
            walker.mode.is_restated = launch.is_restated;
            walker.mode.is_guess |= launch.is_guess;
            walker.mode.may_be_text |= launch.may_be_text;
            walker.mode.hidden_operands |= launch.hidden_operands;
            walker.depth += 1;
            let result = walk(walker);
            walker.depth -= 1;
            result
        })
    }

    /// What a container on another machine mounts is not ours either.
    fn mount(&mut self, mounts: &[Mount]) {
        let mut mounts = if self.mode.is_remote { Vec::new() } else { mounts.to_vec() };
        for mount in &mut mounts {
            mount.ours = self.absolute(&mount.ours);
        }
        self.scope.mounts = Arc::new(mounts);
    }

    /// Which shell's `echo` has written the script is not known.
    fn script_on_stdin(&mut self, script: &Word, arguments: &[Word]) -> Word {
        if let Some(Payload::Unescaped(other)) = script.payload.as_deref() {
            let status = self.statuses.last;
            self.in_subshell(|walker| {
                walker.mode.may_be_text = true;
                walker.new_shell(other, arguments, &Word::unknown())
            });
            self.statuses.last = status;
        }
        self.new_shell(script, arguments, &Word::unknown())
    }

    /// `arguments` starts with `$0`.
    pub(super) fn new_shell(&mut self, script: &Word, arguments: &[Word], stdin: &Word) -> Word {
        let (name, positional) = arguments.split_at(arguments.len().min(1));
        self.scope.variables = self.scope.variables.environment();
        self.mode.is_tested = false;
        self.scope.script_name = if name.is_empty() { None } else { Some(name.into()) };
        self.set_variable(POSITIONAL, [positional.into()]);
        self.nested_script(script, stdin)
    }
}

/// A script is no subcommand, and is not worth a copy.
fn shortened(word: &Word) -> Word {
    if word.has_blank() { Word::unknown() } else { word.clone() }
}

/// Whether a program that starts a command also prints or sends its own input.
fn hands_on_its_input(words: &[Word]) -> bool {
    match program(words) {
        "ssh" => true,
        "xargs" => matches!(program(Invocation::parse(words).operands()), "" | "echo" | "printf"),
        _ => false,
    }
}
