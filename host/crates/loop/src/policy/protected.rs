//! The files, commands and verbs that control the gate. No state lets the agent touch them.
//!
//! What the shell analysis follows is judged by its structure. What it cannot follow, such as an
//! interpreter's program, is searched for their names.

use std::path::Path;

use style_engine::{Access, normalize_path};
use style_shell::Command;

use super::effects::unseen_effect;
use super::mentions::{check_no_verb_in, names_any, without_exclusions};
use super::{
    AccessLevel, GatedCall, PolicyResult, Refusal, anchored_pattern, call_of, is_one_of, path_set,
    style_commands,
};
use crate::snapshot::Archive;
use crate::{OWN_FILES, PLAN_FILE, UserCommand};

/// These only handle text, or start a command that is judged for itself.
const PASSIVE: &str = "apply_patch awk bash bat cat cd command cp cut dash diff echo env find git grep \
    head jq ls mkdir mv nohup printf rg sed sh sort tail tee test time timeout tr wc xargs zsh";
const SHELLS: &str = ". source sh bash dash ksh zsh fish";
/// These run text from their input or from a file, now or later.
const INTERPRETERS: &str = "at batch bun crontab deno expect lua node osascript perl php pwsh \
    python ruby screen ssh tmux tsx";

impl GatedCall<'_> {
    pub(super) fn check_protected(&self, level: AccessLevel) -> PolicyResult {
        let is_own_task = !matches!(level, AccessLevel::OtherCheckout(_));
        if is_own_task && self.is_in("schedule") {
            return Err(Refusal::SchedulesPrompt);
        }
        if self.starts_skill || self.is_in("task") || self.is_in("message") || self.is_in("mcp") {
            self.check_input_of_tool()?;
        }
        self.check_protected_writes(matches!(level, AccessLevel::Plan))?;
        for command in self.commands() {
            self.check_command(command)?;
            if is_own_task
                && removes_untracked_files(command)
                && !self.matches_any(&self.config.unlock, command)?
            {
                return Err(Refusal::RemovesUntrackedFiles { command: command.render() });
            }
        }
        self.check_indirect_reach()?;
        self.check_opaque(&self.opaque_commands()?)?;
        if self.touches.incomplete.is_some() {
            check_no_verb_in(self.script())?;
            self.check_nothing_protected_in(self.script())?;
        }
        Ok(())
    }

    /// For a tool whose input may become a prompt, or go to a server.
    fn check_input_of_tool(&self) -> PolicyResult {
        // Parsed, so that an escape hides nothing.
        let input = match serde_json::from_str::<serde_json::Value>(&self.tool.input) {
            Ok(value) => value.to_string(),
            Err(_) => self.tool.input.clone(),
        };
        check_no_verb_in(&input)?;
        if self.is_in("mcp") && !self.config.allows_tool(&self.tool.name) {
            self.check_nothing_protected_in(&input)?;
        }
        Ok(())
    }

    fn check_protected_writes(&self, may_write_plan: bool) -> PolicyResult {
        if self.writes().next().is_none() {
            return Ok(());
        }
        let roots = self.world.roots();
        let mut patterns = Vec::from(OWN_FILES.map(|path| format!("/{path}")));
        patterns.extend(["/.git/refs/style/", "@style-home/", "@harness-config"].map(String::from));
        if let Some(root) = roots.project.last()
            && let Some(archive) = Archive::of(root)
        {
            patterns.push(anchored_pattern(&archive.dir));
        }
        if let Ok(binary) = std::env::current_exe() {
            patterns.push(anchored_pattern(&binary));
        }
        let mut written = self.writes_to(&path_set(patterns)?)?;
        // Git writes a whole folder by its name.
        let folder = Path::new(PLAN_FILE).parent();
        written
            .extend(self.writes().filter(|file| roots.in_project(&file.path) == folder).cloned());
        match written.iter().find(|file| !(may_write_plan && self.is_the_plan(file))) {
            None => Ok(()),
            Some(file) if self.is_the_plan(file) => Err(Refusal::WritesPlan),
            Some(file) => Err(Refusal::WritesProtectedFile { file: self.name_of(file) }),
        }
    }

    fn check_command(&self, command: &Command) -> PolicyResult {
        if command.program() == "style" {
            return style_commands::check(command);
        }
        if self.agents.contains(command.program().split('@').next().unwrap_or_default()) {
            self.check_agent(command)?;
        }
        if let Some(program) = self.program_in_file(command) {
            style_commands::check_none_in(&program)?;
            if names_any(self.agents, &program) {
                check_no_verb_in(&program)?;
            }
        }
        if self.removes_binary_or_snapshots(command) {
            return Err(Refusal::UsersCommand { command: command.render() });
        }
        Ok(())
    }

    /// The commands that may do anything with what they are given.
    fn opaque_commands(&self) -> PolicyResult<Vec<&Command>> {
        let mut opaque = Vec::new();
        for command in self.commands().filter(|command| command.program() != "style") {
            let is_passive =
                is_one_of(PASSIVE, command) || self.matches_any(&self.config.allow, command)?;
            if !is_passive || unseen_effect(command).is_some() {
                opaque.push(command);
            }
        }
        Ok(opaque)
    }

    fn check_opaque(&self, opaque: &[&Command]) -> PolicyResult {
        let Some(last) = opaque.last() else { return Ok(()) };
        for command in opaque {
            style_commands::check_not_renamed(command, self.script())?;
            check_no_verb_in(&command.render())?;
            self.check_nothing_protected_in(&without_exclusions(command))?;
        }
        // These choose the files: a `cd .style`, or the `find .style` before an `xargs`.
        let batch = opaque.iter().rfind(|command| {
            call_of(command, command.program()).is_some_and(|call| call.has_hidden_operands())
        });
        let moves = self.before(last).filter(|command| is_one_of("cd pushd", command));
        for command in moves.chain(batch.into_iter().flat_map(|batch| self.before(batch))) {
            self.check_no_protected_file_in(&without_exclusions(command))?;
        }
        // Any of them may be an agent that we do not know.
        for text in self.texts_read().filter(|text| UserCommand::parse(text).is_some()) {
            check_no_verb_in(&text)?;
        }
        let redirects_all_input = self.redirects_all_input();
        let fed =
            Vec::from_iter(opaque.iter().filter(|command| redirects_all_input || command.is_fed()));
        if !fed.is_empty() {
            check_no_verb_in(self.script())?;
        }
        if fed.into_iter().any(|command| is_interpreter(command)) {
            self.check_nothing_protected_in(self.script())?;
        }
        Ok(())
    }

    fn removes_binary_or_snapshots(&self, command: &Command) -> bool {
        if let Some(call) = call_of(command, "cargo uninstall") {
            return call.operands().iter().any(|name| name.text().starts_with("style"));
        }
        call_of(command, "git update-ref").is_some() && self.script().contains("refs/style")
    }

    /// The commands that run before this one.
    pub(super) fn before(&self, command: &Command) -> impl Iterator<Item = &Command> {
        self.commands().take_while(move |other| !std::ptr::eq(*other, command))
    }

    /// As `exec <FILE` does.
    pub(super) fn redirects_all_input(&self) -> bool {
        self.commands().any(|command| command.program() == "exec" && command.is_fed())
    }

    pub(super) fn texts_read(&self) -> impl Iterator<Item = String> {
        let read = self.touches.files.iter().filter(|file| file.access.contains(&Access::Read));
        read.filter_map(|file| self.world.disk().read(&file.path))
    }

    /// The text of the script that this command runs: what the disk has, and what this call adds.
    fn program_in_file(&self, command: &Command) -> Option<String> {
        let (program, arguments) = command.words().split_first()?;
        let file = if is_interpreter(command) || is_one_of(SHELLS, command) {
            arguments.iter().find(|word| !word.text().starts_with('-'))?
        } else if program.text().contains('/') {
            program
        } else {
            return None;
        };
        let (disk, path) = (self.world.disk(), normalize_path(self.cwd, file.text()));
        let stored = disk.read(&path).filter(|text| !text.contains('\0')).unwrap_or_default();
        let added =
            self.writes().filter(|file| file.path == path).filter_map(|file| file.added(disk));
        Some(added.fold(stored, |text, more| text + "\n" + more))
    }

    fn check_nothing_protected_in(&self, text: &str) -> PolicyResult {
        style_commands::check_none_in(text)?;
        self.check_no_protected_file_in(text)
    }
}

/// Whether it removes the files that git does not track, naming no path.
fn removes_untracked_files(command: &Command) -> bool {
    let (call, flags) = if let Some(clean) = call_of(command, "git clean") {
        (clean, "-f|--force|-x|-X")
    } else if let Some(stash) = call_of(command, "git stash") {
        (stash, "-a|--all|-u|--include-untracked")
    } else {
        return false;
    };
    let names_no_path =
        call.operands().iter().all(|operand| matches!(operand.text(), "." | "push" | "save"));
    names_no_path && call.has_flag(flags) && !call.has_flag("-n|--dry-run")
}

fn is_interpreter(command: &Command) -> bool {
    let name = command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    INTERPRETERS.split_whitespace().any(|known| known == name)
}
