//! Finds the checkouts of a project around a path. No git is started.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use style_engine::normalize_path;
use style_sys::disk::{open_regular, real_path};
use style_sys::git::{Checkout, is_work_tree_top};

use super::installation::KnownRoots;
use super::{Home, Installation, Place, Scope, project};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProjectCheckout {
    /// Spelled as in the path that led to it.
    pub root: PathBuf,
    pub real_root: PathBuf,
    /// Whose rules it has. A worktree that has never had the project's file has the main one's.
    pub place: Place,
}

impl ProjectCheckout {
    pub fn at(scope: &Scope, root: &Path) -> Self {
        let real_root = real_path(root);
        Self { root: root.into(), place: Place::checkout(scope, &real_root), real_root }
    }

    pub fn has_own_rules(&self) -> bool {
        self.place.root.as_ref() == Some(&self.real_root)
    }
}

/// Looks for one project.
#[derive(Debug)]
pub struct CheckoutFinder {
    home: Home,
    scope: Scope,
    known: OnceLock<KnownRoots>,
}

impl CheckoutFinder {
    pub fn new(home: &Home, scope: &Scope) -> Self {
        Self { home: home.clone(), scope: scope.clone(), known: OnceLock::new() }
    }

    /// The innermost checkout at or above `dir`.
    pub fn nearest(&self, dir: &Path) -> Option<ProjectCheckout> {
        self.nearest_as_spelled(dir).or_else(|| {
            let real = real_path(dir);
            (real != dir).then(|| self.nearest_as_spelled(&real))?
        })
    }

    /// That one, then the next above it, and so on.
    pub fn outwards(self, dir: &Path) -> impl Iterator<Item = ProjectCheckout> + use<> {
        let mut next = Some(dir.to_owned());
        std::iter::from_fn(move || {
            let found = self.nearest(&next.take()?)?;
            next = found.root.parent().map(PathBuf::from);
            Some(found)
        })
    }

    /// Every checkout at or above `dir`, innermost first. A worktree is no part of a checkout of
    /// its own repository, even if it lies in one.
    pub fn all_around(&self, dir: &Path) -> Vec<ProjectCheckout> {
        self.nearest(dir).map_or(Vec::new(), |innermost| self.with_outer(innermost))
    }

    pub fn with_outer(&self, innermost: ProjectCheckout) -> Vec<ProjectCheckout> {
        let Scope::Project(id) = &self.scope else { return Vec::new() };
        let mut found = vec![innermost.clone()];
        for dir in innermost.root.ancestors().skip(1).filter(|dir| project::has_id(dir, id)) {
            if !found.iter().any(|inner| is_worktree_in(&inner.root, dir)) {
                found.push(ProjectCheckout::at(&self.scope, dir));
            }
        }
        found
    }

    fn nearest_as_spelled(&self, dir: &Path) -> Option<ProjectCheckout> {
        let Scope::Project(id) = &self.scope else { return None };
        let mut passed = Vec::new();
        for dir in dir.ancestors() {
            if project::has_id(dir, id) {
                return Some(ProjectCheckout::at(&self.scope, dir));
            }
            passed.push(dir);
            if is_work_tree_top(dir)
                && let Some(found) = self.without_file(&std::mem::take(&mut passed))
            {
                return Some(found);
            }
        }
        self.without_file(&passed)
    }

    /// The project's file may be stashed or deleted, or not on this branch.
    fn without_file(&self, dirs: &[&Path]) -> Option<ProjectCheckout> {
        let known = self.known.get_or_init(|| KnownRoots::of(&self.home, &self.scope));
        let is_known = |real: &Path| known.contains(real) && self.is_still_at(real);
        for dir in dirs {
            let real_root = real_path(dir);
            let mut roots = [real_root.clone()].into_iter().chain(lenders(&real_root));
            if let Some(root) = roots.find(|root| is_known(root)) {
                let place = Place::checkout(&self.scope, &root);
                return Some(ProjectCheckout { root: dir.into(), real_root, place });
            }
        }
        None
    }

    /// Not if the checkout has been deleted, and something else made in its place.
    fn is_still_at(&self, real_root: &Path) -> bool {
        let known = Installation::read(&self.home, &Place::checkout(&self.scope, real_root));
        known.map_or(true, |known| known.is_some_and(|one| one.record.identity.is_at(real_root)))
    }
}

