//! Outside a step, a call must be seen to change nothing.

use std::path::Path;

use style_shell::{Command, Word};
use style_sys::process::find_program;

use super::effects::unseen_effect;
use super::refusal::CommandFault;
use super::{GatedCall, PolicyResult, Refusal, call_of, is_one_of, style_commands};
use crate::PLAN_FILE;

/// These choose what a harmless command runs.
const STEERING_VARIABLES: &str = "PATH ENV BASH_ENV ZDOTDIR HOME XDG_CONFIG_HOME LD_PRELOAD \
    LD_AUDIT LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES PAGER LESSOPEN RIPGREP_CONFIG_PATH GIT_PAGER \
    GIT_DIR GIT_EXTERNAL_DIFF GIT_EXEC_PATH GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_PARAMETERS GIT_TRACE";
/// Every file that these write is seen, so they will do for writing the plan.
const PLAN_WRITERS: &str = "apply_patch cat cp echo printf rm sed tee touch Set-Content Out-File";

impl GatedCall<'_> {
    pub(super) fn check_read_only(&self, may_write_plan: bool) -> PolicyResult {
        if let Some(file) = self.writes().find(|file| !(may_write_plan && self.is_the_plan(file))) {
            return Err(Refusal::Writes { file: self.name_of(file) });
        }
        if let Some(incomplete) = &self.touches.incomplete {
            return Err(Refusal::NotKnownToRead { why: incomplete.why.to_string() });
        }
        let writes_plan = self.writes().next().is_some();
        let is_unintelligible = if self.is_in("shell") {
            self.analysis.is_none()
        } else {
            !writes_plan && (self.is_in("file.write") || self.is_in("file.edit"))
        };
        if is_unintelligible {
            return Err(Refusal::Unintelligible);
        }
        if self.is_in("mcp") && !self.config.allows_tool(&self.tool.name) {
            return Err(Refusal::UnlistedTool { tool: self.tool.name.clone() });
        }
        let sets_path = self.sets_path();
        // Whoever allows `python -m pytest` has allowed `pytest` there.
        for command in
            self.commands().filter(|command| !command.is_restated() && !command.is_guess())
        {
            let is_listed = self.matches_any(&self.config.allow, command)?
                || is_one_of("cd pushd popd", command)
                || style_commands::only_reads(command)
                || (writes_plan && is_one_of(PLAN_WRITERS, command))
                || (may_write_plan && self.makes_plans_folder(command));
            let fault = if !is_listed {
                Some(CommandFault::Unlisted)
            } else if sets_path || !is_what_it_seems(command) {
                Some(CommandFault::MayBeAnotherProgram)
            } else {
                unseen_effect(command)
            };
            if let Some(fault) = fault {
                return Err(Refusal::NotReadOnly { command: command.render(), fault });
            }
        }
        Ok(())
    }

    fn makes_plans_folder(&self, command: &Command) -> bool {
        let Some(call) = call_of(command, "mkdir") else { return false };
        call.operands().iter().all(|operand| {
            let path = style_engine::normalize_path(self.cwd, operand.text());
            self.world.roots().in_project(&path) == Path::new(PLAN_FILE).parent()
        })
    }

    /// PATH needs no `export` to take effect.
    fn sets_path(&self) -> bool {
        let mut words = self.script().split([' ', '\t', '\n', ';', '&', '|', '(', '{']);
        let mut setters = self.commands().filter(|command| is_one_of("printf read", command));
        words.any(|word| word.starts_with("PATH=") || word.starts_with("PATH+="))
            || self.script().contains("for PATH ")
            || setters.any(|command| command.words().iter().any(|word| word.text() == "PATH"))
    }
}

/// Whether it starts the program that its name is known for.
fn is_what_it_seems(command: &Command) -> bool {
    let path = Path::new(command.words().first().map(Word::text).unwrap_or_default());
    let dir = path.parent().unwrap_or(Path::new(""));
    let is_installed = ["", "/bin", "/usr/bin"].map(Path::new).contains(&dir)
        || find_program(command.program()).as_deref() == Some(path);
    let mut values = STEERING_VARIABLES.split_whitespace().filter_map(|name| command.env(name));
    is_installed && values.all(|value| matches!(value.text(), "" | "cat"))
}
