//! The conditions on what a script runs.

use style_shell::{Command, Incomplete};
use style_text::excerpt;

use super::{Evaluator, MatchResult, SHELL_COMMAND};
use crate::prefilter::has_effect;
use crate::read_only::ReadOnly;
use crate::{
    AnalyzedScript, CommandTest, Field, IncompleteCall, MatchError, PathSet, Pattern, ScriptPaths,
};

impl Evaluator<'_, '_> {
    /// For `shell_regex`.
    pub(super) fn runs_a_match(&self, pattern: &Pattern, text: &str) -> Result<bool, MatchError> {
        let script = self.cx.analyze(text);
        for line in script.lines() {
            if pattern.matches_some(line)? {
                return Ok(true);
            }
        }
        let is_abridged = script.analysis.commands.iter().any(Command::is_abridged);
        self.note_unread_commands(&script, is_abridged, || script.may_spell(pattern));
        Ok(false)
    }

    pub(super) fn command(&self, test: &CommandTest) -> MatchResult {
        let Some(script) = self.cx.script() else {
            return MatchResult::Missing(SHELL_COMMAND.into());
        };
        let paths = self.cx.paths_in(&script);
        for command in &script.analysis.commands {
            match test.matches(command, &paths) {
                Ok(true) => return MatchResult::True,
                Ok(false) => {}
                Err(error) => return MatchResult::error(error),
            }
        }
        let is_abridged = test.may_match_abridged(&script.analysis.commands);
        self.note_unread_commands(&script, is_abridged, || {
            test.commands.iter().any(|words| script.has_words(words))
        });
        self.false_because(|| explain_mismatch(test, &script, &paths))
    }

    pub(super) fn read_only(&self, secrets: &[PathSet]) -> MatchResult {
        let Some(script) = self.cx.script() else {
            return MatchResult::Missing(SHELL_COMMAND.into());
        };
        match ReadOnly::new(secrets, self.cx).check_script(&script) {
            Ok(()) => MatchResult::True,
            Err(why) => self.false_because(|| format!("read_only: {why}")),
        }
    }

    /// For a field that tells what a script does, and has no match in what was read.
    pub(super) fn note_unread_effects(&self, field: &Field) {
        if *field == Field::ShellWiped
            && let Some((_, Some(reason))) = self.cx.wiped_folders()
        {
            self.note_incomplete(reason.clone());
        }
        if field.is_of_script()
            && let Some(script) = self.cx.script()
        {
            self.note_unread_commands(&script, false, || {
                let unquoted = style_shell::analyze_unquoted(script.text());
                has_effect(field, &unquoted)
            });
        }
    }

    /// For a condition that no command has met. Past a limit anything may run, but what a syntax
    /// error hides, or an abridged command has lost, can only be what the script's text has.
    fn note_unread_commands(
        &self,
        script: &AnalyzedScript,
        is_abridged: bool,
        is_in_text: impl Fn() -> bool,
    ) {
        if is_abridged && is_in_text() {
            self.note_incomplete(Incomplete::TooLarge.into());
        }
        let Some(reason) = script.analysis.incomplete.map(IncompleteCall::from) else {
            return;
        };
        if !self.is_hypothetical
            || reason.is_limit
            || self.entry.fails_closed()
            || (!reason.hides_only_writes && is_in_text())
        {
            self.note_incomplete(reason);
        }
    }
}

/// The test's flags and operands are worth a word only if its program is run.
fn explain_mismatch(test: &CommandTest, script: &AnalyzedScript, paths: &ScriptPaths) -> String {
    let commands = &script.analysis.commands;
    let is_run = commands.iter().any(|command| test.names_program_of(command));
    let mut tested = if is_run { test.to_string() } else { test.describe_commands() };
    let with_previews = CommandTest { takes_previews: true, ..test.clone() };
    if commands.iter().any(|command| with_previews.matches(command, paths) == Ok(true)) {
        tested += ", but not its help or a dry run";
    }
    format!("{tested}: saw {}", excerpt(&script.lines().join("; ")))
}
