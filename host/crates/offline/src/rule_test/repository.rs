//! The repository of a made-up project, which follows the calls that are played in it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_engine::WorldError;
use style_engine::git::{Git, GitQuery, Staging};

const DEFAULT_BRANCH: &str = "main";

/// Clones share the state.
#[derive(Clone, Default)]
pub(super) struct MemoryRepository(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    top: PathBuf,
    branch: Option<String>,
    previous_branch: Option<String>,
    /// False once a case says itself what is staged.
    stages_writes: bool,
    staging: Staging,
    /// The files of each commit after the first, whose id is its number.
    commits: Vec<BTreeSet<PathBuf>>,
    /// What each file that has been written since its last commit held then.
    committed_texts: BTreeMap<PathBuf, Option<String>>,
}

impl MemoryRepository {
    pub(super) fn new(top: &Path, branch: Option<&str>, stages_writes: bool) -> Self {
        let branch = Some(branch.unwrap_or(DEFAULT_BRANCH).into());
        let state = State { top: top.into(), branch, stages_writes, ..State::default() };
        Self(Rc::new(RefCell::new(state)))
    }

    /// Takes on what a call has left.
    pub(super) fn update(&self, mut staging: Staging, branch: Option<String>) {
        let mut state = self.0.borrow_mut();
        if state.stages_writes {
            staging.staged.append(&mut staging.unstaged);
            staging.staged.append(&mut staging.untracked);
        }
        for (_, files) in staging.commits.drain(..) {
            state.committed_texts.retain(|path, _| !files.contains(path));
            state.commits.push(files);
        }
        if branch != state.branch {
            state.previous_branch = std::mem::replace(&mut state.branch, branch);
        }
        state.staging = staging;
    }

    /// `on_disk` is that text if the file has not been written since.
    pub(super) fn committed_text(&self, path: &Path, on_disk: Option<String>) -> Option<String> {
        self.0.borrow_mut().committed_texts.entry(path.into()).or_insert(on_disk).clone()
    }

    /// For a file that is as it was committed again.
    pub(super) fn forget_change(&self, path: &Path) {
        let Staging { staged, unstaged, untracked, .. } = &mut self.0.borrow_mut().staging;
        for files in [staged, unstaged, untracked] {
            files.remove(path);
        }
    }
}

impl Git for MemoryRepository {
    fn ask(&self, dir: &Path, query: GitQuery) -> Result<Vec<String>, WorldError> {
        let state = self.0.borrow();
        if !dir.starts_with(&state.top) || state.top.as_os_str().is_empty() {
            return Ok(Vec::new());
        }
        Ok(match query {
            GitQuery::Top => vec![state.top.to_string_lossy().into()],
            GitQuery::Head => vec![state.commits.len().to_string()],
            GitQuery::Staged => state.names(&state.staging.staged),
            GitQuery::Unstaged => state.names(&state.staging.unstaged),
            GitQuery::Untracked => state.names(&state.staging.untracked),
            GitQuery::ChangedSince(id) => state.changed_since(id.and_then(|id| id.parse().ok())),
            GitQuery::ChangedOnBranch => state.changed_since(None),
            GitQuery::LastCommit => state.names(state.commits.last().into_iter().flatten()),
            GitQuery::CurrentBranch => Vec::from_iter(state.branch.clone()),
            GitQuery::Branches => {
                state.branch.iter().cloned().chain([DEFAULT_BRANCH.into()]).collect()
            }
            GitQuery::PreviousBranch => Vec::from_iter(state.previous_branch.clone()),
            GitQuery::SettingsWithProgram
            | GitQuery::SettingsWithCredential
            | GitQuery::Ignored(_)
            | GitQuery::AllIgnored
            | GitQuery::Listed { .. }
            | GitQuery::PushTarget(_)
            | GitQuery::PushRemote(_) => Vec::new(),
        })
    }
}

impl State {
    fn changed_since(&self, commit: Option<usize>) -> Vec<String> {
        let Staging { staged, unstaged, untracked, .. } = &self.staging;
        let committed = self.commits.iter().skip(commit.unwrap_or_default());
        self.names(committed.chain([staged, unstaged, untracked]).flatten())
    }

    fn names<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
        let inside =
            BTreeSet::from_iter(files.into_iter().flat_map(|file| file.strip_prefix(&self.top)));
        inside.into_iter().map(|path| path.to_string_lossy().into()).collect()
    }
}
