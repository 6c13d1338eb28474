//! What a checkout starts with when the home first meets it: the rules of the one it comes from.

use std::path::Path;

use style_store::checkouts::is_linked_worktree;
use style_store::{
    CheckoutRecord, HeldPackage, Home, Installation, Lock, Place, RepositoryIdentity,
};
use style_sys::git::Checkout;
use style_text::diagnostic::Diagnostic;

use super::drift;

/// How a known checkout is related to a new one, closest first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
enum Relation {
    /// It is the same directory, moved.
    Moved,
    MainWorktree,
    Worktree,
    /// A clone or a copy, or a clone of the same remote.
    Relative,
    /// One of those, but gone: moved to another file system, or deleted and cloned again.
    Predecessor,
    Stranger,
}

/// What the home holds about this place, or would on meeting it. Nothing is written.
pub fn installation_at(home: &Home, place: &Place) -> Result<Installation, Diagnostic> {
    let stored = Installation::read(home, place)?;
    let Some(root) = &place.root else {
        return Installation::of_user(home);
    };
    let Some(mut stored) = stored else {
        return Ok(inherit(None, place, root, &Installation::all_of(home, &place.scope)));
    };
    if !root.is_dir() {
        return Ok(stored);
    }
    let identity = RepositoryIdentity::of(root);
    // Worktrees come and go under the same name, and another repository may be cloned to this path.
    let is_same = stored.record.identity.is_at(root)
        || (!is_linked_worktree(root) && is_successor(&stored, root, &identity));
    stored.record.identity = identity;
    if is_same && stored.record.is_approved {
        return Ok(stored);
    }
    Ok(inherit(is_same.then_some(stored), place, root, &Installation::all_of(home, &place.scope)))
}

/// `seen` is what the checkout has had while it was not approved.
pub(super) fn inherit(
    seen: Option<Installation>,
    place: &Place,
    root: &Path,
    known: &[Installation],
) -> Installation {
    let is_new = seen.is_none();
    let mut own = seen.unwrap_or_else(|| Installation {
        place: place.clone(),
        lock: Lock::default().copy_for(root),
        record: CheckoutRecord::new(root),
    });
    let identity = RepositoryIdentity::of(root);
    let others = known.iter().filter(|other| is_new || other.place != *place);
    let related = others.map(|other| match other.place == *place {
        true => (Relation::Stranger, other),
        false => (relation(other, root, &identity), other),
    });
    let closest = related.min_by_key(|(relation, other)| {
        let is_of_no_use = *relation == Relation::Stranger || other.lock.packages.is_empty();
        (is_of_no_use, *relation, !other.record.is_synced)
    });
    let Some((relation, source)) = closest else {
        return own;
    };
    if relation != Relation::Stranger && source.record.is_approved {
        own.lock = match relation {
            Relation::Moved | Relation::Predecessor => {
                source.lock.clone().moved(source.root(), root)
            }
            _ => source.lock.copy_for(root),
        };
        own.record.is_approved = true;
        own.record.synced_at.clone_from(&source.record.synced_at);
        own.record.held.extend(source.record.held.iter().cloned());
    } else if is_new {
        // Or an agent could leave a refusal behind by making a repository with the project's id.
        let held = source.record.held.iter().map(|held| &held.package);
        let refusing = source.lock.packages.iter().chain(held).cloned();
        own.record.held = refusing.map(|package| HeldPackage { package, may_run: false }).collect();
    }
    own
}

fn relation(known: &Installation, root: &Path, identity: &RepositoryIdentity) -> Relation {
    let (stored, now) = (&known.record.identity, RepositoryIdentity::of(known.root()));
    if stored.is_at(root) {
        return Relation::Moved;
    }
    let is_there = stored.is_at(known.root())
        || (known.root().is_dir() && is_successor(known, known.root(), &now));
    if !is_there {
        let is_heir = stored.is_unknown() || is_successor(known, root, identity);
        return if is_heir { Relation::Predecessor } else { Relation::Stranger };
    }
    let (theirs, ours) = (Checkout::around(known.root()), Checkout::around(root));
    if let Some((theirs, ours)) = theirs.as_ref().zip(ours.as_ref()) {
        if theirs.common_dir() == ours.common_dir() {
            return if is_linked_worktree(known.root()) {
                Relation::Worktree
            } else {
                Relation::MainWorktree
            };
        }
        if identity.is_clone_of(theirs) || now.is_clone_of(ours) {
            return Relation::Relative;
        }
    }
    // A remote may have been added since it was last looked at.
    let is_relative = now.shares_history_with(identity) || is_successor(known, root, identity);
    if is_relative { Relation::Relative } else { Relation::Stranger }
}

/// Whether what is at `root` is the known checkout in another directory: cloned again, or copied.
fn is_successor(known: &Installation, root: &Path, identity: &RepositoryIdentity) -> bool {
    known.record.identity.shares_history_with(identity) || is_plain_copy(known, root, identity)
}

/// Outside git, or before the first commit, there is nothing to go by but the content.
fn is_plain_copy(known: &Installation, root: &Path, identity: &RepositoryIdentity) -> bool {
    let identities = [identity, &known.record.identity, &RepositoryIdentity::of(known.root())];
    !identities.iter().any(|one| one.has_history())
        && !drift(&known.lock, Some(root)).is_in_project()
}
