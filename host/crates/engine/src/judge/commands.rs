//! The conditions on what a script runs.

use style_shell::{Command, Incomplete};
use style_text::excerpt;

use super::{Evaluator, IncompleteCall, MatchResult, SHELL_COMMAND};
use crate::event_context::ReadScript;
use crate::{CommandTest, Pattern};

impl Evaluator<'_, '_> {
    pub(super) fn runs_a_match(
        &self,
        pattern: &Pattern,
        text: &str,
    ) -> Result<bool, crate::MatchError> {
        let script = self.cx.read_script(text);
        for line in script.lines() {
            if pattern.matches_some(line)? {
                return Ok(true);
            }
        }
        let is_abridged = script.analysis.commands.iter().any(Command::is_abridged);
        self.doubt_commands(&script, is_abridged, || script.may_spell(pattern));
        Ok(false)
    }

    pub(super) fn command(&self, test: &CommandTest) -> MatchResult {
        let Some(script) = self.cx.script() else {
            return MatchResult::Missing(SHELL_COMMAND.into());
        };
        for command in &script.analysis.commands {
            match test.matches(command) {
                Ok(true) => return MatchResult::True,
                Ok(false) => {}
                Err(why) => return MatchResult::Error(why.to_string()),
            }
        }
        let is_abridged = test.may_match_abridged(&script.analysis.commands);
        self.doubt_commands(&script, is_abridged, || {
            test.commands.iter().any(|words| script.has_words(words))
        });
        self.holds(false, || {
            let is_run = |name: &String| {
                script.analysis.commands.iter().any(|command| command.program() == name)
            };
            let tested = if test.programs().any(is_run) { test.to_string() } else { test.names() };
            format!("{tested}: saw {}", excerpt(&script.lines().join("; ")))
        })
    }

    /// For a condition that no command has met. Past a limit anything may run, but what a syntax
    /// error hides, or a command has forgotten, can only be what the script's text has.
    fn doubt_commands(
        &self,
        script: &ReadScript,
        is_abridged: bool,
        is_in_text: impl Fn() -> bool,
    ) {
        if is_abridged && is_in_text() {
            self.doubt(Incomplete::TooLarge.into());
        }
        let Some(doubt) = script.analysis.incomplete.map(IncompleteCall::from) else {
            return;
        };
        let could_matter = || {
            doubt.is_limit
                || self.entry.fails_closed()
                || (!doubt.hides_only_writes && is_in_text())
        };
        if !self.supposes || could_matter() {
            self.doubt(doubt);
        }
    }
}
