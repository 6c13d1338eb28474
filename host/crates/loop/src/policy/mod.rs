//! The gate: what the agent may do with one tool call.

mod effects;
mod indirect;
mod mentions;
mod other_agents;
mod protected;
mod read_only;
mod refusal;
mod style_commands;

use std::collections::BTreeSet;
use std::path::Path;

use refusal::{PolicyResult, Refusal};
use style_engine::{
    Access, CommandTest, FileKind, PathSet, ScriptPaths, ToolCall, TouchedFile, TouchedFiles, When,
    World,
};
use style_shell::{Analysis, Command, Invocation, Word};
use style_text::{excerpt, list};

use crate::PLAN_FILE;
use crate::config::LoopConfig;
use crate::plan::PlanStep;

/// Some checks of a command look at all the others.
const MAX_COMMANDS: usize = 5000;

/// How much the task's state leaves open.
#[derive(Clone, Copy)]
pub enum AccessLevel<'a> {
    Read,
    Plan,
    /// The step may also write the files that are `out_of_scope`, to put them back.
    Work {
        step: &'a PlanStep,
        out_of_scope: &'a BTreeSet<String>,
    },
    /// The call comes from another checkout, and has only to keep off the task in this one.
    OtherCheckout(&'a Path),
}

pub enum GateDecision {
    Pass,
    /// It runs this unlocked command, which needs the user's yes.
    Confirm(String),
    Refuse(String),
}

pub struct GatedCall<'a> {
    pub tool: &'a ToolCall,
    /// Whether it starts a skill, whose arguments may become a prompt.
    pub starts_skill: bool,
    pub analysis: Option<&'a Analysis>,
    pub touches: &'a TouchedFiles,
    /// Where it runs.
    pub cwd: &'a Path,
    pub world: &'a dyn World,
    pub config: &'a LoopConfig,
    /// The names under which the harnesses can be started.
    pub agents: &'a BTreeSet<String>,
}

