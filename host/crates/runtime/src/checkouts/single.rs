//! For the rules of one checkout during a real event. Each other checkout is evaluated by itself,
//! with its own rules.

use std::collections::BTreeSet;
use std::path::Path;

use style_engine::{Checkouts, EnclosingCheckout};
use style_store::Home;
use style_store::checkouts::{CheckoutFinder, ProjectCheckout};

use super::dir_cache::DirCache;
use super::is_checkout_root;

#[derive(Debug)]
pub struct SingleCheckout {
    pub checkout: ProjectCheckout,
    /// Whether the session works here. If not, the rules are only about the files that lie here.
    has_session: bool,
    finder: CheckoutFinder,
    enclosing: DirCache<ProjectCheckout>,
}

impl SingleCheckout {
    pub(crate) fn new(home: &Home, checkout: ProjectCheckout, has_session: bool) -> Self {
        let finder = CheckoutFinder::new(home, &checkout.place.scope);
        Self { checkout, has_session, finder, enclosing: DirCache::new() }
    }

    /// The project's other checkouts that hold one of these directories, or a file that a rule has
    /// asked about.
    pub fn others_around<'d>(&self, dirs: impl Iterator<Item = &'d Path>) -> Vec<ProjectCheckout> {
        for dir in dirs {
            self.enclosing(dir);
        }
        let mut seen = BTreeSet::from([self.checkout.real_root.clone()]);
        let mut others = self.enclosing.all();
        others.retain(|other| seen.insert(other.real_root.clone()));
        others.sort();
        others
    }

    /// The project's checkouts that hold this directory.
    fn enclosing(&self, dir: &Path) -> Vec<ProjectCheckout> {
        self.enclosing.get_or_find(dir, || self.find_enclosing(dir))
    }

    fn find_enclosing(&self, dir: &Path) -> Vec<ProjectCheckout> {
        let ProjectCheckout { root, real_root, .. } = &self.checkout;
        if dir == root || dir == real_root {
            let as_spelled = ProjectCheckout { root: dir.into(), ..self.checkout.clone() };
            return self.finder.with_outer(as_spelled);
        }
        if let Some(parent) = dir.parent()
            && (dir.starts_with(root) || dir.starts_with(real_root))
            && !is_checkout_root(dir)
        {
            return self.enclosing(parent);
        }
        self.finder.all_around(dir)
    }

    fn is_same_as(&self, other: &ProjectCheckout) -> bool {
        other.real_root == self.checkout.real_root
    }
}

impl Checkouts for SingleCheckout {
    fn around(&self, dir: &Path) -> Vec<EnclosingCheckout> {
        let own = self.enclosing(dir).into_iter().filter(|found| self.is_same_as(found));
        own.map(|found| EnclosingCheckout { root: found.root, is_related: true }).collect()
    }

    fn may_have(&self, _: &Path, place: &Path) -> bool {
        self.has_session || place.exists()
    }

    fn belongs_to_another(&self, dir: &Path, starts_in_project: bool) -> bool {
        if self.has_session && !starts_in_project {
            return false;
        }
        let enclosing = self.enclosing(dir);
        if enclosing.is_empty() {
            return !self.has_session;
        }
        !enclosing.iter().any(|found| self.is_same_as(found))
    }
}
