//! An `except` in the overrides, which can only narrow a rule.

use std::path::PathBuf;

use crate::{CommandTest, Condition, Effect, EventContext, PathSet, Redaction, Rule, Target};

#[derive(Debug, Clone, Default)]
pub struct Exception {
    /// None of its patterns is negated.
    pub paths: Option<PathSet>,
    pub command: Option<CommandTest>,
}

impl Exception {
    /// For one that a project makes to the user's rules: it must not reach other repositories.
    pub fn bound_to(mut self, root: &[PathBuf]) -> Self {
        self.paths = self.paths.map(|paths| paths.bound_to(root));
        self
    }
}

impl Rule {
    /// False if the rule has nothing that the exception could be about.
    pub fn add_exception(&mut self, exception: &Exception) -> bool {
        let mut is_used = false;
        if let Some(paths) = &exception.paths {
            is_used |= self.except_paths(paths);
        }
        if let Some(command) = &exception.command {
            self.for_each_required(&mut |condition| {
                if let Condition::Command(test) = condition {
                    test.unless.push(command.clone());
                }
            });
            self.excepted_commands.push(command.clone());
            is_used |= !matches!(self.target, Target::System | Target::Mcp(_) | Target::Skill(_));
        }
        is_used
    }

    fn except_paths(&mut self, excepted: &PathSet) -> bool {
        let mut is_used = false;
        if let Target::File { paths, .. } = &mut self.target {
            paths.remove(excepted);
            is_used = true;
        }
        if let Effect::Redact(redactions) = &mut self.effect {
            for redaction in redactions {
                if let Redaction::ValuesIn(paths) = redaction {
                    paths.remove(excepted);
                    is_used = true;
                }
            }
        }
        self.for_each_required(&mut |condition| {
            if let Condition::ReadOnly(secrets) = condition {
                secrets.push(excepted.clone());
                is_used = true;
            }
        });
        is_used
    }

    /// The conditions that are under no `not`.
    fn for_each_required(&mut self, visit: &mut dyn FnMut(&mut Condition)) {
        let mut pending = Vec::from_iter(&mut self.when.conditions);
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::Any(parts) | Condition::All(parts) => pending.extend(parts),
                leaf => visit(leaf),
            }
        }
    }

    /// A rule that looks at files or effects cannot tell which command caused them. So it lets a
    /// call off only if that has no other commands, but for `cd` and wrappers.
    pub(crate) fn excepts_call(&self, cx: &EventContext) -> bool {
        if self.excepted_commands.is_empty() {
            return false;
        }
        let Some(script) = cx.script().filter(|script| script.analysis.incomplete.is_none()) else {
            return false;
        };
        let (paths, mut has_excepted) = (cx.paths_in(&script), false);
        for command in script.analysis.commands.iter().filter(|command| !command.is_as_written()) {
            if self.excepted_commands.iter().any(|test| test.lets_off(command, &paths)) {
                has_excepted = true;
            } else if command.program() != "cd"
                && command.last_inner() == command.index()
                && !command.is_restated()
            {
                return false;
            }
        }
        has_excepted
    }
}
