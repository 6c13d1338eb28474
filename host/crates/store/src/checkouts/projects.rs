//! Finds which of the home's projects a path lies in.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::real_dir;
use super::worktrees::rule_sources;
use crate::installation::KnownRoots;
use crate::{Home, Scope, project};

/// Looks for any project that the home knows. What it finds, a
/// [`CheckoutFinder`](super::CheckoutFinder) has to confirm.
pub struct ProjectFinder<'a> {
    home: &'a Home,
    known: Option<Vec<KnownProject>>,
    /// The projects that have their root at each directory that has been looked at.
    rooted_at: HashMap<PathBuf, Vec<Scope>>,
}

struct KnownProject {
    scope: Scope,
    roots: KnownRoots,
}

impl<'a> ProjectFinder<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, known: None, rooted_at: HashMap::new() }
    }

    /// Those at or above any of these directories, innermost first.
    pub fn around(&mut self, dirs: impl Iterator<Item = PathBuf>) -> Vec<Scope> {
        let mut found = Vec::new();
        for dir in dirs {
            let known = self.known.get_or_insert_with(|| known_projects(self.home));
            let real = real_dir(&dir);
            let sources = rule_sources(&real);
            for root in [&dir, &real].into_iter().chain(&sources).flat_map(|dir| dir.ancestors()) {
                if found.len() == known.len() {
                    return found;
                }
                for scope in self
                    .rooted_at
                    .entry(root.into())
                    .or_insert_with(|| rooted_at(root, known))
                    .iter()
                {
                    if !found.contains(scope) {
                        found.push(scope.clone());
                    }
                }
            }
        }
        found
    }
}

fn known_projects(home: &Home) -> Vec<KnownProject> {
    let scopes = home.projects().into_iter();
    scopes.map(|scope| KnownProject { roots: KnownRoots::of(home, &scope), scope }).collect()
}

fn rooted_at(dir: &Path, known: &[KnownProject]) -> Vec<Scope> {
    let named =
        LazyCell::new(|| Vec::from_iter(project::ids_in(dir).into_iter().map(Scope::Project)));
    let here = known
        .iter()
        .filter(|project| project.roots.contains(dir) || named.contains(&project.scope));
    here.map(|project| project.scope.clone()).collect()
}
