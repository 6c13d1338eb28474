//! What a call's `git commit` would record, after the call's own writes and `git add`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use style_shell::{Command, Invocation, Word};

use super::{GitQuery, WorkTree, git_call};
use crate::target::wildcard_matches;
use crate::{Access, EventContext, ScriptPaths, WorldError};

/// Of a larger directory that a call removes or fills, only the directory itself is known.
const MAX_LISTED_ENTRIES: usize = 20_000;

/// A file that the call writes, before it runs.
pub(crate) struct Write {
    pub path: PathBuf,
    step: usize,
    is_new: bool,
}

/// The files that differ from the last commit.
#[derive(Default)]
pub struct Staging {
    pub staged: BTreeSet<PathBuf>,
    pub unstaged: BTreeSet<PathBuf>,
    pub untracked: BTreeSet<PathBuf>,
    /// What each of the call's commits records, by the index of its command.
    pub commits: Vec<(usize, BTreeSet<PathBuf>)>,
}

impl Staging {
    /// As the call would leave the project, for a world that only pretends to run it.
    pub fn after_call(cx: &EventContext) -> Result<Self, WorldError> {
        match WorkTree::of_project(cx.world) {
            Some(tree) => Self::in_tree(&tree, cx),
            None => Ok(Self::default()),
        }
    }

    pub(crate) fn in_tree(tree: &WorkTree, cx: &EventContext) -> Result<Self, WorldError> {
        let mut staging = Self {
            staged: BTreeSet::from_iter(tree.files(GitQuery::Staged)?),
            unstaged: BTreeSet::from_iter(tree.files(GitQuery::Unstaged)?),
            untracked: BTreeSet::from_iter(tree.files(GitQuery::Untracked)?),
            commits: Vec::new(),
        };
        let mut writes = writes_before(usize::MAX, Some(tree), cx)?.into_iter().peekable();
        if let Some(script) = cx.script() {
            let paths = cx.paths_in(&script);
            for command in &script.analysis.commands {
                if command.program() != "git" || command.is_as_written() || command.is_guess() {
                    continue;
                }
                let step = command.index() + 1;
                while let Some(write) = writes.next_if(|write| write.step <= step) {
                    let is_by_git = git_call(command, "rm").or(git_call(command, "mv")).is_some();
                    let is_staged = write.step == step && is_by_git;
                    staging.write(write, is_staged);
                }
                if WorkTree::of_command(command, &paths).is_some_and(|its| its.top == tree.top) {
                    staging.follow(command, &paths, tree)?;
                }
            }
        }
        writes.for_each(|write| staging.write(write, false));
        Ok(staging)
    }

    fn write(&mut self, Write { path, is_new, .. }: Write, is_staged: bool) {
        if is_staged {
            self.staged.insert(path);
        } else if is_new && !self.staged.contains(&path) && !self.unstaged.contains(&path) {
            self.untracked.insert(path);
        } else if !self.untracked.contains(&path) {
            self.unstaged.insert(path);
        }
    }

    fn follow(
        &mut self,
        command: &Command,
        paths: &ScriptPaths,
        tree: &WorkTree,
    ) -> Result<(), WorldError> {
        if let Some(add) = git_call(command, "add").or(git_call(command, "stage")) {
            let pathspec = Pathspec::of(&add, command, paths, tree);
            if !add.operands().is_empty()
                || pathspec.is_open
                || add.has_flag("-A|--all|-u|--update")
            {
                self.staged.extend(pathspec.take_from(&mut self.unstaged));
                if !add.has_flag("-u|--update") {
                    self.staged.extend(pathspec.take_from(&mut self.untracked));
                }
            }
        } else if let Some(commit) = git_call(command, "commit") {
            let mut recorded = self.commit(&commit, &Pathspec::of(&commit, command, paths, tree));
            if commit.has_flag("--amend") {
                match self.commits.last() {
                    Some((_, files)) => recorded.extend(files.iter().cloned()),
                    None => recorded.extend(tree.files(GitQuery::LastCommit)?),
                }
            }
            self.commits.push((command.index(), recorded));
        } else if let Some(call) = unstaging_call(command) {
            let pathspec = Pathspec::of(&call, command, paths, tree);
            if !pathspec.is_open {
                self.unstaged.extend(pathspec.take_from(&mut self.staged));
            }
        } else if let Some(remove) = git_call(command, "rm") {
            self.staged.extend(Pathspec::of(&remove, command, paths, tree).included);
        }
        Ok(())
    }

