//! What rules need to know of a repository, before and after a call's own git commands.

mod branch;
mod snapshot;
mod staging;

use std::path::{Path, PathBuf};

pub use branch::branch_after;
pub(crate) use branch::{branches_of, remote_of, switches_branch};
pub(crate) use snapshot::Snapshot;
pub use staging::Staging;
pub(crate) use staging::writes_before;
use style_shell::{Command, Invocation};

use crate::{ScriptPaths, World, WorldError};

/// Each is answered by a list of names. Files are named from the top of the work tree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GitQuery<'a> {
    /// The top of the work tree around a directory. All other queries are asked of that top.
    Top,
    /// The id of the commit that is checked out.
    Head,
    Staged,
    /// Tracked files with changes that are not staged.
    Unstaged,
    Untracked,
    /// The files that differ from this commit, or from none, untracked ones included.
    ChangedSince(Option<&'a str>),
    /// The same, since the merge base with the default branch.
    ChangedOnBranch,
    /// The files of the commit that is checked out.
    LastCommit,
    /// Those of these files that git ignores.
    Ignored(&'a [String]),
    CurrentBranch,
    /// The one that `git switch -` goes to.
    PreviousBranch,
    Branches,
    /// The branch that a bare push of this one goes to, if that has another name.
    PushTarget(&'a str),
    /// The remote that a bare push of this branch goes to, if one is set.
    PushRemote(&'a str),
    /// The repository's own settings by which a command that only looks would run a program.
    SettingsWithProgram,
    /// Those that hold a password or a token.
    SettingsWithCredential,
    /// What git prints for these arguments, which have `-z`, in that directory.
    Listed {
        directory: &'a Path,
        arguments: &'a [String],
    },
    /// The ignored files and folders. A folder ends in `/`, and stands for all that is in it.
    AllIgnored,
}

/// Outside git, every list is empty.
pub trait Git {
    fn ask(&self, dir: &Path, query: GitQuery) -> Result<Vec<String>, WorldError>;
}

/// A work tree that can be asked.
#[derive(Clone)]
pub(crate) struct WorkTree<'a> {
    world: &'a dyn World,
    pub top: PathBuf,
}

impl<'a> WorkTree<'a> {
    pub(crate) fn around(dir: &Path, world: &'a dyn World) -> Option<Self> {
        let top = world.git(dir, GitQuery::Top).ok()?.pop()?;
        Some(Self { world, top: top.into() })
    }

    pub(crate) fn of_project(world: &'a dyn World) -> Option<Self> {
        Self::around(world.roots().project.first()?, world)
    }

    pub(crate) fn of_command(command: &Command, paths: &ScriptPaths<'a>) -> Option<Self> {
        Self::around(&paths.resolve(&command.directory()?), paths.world)
    }

    /// Those that are checked out.
    pub(crate) fn submodules(&self) -> Vec<Self> {
        let listed = self.world.disk().read(&self.top.join(".gitmodules")).unwrap_or_default();
        let settings = listed.lines().filter_map(|line| line.split_once('='));
        let paths = settings.filter(|(key, _)| key.trim() == "path");
        let folders = paths.map(|(_, path)| self.top.join(path.trim().trim_matches('"')));
        let trees = folders.filter_map(|folder| Self::around(&folder, self.world));
        trees.filter(|tree| tree.top != self.top).collect()
    }

    pub(crate) fn names(&self, query: GitQuery) -> Result<Vec<String>, WorldError> {
        self.world.git(&self.top, query)
    }

    pub(crate) fn files(&self, query: GitQuery) -> Result<Vec<PathBuf>, WorldError> {
        Ok(self.names(query)?.iter().map(|name| self.top.join(name)).collect())
    }
}

/// The options and operands, if the command is `git SUBCOMMAND` and no dry run.
pub(crate) fn git_call(command: &Command, subcommand: &str) -> Option<Invocation> {
    if command.program() != "git" {
        return None;
    }
    let words = Vec::from_iter(["git"].into_iter().chain(subcommand.split(' ')).map(String::from));
    command.invocation(&words, &[]).filter(|call| !call.is_preview())
}
