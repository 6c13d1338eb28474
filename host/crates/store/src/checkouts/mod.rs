//! Finds the checkouts of a project around a path. No git is started.

mod projects;
mod worktrees;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use projects::ProjectFinder;
use style_sys::disk::real_path;
use style_sys::git::is_work_tree_top;
use worktrees::rule_sources;
pub use worktrees::{is_linked_worktree, is_worktree_in, sibling_worktrees};

use crate::installation::KnownRoots;
use crate::{Home, Installation, Place, Scope, project};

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
        let real_root = real_dir(root);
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
        if let Some(found) = self.nearest_as_spelled(dir) {
            return Some(found);
        }
        let real = real_dir(dir);
        if real == dir { None } else { self.nearest_as_spelled(&real) }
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
        match self.nearest(dir) {
            Some(innermost) => self.with_outer(innermost),
            None => Vec::new(),
        }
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
        for dir in dirs {
            let real_root = real_path(dir);
            let mut roots = [real_root.clone()].into_iter().chain(rule_sources(&real_root));
            if let Some(root) = roots.find(|root| known.contains(root) && self.is_still_at(root)) {
                let place = Place::checkout(&self.scope, &root);
                return Some(ProjectCheckout { root: dir.into(), real_root, place });
            }
        }
        None
    }

    /// Not if the checkout has been deleted, and something else made in its place.
    fn is_still_at(&self, real_root: &Path) -> bool {
        match Installation::read(&self.home, &Place::checkout(&self.scope, real_root)) {
            Ok(Some(known)) => known.record.identity.is_at(real_root),
            Ok(None) => false,
            // Its rules must fail loudly, not vanish.
            Err(_) => true,
        }
    }
}

/// As [`real_path`], which costs a system call for each component. A hook mostly runs in or below
/// the directory that it asks about, and the system gives the working directory without links.
fn real_dir(dir: &Path) -> PathBuf {
    if dir.is_absolute()
        && let Ok(working_dir) = std::env::current_dir()
        && working_dir.starts_with(dir)
    {
        return dir.components().collect();
    }
    real_path(dir)
}

#[cfg(test)]
mod tests {
    use style_sys::disk;

    use super::*;

    #[test]
    fn the_short_way_to_a_real_directory_agrees_with_the_long_one() {
        let (here, temp) = (std::env::current_dir().unwrap(), tempfile::tempdir().unwrap());
        let link = temp.path().join("link");
        std::os::unix::fs::symlink(&here, &link).unwrap();
        for dir in [
            here.join("."),
            here.join(""),
            here.join(".."),
            here.join("src"),
            link,
            ".".into(),
            "/".into(),
        ] {
            assert_eq!(real_dir(&dir).as_os_str(), real_path(&dir).as_os_str());
        }
    }

    #[test]
    fn checkouts_and_their_projects_are_found_innermost_first() {
        let temp = tempfile::tempdir().unwrap();
        let top = real_path(temp.path());
        let home = Home::stand_in(top.join("home"), top.clone());
        for (root, id) in
            [("a", "outer"), ("a/b", "inner"), ("a/b/c", "outer"), ("a/b/c/d", "unknown")]
        {
            disk::store(&project::path_in(&top.join(root)), format!("id: {id}").as_bytes())
                .unwrap();
        }
        let scopes = ["outer", "inner"].map(|id| Scope::Project(id.into()));
        for scope in &scopes {
            disk::create_private_dir(&home.scope_dir(scope)).unwrap();
        }
        let start = top.join("a/b/c/d");
        let found = CheckoutFinder::new(&home, &scopes[0]).all_around(&start);
        assert_eq!(
            Vec::from_iter(found.into_iter().map(|checkout| checkout.root)),
            [top.join("a/b/c"), top.join("a")]
        );
        assert_eq!(ProjectFinder::new(&home).around([start].into_iter()), scopes);
    }
}
