//! Tells the engine which checkouts a file lies in.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use style_engine::{Checkouts, EnclosingCheckout};
use style_store::checkouts::{CheckoutFinder, ProjectCheckout, is_worktree_in, sibling_worktrees};
use style_store::{Home, project};
use style_sys::git::{Checkout, is_work_tree_top};

/// One answer for each directory, as a folder may hold a great many files.
struct Memo<T>(Mutex<HashMap<PathBuf, Vec<T>>>);

impl<T: Clone> Memo<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get_or(&self, dir: &Path, find: impl FnOnce() -> Vec<T>) -> Vec<T> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(dir).cloned();
        known.unwrap_or_else(|| {
            let found = find();
            lock().insert(dir.into(), found.clone());
            found
        })
    }

    fn all(&self) -> Vec<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).values().flatten().cloned().collect()
    }
}

impl<T> fmt::Debug for Memo<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Memo")
    }
}

fn is_root(dir: &Path) -> bool {
    is_work_tree_top(dir) || project::path_in(dir).exists()
}

/// For rules that hold alike in many checkouts: the user's, or a project's in a rehearsal.
#[derive(Debug)]
pub(crate) struct Alike {
    /// The spellings of the session's own root.
    session: Vec<PathBuf>,
    user_home: PathBuf,
    /// With none, the rules are the user's, and hold in every repository and project.
    project: Option<CheckoutFinder>,
    memo: Memo<EnclosingCheckout>,
    worktrees: OnceLock<Vec<PathBuf>>,
}

impl Alike {
    pub(crate) fn new(session: Vec<PathBuf>, home: &Home, project: Option<CheckoutFinder>) -> Self {
        Self {
            session,
            user_home: home.user_home.clone(),
            project,
            memo: Memo::new(),
            worktrees: OnceLock::new(),
        }
    }

    fn is_session(&self, dir: &Path) -> bool {
        self.session.iter().any(|root| root == dir)
    }

    fn holder_at(&self, dir: &Path) -> Option<EnclosingCheckout> {
        let is_related = match &self.project {
            _ if self.is_session(dir) => true,
            Some(finder) => is_root(dir)
                .then(|| finder.nearest(dir))?
                .filter(|it| it.root == dir)
                .map(|_| true)?,
            // A home that is kept in git is no project around all others.
            None if dir == self.user_home || !is_root(dir) => return None,
            None => is_work_tree_top(dir) && self.session.iter().any(|own| is_related(dir, own)),
        };
        Some(EnclosingCheckout { root: dir.into(), is_related })
    }
}

/// Whether the work tree at `top` is around the session's, or of the same repository.
fn is_related(top: &Path, session: &Path) -> bool {
    let repository = |dir: &Path| Some(Checkout::around(dir)?.common_dir());
    session.starts_with(top) || repository(top) == repository(session)
}

impl Checkouts for Alike {
    fn around(&self, dir: &Path) -> Vec<EnclosingCheckout> {
        self.memo.get_or(dir, || {
            let mut outer = dir.parent().map_or(Vec::new(), |parent| self.around(parent));
            if let Some(own) = self.holder_at(dir) {
                outer.retain(|other| !is_worktree_in(dir, &other.root));
                outer.insert(0, own);
            }
            outer
        })
    }

    fn inside(&self, dir: &Path) -> Vec<PathBuf> {
        let find = || self.session.last().map_or(Vec::new(), |own| sibling_worktrees(own));
        self.worktrees
            .get_or_init(find)
            .iter()
            .filter(|root| root.starts_with(dir))
            .cloned()
            .collect()
    }

    fn may_have(&self, root: &Path, place: &Path) -> bool {
        self.is_session(root) || place.exists()
    }
}

/// For the rules of one checkout during a real event. Each other checkout has its own turn.
#[derive(Debug)]
pub struct OneOfSeveral {
    own: ProjectCheckout,
    /// Whether the session works here. If not, the rules are only about the files that lie here.
    is_session: bool,
    finder: CheckoutFinder,
    memo: Memo<ProjectCheckout>,
}

impl OneOfSeveral {
    pub fn new(home: &Home, own: &ProjectCheckout, is_session: bool) -> Self {
        let finder = CheckoutFinder::new(home, &own.place.scope);
        Self { own: own.clone(), is_session, finder, memo: Memo::new() }
    }

    pub fn holders(&self, dir: &Path) -> Vec<ProjectCheckout> {
        self.memo.get_or(dir, || {
            let own_roots = [&self.own.root, &self.own.real_root];
            let is_inside = own_roots.iter().any(|root| dir.starts_with(root));
            match dir.parent() {
                _ if own_roots.iter().any(|root| *root == dir) => {
                    self.finder.with_outer(ProjectCheckout { root: dir.into(), ..self.own.clone() })
                }
                Some(parent) if is_inside && !is_root(dir) => self.holders(parent),
                _ => self.finder.all_around(dir),
            }
        })
    }

    /// The project's other checkouts that have been met so far.
    pub fn others(&self) -> Vec<ProjectCheckout> {
        let mut seen = BTreeSet::from([self.own.real_root.clone()]);
        let mut others = self.memo.all();
        others.retain(|one| seen.insert(one.real_root.clone()));
        others.sort();
        others
    }
}

impl Checkouts for OneOfSeveral {
    fn around(&self, dir: &Path) -> Vec<EnclosingCheckout> {
        let own = self.holders(dir).into_iter().filter(|one| one.real_root == self.own.real_root);
        own.map(|one| EnclosingCheckout { root: one.root, is_related: true }).collect()
    }

    fn may_have(&self, _: &Path, place: &Path) -> bool {
        self.is_session || place.exists()
    }

    fn belongs_to_another(&self, dir: &Path, starts_in_project: bool) -> bool {
        if self.is_session && !starts_in_project {
            return false;
        }
        let holders = self.holders(dir);
        if holders.is_empty() {
            return !self.is_session;
        }
        holders.iter().all(|one| one.real_root != self.own.real_root)
    }
}
