//! What the agent may do with one tool call.

mod effects;
mod levers;
mod mentions;
mod ours;
mod reach;
mod read_only;

use std::collections::BTreeSet;
use std::path::Path;

use style_engine::{
    Access, CommandTest, FileKind, PathSet, ToolCall, TouchedFile, TouchedFiles, When, World,
};
use style_shell::{Analysis, Command, Invocation, Word};
use style_text::{excerpt, list};

use super::config::LoopConfig;
use super::plan::{PLAN_FILE, PlanStep};

/// Some checks of a command look at all the others.
const MAX_COMMANDS: usize = 5000;

/// How much the task's state leaves open.
#[derive(Clone, Copy)]
pub enum AccessLevel<'a> {
    Read,
    Plan,
    /// The step may also write its `strays`, to put them back.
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

/// An error is the reason for a refusal, so that what cannot be checked is refused too.
type Check<T = ()> = Result<T, String>;

impl GatedCall<'_> {
    pub fn judge(&self, level: AccessLevel) -> GateDecision {
        let check = || {
            self.is_within_limits()?;
            self.keeps_off_the_levers(level)?;
            match level {
                AccessLevel::Read => self.only_reads(false).map(|()| None),
                AccessLevel::Plan => self.only_reads(true).map(|()| None),
                AccessLevel::OtherCheckout(root) => self.keeps_out_of(root).map(|()| None),
                AccessLevel::Work { step, out_of_scope } => {
                    self.keeps_within(step, out_of_scope)?;
                    self.unlocked_command()
                }
            }
        };
        match check() {
            Ok(None) => GateDecision::Pass,
            Ok(Some(command)) => GateDecision::Confirm(command),
            Err(why) => GateDecision::Refuse(why),
        }
    }

    fn is_within_limits(&self) -> Check {
        match &self.touches.incomplete {
            Some(doubt) if doubt.is_limit => Err(format!("it cannot be checked, as {}", doubt.why)),
            _ if self.commands().nth(MAX_COMMANDS).is_some() => {
                Err(format!("it cannot be checked, as it runs more than {MAX_COMMANDS} commands"))
            }
            _ => Ok(()),
        }
    }

    fn keeps_within(&self, step: &PlanStep, out_of_scope: &BTreeSet<String>) -> Check {
        let Some(outside) = step.out_of_bounds().map_err(|why| why.to_string())? else {
            return Ok(());
        };
        let (disk, roots) = (self.world.disk(), self.world.roots());
        // As in `git restore src`, where the step may write all of `src/**`.
        let is_own_folder = |file: &TouchedFile| {
            disk.find(&file.path) == FileKind::Directory
                && !outside.contains(&disk.real_path(&file.path), true, roots)
        };
        // Where such a write went shows in the step's diff.
        let is_unnamed = |name: &str| self.is_in("shell") && name.starts_with(['$', '`']);
        let written = self.writes_to(&outside)?;
        let mut names = written.iter().filter(|it| !is_own_folder(it)).map(|it| self.name_of(it));
        match names.find(|name| !out_of_scope.contains(name) && !is_unnamed(name)) {
            None => Ok(()),
            Some(name) => Err(format!(
                "{} is not among this step's `files`. If the step needs it, stop and ask the user for REVISE_PLAN",
                excerpt(&name)
            )),
        }
    }

    fn unlocked_command(&self) -> Check<Option<String>> {
        let mut unlocked = Vec::new();
        for command in self.commands() {
            if matches_any(&self.config.unlock, command)? {
                unlocked.push(excerpt(&command.render()));
            } else if matches_any(&self.config.deny, command)? {
                return Err(format!("{} is on this task's deny list", excerpt(&command.render())));
            }
        }
        Ok((!unlocked.is_empty()).then(|| list(unlocked)))
    }

    fn keeps_out_of(&self, root: &Path) -> Check {
        let own = &self.world.roots().project;
        // One checkout may lie inside the other.
        let is_own =
            |path: &Path| own.iter().any(|it| path.starts_with(it) && it.starts_with(root));
        let writes = self.writes_to(&path_set([from_the_top(root)])?)?;
        match writes.iter().find(|file| !is_own(&self.world.disk().real_path(&file.path))) {
            None => Ok(()),
            Some(file) => Err(format!("{} belongs to that task", excerpt(&self.name_of(file)))),
        }
    }

    /// The simple commands that would run, without the forms that only stand for others.
    fn commands(&self) -> impl Iterator<Item = &Command> {
        let all = self.analysis.iter().flat_map(|analysis| &analysis.commands);
        all.filter(|command| command.invocation(&[command.program().into()], &[]).is_some())
    }

    fn script(&self) -> &str {
        self.tool.script.as_ref().map_or("", |script| &script.text)
    }

    fn is_in(&self, category: &str) -> bool {
        self.tool.categories.iter().any(|own| own == category)
    }

    fn writes(&self) -> impl Iterator<Item = &TouchedFile> {
        self.touches.files.iter().filter(|file| file.access != [Access::Read])
    }

    fn writes_to(&self, paths: &PathSet) -> Check<Vec<TouchedFile>> {
        let selected = self.touches.select(paths, &Access::WRITE, &When::default(), self.world);
        match selected.incomplete.filter(|doubt| doubt.is_limit) {
            Some(doubt) => Err(format!("it cannot be checked, as {}", doubt.why)),
            None => Ok(selected.files),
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

fn matches_any(tests: &[CommandTest], command: &Command) -> Check<bool> {
    tests.iter().try_fold(false, |found, test| {
        Ok(found || test.matches(command).map_err(|why| why.to_string())?)
    })
}

fn is_one_of(programs: &str, command: &Command) -> bool {
    programs.split_whitespace().any(|program| program == command.program())
}

fn call_of(command: &Command, words: &str) -> Option<Invocation> {
    command.invocation(&Vec::from_iter(words.split(' ').map(String::from)), &[])
}

/// Whether the word holds an expansion of which we know nothing, unlike `~` or `$PWD`.
fn is_unknown(word: &Word) -> bool {
    let known = ["~", "$HOME", "${HOME}", "$PWD", "${PWD}"];
    let rest = known.iter().find_map(|start| word.text().strip_prefix(start));
    let is_path =
        |rest: &str| (rest.is_empty() || rest.starts_with('/')) && !rest.contains(['$', '`']);
    !word.is_literal() && !rest.is_some_and(is_path)
}

fn path_set(patterns: impl IntoIterator<Item = String>) -> Check<PathSet> {
    let mut set = PathSet::default();
    for pattern in patterns {
        set.push(&pattern).map_err(|why| why.to_string())?;
    }
    Ok(set)
}

/// The pattern for exactly this absolute path, and all below it.
fn from_the_top(path: &Path) -> String {
    format!("/{}", globset::escape(&path.to_string_lossy()))
}
