//! The tasks of a project's checkouts, and the search for the one that is a checkout's own.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use style_store::{Home, Scope};
use style_sys::disk;
use xxhash_rust::xxh3::xxh3_64;

use super::driver::TaskLoop;
use super::owner::Owner;
use super::snapshot::{Archive, migrate_old_snapshots};
use super::store::{TaskStore, is_absent};

/// How long a task that has an heir waits for its own checkout to turn up.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone)]
pub struct Tasks {
    /// The tasks' records.
    pub(super) records: PathBuf,
    /// Whose they are, and which are open. It is not in `state`, so the loss of that is noticed.
    pub(super) owners: PathBuf,
}

fn key_of(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// The keys that name the `.json` files of a folder.
fn keys_in(dir: &Path) -> io::Result<BTreeSet<String>> {
    let entries = match fs::read_dir(dir) {
        Err(error) if is_absent(&error) => return Ok(BTreeSet::new()),
        listed => listed?.collect::<io::Result<Vec<_>>>()?,
    };
    let key = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.into());
    Ok(entries.into_iter().filter_map(key).collect())
}

impl Tasks {
    pub fn of(home: &Home, scope: &Scope) -> Self {
        let project = Path::new("loop").join(scope.to_string().replace(':', "-"));
        Self { records: home.state_dir().join(&project), owners: home.root.join(project) }
    }

    /// Whether the loop has ever been used in this project.
    pub fn exist(&self) -> bool {
        self.records.exists()
    }

    /// With none, a hook has nothing to do.
    pub fn open_keys(&self) -> io::Result<BTreeSet<String>> {
        let mut keys = keys_in(&self.records.join("open"))?;
        keys.extend(keys_in(&self.owners.join("open"))?);
        Ok(keys)
    }

    /// Whether a task is in progress in some checkout.
    pub fn has_open(&self) -> bool {
        let keys = self.open_keys().unwrap_or_default();
        keys.iter()
            .any(|key| !TaskStore::known(self, key).is_some_and(|store| store.owner.is_inherited))
    }

    /// Those with a task in progress, which may bind sessions in other checkouts.
    pub fn in_progress(&self) -> Vec<TaskStore> {
        let mut stores = self.stores(&self.open_keys().unwrap_or_default());
        stores.retain(|store| !store.owner.is_inherited && !store.owner.is_displaced());
        stores
    }

    fn stores(&self, keys: &BTreeSet<String>) -> Vec<TaskStore> {
        keys.iter().filter_map(|key| TaskStore::known(self, key)).collect()
    }

    /// The store of the checkout at `root`. What is learnt of moves is kept if it can be, and is
    /// otherwise found out again.
    pub fn store_at(&self, root: &Path) -> TaskStore {
        let root = disk::real_path(root);
        let open = self.open_keys().unwrap_or_default();
        let mut stores = self.stores(&open);
        for store in stores.iter_mut().filter(|store| !store.owner.is_inherited) {
            follow_rename(store);
        }
        stores.extend(self.stores(&(&keys_in(&self.owners).unwrap_or_default() - &open)));
        stores.sort_by_key(|store| store.owner.is_inherited);
        if let Some(own) = stores.iter_mut().find(|store| store.owner.is_of(&root)) {
            own.move_to(&root);
            return own.clone();
        }

        let fresh = self.new_store(&root, &stores);
        if stores.iter().any(|store| store.owner.folder.is_none() && !store.owner.is_in_place()) {
            migrate_old_snapshots(&root);
        }
        let mut is_copy = false;
        for store in stores.iter_mut().filter(|store| store.owner.has_snapshots_at(&root)) {
            let owner = store.owner.clone();
            let is_replaced = owner.root != root && owner.is_displaced();
            if follow_rename(store) || (is_replaced && owner.has_snapshots_at(&owner.root)) {
                is_copy = true;
            } else if may_inherit(store, &root) {
                return inherit(store, &fresh).unwrap_or_else(|_| store.seen_at(&root));
            }
        }
        if is_copy {
            // So that it is not taken for the original, should that ever be lost.
            fresh.save_owner().ok();
        }
        fresh
    }

    /// A key is made from the path alone, as in earlier versions, unless that one is taken.
    fn new_store(&self, root: &Path, known: &[TaskStore]) -> TaskStore {
        let mut key = key_of(root.as_os_str().as_bytes());
        if known.iter().any(|store| store.key == key) {
            key = key_of(format!("{:?}", Owner::on(root, "")).as_bytes());
        }
        TaskStore::new(self, &key, Owner::on(root, &key))
    }

    /// Ends the tasks whose checkouts have long been given up.
    pub fn expire(&self) {
        for store in self.stores(&self.open_keys().unwrap_or_default()) {
            let given_up = fs::metadata(store.owner_file()).and_then(|file| file.modified());
            let is_old = given_up.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR));
            if store.owner.is_inherited && is_old {
                store.set_aside().ok();
            }
        }
    }
}

/// Returns whether the checkout is known to exist.
fn follow_rename(store: &mut TaskStore) -> bool {
    if store.owner.is_in_place() {
        return true;
    }
    store.owner.new_name().inspect(|root| store.move_to(root)).is_some()
}

/// A file in the repository, so that it goes wherever the heir does.
fn mark_of_heir(store: &TaskStore, root: &Path) -> Option<PathBuf> {
    let name = key_of(format!("{} {:?}", store.key, store.owner.folder).as_bytes());
    Some(Archive::of(root)?.dir.join("inherited").join(name))
}

fn may_inherit(store: &TaskStore, root: &Path) -> bool {
    if mark_of_heir(store, root).is_none_or(|mark| mark.exists()) {
        return false;
    }
    // Known only by its path, it may be of a worktree that was removed. That one had another plan.
    let task_loop = TaskLoop::open(&store.seen_at(root)).ok().flatten();
    store.owner.folder.is_some()
        || task_loop.is_some_and(|it| !it.task.progress.is_stale(&it.plan_file))
}

/// A checkout that was moved to another file system looks just like a copy whose original has gone
/// elsewhere. So it gets a copy of the task, and the original's stays for the original.
fn inherit(lost: &mut TaskStore, fresh: &TaskStore) -> Result<TaskStore> {
    let mut heir = fresh.clone();
    heir.owner.snapshots = lost.owner.snapshots.clone();
    heir.copy_from(lost)?;
    let mark = mark_of_heir(lost, &heir.owner.root).context("the repository has gone")?;
    lost.owner.is_inherited = true;
    disk::store(&mark, b"").ok();
    lost.save_owner().ok();
    Ok(heir)
}
