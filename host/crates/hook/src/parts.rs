//! The codec and the rules of one call, loaded when first needed. What has loaded stays available
//! for telling of a failure.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use style_store::{HookScope, Index, Place};
use style_wasm::{Codec, CodecSource, Library, Registry};

use super::Request;
use super::rules::{Rules, RulesLoader};

pub(crate) struct Loader<'a> {
    request: &'a Request,
    /// A probe leaves the home as it is.
    may_write: bool,
    pub(crate) library: Library,
    source: OnceCell<CodecSource>,
    codec: OnceCell<Codec>,
    start_dir: OnceCell<Option<PathBuf>>,
    rules: RefCell<Vec<Rc<Rules>>>,
    /// Whether loading some rules has failed, or ended in a panic.
    has_failed: Cell<bool>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(request: &'a Request, may_write: bool) -> Self {
        Self {
            request,
            may_write,
            library: Library::new(&request.home.plugin_dirs(), may_write),
            source: OnceCell::new(),
            codec: OnceCell::new(),
            start_dir: OnceCell::new(),
            rules: RefCell::default(),
            has_failed: Cell::new(false),
        }
    }

    /// The codec's id if it has been found, else the name that it was asked for by.
    pub(crate) fn harness(&self) -> &str {
        self.source.get().map_or(&self.request.harness, |source| &source.id)
    }

    fn source(&self) -> Result<&CodecSource> {
        if let Some(source) = self.source.get() {
            return Ok(source);
        }
        let Request { home, harness, .. } = self.request;
        let find = |id: &str| CodecSource::find(id, &home.codecs_dir());
        let source = match find(&harness.to_lowercase())? {
            Some(source) => source,
            None => find(&Registry::new(&home.plugin_dirs(), true).get(harness)?.manifest.id)?
                .context("the codec is gone")?,
        };
        Ok(self.source.get_or_init(|| source))
    }

    pub(crate) fn codec(&self) -> Result<&Codec> {
        if let Some(codec) = self.codec.get() {
            return Ok(codec);
        }
        let mut codec = Codec::load(self.source()?, &self.library.clone().with_writable_cache())?;
        codec.keeps_exit_code = self.request.refusal_code.is_some();
        Ok(self.codec.get_or_init(|| codec))
    }

    /// Where the session started, if the harness says.
    pub(crate) fn start_dir(&self) -> Option<PathBuf> {
        let ask = || {
            let manifest = self.codec().ok()?.describe().ok()?;
            std::env::var_os(manifest.settings.start_dir_variable?).map(PathBuf::from)
        };
        self.start_dir.get_or_init(ask).clone()
    }

    /// `None` if there are none for this harness there. `depth` is how many files to look at.
    pub(crate) fn rules(&self, place: &Place, depth: usize) -> Result<Option<Rc<Rules>>> {
        if let Some(known) = self.rules.borrow().iter().find(|rules| rules.place == *place) {
            return Ok(Some(Rc::clone(known)));
        }
        let loader = self.loader(place, depth)?;
        let had_failed = self.has_failed.replace(true);
        let rules = loader.load()?.map(Rc::new);
        self.has_failed.set(had_failed);
        self.rules.borrow_mut().extend(rules.clone());
        Ok(rules)
    }

    /// In place of an index whose header is sound.
    pub(crate) fn replace_index<'r>(&self, rules: &'r Rules) -> Result<&'r Index> {
        let had_failed = self.has_failed.replace(true);
        let index = self.loader(&rules.place, 0)?.compile_again()?;
        self.has_failed.set(had_failed);
        Ok(rules.replacement.get_or_init(|| index))
    }

    fn loader<'l>(&'l self, place: &'l Place, depth: usize) -> Result<RulesLoader<'l>> {
        let Request { home, scope, .. } = self.request;
        let needs_approval = *scope == HookScope::Projects;
        Ok(RulesLoader {
            home,
            library: &self.library,
            source: self.source()?,
            place,
            depth,
            needs_approval,
            may_write: self.may_write,
        })
    }

    /// Even if the codec has been replaced by one that does not load.
    pub(crate) fn stored_index(&self, place: &Place) -> Option<Index> {
        let path = place.index_file(&self.request.home, self.harness());
        Index::open_with_any_codec(&path, self.request.home.build).ok()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    pub(crate) fn loaded(&self) -> Vec<Rc<Rules>> {
        self.rules.borrow().clone()
    }
}
