//! For rules that hold alike in many checkouts: the user's, or a project's in a dry run.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use style_engine::{Checkouts, EnclosingCheckout};
use style_store::Home;
use style_store::checkouts::{CheckoutFinder, is_worktree_in, sibling_worktrees};
use style_sys::git::{Checkout, is_work_tree_top};

use super::dir_cache::DirCache;
use super::is_checkout_root;

#[derive(Debug)]
pub(crate) struct AllCheckouts {
    /// The spellings of the session's own root.
    session_roots: Vec<PathBuf>,
    user_home: PathBuf,
    /// With none, the rules are the user's, and hold in every repository and project.
    project: Option<CheckoutFinder>,
    enclosing: DirCache<EnclosingCheckout>,
    worktrees: OnceLock<Vec<PathBuf>>,
}

impl AllCheckouts {
    pub(crate) fn new(
        session_roots: Vec<PathBuf>,
        home: &Home,
        project: Option<CheckoutFinder>,
    ) -> Self {
        Self {
            session_roots,
            user_home: home.user_home.clone(),
            project,
            enclosing: DirCache::new(),
            worktrees: OnceLock::new(),
        }
    }

    fn is_session_root(&self, dir: &Path) -> bool {
        self.session_roots.iter().any(|root| root == dir)
    }

    /// The checkout whose root is this very directory.
    fn checkout_at(&self, dir: &Path) -> Option<EnclosingCheckout> {
        let is_related = if self.is_session_root(dir) {
            true
        } else if let Some(finder) = &self.project {
            if !is_checkout_root(dir) || finder.nearest(dir)?.root != dir {
                return None;
            }
            true
        } else if dir == self.user_home || !is_checkout_root(dir) {
            // A home that is kept in git is no project around all others.
            return None;
        } else {
            is_work_tree_top(dir) && self.session_roots.iter().any(|root| is_related(dir, root))
        };
        Some(EnclosingCheckout { root: dir.into(), is_related })
    }

    fn find_enclosing(&self, dir: &Path) -> Vec<EnclosingCheckout> {
        let mut enclosing = match dir.parent() {
            Some(parent) => self.around(parent),
            None => Vec::new(),
        };
        if let Some(innermost) = self.checkout_at(dir) {
            enclosing.retain(|outer| !is_worktree_in(dir, &outer.root));
            enclosing.insert(0, innermost);
        }
        enclosing
    }
}

impl Checkouts for AllCheckouts {
    fn around(&self, dir: &Path) -> Vec<EnclosingCheckout> {
        self.enclosing.get_or_find(dir, || self.find_enclosing(dir))
    }

    fn inside(&self, dir: &Path) -> Vec<PathBuf> {
        let Some(real_root) = self.session_roots.last() else { return Vec::new() };
        let worktrees = self.worktrees.get_or_init(|| sibling_worktrees(real_root));
        worktrees.iter().filter(|root| root.starts_with(dir)).cloned().collect()
    }

    fn may_have(&self, root: &Path, place: &Path) -> bool {
        self.is_session_root(root) || place.exists()
    }
}

/// Whether the work tree at `top` is around the session's, or of the same repository.
fn is_related(top: &Path, session_root: &Path) -> bool {
    session_root.starts_with(top) || repository_of(top) == repository_of(session_root)
}

fn repository_of(dir: &Path) -> Option<PathBuf> {
    Some(Checkout::around(dir)?.common_dir())
}