impl GatedCall<'_> {
    pub fn judge(&self, level: AccessLevel) -> GateDecision {
        self.try_judge(level).unwrap_or_else(|refusal| GateDecision::Refuse(refusal.to_string()))
    }

    fn try_judge(&self, level: AccessLevel) -> PolicyResult<GateDecision> {
        self.check_limits()?;
        self.check_protected(level)?;
        match level {
            AccessLevel::Read => self.check_read_only(false)?,
            AccessLevel::Plan => self.check_read_only(true)?,
            AccessLevel::OtherCheckout(root) => self.check_writes_outside(root)?,
            AccessLevel::Work { step, out_of_scope } => {
                self.check_scope(step, out_of_scope)?;
                return self.judge_by_deny_list();
            }
        }
        Ok(GateDecision::Pass)
    }

    fn check_limits(&self) -> PolicyResult {
        if let Some(incomplete) = &self.touches.incomplete
            && incomplete.is_limit
        {
            return Err(Refusal::OverLimit { why: incomplete.why.to_string() });
        }
        if self.commands().nth(MAX_COMMANDS).is_some() {
            return Err(Refusal::TooManyCommands(MAX_COMMANDS));
        }
        Ok(())
    }

    fn check_scope(&self, step: &PlanStep, to_put_back: &BTreeSet<String>) -> PolicyResult {
        let Some(outside) = step.paths_out_of_scope()? else { return Ok(()) };
        let (disk, roots) = (self.world.disk(), self.world.roots());
        for file in self.writes_to(&outside)? {
            // As in `git restore src`, where the step may write all of `src/**`.
            let is_steps_folder = disk.find(&file.path) == FileKind::Directory
                && !outside.contains(&disk.real_path(&file.path), true, roots);
            let name = self.name_of(&file);
            // Where such a write went shows in the step's diff.
            let is_from_mktemp = self.is_from_mktemp(&file);
            let is_unnamed =
                self.is_in("shell") && (name.starts_with(['$', '`']) || is_from_mktemp);
            if !is_steps_folder && !is_unnamed && !to_put_back.contains(&name) {
                return Err(Refusal::OutOfScope { file: name });
            }
        }
        Ok(())
    }

    fn is_from_mktemp(&self, file: &TouchedFile) -> bool {
        let paths = ScriptPaths::new(self.analysis, self.cwd, self.world);
        let mut made = self.analysis.iter().flat_map(|analysis| &analysis.temporary_paths);
        !file.is_in_project(self.world.roots())
            && made.any(|path| file.path.starts_with(paths.resolve(path)))
    }

    fn judge_by_deny_list(&self) -> PolicyResult<GateDecision> {
        let mut unlocked = Vec::new();
        for command in self.commands() {
            if self.matches_any(&self.config.unlock, command)? {
                unlocked.push(excerpt(&command.render()));
            } else if self.matches_any(&self.config.deny, command)? {
                return Err(Refusal::Denied { command: command.render() });
            }
        }
        Ok(if unlocked.is_empty() {
            GateDecision::Pass
        } else {
            GateDecision::Confirm(list(unlocked))
        })
    }

    fn check_writes_outside(&self, other_root: &Path) -> PolicyResult {
        let roots = &self.world.roots().project;
        for file in self.writes_to(&path_set([anchored_pattern(other_root)])?)? {
            let path = self.world.disk().real_path(&file.path);
            // This checkout may lie inside the other.
            if !roots.iter().any(|root| path.starts_with(root) && root.starts_with(other_root)) {
                return Err(Refusal::OtherTasksFile { file: self.name_of(&file) });
            }
        }
        Ok(())
    }

    /// The simple commands that would run, without the forms that only stand for others.
    fn commands(&self) -> impl Iterator<Item = &Command> {
        let all = self.analysis.iter().flat_map(|analysis| &analysis.commands);
        all.filter(|command| command.invocation(&[command.program().into()], &[]).is_some())
    }

    fn matches_any(&self, tests: &[CommandTest], command: &Command) -> PolicyResult<bool> {
        let paths = ScriptPaths::new(self.analysis, self.cwd, self.world);
        for test in tests {
            if test.matches(command, &paths)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn script(&self) -> &str {
        match &self.tool.script {
            Some(script) => &script.text,
            None => "",
        }
    }

    fn is_in(&self, category: &str) -> bool {
        self.tool.categories.iter().any(|listed| listed == category)
    }

    fn writes(&self) -> impl Iterator<Item = &TouchedFile> {
        self.touches.files.iter().filter(|file| file.is_written())
    }

    fn writes_to(&self, paths: &PathSet) -> PolicyResult<Vec<TouchedFile>> {
        let selected = self.touches.select(paths, &Access::WRITE, &When::default(), self.world);
        match selected.incomplete {
            Some(incomplete) if incomplete.is_limit => {
                Err(Refusal::OverLimit { why: incomplete.why.to_string() })
            }
            _ => Ok(selected.files),
        }
    }

    fn name_of(&self, file: &TouchedFile) -> String {
        self.world.roots().display(&file.path)
    }

    /// Not by way of a link in its place, which would lead the write elsewhere.
    fn is_the_plan(&self, file: &TouchedFile) -> bool {
        let real = self.world.disk().real_path(&file.path);
        self.world.roots().in_project(&real) == Some(Path::new(PLAN_FILE))
    }
}

fn is_one_of(programs: &str, command: &Command) -> bool {
    programs.split_whitespace().any(|program| program == command.program())
}

/// The options and operands, if the command starts with these words.
fn call_of(command: &Command, words: &str) -> Option<Invocation> {
    command.invocation(&Vec::from_iter(words.split(' ').map(String::from)), &[])
}

/// Whether the word holds an expansion of which we know nothing, unlike `~` or `$PWD`.
fn is_unknown(word: &Word) -> bool {
    let known = ["~", "$HOME", "${HOME}", "$PWD", "${PWD}"];
    if word.is_literal() {
        return false;
    }
    let Some(rest) = known.iter().find_map(|start| word.text().strip_prefix(start)) else {
        return true;
    };
    !(rest.is_empty() || rest.starts_with('/')) || rest.contains(['$', '`'])
}

fn path_set(patterns: impl IntoIterator<Item = String>) -> PolicyResult<PathSet> {
    let mut set = PathSet::default();
    for pattern in patterns {
        set.push(&pattern)?;
    }
    Ok(set)
}

/// The pattern for exactly this absolute path, and all below it.
fn anchored_pattern(path: &Path) -> String {
    format!("/{}", globset::escape(&path.to_string_lossy()))
}
