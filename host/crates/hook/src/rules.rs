//! Loads the rules that are in force in one place, and mends what the home holds if it must.
//!
//! Finding them means reading the lock and the checkout. So the result is cached, with the times
//! of the files that it rests on, and a call in an unchanged checkout only looks at those.

use std::cell::OnceCell;
use std::fs;
use std::hash::{Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use style_install::ActiveRules;
use style_store::{Approvals, Home, Index, Installation, Place, state_dir};
use style_sys::disk;
use style_text::list;
use style_wasm::{CodecSource, Library, Registry};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::reminders;

/// How many files a tool call looks at. Other events are rare, and look at all.
pub(crate) const GLANCE: usize = 16;
/// A file that changed this recently could change again without its times showing it.
const SETTLING: Duration = Duration::from_millis(50);
/// For the home's lock. After that, the call is answered without writing what it found.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Rules {
    pub place: Place,
    pub index: Index,
    pub summary: Summary,
    /// Why the index lacks some of the approved rules, if it does.
    pub shortfall: Option<String>,
    /// Made when a part of `index` turns out to be damaged.
    pub replacement: OnceCell<Index>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    revision: String,
    /// Whether any of the rules are for this harness.
    has_rules: bool,
    pub is_approved: bool,
    pub waiting: Option<Waiting>,
    /// The harness's hook files in the checkout.
    wiring: Vec<PathBuf>,
}

/// Why the user should run a command here.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Waiting {
    /// Each with what is known of the cause, in sentences.
    Unapproved(String),
    Changed(String),
    FileLost,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    build: String,
    paths: Vec<PathBuf>,
    stamp: u64,
    summary: Summary,
}

pub(crate) struct RulesLoader<'a> {
    pub home: &'a Home,
    pub library: &'a Library,
    pub source: &'a CodecSource,
    pub place: &'a Place,
    /// How many files to look at for a change.
    pub depth: usize,
    /// Whether a checkout that the user has not approved counts as having no rules.
    pub needs_approval: bool,
    pub may_write: bool,
}

impl Rules {
    /// Changes with the rules, and with the hooks that the harness could have loaded from here.
    pub(crate) fn setting(&self) -> impl Hash {
        (&self.summary.revision, stamp(&self.summary.wiring).0)
    }
}