    fn commit(&mut self, call: &Invocation, pathspec: &Pathspec) -> BTreeSet<PathBuf> {
        let names_paths = !call.operands().is_empty();
        let mut recorded = BTreeSet::new();
        if names_paths || call.has_flag("-a|--all") {
            recorded.extend(pathspec.take_from(&mut self.unstaged));
        }
        if names_paths && !call.has_flag("-i|--include") {
            recorded.extend(pathspec.take_from(&mut self.staged));
        } else {
            recorded.append(&mut self.staged);
        }
        recorded
    }
}

fn unstaging_call(command: &Command) -> Option<Invocation> {
    let restore = git_call(command, "restore").filter(|call| call.has_flag("-S|--staged"));
    restore.or(git_call(command, "reset").filter(|call| !call.has_flag("--soft")))
}

/// The files that a git command's operands select. With none, all.
#[derive(Default)]
struct Pathspec {
    included: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
    /// Some operands are not known, and may be any files.
    is_open: bool,
}

impl Pathspec {
    fn of(call: &Invocation, command: &Command, paths: &ScriptPaths, tree: &WorkTree) -> Self {
        let is_open = call.has_hidden_operands() || call.has_flag("--pathspec-from-file");
        let mut pathspec = Self { is_open, ..Self::default() };
        for word in call.operands().iter().filter(|word| word.text() != "HEAD") {
            pathspec.add(word, command, paths, tree);
        }
        pathspec
    }

    fn add(&mut self, word: &Word, command: &Command, paths: &ScriptPaths, tree: &WorkTree) {
        let (text, disk) = (word.text(), paths.world.disk());
        let excluded = [":!", ":^", ":(exclude)"].iter().find_map(|magic| text.strip_prefix(magic));
        if let (Some(rest), Some(directory)) = (excluded, command.directory()) {
            self.excluded.push(disk.real_path(&paths.resolve(&directory)).join(rest));
        } else if let Some(rest) = text.strip_prefix(":/") {
            self.included.push(tree.top.join(rest));
        } else if let Some(path) =
            command.path_of(word).filter(|path| !path.text.contains(['$', '`']))
        {
            self.included.push(disk.real_path(&paths.resolve(&path)));
        } else {
            self.is_open = true;
        }
    }

    fn take_from(&self, files: &mut BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let takes_all = self.is_open || self.included.is_empty();
        let taken = files.extract_if(.., |file| {
            (takes_all || self.included.iter().any(|spec| selects(spec, file)))
                && !self.excluded.iter().any(|spec| selects(spec, file))
        });
        taken.collect()
    }
}

/// To git, `*` also matches a slash.
fn selects(spec: &Path, file: &Path) -> bool {
    file.starts_with(spec) || wildcard_matches(&spec.to_string_lossy(), &file.to_string_lossy())
}

/// What a call that has not run yet writes before this step, in order, without what git ignores.
pub(crate) fn writes_before(
    step: usize,
    tree: Option<&WorkTree>,
    cx: &EventContext,
) -> Result<Vec<Write>, WorldError> {
    let mut writes = Vec::new();
    if cx.event.kind.is_after_call() {
        return Ok(writes);
    }
    for file in cx.touched_files().files.iter().filter(|file| file.is_written()) {
        if *file.steps.start() < step && !is_put_back(*file.steps.start(), cx) {
            let (step, is_new) = (*file.steps.start(), file.access == [Access::Create]);
            let each = file.real_files(MAX_LISTED_ENTRIES, cx.world.disk()).into_iter();
            writes.extend(each.map(|path| Write { path, step, is_new }));
        }
    }
    writes.sort_by_key(|write| write.step);
    if let Some(tree) = tree {
        writes.retain(|write| write.path.starts_with(&tree.top));
        let inside = writes.iter().flat_map(|write| write.path.strip_prefix(&tree.top));
        let names = Vec::from_iter(inside.map(|path| path.to_string_lossy().into_owned()));
        if !names.is_empty() {
            let ignored = BTreeSet::from_iter(tree.files(GitQuery::Ignored(&names))?);
            writes.retain(|write| !ignored.contains(&write.path));
        }
    }
    Ok(writes)
}

/// Whether the write at this step takes a change back.
fn is_put_back(step: usize, cx: &EventContext) -> bool {
    let Some(script) = cx.script() else { return false };
    let command = step.checked_sub(1).and_then(|index| script.analysis.commands.get(index));
    command.is_some_and(|command| {
        git_call(command, "restore").or(git_call(command, "checkout")).is_some()
    })
}
