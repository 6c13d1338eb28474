//! The codec and the index of one call, loaded when first needed and mended if they must be.
//! What has loaded stays available for telling of a failure.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::{NotApproved, Request};
use crate::plugin::{Codec, Source};
use crate::store::{Index, Lock, Scope};
use crate::text::list;
use crate::{disk, gate, install};

pub struct Parts<'a> {
    request: &'a Request,
    source: OnceCell<Source>,
    codec: OnceCell<Codec>,
    index: RefCell<Option<Rc<Index>>>,
    rebuild_failed: Cell<bool>,
    shortfall: OnceCell<String>,
}

impl<'a> Parts<'a> {
    pub fn new(request: &'a Request) -> Self {
        Self {
            request,
            source: OnceCell::new(),
            codec: OnceCell::new(),
            index: RefCell::new(None),
            rebuild_failed: Cell::new(false),
            shortfall: OnceCell::new(),
        }
    }

    /// The codec's id if it has been found, else the name that it was asked for by.
    pub fn harness(&self) -> &str {
        self.source.get().map_or(&self.request.harness, |source| &source.id)
    }

    fn source(&self) -> Result<&Source> {
        if let Some(source) = self.source.get() {
            return Ok(source);
        }
        let Request { home, harness, .. } = self.request;
        let find = |id: &str| Source::find(id, &home.codecs_dir());
        let source = match find(&harness.to_lowercase())? {
            Some(source) => source,
            None => find(&home.registry(true).get(harness)?.manifest.id)?
                .context("the codec is gone")?,
        };
        Ok(self.source.get_or_init(|| source))
    }

    pub fn codec(&self) -> Result<&Codec> {
        if let Some(codec) = self.codec.get() {
            return Ok(codec);
        }
        let codec = Codec::load(self.source()?, &self.request.home.cache(true))?;
        Ok(self.codec.get_or_init(|| codec))
    }

    pub fn index(&self) -> Result<Rc<Index>> {
        let reopen = || self.open().ok();
        self.loaded().or_else(reopen).map_or_else(|| self.rebuild(reopen), Ok)
    }

    /// In place of an index whose header is sound.
    pub fn replace_index(&self) -> Result<Rc<Index>> {
        self.rebuild(|| None)
    }

    /// Any index whose header can still say which events fail closed.
    pub fn salvaged_index(&self) -> Option<Rc<Index>> {
        let current = if self.rebuild_failed() { self.loaded() } else { self.index().ok() };
        // The codec may have been replaced by one that does not load.
        current.or_else(|| self.stored_for_any_codec().map(Rc::new))
    }

    fn stored_for_any_codec(&self) -> Option<Index> {
        let path = self.request.home.index_file(&self.request.scope, self.harness());
        Index::open(&path, &Source::key_prefix(self.harness())).ok()
    }

    /// Why the index lacks some of the approved packages, if it does.
    pub fn shortfall(&self) -> Option<&str> {
        self.shortfall.get().map(String::as_str)
    }

    pub fn rebuild_failed(&self) -> bool {
        self.rebuild_failed.get()
    }

    pub fn loaded(&self) -> Option<Rc<Index>> {
        self.index.borrow().clone()
    }

    fn open(&self) -> Result<Rc<Index>> {
        let source = self.source()?;
        let path = self.request.home.index_file(&self.request.scope, &source.id);
        Ok(self.keep(Index::open(&path, source.key())?))
    }

    fn keep(&self, index: Index) -> Rc<Index> {
        Rc::clone(self.index.borrow_mut().insert(Rc::new(index)))
    }

    /// `anothers` is asked once it is our turn, as a call that came first may have done the work.
    fn rebuild(&self, anothers: impl FnOnce() -> Option<Rc<Index>>) -> Result<Rc<Index>> {
        let Request { home, scope, .. } = self.request;
        // Set first, in case of a panic.
        self.rebuild_failed.set(true);
        let _exclusive = home.lock_file(scope).exists().then(|| home.exclusive());
        let index = anothers().map_or_else(|| self.compile(), Ok)?;
        self.rebuild_failed.set(false);
        Ok(index)
    }

    /// From what the user approved, never from the sources.
    fn compile(&self) -> Result<Rc<Index>> {
        let Request { home, scope, .. } = self.request;
        let source = self.source()?;
        let mut lock = Lock::read(&home.lock_file(scope))?;
        if !lock.harnesses().contains(source.id.as_str()) {
            bail!(match scope {
                Scope::User =>
                    NotApproved::Home { harness: source.id.clone(), home: home.root.clone() },
                Scope::Project(_) => NotApproved::Project,
            });
        }
        let registry = home.registry(true);
        let known = registry.get(&source.id)?;
        let bytes = match install::index_from_lock(&lock, known, &registry, home) {
            Ok(bytes) => {
                // In a home that cannot be written, every call does this again: slow, but enforced.
                disk::store(&home.index_file(scope, &source.id), &bytes).ok();
                bytes
            }
            // One package must not take the others with it. This index is not stored, so every
            // call knows that it falls short.
            Err(error) => {
                let invalid = install::drop_invalid(&mut lock, &registry);
                if invalid.is_empty() {
                    return Err(error);
                }
                let names = list(invalid.iter().map(|(name, _)| name));
                let cause = format!("the approved copy of {names} is no longer valid");
                ensure!(!self.must_be_whole(), cause);
                self.shortfall.set(cause).ok();
                install::index_from_lock(&lock, known, &registry, home)?
            }
        };
        Ok(self.keep(Index::from_bytes(bytes, source.key())?))
    }

    /// Whether some event is to be refused rather than go unchecked.
    fn must_be_whole(&self) -> bool {
        self.stored_for_any_codec().is_some_and(|index| !index.header.closed_kinds.is_empty())
            || gate::has_open_task(&self.request.home, &self.request.scope)
    }
}
