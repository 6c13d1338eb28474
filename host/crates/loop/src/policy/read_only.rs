//! Outside a step, a call must be seen to change nothing.

use std::path::Path;

use style_shell::{Command, Word};
use style_sys::process::find_program;
use style_text::excerpt;

use super::effects::unseen_effect;
use super::{Check, GatedCall, call_of, is_one_of, matches_any, ours};

/// These choose what a harmless command runs.
const STEERING_VARIABLES: &str = "PATH ENV BASH_ENV ZDOTDIR HOME XDG_CONFIG_HOME LD_PRELOAD \
    LD_AUDIT LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES PAGER LESSOPEN RIPGREP_CONFIG_PATH GIT_PAGER \
    GIT_DIR GIT_EXTERNAL_DIFF GIT_EXEC_PATH GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_PARAMETERS GIT_TRACE";
/// Every file that these write is seen, so they will do for writing the plan.
const PLAN_WRITERS: &str = "apply_patch cat cp echo printf rm sed tee touch Set-Content Out-File";

impl GatedCall<'_> {
    pub(super) fn only_reads(&self, may_write_plan: bool) -> Check {
        if let Some(file) = self.writes().find(|file| !(may_write_plan && self.is_the_plan(file))) {
            return Err(format!("it writes {}", excerpt(&self.name_of(file))));
        }
        if let Some(doubt) = &self.touches.incomplete {
            return Err(format!("it is not known to be read-only, as {}", doubt.why));
        }
        let writes_plan = self.writes().next().is_some();
        let is_unreadable = match () {
            () if self.is_in("shell") => self.analysis.is_none(),
            () => !writes_plan && (self.is_in("file.write") || self.is_in("file.edit")),
        };
        if is_unreadable {
            return Err("what it would do cannot be made out".into());
        }
        if self.is_in("mcp") && !self.config.allows_tool(&self.tool.name) {
            return Err(format!("{} is not under `allow_tools`", excerpt(&self.tool.name)));
        }
        let sets_path = self.sets_path();
        for command in self.commands() {
            let is_listed = matches_any(&self.config.allow, command)?
                || is_one_of("cd pushd popd", command)
                || ours::only_reads(command)
                || (writes_plan && is_one_of(PLAN_WRITERS, command))
                || (may_write_plan && self.makes_plans_folder(command));
            let fault = match () {
                () if !is_listed => Some("is not among this task's read-only commands"),
                () if sets_path || !is_what_it_seems(command) => {
                    Some("may be another program, by its path or the variables set for it")
                }
                () => unseen_effect(command),
            };
            if let Some(fault) = fault {
                return Err(format!("{} {fault}", excerpt(&command.render())));
            }
        }
        Ok(())
    }

    fn makes_plans_folder(&self, command: &Command) -> bool {
        let is_folder = |word: &Word| {
            let path = style_engine::normalize_path(self.cwd, word.text());
            self.world.roots().in_project(&path) == Path::new(super::PLAN_FILE).parent()
        };
        call_of(command, "mkdir").is_some_and(|call| call.operands().iter().all(is_folder))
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
    let path = Path::new(command.words().first().map_or("", Word::text));
    let is_installed = path.parent().is_none_or(|dir| {
        ["", "/bin", "/usr/bin"].iter().any(|usual| dir == Path::new(usual))
            || find_program(command.program()).is_some_and(|found| found == path)
    });
    let steers = |name| command.env(name).is_some_and(|it| !matches!(it.text(), "" | "cat"));
    is_installed && !STEERING_VARIABLES.split_whitespace().any(steers)
}
