//! The tasks of a project's checkouts, and the search for the one that is a checkout's own.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use style_store::{Home, Scope};
use style_sys::disk;

use crate::TaskLoop;
use crate::owner::Owner;
use crate::snapshot::{Archive, migrate_old_snapshots};
use crate::task_store::{TaskDirs, TaskStore, is_absent, short_digest};

/// How long a task that has been inherited waits for its own checkout to turn up.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Tasks {
    dirs: TaskDirs,
}

/// The keys that name the `.json` files of a folder.
fn keys_in(dir: &Path) -> io::Result<BTreeSet<String>> {
    let entries = match fs::read_dir(dir) {
        Err(error) if is_absent(&error) => return Ok(BTreeSet::new()),
        listed => listed?.collect::<io::Result<Vec<_>>>()?,
    };
    let names = entries.iter().map(fs::DirEntry::file_name);
    Ok(names.filter_map(|name| Some(name.to_str()?.strip_suffix(".json")?.into())).collect())
}

impl Tasks {
    pub fn of(home: &Home, scope: &Scope) -> Self {
        Self { dirs: TaskDirs::of(home, scope) }
    }

    /// Whether the loop has ever been used in this project.
    pub fn exist(&self) -> bool {
        self.dirs.records.exists()
    }

    /// With none, a hook has nothing to do.
    pub fn open_keys(&self) -> io::Result<BTreeSet<String>> {
        let mut keys = keys_in(&self.dirs.records.join("open"))?;
        keys.extend(keys_in(&self.dirs.owners.join("open"))?);
        Ok(keys)
    }

    /// Whether a task is in progress in some checkout.
    pub(crate) fn has_open(&self) -> bool {
        for key in self.open_keys().unwrap_or_default() {
            match TaskStore::known(&self.dirs, &key) {
                Some(store) if store.owner.is_inherited => {}
                _ => return true,
            }
        }
        false
    }

    /// Those with a task in progress, which may bind sessions in other checkouts.
    pub fn in_progress(&self) -> Vec<TaskStore> {
        let mut stores = self.open_stores();
        stores.retain(|store| !store.owner.is_inherited && !store.owner.is_displaced());
        stores
    }

    pub(crate) fn open_stores(&self) -> Vec<TaskStore> {
        self.stores(&self.open_keys().unwrap_or_default())
    }

    fn stores(&self, keys: &BTreeSet<String>) -> Vec<TaskStore> {
        keys.iter().filter_map(|key| TaskStore::known(&self.dirs, key)).collect()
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
        stores.extend(self.stores(&(&keys_in(&self.dirs.owners).unwrap_or_default() - &open)));
        stores.sort_by_key(|store| store.owner.is_inherited);
        if let Some(store) = stores.iter_mut().find(|store| store.owner.is_of(&root)) {
            store.move_to(&root);
            return store.clone();
        }
        self.inherited_or_new_store(&root, stores)
    }

    /// For a checkout that none of the `known` stores belongs to.
    fn inherited_or_new_store(&self, root: &Path, mut known: Vec<TaskStore>) -> TaskStore {
        let fresh = self.new_store(root, &known);
        if known.iter().any(|store| store.owner.folder.is_none() && !store.owner.is_in_place()) {
            migrate_old_snapshots(root);
        }
        let mut is_copy = false;
        for store in known.iter_mut().filter(|store| store.owner.has_snapshots_at(root)) {
            let owner = store.owner.clone();
            let is_replaced = owner.root != root && owner.is_displaced();
            if follow_rename(store) || (is_replaced && owner.has_snapshots_at(&owner.root)) {
                is_copy = true;
            } else if may_inherit(store, root) {
                return inherit(store, &fresh).unwrap_or_else(|| store.seen_at(root));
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
        let mut key = short_digest(root.as_os_str().as_bytes());
        if known.iter().any(|store| store.key == key) {
            key = short_digest(format!("{:?}", Owner::on(root, "")).as_bytes());
        }
        TaskStore::new(&self.dirs, &key, Owner::on(root, &key))
    }

    /// Ends the tasks whose checkouts have long been given up.
    pub(crate) fn expire(&self) {
        for store in self.open_stores() {
            if store.owner.is_inherited
                && let Ok(file) = fs::metadata(store.owner_file())
                && let Ok(given_up) = file.modified()
                && given_up.elapsed().unwrap_or_default() > KEPT_FOR
            {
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
    let Some(root) = store.owner.new_name() else { return false };
    store.move_to(&root);
    true
}

/// A file in the repository, so that it goes wherever the inheriting checkout does.
fn inheritance_marker(store: &TaskStore, root: &Path) -> Option<PathBuf> {
    let name = short_digest(format!("{} {:?}", store.key, store.owner.folder).as_bytes());
    Some(Archive::of(root)?.dir.join("inherited").join(name))
}

fn may_inherit(store: &TaskStore, root: &Path) -> bool {
    let Some(marker) = inheritance_marker(store, root) else { return false };
    if marker.exists() {
        return false;
    }
    if store.owner.folder.is_some() {
        return true;
    }
    // Known only by its path, it may be of a worktree that was removed. That one had another plan.
    let Ok(Some(task_loop)) = TaskLoop::open(&store.seen_at(root)) else { return false };
    !task_loop.task.progress.is_stale(&task_loop.plan_file)
}

/// A checkout that was moved to another file system looks just like a copy whose original has gone
/// elsewhere. So it gets a copy of the task, and the original's stays for the original.
fn inherit(lost: &mut TaskStore, fresh: &TaskStore) -> Option<TaskStore> {
    let mut heir = fresh.clone();
    heir.owner.snapshots = lost.owner.snapshots.clone();
    heir.copy_from(lost).ok()?;
    let marker = inheritance_marker(lost, &heir.owner.root)?;
    lost.owner.is_inherited = true;
    disk::store(&marker, b"").ok();
    lost.save_owner().ok();
    tracing::debug!(from = lost.key, to = heir.key, "a checkout has inherited a task");
    Some(heir)
}
