//! The `command` condition of an `allow` rule. A refusal matches wherever it might apply, and an
//! approval only where it must.

use style_shell::{Command, Invocation, Word};

use super::{CommandTest, matches_all};
use crate::evaluator::Doubt;
use crate::{MatchError, ScriptPaths};

impl CommandTest {
    pub(crate) fn covers(
        &self,
        command: &Command,
        paths: &ScriptPaths,
    ) -> Result<bool, MatchError> {
        // So that `message`, `branch` and the like have to match all that there is.
        let strict = Self { is_exception: true, ..self.clone() };
        for words in &self.commands {
            // `uv run pytest` is also about the `pytest` that it starts.
            let starts =
                (0..words.len()).filter(|at| *at == 0 || command.is_run_via(&words[..*at]));
            for start in starts {
                if let Some(call) = command.invocation(&words[start..], &self.all_value_flags())
                    && self.accepts_every_word(&call)?
                    && strict.accepts(command, &call, paths)?
                {
                    return Ok(true);
                }
            }
        }
        self.covers_as_wrapper(command, paths)
    }

    /// `git -c core.pager=… log` is not the `git log` that a rule has in mind.
    fn accepts_every_word(&self, call: &Invocation) -> Result<bool, MatchError> {
        let named = self.flags.iter().chain(self.values.iter().map(|(flag, _)| flag));
        if !call.leads_only_with(&Vec::from_iter(named.map(String::as_str)))
            || call.has_hidden_operands()
        {
            return Ok(false);
        }
        if let Some(pattern) = &self.operand {
            let goes_up =
                call.operands().iter().any(|word| word.text().split('/').any(|step| step == ".."));
            if !matches_all(pattern, call.operands())?
                || (goes_up && !pattern.source().contains(r"\.\."))
            {
                return Ok(false);
            }
        }
        for (flag, pattern) in &self.values {
            if !matches_all(pattern, &Vec::from_iter(call.values(flag).cloned()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A wrapper that `via` names is covered with the command that it starts, unless it has options.
    fn covers_as_wrapper(
        &self,
        wrapper: &Command,
        paths: &ScriptPaths,
    ) -> Result<bool, MatchError> {
        let commands = paths.analysis.map_or(&[][..], |analysis| &analysis.commands);
        let Some(inner) =
            commands.get(wrapper.index() + 1).filter(|_| wrapper.last_inner() > wrapper.index())
        else {
            return Ok(false);
        };
        let own = wrapper.words().strip_suffix(inner.words()).unwrap_or_default();
        let own = Vec::from_iter(
            own.iter()
                .map(Word::text)
                .filter(|text| !text.starts_with(|c: char| c.is_ascii_digit())),
        );
        Ok(self.via.iter().any(|words| *words == own) && self.covers(inner, paths)?)
    }

    pub(crate) fn names(&self, doubt: &Doubt) -> bool {
        let mut on_words =
            self.operand.iter().chain(self.values.iter().map(|(_, pattern)| pattern));
        match doubt {
            Doubt::UnknownWord(_) => on_words.any(|pattern| doubt.is_spelled_in(pattern)),
            Doubt::Variable(name) => self.env.iter().any(|(named, _)| named == name),
            Doubt::Path(_) => self.path.is_some(),
        }
    }
}
