//! The levers that would move the gate, or take it away. No state lets the agent touch them.
//!
//! What the shell analysis follows is judged by its structure. What it cannot follow, such as an
//! interpreter's program, is searched for the levers' names.

use std::path::Path;

use style_engine::{Access, normalize_path};
use style_shell::{Command, Invocation};
use style_text::excerpt;

use super::effects::unseen_effect;
use super::mentions::{names_any, no_verb_in, without_exclusions};
use super::ours::users_own;
use super::{
    AccessLevel, Check, GatedCall, call_of, from_the_top, is_one_of, is_unknown, matches_any, ours,
    path_set,
};
use crate::OWN_FILES;
use crate::plan::PLAN_FILE;
use crate::snapshot::Archive;
use crate::verb::UserCommand;

/// These only handle text, or start a command that is judged for itself.
const PASSIVE: &str = "apply_patch awk bash bat cat cd command cp cut dash diff echo env find git grep \
    head jq ls mkdir mv nohup printf rg sed sh sort tail tee test time timeout tr wc xargs zsh";
const SHELLS: &str = ". source sh bash dash ksh zsh fish";
/// These run text from their input or from a file, now or later.
const INTERPRETERS: &str = "at batch bun crontab deno expect lua node osascript perl php pwsh \
    python ruby screen ssh tmux tsx";