/// Looks for any project that the home knows. What it finds, a [`CheckoutFinder`] has to confirm.
pub struct ProjectFinder<'a> {
    home: &'a Home,
    known: Option<Vec<(Scope, KnownRoots)>>,
    /// The projects that have their root at each directory that has been looked at.
    seen: HashMap<PathBuf, Vec<Scope>>,
}

impl<'a> ProjectFinder<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, known: None, seen: HashMap::new() }
    }

    /// Those at or above any of these directories, innermost first.
    pub fn around(&mut self, dirs: impl Iterator<Item = PathBuf>) -> Vec<Scope> {
        let mut found = Vec::new();
        for dir in dirs {
            let real = real_path(&dir);
            let lenders = lenders(&real);
            for root in [&dir, &real].into_iter().chain(&lenders).flat_map(|dir| dir.ancestors()) {
                for scope in self.at(root) {
                    if !found.contains(scope) {
                        found.push(scope.clone());
                    }
                }
            }
        }
        found
    }

    fn at(&mut self, dir: &Path) -> &[Scope] {
        let home = self.home;
        let with_roots = |scope: Scope| (scope.clone(), KnownRoots::of(home, &scope));
        let known =
            self.known.get_or_insert_with(|| home.projects().into_iter().map(with_roots).collect());
        self.seen.entry(dir.into()).or_insert_with(|| {
            let named: Vec<Scope> = project::ids_in(dir).into_iter().map(Scope::Project).collect();
            let here =
                known.iter().filter(|(scope, roots)| named.contains(scope) || roots.contains(dir));
            here.map(|(scope, _)| scope.clone()).collect()
        })
    }
}

pub fn is_linked_worktree(dir: &Path) -> bool {
    Checkout::around(dir).is_some_and(|own| own.git_dir().join("commondir").exists())
}

/// Where a linked worktree may get its rules from: the same folder in the main worktree, or in
/// any other if the repository is bare.
fn lenders(real_dir: &Path) -> Vec<PathBuf> {
    let Some(own) = Checkout::around(real_dir).filter(|own| own.top.join(".git").is_file()) else {
        return Vec::new();
    };
    if !is_linked_worktree(&own.top) {
        return Vec::new();
    }
    let common = own.common_dir();
    let mut lenders = sibling_worktrees(real_dir);
    if main_top(&common).is_some() && common.join("index").exists() {
        lenders.truncate(1);
    }
    lenders
}

fn main_top(common_dir: &Path) -> Option<PathBuf> {
    common_dir.parent().filter(|_| common_dir.ends_with(".git")).map(PathBuf::from)
}

/// The same folder in each other worktree of its repository, the main one first.
pub fn sibling_worktrees(real_dir: &Path) -> Vec<PathBuf> {
    let Some(own) = Checkout::around(real_dir) else { return Vec::new() };
    let common = own.common_dir();
    let main = main_top(&common);
    let mut linked: Vec<PathBuf> = (fs::read_dir(common.join("worktrees")).into_iter().flatten())
        .flatten()
        .filter_map(|entry| registered_top(&entry.path()))
        .collect();
    linked.sort();
    let inside = real_dir.strip_prefix(&own.top).unwrap_or(Path::new(""));
    let others = main.into_iter().chain(linked).filter(|top| *top != own.top);
    others.map(|top| normalize_path(&top, inside)).collect()
}

/// Where the repository has this worktree on record.
fn registered_top(git_dir: &Path) -> Option<PathBuf> {
    let dot_git = open_regular(&git_dir.join("gitdir")).and_then(std::io::read_to_string).ok()?;
    real_path(&git_dir.join(dot_git.trim_end())).parent().map(PathBuf::from)
}

/// Whether `inner` lies in a worktree of its own, of the repository that `outer` belongs to.
pub fn is_worktree_in(inner: &Path, outer: &Path) -> bool {
    let (Some(inner), Some(outer)) = (Checkout::around(inner), Checkout::around(outer)) else {
        return false;
    };
    inner.top != outer.top
        && inner.common_dir() == outer.common_dir()
        && registered_top(&inner.git_dir()) == Some(real_path(&inner.top))
}
