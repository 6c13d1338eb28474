//! The other checkouts and projects of this home, which a change must leave as they are.

use std::path::Path;

use style_engine::harness::Layout;
use style_store::{Home, Installation, Lock, Place, Scope, checkouts, project};
use style_sys::disk::real_path;
use style_sys::git::Checkout;

use crate::inheritance;

#[derive(Default)]
pub(crate) struct OtherCheckouts {
    /// Those that are still there and have approved rules, of every project.
    in_use: Vec<Installation>,
    /// Other projects' checkouts that are not where they were. They may only have moved.
    gone: Vec<Installation>,
    /// Those of this project that so far rely on what this change is about to replace.
    pub without_own_lock: Vec<Installation>,
    /// What this very checkout had under another project id.
    pub under_former_id: Vec<Installation>,
}

impl OtherCheckouts {
    /// A user who `is_leaving` has uninstalled all of their own packages.
    pub(crate) fn of(home: &Home, here: &Place, is_leaving: bool) -> Self {
        let mut installations = Installation::all(home);
        installations.extend(unrecorded_worktrees(here, &installations));
        let has_moved = has_moved(home, here);
        let mut others = Self::default();
        for other in installations {
            if other.place == *here || other.lock.packages.is_empty() {
                continue;
            }
            let (is_same_project, is_in_use) = (other.place.scope == here.scope, other.is_in_use());
            if is_same_project && !other.place.lock_file(home).exists() && (is_in_use || !has_moved)
            {
                others.without_own_lock.push(other.clone());
            }
            if is_in_use && other.place.root == here.root {
                others.under_former_id.push(other);
            } else if is_in_use {
                others.in_use.push(other);
            } else if !is_leaving && !is_same_project {
                others.gone.push(other);
            }
        }
        others
    }

    pub(crate) fn of_project<'a>(
        &'a self,
        scope: &'a Scope,
    ) -> impl Iterator<Item = &'a Installation> {
        self.in_use.iter().filter(move |other| other.place.scope == *scope)
    }

    /// Whether one of them counts on the entry for all projects in this user profile.
    pub(crate) fn use_profile(&self, harness: &str, profile: &Layout) -> bool {
        let others = self.in_use.iter().chain(&self.gone);
        let mut profiles = others.filter_map(|other| other.lock.profiles.get(harness)).flatten();
        profiles.any(|used| used.user_dir == profile.user_dir)
    }

    /// Those in which a link makes this very file one of the harness's own.
    pub(crate) fn sharing(&self, harness: &str, file: &Path) -> Vec<&Installation> {
        let real = real_path(file);
        let mut sharing = Vec::new();
        for other in &self.in_use {
            let Some(layout) = other.lock.project_layouts.get(harness) else { continue };
            let mut relative_paths = layout.files().filter(|path| path.is_relative());
            if relative_paths.any(|path| real_path(&other.root().join(path)) == real) {
                sharing.push(other);
            }
        }
        sharing
    }

    /// Whether another worktree has such a file too. All worktrees have one exclude list.
    pub(crate) fn need_git_exclude(&self, harness: &str, file: &Path) -> bool {
        let Some(here) = Checkout::around(file) else { return false };
        let inside = file.strip_prefix(&here.top).unwrap_or(file);
        let wired =
            self.in_use.iter().filter(|other| other.lock.project_layouts.contains_key(harness));
        wired.filter_map(|other| Checkout::around(other.root())).any(|other| {
            other.top != here.top
                && other.common_dir() == here.common_dir()
                && other.top.join(inside).exists()
        })
    }
}

/// The sibling worktrees that the home has not met yet, with what they would inherit now.
fn unrecorded_worktrees(here: &Place, installations: &[Installation]) -> Vec<Installation> {
    let (Scope::Project(id), Some(root)) = (&here.scope, &here.root) else {
        return Vec::new();
    };
    let recorded: Vec<_> =
        installations.iter().filter(|other| other.place.scope == here.scope).cloned().collect();
    let mut unrecorded = Vec::new();
    for sibling in checkouts::sibling_worktrees(root) {
        let place = Place::checkout(&here.scope, &sibling);
        if project::has_id(&sibling, id) && recorded.iter().all(|other| other.place != place) {
            unrecorded.push(inheritance::inherit(None, &place, &sibling, &recorded));
        }
    }
    unrecorded
}

/// If the project's shared lock lacks this checkout, any that is gone from there is taken to be
/// this one, moved.
fn has_moved(home: &Home, here: &Place) -> bool {
    let Some(root) = &here.root else { return false };
    !Lock::read(&home.lock_file(&here.scope)).unwrap_or_default().roots.contains(root)
}
