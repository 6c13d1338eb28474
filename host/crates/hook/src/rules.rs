//! Loads the rules that are in force in one place, and repairs what the home holds if it must.

mod status;
mod status_cache;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

pub(crate) use status::{RulesStatus, Waiting};
pub(crate) use status_cache::ChangeCheck;
use status_cache::{FileStamp, StatusCache};
use style_install::{ActiveRules, InstallError};
use style_store::{Home, Index, Installation, Place};
use style_sys::disk;
use style_text::list;
use style_wasm::{CodecSource, Library, Registry};

/// For the home's lock. After that, the call is answered without writing what it found.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// One harness's rules in one place.
pub(crate) struct Rules {
    pub place: Place,
    pub index: Index,
    pub status: RulesStatus,
    /// Why the index lacks some of the approved rules, if it does.
    pub why_incomplete: Option<String>,
    /// Made when a section of `index` turns out to be damaged.
    pub rebuilt_index: OnceCell<Index>,
}

impl Rules {
    /// Changes with the rules, and with the hooks that the harness could have loaded from here.
    pub(crate) fn version(&self) -> (&str, u64) {
        (&self.status.revision, FileStamp::of(&self.status.hook_files).digest)
    }
}

pub(crate) struct RulesLoader<'a> {
    pub home: &'a Home,
    pub source: &'a CodecSource,
    /// The harness whose packages this one gets too, as it runs that one's hooks.
    pub wired_harness: Option<&'a str>,
    pub library: &'a Library,
    pub place: &'a Place,
    pub check: ChangeCheck,
    /// Whether a checkout that the user has not approved counts as having no rules.
    pub needs_approval: bool,
    pub may_write: bool,
}

/// An index that has just been made.
struct BuiltIndex {
    index: Index,
    why_incomplete: Option<String>,
}

