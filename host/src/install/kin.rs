//! What a checkout starts with when the home first meets it: the rules of the one it comes from.

use std::path::Path;

use super::drift;
use crate::diagnostic::Diagnostic;
use crate::git::Checkout;
use crate::store::checkouts::in_main_worktree;
use crate::store::{Held, Home, Identity, Installation, Lock, Place, Record};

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
    // Worktrees come and go under the same name.
    let is_replaced =
        |one: &Installation| !one.record.identity.is_at(root) && in_main_worktree(root).is_some();
    match stored.filter(|one| !is_replaced(one)) {
        Some(stored) if stored.record.is_approved => Ok(stored),
        stored => Ok(inherit(stored, place, root, &Installation::all_of(home, &place.scope))),
    }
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
        record: Record::new(root),
    });
    let identity = Identity::of(root);
    let others = known.iter().filter(|other| other.place != *place);
    let related = others.map(|other| (relation(other, root, &identity), other));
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
        own.record.held = refusing.map(|package| Held { package, may_run: false }).collect();
    }
    own
}

fn relation(known: &Installation, root: &Path, identity: &Identity) -> Relation {
    let stored = &known.record.identity;
    if !known.root().is_dir() {
        return match stored {
            _ if stored.is_at(root) => Relation::Moved,
            _ if stored.is_unknown() || stored.shares_repository_with(identity) => {
                Relation::Predecessor
            }
            _ if is_plain_copy(known, root, identity) => Relation::Predecessor,
            _ => Relation::Stranger,
        };
    }
    if stored.is_at(root) {
        return Relation::Moved;
    }
    if let (Some(theirs), Some(ours)) = (Checkout::around(known.root()), Checkout::around(root))
        && theirs.common_dir() == ours.common_dir()
    {
        let is_main = theirs.top.join(".git").is_dir();
        return if is_main { Relation::MainWorktree } else { Relation::Worktree };
    }
    // A remote may have been added since the last sync.
    let is_relative = stored.shares_repository_with(identity)
        || Identity::of(known.root()).shares_repository_with(identity)
        || is_plain_copy(known, root, identity);
    if is_relative { Relation::Relative } else { Relation::Stranger }
}

/// Outside git, or before the first commit, there is nothing to go by but the content.
fn is_plain_copy(known: &Installation, root: &Path, identity: &Identity) -> bool {
    let identities = [identity, &known.record.identity, &Identity::of(known.root())];
    !identities.iter().any(|one| one.has_history())
        && !drift(&known.lock, Some(root)).is_in_project()
}