impl RulesLoader<'_> {
    /// `None` if there are no rules for this harness here.
    pub(crate) fn load(&self) -> Result<Option<Rules>> {
        if let Some(summary) = self.cached() {
            if !self.is_wanted(&summary) {
                return Ok(None);
            }
            if let Some(index) = self.stored_index(&summary) {
                return Ok(Some(self.rules(index, summary, None)));
            }
        }
        // With a damaged lock, the last index is the best that there is.
        self.look().or_else(|error| {
            let index = Index::open(&self.index_file(), self.home.build, self.source.key())
                .map_err(|_| error)?;
            let is_approved = self.place.lock_file(self.home).exists();
            let summary = Summary { is_approved, has_rules: true, ..Summary::default() };
            Ok(self.is_wanted(&summary).then(|| self.rules(index, summary, None)))
        })
    }

    /// In place of an index whose header is sound.
    pub(crate) fn compile_again(&self) -> Result<Index> {
        let registry = self.registry();
        let in_force = ActiveRules::at(self.home, self.place, &registry, self.may_write)?;
        Ok(self.compile(&in_force, &registry)?.0)
    }

    fn registry(&self) -> Registry {
        Registry::with_library(&self.home.plugin_dirs(), self.library.clone())
    }

    fn is_wanted(&self, summary: &Summary) -> bool {
        summary.has_rules && (summary.is_approved || !self.needs_approval)
    }

    fn rules(&self, index: Index, summary: Summary, shortfall: Option<String>) -> Rules {
        Rules { place: self.place.clone(), index, summary, shortfall, replacement: OnceCell::new() }
    }

    fn index_file(&self) -> PathBuf {
        self.place.index_file(self.home, &self.source.id)
    }

    fn stored_index(&self, summary: &Summary) -> Option<Index> {
        let index = Index::open(&self.index_file(), self.home.build, self.source.key()).ok()?;
        (index.header.revision == summary.revision).then_some(index)
    }

    fn look(&self) -> Result<Option<Rules>> {
        let Self { home, place, .. } = *self;
        if self.needs_approval && !style_install::installation_at(home, place)?.record.is_approved {
            return Ok(None);
        }
        let (started, registry) = (SystemTime::now(), self.registry());
        let mut in_force = ActiveRules::at(home, place, &registry, self.may_write)?;
        let mut summary = self.summarise(&in_force);
        let mut is_stored = self.is_stored(&in_force);
        let mut index = self.stored_index(&summary);
        let mut shortfall = None;
        if !is_stored || (summary.has_rules && index.is_none()) {
            // A command, or a call that came first, may be doing this very work.
            let exclusive = self.may_write.then(|| home.exclusive_within(PATIENCE));
            in_force = ActiveRules::at(home, place, &registry, self.may_write)?;
            summary = self.summarise(&in_force);
            is_stored = self.is_stored(&in_force)
                || (matches!(exclusive, Some(Ok(_)))
                    && !style_install::is_interrupted(home)
                    && in_force.installation.store(home).is_ok());
            index = self.stored_index(&summary);
            if summary.has_rules && index.is_none() {
                (index, shortfall) =
                    self.compile(&in_force, &registry).map(|(one, why)| (Some(one), why))?;
            }
        }
        if is_stored && !(in_force.git_failed && summary.waiting.is_some()) && home.root.is_dir() {
            self.remember(&summary, in_force, started);
        }
        let index = index.filter(|_| self.is_wanted(&summary));
        Ok(index.map(|index| self.rules(index, summary, shortfall)))
    }

    /// Whether the home holds all that must not be forgotten.
    fn is_stored(&self, in_force: &ActiveRules) -> bool {
        let now = &in_force.installation;
        let stored = Installation::read(self.home, self.place).ok().flatten();
        stored.map_or_else(
            || now.lock.packages.is_empty() && in_force.harnesses().is_empty(),
            |one| one == *now,
        )
    }

    fn summarise(&self, in_force: &ActiveRules) -> Summary {
        let Installation { place, lock, record } = &in_force.installation;
        let is_approved = place.root.is_none() || record.is_approved;
        let layout = lock.project_layouts.get(&self.source.id);
        let files = layout.into_iter().flat_map(|layout| &layout.hook_files);
        Summary {
            revision: in_force.revision(),
            has_rules: in_force.harnesses().contains(self.source.id.as_str()),
            is_approved,
            waiting: match &in_force.drift {
                _ if !is_approved => Some(Waiting::Unapproved(reminders::causes(in_force))),
                drift if drift.is_lost => Some(Waiting::FileLost),
                drift => {
                    drift.is_in_project().then(|| Waiting::Changed(reminders::causes(in_force)))
                }
            },
            wiring: files.map(|file| record.root.join(&file.path)).collect(),
        }
    }

    /// With the reason if some package could not be taken whole.
    fn compile(
        &self,
        in_force: &ActiveRules,
        registry: &Registry,
    ) -> Result<(Index, Option<String>)> {
        let known = registry.get(&self.source.id)?;
        let (bytes, shortfall) = match in_force.index(known, registry, self.home) {
            Ok(bytes) => {
                // In a home that cannot be written, every call does this again: slow, but enforced.
                if self.may_write {
                    disk::store(&self.index_file(), &bytes).ok();
                }
                (bytes, None)
            }
            // One package must not take the others with it. This index is not stored, so every
            // call knows that it falls short.
            Err(error) => {
                let invalid = in_force.invalid_copies(registry);
                if invalid.is_empty() {
                    return Err(style_text::diagnostic::Diagnostic::from(error).into());
                }
                let names = list(invalid.iter().map(|(name, _)| name));
                let cause = format!("the approved copy of {names} is no longer valid");
                (in_force.salvaged_index(known, registry, self.home)?, Some(cause))
            }
        };
        Ok((Index::from_bytes(bytes)?, shortfall))
    }

    fn cache_file(&self) -> PathBuf {
        let Self { place, source, depth, .. } = self;
        let depth = if place.root.is_some() { *depth } else { 0 };
        let key = format!("{}\0{}\0{depth}", place.dir(self.home).display(), source.id);
        let dir = self.home.state_dir().join(state_dir::CHECKOUTS);
        dir.join(format!("{:032x}", xxh3_128(key.as_bytes())))
    }

    fn cached(&self) -> Option<Summary> {
        let cached: Cached = postcard::from_bytes(&fs::read(self.cache_file()).ok()?).ok()?;
        (cached.build == self.home.build && stamp(&cached.paths).0 == cached.stamp)
            .then_some(cached.summary)
    }

    fn remember(&self, summary: &Summary, mut in_force: ActiveRules, started: SystemTime) {
        let Self { home, place, .. } = *self;
        let mut paths = vec![place.lock_file(home)];
        if place.root.is_some() {
            paths.push(place.record_file(home));
            // Only what waits can be approved in another checkout.
            paths.extend(summary.waiting.as_ref().map(|_| Approvals::path(home, &place.scope)));
            paths.extend((!paths[0].exists()).then(|| home.lock_file(&place.scope)));
        }
        paths.extend(in_force.head_files);
        // A glance must take in the project's file and every manifest.
        in_force
            .drift
            .watched
            .sort_by_key(|path| path.extension().is_none_or(|kind| kind != "yaml"));
        for path in in_force.drift.watched {
            if paths.len() < self.depth && !paths[..paths.len().min(GLANCE)].contains(&path) {
                paths.push(path);
            }
        }
        let (stamp, last_change) = stamp(&paths);
        let cached =
            Cached { build: self.home.build.into(), paths, stamp, summary: summary.clone() };
        if self.may_write
            && last_change + SETTLING < started
            && let Ok(bytes) = postcard::to_allocvec(&cached)
        {
            disk::store(&self.cache_file(), &bytes).ok();
        }
    }
}

/// A digest that changes when one of the files does, and the time of the last such change.
fn stamp(paths: &[PathBuf]) -> (u64, SystemTime) {
    let mut hasher = Xxh3Default::new();
    let mut latest = Duration::ZERO;
    for path in paths {
        let file = fs::metadata(path).ok().map(|file| {
            let changed = Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32);
            latest = latest.max(changed);
            (file.ino(), file.len(), changed)
        });
        file.hash(&mut hasher);
    }
    (hasher.finish(), SystemTime::UNIX_EPOCH + latest)
}
