//! The other checkouts and projects of this home, which a change must leave as they are.

use std::path::Path;

use style_engine::harness::Layout;
use style_store::{Installation, Lock, Place, Scope, checkouts, project};
use style_sys::disk::real_path;
use style_sys::git::Checkout;

use super::{Workspace, kin};

pub(crate) struct Neighbours {
    /// Those that are still there and have approved rules, of every project.
    in_use: Vec<Installation>,
    /// Other projects' checkouts that are not where they were. They may only have moved.
    gone: Vec<Installation>,
    /// Those of this project that so far rely on what this change is about to replace.
    pub unstored: Vec<Installation>,
    /// What this very checkout had under another id.
    pub replaced: Vec<Installation>,
}

impl Neighbours {
    /// A user who `is_leaving` has uninstalled all of their own packages.
    pub(crate) fn of(workspace: &Workspace, is_leaving: bool) -> Self {
        let (home, own) = (&workspace.home, workspace.place());
        let mut all = Installation::all(home);
        if let (Scope::Project(id), Some(root)) = (&own.scope, &own.root) {
            let known: Vec<_> =
                all.iter().filter(|one| one.place.scope == own.scope).cloned().collect();
            for sibling in
                checkouts::sibling_worktrees(root).iter().filter(|dir| project::has_id(dir, id))
            {
                let place = Place::checkout(&own.scope, sibling);
                if known.iter().all(|one| one.place != place) {
                    all.push(kin::inherit(None, &place, sibling, &known));
                }
            }
        }
        // A checkout that is gone from a shared lock which lacks this one is taken to be this one, moved.
        let shared = Lock::read(&home.lock_file(&own.scope)).unwrap_or_default();
        let has_moved = own.root.as_ref().is_some_and(|root| !shared.roots.contains(root));
        all.retain(|one| one.place != own && !one.lock.packages.is_empty());
        let is_unstored = |one: &&Installation| {
            one.place.scope == own.scope
                && !one.place.lock_file(home).exists()
                && (one.is_in_use() || !has_moved)
        };
        let unstored = all.iter().filter(is_unstored).cloned().collect();
        let (all, mut gone): (Vec<_>, Vec<_>) = all.into_iter().partition(Installation::is_in_use);
        gone.retain(|one| !is_leaving && one.place.scope != own.scope);
        let (replaced, in_use) = all.into_iter().partition(|one| one.place.root == own.root);
        Self { in_use, gone, unstored, replaced }
    }

    pub(crate) fn of_project<'a>(
        &'a self,
        scope: &'a Scope,
    ) -> impl Iterator<Item = &'a Installation> {
        self.in_use.iter().filter(move |one| one.place.scope == *scope)
    }

    /// Whether one of them counts on the entry for all projects in this user profile.
    pub(crate) fn use_profile(&self, harness: &str, profile: &Layout) -> bool {
        let mut profiles = self
            .in_use
            .iter()
            .chain(&self.gone)
            .filter_map(|one| one.lock.profiles.get(harness))
            .flatten();
        profiles.any(|used| used.user_dir == profile.user_dir)
    }

    /// Those in which a link makes this very file one of the harness's own.
    pub(crate) fn sharing(&self, harness: &str, file: &Path) -> Vec<&Installation> {
        let real = real_path(file);
        let shares = |one: &&Installation| {
            let mut files =
                one.lock.project_layouts.get(harness).into_iter().flat_map(Layout::files);
            files.any(|own| own.is_relative() && real_path(&one.root().join(own)) == real)
        };
        self.in_use.iter().filter(shares).collect()
    }

    /// Whether another worktree has such a file too. All worktrees have one exclude list.
    pub(crate) fn exclude(&self, harness: &str, file: &Path) -> bool {
        let Some(own) = Checkout::around(file) else { return false };
        let inside = file.strip_prefix(&own.top).unwrap_or(file);
        let wired = self.in_use.iter().filter(|one| one.lock.project_layouts.contains_key(harness));
        let mut others = wired.filter_map(|one| Checkout::around(one.root()));
        others.any(|other| {
            other.top != own.top
                && other.common_dir() == own.common_dir()
                && other.top.join(inside).exists()
        })
    }
}
