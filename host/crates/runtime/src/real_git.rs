//! Answers the engine's questions about a repository.

mod read_only;
mod settings;
mod status;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use read_only::ReadOnlyGit;
use status::Status;
use style_engine::WorldError;
use style_engine::git::{Git, GitQuery};
use style_sys::disk::real_path;
use style_sys::git::{Checkout, GitError};

/// The first of each that exists is the default branch, on the remote and here.
const REMOTE_DEFAULTS: [&str; 5] =
    ["origin/HEAD", "upstream/HEAD", "origin/main", "origin/master", "upstream/main"];
const LOCAL_DEFAULTS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// For one event, during which each answer is taken to stay the same.
#[derive(Default)]
pub(crate) struct RealGit {
    repositories: RefCell<HashMap<PathBuf, Rc<Repository>>>,
}

struct Repository {
    checkout: Checkout,
    git: ReadOnlyGit,
    status: RefCell<Option<Rc<Status>>>,
    answers: RefCell<HashMap<String, Result<Vec<String>, WorldError>>>,
}

#[derive(Debug, thiserror::Error)]
#[error("git could not be asked")]
struct NoAnswer(#[from] GitError);

impl Git for RealGit {
    fn ask(&self, dir: &Path, query: GitQuery) -> Result<Vec<String>, WorldError> {
        let Some(repository) = self.repository_around(dir) else { return Ok(Vec::new()) };
        let mut answers = repository.answers.borrow_mut();
        let answer = answers.entry(format!("{query:?}")).or_insert_with(|| {
            repository.answer(query).map_err(|error| WorldError::new(NoAnswer(error)))
        });
        answer.clone()
    }
}

impl RealGit {
    fn repository_around(&self, dir: &Path) -> Option<Rc<Repository>> {
        let mut repositories = self.repositories.borrow_mut();
        if let Some(known) = repositories.get(dir) {
            return Some(Rc::clone(known));
        }
        let checkout = Checkout::around(&real_path(dir))?;
        let repository = repositories.entry(checkout.top.clone()).or_insert_with(|| {
            let git = ReadOnlyGit::in_work_tree(&checkout.top);
            Rc::new(Repository {
                checkout,
                git,
                status: RefCell::default(),
                answers: RefCell::default(),
            })
        });
        let repository = Rc::clone(repository);
        repositories.insert(dir.into(), Rc::clone(&repository));
        Some(repository)
    }
}

impl Repository {
    fn answer(&self, query: GitQuery) -> Result<Vec<String>, GitError> {
        Ok(match query {
            GitQuery::Top => vec![self.checkout.top.to_string_lossy().into()],
            GitQuery::Head => Vec::from_iter(self.status()?.head.clone()),
            GitQuery::Staged => self.status()?.staged.clone(),
            GitQuery::Unstaged => self.status()?.unstaged.clone(),
            GitQuery::Untracked => self.status()?.untracked.clone(),
            GitQuery::ChangedSince(commit) => self.changed_since(commit)?,
            GitQuery::ChangedOnBranch => self.changed_since(self.merge_base()?.as_deref())?,
            GitQuery::LastCommit if self.status()?.head.is_none() => Vec::new(),
            GitQuery::LastCommit => self.git.names(
                "diff-tree -r -z --root --no-commit-id --name-only --no-renames HEAD",
                &[],
            )?,
            GitQuery::Ignored(names) => self.git.ignored(names)?,
            GitQuery::CurrentBranch => Vec::from_iter(self.current_branch()?),
            GitQuery::PreviousBranch => {
                self.git.lines("rev-parse --quiet --verify --abbrev-ref @{-1}", &[])?
            }
            GitQuery::PushRemote(branch) => Vec::from_iter(self.push_remote(branch)?),
            GitQuery::SettingsWithProgram => settings::with_program(&self.git, &self.checkout)?,
            GitQuery::SettingsWithCredential => settings::with_credential(&self.git)?,
            GitQuery::Listed { directory, arguments } => {
                match self.git.listed(directory, arguments) {
                    // It does not take this for a repository, and will show no file of it.
                    Err(_) if self.git.lines("rev-parse --git-dir", &[]).is_err() => Vec::new(),
                    names => names?,
                }
            }
            GitQuery::AllIgnored => self
                .git
                .names("ls-files -z --others --ignored --exclude-standard --directory", &[])?,
            GitQuery::Branches => {
                self.git.lines("for-each-ref --format=%(refname:lstrip=2) refs/heads", &[])?
            }
            GitQuery::PushTarget(branch) => Vec::from_iter(self.push_target(branch)?),
        })
    }

    fn status(&self) -> Result<Rc<Status>, GitError> {
        let mut known = self.status.borrow_mut();
        let status = match &*known {
            Some(status) => status,
            None => known.insert(Rc::new(Status::read(&self.git)?)),
        };
        Ok(Rc::clone(status))
    }

    fn changed_since(&self, commit: Option<&str>) -> Result<Vec<String>, GitError> {
        let status = self.status()?;
        let mut changed = BTreeSet::from_iter(status.all().cloned());
        match (commit, status.head.as_deref()) {
            (Some(base), Some(head)) if base != head => {
                let committed = self.blobs_replaced_between(base, head)?;
                let both =
                    Vec::from_iter(committed.iter().filter(|(name, _)| changed.contains(*name)));
                let restored = self.restored(&both)?;
                changed.extend(committed.keys().cloned());
                changed.retain(|name| !restored.contains(name));
            }
            (None, Some(head)) => {
                changed.extend(self.git.names("ls-tree -r -z --name-only", &[head])?)
            }
            _ => {}
        }
        Ok(Vec::from_iter(changed))
    }

    /// The id of each changed file in `base`, which is all zeros if it had none.
    fn blobs_replaced_between(
        &self,
        base: &str,
        head: &str,
    ) -> Result<BTreeMap<String, String>, GitError> {
        let fields =
            self.git.names("diff-tree -r -z --no-renames --end-of-options", &[base, head])?;
        let changes = fields.as_chunks().0.iter().map(|[modes_and_ids, name]| {
            (name.clone(), modes_and_ids.split(' ').nth(2).unwrap_or_default().into())
        });
        Ok(changes.collect())
    }

    /// Those of these files that have their old id again.
    fn restored(&self, files: &[(&String, &String)]) -> Result<BTreeSet<String>, GitError> {
        let (present, absent): (Vec<_>, Vec<_>) = files.iter().copied().partition(|(name, _)| {
            self.checkout.top.join(name).is_file() && !name.contains(['\n', '"'])
        });
        let ids =
            self.git.blob_ids(&Vec::from_iter(present.iter().map(|(name, _)| name.as_str())))?;
        let same = present
            .into_iter()
            .zip(ids)
            .filter(|((_, old), new)| *old == new)
            .map(|(file, _)| file);
        let gone = absent.into_iter().filter(|(name, old)| {
            old.bytes().all(|digit| digit == b'0') && !self.checkout.top.join(name).exists()
        });
        Ok(same.chain(gone).map(|(name, _)| name.clone()).collect())
    }

    /// With no default branch, or nothing in common with it, the branch starts at `HEAD`.
    fn merge_base(&self) -> Result<Option<String>, GitError> {
        let Some(head) = self.status()?.head.clone() else { return Ok(None) };
        let remote = REMOTE_DEFAULTS.map(|name| format!("refs/remotes/{name}"));
        let local = LOCAL_DEFAULTS.map(|name| format!("refs/heads/{name}"));
        let candidates = Vec::from_iter(remote.iter().chain(&local).map(String::as_str));
        let found = self.git.lines("for-each-ref --format=%(refname):%(symref)", &candidates)?;
        let found: HashMap<&str, &str> =
            found.iter().filter_map(|line| line.split_once(':')).collect();

        let remote = remote.iter().find_map(|name| found.get_key_value(name.as_str()));
        let remote = remote.map(|(name, target)| if target.is_empty() { *name } else { *target });
        let local = local.iter().map(String::as_str).find(|name| {
            found.contains_key(name)
                && remote.is_none_or(|remote| remote.ends_with(&name["refs/heads".len()..]))
        });
        // On the default branch itself, what is not pushed yet counts.
        let current = self.current_branch()?.map(|name| format!("refs/heads/{name}"));
        let local = local.filter(|local| Some(*local) != current.as_deref());
        let defaults = Vec::from_iter(remote.into_iter().chain(local));
        if defaults.is_empty() {
            return Ok(Some(head));
        }
        Ok(self.git.lines("merge-base HEAD", &defaults)?.pop().or(Some(head)))
    }

    fn current_branch(&self) -> Result<Option<String>, GitError> {
        let head = fs::read_to_string(self.checkout.git_dir().join("HEAD")).unwrap_or_default();
        match head.trim_end().strip_prefix("ref: refs/heads/") {
            // A repository that keeps its refs in tables.
            Some(".invalid") => Ok(self.git.lines("symbolic-ref --quiet --short HEAD", &[])?.pop()),
            name => Ok(name.map(String::from)),
        }
    }

    fn push_remote(&self, branch: &str) -> Result<Option<String>, GitError> {
        let [own, upstream] = ["pushremote", "remote"].map(|key| format!("branch.{branch}.{key}"));
        for key in [own.as_str(), "remote.pushdefault", &upstream] {
            if let Some(remote) = self.git.setting(key)? {
                return Ok(Some(remote));
            }
        }
        Ok(None)
    }

    fn push_target(&self, branch: &str) -> Result<Option<String>, GitError> {
        if self.git.setting("push.default")?.as_deref() == Some("current") {
            return Ok(None);
        }
        let upstream = self.git.setting(&format!("branch.{branch}.merge"))?;
        Ok(upstream.map(|name| name.trim_start_matches("refs/heads/").into()))
    }
}