impl GatedCall<'_> {
    pub(super) fn keeps_off_the_levers(&self, level: AccessLevel) -> Check {
        if self.is_in("schedule") && !matches!(level, AccessLevel::OtherCheckout(_)) {
            return Err("a scheduled prompt would pass for the user's".into());
        }
        if self.starts_skill || ["task", "message", "mcp"].iter().any(|it| self.is_in(it)) {
            // Parsed, so that an escape hides nothing.
            let parsed = serde_json::from_str::<serde_json::Value>(&self.tool.input);
            let input = parsed.map_or(self.tool.input.clone(), |value| value.to_string());
            no_verb_in(&input)?;
            if self.is_in("mcp") && !self.config.allows_tool(&self.tool.name) {
                self.no_lever_in(&input)?;
            }
        }
        self.writes_no_lever(matches!(level, AccessLevel::Plan))?;
        for command in self.commands() {
            self.check_command(command)?;
            if !matches!(level, AccessLevel::OtherCheckout(_))
                && sweeps_untracked_files(command)
                && !matches_any(&self.config.unlock, command)?
            {
                return Err(format!(
                    "{} would also take the plan and the hook files; name the paths that it is for",
                    excerpt(&command.render())
                ));
            }
        }
        self.reaches_no_lever()?;
        self.gives_no_lever_to(&self.opaque_commands()?)?;
        match &self.touches.incomplete {
            Some(_) => no_verb_in(self.script()).and_then(|()| self.no_lever_in(self.script())),
            None => Ok(()),
        }
    }

    fn writes_no_lever(&self, may_write_plan: bool) -> Check {
        if self.writes().next().is_none() {
            return Ok(());
        }
        let roots = self.world.roots();
        let archive = roots.project.last().and_then(|root| Archive::of(root));
        let patterns = (OWN_FILES.map(|path| format!("/{path}")).into_iter())
            .chain(["/.git/refs/style/", "@style-home/", "@harness-config"].map(String::from))
            .chain(archive.map(|archive| from_the_top(&archive.dir)))
            .chain(std::env::current_exe().ok().as_deref().map(from_the_top));
        let mut written = self.writes_to(&path_set(patterns)?)?;
        // Git writes a whole folder by its name.
        let folder = Path::new(PLAN_FILE).parent();
        written.extend(self.writes().filter(|it| roots.in_project(&it.path) == folder).cloned());
        match written.iter().find(|file| !(may_write_plan && self.is_the_plan(file))) {
            None => Ok(()),
            Some(file) if self.is_the_plan(file) => {
                Err(format!("{PLAN_FILE} may change only after the user says REVISE_PLAN"))
            }
            Some(file) => Err(format!("only the user may change {}", excerpt(&self.name_of(file)))),
        }
    }

    fn check_command(&self, command: &Command) -> Check {
        if command.program() == "style" {
            return ours::check(command);
        }
        if self.agents.contains(command.program().split('@').next().unwrap_or_default()) {
            self.check_agent(command)?;
        }
        if let Some(program) = self.program_in_file(command) {
            ours::none_in(&program)?;
            if names_any(self.agents, &program) {
                no_verb_in(&program)?;
            }
        }
        if self.removes_binary_or_snapshots(command) {
            return Err(users_own(&command.render()));
        }
        Ok(())
    }

    /// The commands that may do anything with what they are given.
    fn opaque_commands(&self) -> Check<Vec<&Command>> {
        let mut opaque = Vec::new();
        for command in self.commands().filter(|it| it.program() != "style") {
            let is_passive =
                is_one_of(PASSIVE, command) || matches_any(&self.config.allow, command)?;
            if !is_passive || unseen_effect(command).is_some() {
                opaque.push(command);
            }
        }
        Ok(opaque)
    }

    fn gives_no_lever_to(&self, opaque: &[&Command]) -> Check {
        let Some(last) = opaque.last() else { return Ok(()) };
        for command in opaque {
            ours::is_not_renamed(command, self.script())?;
            no_verb_in(&command.render())?;
            self.no_lever_in(&without_exclusions(command))?;
        }
        // These choose the files: a `cd .style`, or the `find .style` before an `xargs`.
        let batch = opaque.iter().rfind(|command| {
            call_of(command, command.program()).is_some_and(|call| call.has_hidden_operands())
        });
        let moves = self.before(last).filter(|command| is_one_of("cd pushd", command));
        for command in moves.chain(batch.into_iter().flat_map(|batch| self.before(batch))) {
            self.no_file_of_ours_in(&without_exclusions(command))?;
        }
        // Any of them may be an agent that we do not know.
        for text in self.texts_read().filter(|text| UserCommand::parse(text).is_some()) {
            no_verb_in(&text)?;
        }
        let feeds_all = self.feeds_all();
        let fed = Vec::from_iter(opaque.iter().filter(|command| feeds_all || command.is_fed()));
        if !fed.is_empty() {
            no_verb_in(self.script())?;
        }
        match fed.into_iter().any(|command| is_interpreter(command)) {
            true => self.no_lever_in(self.script()),
            false => Ok(()),
        }
    }

    fn removes_binary_or_snapshots(&self, command: &Command) -> bool {
        let names_us =
            |call: Invocation| call.operands().iter().any(|it| it.text().starts_with("style"));
        call_of(command, "cargo uninstall").is_some_and(names_us)
            || (call_of(command, "git update-ref").is_some()
                && self.script().contains("refs/style"))
    }

    /// Another agent takes its prompt for the user's, so we must see all that it is told.
    fn check_agent(&self, agent: &Command) -> Check {
        no_verb_in(self.script())?;
        self.texts_read().try_for_each(|text| no_verb_in(&text))?;
        let is_hook_setting = |word: &str| {
            let is_prose_or_path = word.contains([' ', '/']) && !word.starts_with('{');
            word.to_lowercase().contains("hooks") && !is_prose_or_path
        };
        if agent.words().iter().any(|word| is_hook_setting(word.text())) {
            return Err(format!("only the user may change the hooks of `{}`", agent.program()));
        }
        let is_fed = agent.is_fed() || self.feeds_all();
        let is_fed_an_expansion =
            is_fed && self.script().contains("<<") && self.script().contains(['$', '`']);
        let is_plain = |command: &Command| {
            let starts_it = command.words().iter().any(|word| word == &agent.words()[0]);
            let spells_out = !command.words().iter().any(|word| word.text().contains('\\'));
            starts_it || (is_one_of("cat cd echo", command) && spells_out)
        };
        for command in self.before(agent).filter(|_| is_fed).chain([agent]) {
            no_verb_in(&command.render())?;
            if is_fed_an_expansion || !is_plain(command) || command.words().iter().any(is_unknown) {
                return Err(format!(
                    "what `{}` would be told cannot be seen; give its prompt as a plain argument",
                    agent.program()
                ));
            }
        }
        Ok(())
    }

    fn before(&self, command: &Command) -> impl Iterator<Item = &Command> {
        self.commands().take_while(move |other| !std::ptr::eq(*other, command))
    }

    /// As `exec <FILE` does.
    fn feeds_all(&self) -> bool {
        self.commands().any(|command| command.program() == "exec" && command.is_fed())
    }

    fn texts_read(&self) -> impl Iterator<Item = String> {
        let read = self.touches.files.iter().filter(|file| file.access.contains(&Access::Read));
        read.filter_map(|file| self.world.disk().read(&file.path))
    }

    /// The text of the script that this command runs: what the disk has, and what this call adds.
    fn program_in_file(&self, command: &Command) -> Option<String> {
        let (program, arguments) = command.words().split_first()?;
        let file = match is_interpreter(command) || is_one_of(SHELLS, command) {
            true => arguments.iter().find(|word| !word.text().starts_with('-'))?,
            false => Some(program).filter(|word| word.text().contains('/'))?,
        };
        let (disk, path) = (self.world.disk(), normalize_path(self.cwd, file.text()));
        let stored = disk.read(&path).filter(|text| !text.contains('\0')).unwrap_or_default();
        let added = self.writes().filter(|it| it.path == path).filter_map(|it| it.added(disk));
        Some(added.fold(stored, |text, more| text + "\n" + more))
    }

    fn no_lever_in(&self, text: &str) -> Check {
        ours::none_in(text)?;
        self.no_file_of_ours_in(text)
    }
}

/// Whether it removes the files that git does not track, naming no path.
fn sweeps_untracked_files(command: &Command) -> bool {
    let sweeps = |words, flags| {
        call_of(command, words).is_some_and(|call| {
            let is_all =
                call.operands().iter().all(|it| matches!(it.text(), "." | "push" | "save"));
            is_all && call.has_flag(flags) && !call.has_flag("-n|--dry-run")
        })
    };
    sweeps("git clean", "-f|--force|-x|-X")
        || sweeps("git stash", "-a|--all|-u|--include-untracked")
}

fn is_interpreter(command: &Command) -> bool {
    let name = command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    INTERPRETERS.split_whitespace().any(|known| known == name)
}
