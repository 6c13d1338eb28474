//! What a checkout starts with when the home first meets it: the rules of the one it comes from.

use std::path::Path;

use style_store::checkouts::is_linked_worktree;
use style_store::{
    CheckoutRecord, HeldPackage, Home, Installation, Lock, Place, RepositoryIdentity,
};
use style_sys::git::Checkout;
use style_text::diagnostic::Diagnostic;

use crate::drift::drift;

/// How a known checkout is related to a new one, closest first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
enum Relation {
    /// It is the same directory, moved.
    Moved,
    MainWorktree,
    Worktree,
    /// A clone or a copy, or a clone of the same remote.
    Clone,
    /// One of those, but gone: moved to another file system, or deleted and cloned again.
    Predecessor,
    Unrelated,
}

/// What the home holds about this place, or would on meeting it. Nothing is written.
pub fn installation_at(home: &Home, place: &Place) -> Result<Installation, Diagnostic> {
    let stored = Installation::read(home, place)?;
    let Some(root) = &place.root else {
        return Installation::of_user(home);
    };
    let mut unapproved = None;
    if let Some(mut stored) = stored {
        if !root.is_dir() {
            return Ok(stored);
        }
        let identity = RepositoryIdentity::of(root);
        // Worktrees come and go under the same name, and another repository may be cloned here.
        let is_same_checkout = stored.record.identity.is_at(root)
            || (!is_linked_worktree(root) && is_successor(&stored, root, &identity));
        if is_same_checkout {
            stored.record.identity = identity;
            if stored.record.is_approved {
                return Ok(stored);
            }
            unapproved = Some(stored);
        }
    }
    Ok(inherit(unapproved, place, root, &Installation::all_of(home, &place.scope)))
}

/// `unapproved` is what the checkout has had so far, if the home has met it before.
pub(crate) fn inherit(
    unapproved: Option<Installation>,
    place: &Place,
    root: &Path,
    known: &[Installation],
) -> Installation {
    let is_new = unapproved.is_none();
    let mut installation = unapproved.unwrap_or_else(|| Installation {
        place: place.clone(),
        lock: Lock::default().copy_for(root),
        record: CheckoutRecord::new(root),
    });
    let candidates = closest_first(place, root, known, is_new);
    let Some((&(relation, source), others)) = candidates.split_first() else {
        return installation;
    };
    tracing::debug!(source = %source.root().display(), ?relation, "found the closest checkout");
    let Installation { lock, record, .. } = &mut installation;
    if relation != Relation::Unrelated && source.record.is_approved {
        *lock = match relation {
            Relation::Moved | Relation::Predecessor => {
                source.lock.clone().moved(source.root(), root)
            }
            _ => source.lock.copy_for(root),
        };
        record.is_approved = true;
        record.synced_at.clone_from(&source.record.synced_at);
        record.held.extend(source.record.held.iter().cloned());
        // It may as well come from one of these, so a sync in the first must not weaken it.
        for &(_, other) in others.iter().filter(|(other, _)| *other == relation) {
            if matches!(relation, Relation::Worktree | Relation::Clone) && other.record.is_synced {
                hold_refusals_of(other, lock, record);
            }
        }
    } else if is_new {
        // Or an agent could leave a refusal behind by making a repository with the project's id.
        let held = source.record.held.iter().map(|held| &held.package);
        let refusing = source.lock.packages.iter().chain(held).cloned();
        record.held = refusing.map(|package| HeldPackage { package, may_run: false }).collect();
    }
    installation
}

fn hold_refusals_of(other: &Installation, lock: &Lock, record: &mut CheckoutRecord) {
    for package in other.lock.copy_for(&record.root).packages {
        let mut present = lock.packages.iter().chain(record.held.iter().map(|held| &held.package));
        if !present.any(|present| present.has_rules_of(&package)) {
            record.held.push(HeldPackage { package, may_run: other.record.is_approved });
        }
    }
}

/// The known checkouts, starting with the one to inherit from.
fn closest_first<'a>(
    place: &Place,
    root: &Path,
    known: &'a [Installation],
    is_new: bool,
) -> Vec<(Relation, &'a Installation)> {
    let identity = RepositoryIdentity::of(root);
    let mut candidates = Vec::new();
    for other in known {
        if other.place != *place {
            candidates.push((relation(other, root, &identity), other));
        } else if is_new {
            // Another repository was at this path before.
            candidates.push((Relation::Unrelated, other));
        }
    }
    candidates.sort_by_cached_key(|(relation, other)| {
        let is_of_no_use = *relation == Relation::Unrelated || other.lock.packages.is_empty();
        (is_of_no_use, *relation, !other.record.is_synced, is_linked_worktree(other.root()))
    });
    candidates
}

/// How `known` is related to the checkout at `root`, which has this `identity`.
fn relation(known: &Installation, root: &Path, identity: &RepositoryIdentity) -> Relation {
    let recorded_identity = &known.record.identity;
    if recorded_identity.is_at(root) {
        return Relation::Moved;
    }
    let current_identity = RepositoryIdentity::of(known.root());
    let is_still_there = recorded_identity.is_at(known.root())
        || (known.root().is_dir() && is_successor(known, known.root(), &current_identity));
    if !is_still_there {
        if recorded_identity.is_unknown() || is_successor(known, root, identity) {
            return Relation::Predecessor;
        }
        return Relation::Unrelated;
    }
    if let (Some(theirs), Some(ours)) = (Checkout::around(known.root()), Checkout::around(root)) {
        if theirs.common_dir() == ours.common_dir() {
            let is_linked = is_linked_worktree(known.root());
            return if is_linked { Relation::Worktree } else { Relation::MainWorktree };
        }
        if identity.is_clone_of(&theirs) || current_identity.is_clone_of(&ours) {
            return Relation::Clone;
        }
    }
    // A remote may have been added since it was last looked at.
    if current_identity.shares_history_with(identity) || is_successor(known, root, identity) {
        return Relation::Clone;
    }
    Relation::Unrelated
}

/// Whether what is at `root` is the known checkout in another directory: cloned again, or copied.
fn is_successor(known: &Installation, root: &Path, identity: &RepositoryIdentity) -> bool {
    known.record.identity.shares_history_with(identity) || is_plain_copy(known, root, identity)
}

/// Outside git, or before the first commit, there is nothing to go by but the content.
fn is_plain_copy(known: &Installation, root: &Path, identity: &RepositoryIdentity) -> bool {
    let identities = [identity, &known.record.identity, &RepositoryIdentity::of(known.root())];
    !identities.into_iter().any(RepositoryIdentity::has_history)
        && !drift(&known.lock, Some(root)).is_in_project()
}
