//! Where in a script a rule applies. What the script does before that place has happened too.

use super::Evaluator;
use crate::{AnalyzedScript, Condition, Field, Test};

impl Evaluator<'_, '_> {
    /// The indexes of the commands that the rule is about. Never empty: without any, the start.
    pub(super) fn places(&self) -> Vec<usize> {
        let Some(script) = self.cx.script() else { return vec![0] };
        let places = self.places_of_all(&self.entry.rule.when.conditions, &script);
        if places.is_empty() { vec![self.place_of_file()] } else { places }
    }

    pub(super) fn place_of_file(&self) -> usize {
        self.file.map_or(0, |file| file.steps.start().saturating_sub(1))
    }

    /// Under `not`, the rule applies if the condition is false at any place. So there it has to
    /// hold at all of them, and elsewhere at one. Returns the result at the place that decides.
    pub(super) fn at_deciding_place<T, E>(
        &self,
        judge: impl Fn(usize) -> Result<T, E>,
        holds: fn(&T) -> bool,
    ) -> Result<T, E> {
        let places = self.places();
        let mut result = judge(places[0])?;
        for place in &places[1..] {
            if holds(&result) != self.is_negated.get() {
                break;
            }
            result = judge(*place)?;
        }
        Ok(result)
    }

    /// Conditions that must all hold do so only once the last of their commands is reached.
    fn places_of_all(&self, conditions: &[Condition], script: &AnalyzedScript) -> Vec<usize> {
        let each = conditions.iter().map(|condition| self.places_of(condition, script));
        each.max_by_key(|places| places.iter().min().copied()).unwrap_or_default()
    }

    fn places_of(&self, condition: &Condition, script: &AnalyzedScript) -> Vec<usize> {
        let commands = script.analysis.commands.iter();
        match condition {
            Condition::Command(test) => {
                let paths = self.cx.paths_in(script);
                let matching = commands.filter(|command| test.matches(command, &paths) == Ok(true));
                matching.map(|command| command.index()).collect()
            }
            Condition::Field(
                Field::ToolInputAt(_) | Field::ShellScript,
                Test::ShellRegex(pattern),
            ) => {
                let lines = script.lines().iter().enumerate();
                let matching = lines.filter(|(_, line)| pattern.matches_some(line) == Ok(true));
                matching.map(|(index, _)| index).collect()
            }
            Condition::All(parts) => self.places_of_all(parts, script),
            Condition::Any(parts) => {
                parts.iter().flat_map(|part| self.places_of(part, script)).collect()
            }
            _ => Vec::new(),
        }
    }
}
