//! The packages that a project asks for, in a commit or in its working files. Nothing is run.

mod head;
mod objects;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
pub(crate) use head::Head;
use objects::{Commit, Objects};
use serde::{Deserialize, Serialize};
use style_engine::harness::Catalog;
use style_package::{Files, Overrides, Snapshot, Tree};
use style_store::project::{ListedPackage, ProjectFile};
use style_store::{Home, PackageSource, Scope, project, state_dir};
use style_sys::disk;
use xxhash_rust::xxh3::xxh3_128;

pub(crate) const HEAD: &str = "HEAD";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    /// Empty for the working files, or if there is no such commit.
    pub commit: String,
    /// `None` if there is no valid project file with this project's id.
    pub packages: Option<Vec<Asked>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Asked {
    pub listed: ListedPackage,
    pub overrides: Overrides,
    /// Only a valid package that lies in the project has one.
    pub snapshot: Option<Snapshot>,
}

impl Listing {
    pub(crate) fn of_working_files(root: &Path, scope: &Scope, catalog: &dyn Catalog) -> Self {
        let tree = Rc::new(WorkingFiles(root.into()));
        Self { commit: String::new(), packages: read(tree, scope, catalog) }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Asked> {
        self.packages.iter().flatten().find(|asked| asked.listed.name == name)
    }
}

fn read(tree: Rc<dyn Tree>, scope: &Scope, catalog: &dyn Catalog) -> Option<Vec<Asked>> {
    let file = ProjectFile::parse(&tree.read(Path::new(project::FILE)).ok()?)?;
    if Scope::Project(file.id) != *scope {
        return None;
    }
    let mut packages = Vec::new();
    for listed in file.packages {
        let overrides = file.overrides.of(&listed.name);
        let mut snapshot = None;
        if let PackageSource::InProject(path) = &listed.source {
            let files = Files::in_tree(Rc::clone(&tree), path);
            let (package, _) =
                style_package::load_overridden(files, &listed.settings, &overrides, catalog);
            snapshot = package.map(|package| package.snapshot);
        }
        packages.push(Asked { listed, overrides, snapshot });
    }
    Some(packages)
}

/// The commit that is checked out, or nothing if there is none or git cannot tell.
pub(crate) fn head_commit(root: &Path) -> String {
    let objects = Head::of(root).and_then(|_| Objects::open(root).ok());
    objects.and_then(|objects| objects.get(HEAD)).map(|commit| commit.id).unwrap_or_default()
}

/// The listings of one checkout's commits. Git is only started after `HEAD` has moved.
pub(crate) struct History<'a> {
    root: &'a Path,
    scope: &'a Scope,
    cache: Cache,
    file: PathBuf,
    objects: Option<Rc<Objects>>,
}

#[derive(Serialize, Deserialize)]
struct Cache {
    build: String,
    head: u64,
    listings: BTreeMap<String, Listing>,
}

impl<'a> History<'a> {
    pub(crate) fn open(home: &Home, scope: &'a Scope, root: &'a Path, head: &Head) -> Self {
        let key = xxh3_128(format!("{scope}\0{}", root.display()).as_bytes());
        let file = home.state_dir().join(state_dir::CHECKOUTS).join(format!("{key:032x}.json"));
        let stored =
            std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let is_current = |cache: &Cache| cache.build == home.build && cache.head == head.digest;
        let cache = stored.filter(is_current).unwrap_or_else(|| Cache {
            build: home.build.into(),
            head: head.digest,
            listings: BTreeMap::new(),
        });
        Self { root, scope, cache, file, objects: None }
    }

    /// `revision` is [`HEAD`] or a commit's id.
    pub(crate) fn at(&mut self, revision: &str, catalog: &dyn Catalog) -> Result<Listing> {
        let mut known = self.cache.listings.iter();
        if let Some((_, listing)) =
            known.find(|(key, one)| *key == revision || one.commit == revision)
        {
            return Ok(listing.clone());
        }
        let objects = match &self.objects {
            Some(objects) => Rc::clone(objects),
            None => Rc::clone(self.objects.insert(Rc::new(Objects::open(self.root)?))),
        };
        let mut listing = Listing::default();
        if let Some(commit) = objects.get(revision) {
            let tree = Rc::new(Commit { objects: Rc::clone(&objects), id: commit.id.clone() });
            listing = Listing { commit: commit.id, packages: read(tree, self.scope, catalog) };
        }
        ensure!(!objects.has_failed(), "git could not read the commit");
        self.cache.listings.insert(revision.into(), listing.clone());
        Ok(listing)
    }

    /// Keeps what git has said, unless `HEAD` moved while it did.
    pub(crate) fn remember(&self) {
        if self.objects.is_some()
            && Head::of(self.root).is_some_and(|head| head.digest == self.cache.head)
            && let Ok(bytes) = serde_json::to_vec(&self.cache)
        {
            disk::store(&self.file, &bytes).ok();
        }
    }
}

struct WorkingFiles(PathBuf);

impl Tree for WorkingFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        disk::open_regular(&self.0.join(path))?
            .take(Files::MAX_BYTES + 1)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let top = self.0.join(dir);
        let entries = ignore::WalkBuilder::new(&top).standard_filters(false).build().flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files
            .filter_map(|file| Some(file.path().strip_prefix(&top).ok()?.to_str()?.into()))
            .collect()
    }
}