impl RulesLoader<'_> {
    /// `None` if there are no rules for this harness here.
    pub(crate) fn load(&self) -> Result<Option<Rules>, InstallError> {
        let cache = StatusCache::new(self.home, self.place, &self.cache_name(), self.check);
        if let Some(status) = cache.read() {
            if !self.applies(&status) {
                return Ok(None);
            }
            if let Some(index) = self.current_index(&status) {
                return Ok(self.rules(index, status, None));
            }
        }
        tracing::debug!("no cached status is current, so reading the lock and the checkout");
        let error = match self.load_from_lock(&cache) {
            Ok(rules) => return Ok(rules),
            Err(error) => error,
        };
        // With a damaged lock, the last index is the best that there is.
        let Some(index) = self.stored_index() else { return Err(error) };
        let is_approved = self.place.lock_file(self.home).exists();
        let status = RulesStatus { is_approved, has_rules: true, ..RulesStatus::default() };
        Ok(self.rules(index, status, None))
    }

    /// In place of an index whose header is sound.
    pub(crate) fn rebuild_index(&self) -> Result<Index, InstallError> {
        let registry = self.registry();
        Ok(self.build_index(&self.active_rules(&registry)?, &registry)?.index)
    }

    fn load_from_lock(&self, cache: &StatusCache) -> Result<Option<Rules>, InstallError> {
        let Self { home, place, .. } = *self;
        if self.needs_approval && !style_install::installation_at(home, place)?.record.is_approved {
            return Ok(None);
        }
        let started = SystemTime::now();
        let registry = self.registry();
        let mut active = self.active_rules(&registry)?;
        let mut status = RulesStatus::of(&self.for_harness(&active), &self.source.id);
        let mut is_stored = self.is_stored(&active);
        let mut index = self.current_index(&status);
        let mut why_incomplete = None;

        if !is_stored || (status.has_rules && index.is_none()) {
            // A command, or a call that came first, may be doing this very work. So look again
            // under the lock.
            let lock = if self.may_write { home.exclusive_within(LOCK_TIMEOUT).ok() } else { None };
            active = self.active_rules(&registry)?;
            status = RulesStatus::of(&self.for_harness(&active), &self.source.id);
            is_stored = self.is_stored(&active)
                || (lock.is_some()
                    && !style_install::is_interrupted(home)
                    && active.installation.store(home).is_ok());
            index = self.current_index(&status);
            if status.has_rules && index.is_none() {
                let built = self.build_index(&active, &registry)?;
                (index, why_incomplete) = (Some(built.index), built.why_incomplete);
            }
        }

        let must_ask_git_again = active.git_failed && status.waiting.is_some();
        if self.may_write && is_stored && !must_ask_git_again && home.root.is_dir() {
            cache.write(&status, active, started);
        }
        let Some(index) = index else { return Ok(None) };
        Ok(self.rules(index, status, why_incomplete))
    }

    fn active_rules(&self, registry: &Registry) -> Result<ActiveRules, InstallError> {
        Ok(ActiveRules::at(self.home, self.place, registry, self.may_write)?)
    }

    fn for_harness<'r>(&self, active: &'r ActiveRules) -> Cow<'r, ActiveRules> {
        match self.wired_harness {
            Some(wired) => Cow::Owned(active.borrowed(&self.source.id, wired)),
            None => Cow::Borrowed(active),
        }
    }

    fn cache_name(&self) -> Cow<'_, str> {
        match self.wired_harness {
            Some(wired) => format!("{}@{wired}", self.source.id).into(),
            None => self.source.id.as_str().into(),
        }
    }

    /// Whether the home holds all that must not be forgotten.
    fn is_stored(&self, active: &ActiveRules) -> bool {
        match Installation::read(self.home, self.place) {
            Ok(Some(stored)) => stored == active.installation,
            _ => active.installation.lock.packages.is_empty() && active.harnesses().is_empty(),
        }
    }

    fn build_index(
        &self,
        active: &ActiveRules,
        registry: &Registry,
    ) -> Result<BuiltIndex, InstallError> {
        tracing::debug!(path = %self.index_file().display(), "building the index");
        let (codec, active) = (registry.get(&self.source.id)?, self.for_harness(active));
        let error = match active.index(codec, registry, self.home) {
            Ok(bytes) => {
                // In a home that cannot be written, every call does this again: slow, but enforced.
                if self.may_write {
                    disk::store(&self.index_file(), &bytes).ok();
                }
                return Ok(BuiltIndex { index: Index::from_bytes(bytes)?, why_incomplete: None });
            }
            Err(error) => error,
        };
        // One package must not take the others with it. This index is not stored, so every call
        // knows that it is incomplete.
        let invalid = active.invalid_copies(registry);
        if invalid.is_empty() {
            return Err(error);
        }
        let names = list(invalid.iter().map(|(name, _)| name));
        Ok(BuiltIndex {
            index: Index::from_bytes(active.salvaged_index(codec, registry, self.home)?)?,
            why_incomplete: Some(format!("the approved copy of {names} is no longer valid")),
        })
    }

    fn applies(&self, status: &RulesStatus) -> bool {
        status.has_rules && (status.is_approved || !self.needs_approval)
    }

    fn rules(
        &self,
        index: Index,
        status: RulesStatus,
        why_incomplete: Option<String>,
    ) -> Option<Rules> {
        if !self.applies(&status) {
            return None;
        }
        let place = self.place.clone();
        Some(Rules { place, index, status, why_incomplete, rebuilt_index: OnceCell::new() })
    }

    fn registry(&self) -> Registry {
        Registry::with_library(&self.home.plugin_dirs(), self.library.clone())
    }

    fn index_file(&self) -> PathBuf {
        self.place.index_file(self.home, &self.cache_name())
    }

    fn stored_index(&self) -> Option<Index> {
        Index::open(&self.index_file(), self.home.build, self.source.key()).ok()
    }

    fn current_index(&self, status: &RulesStatus) -> Option<Index> {
        self.stored_index().filter(|index| index.header.revision == status.revision)
    }
}
