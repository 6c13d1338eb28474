//! The codec and the rules of one call, each loaded once. What has loaded stays available for
//! telling of a failure.

use std::cell::{OnceCell, RefCell};
use std::env;
use std::path::PathBuf;
use std::rc::Rc;

use style_engine::{Entry, EventContext};
use style_install::InstallError;
use style_store::{HookScope, Index, Place, Scope};
use style_wasm::{Codec, CodecSource, Library, Registry};

use crate::Request;
use crate::error::HookError;
use crate::rules::{ChangeCheck, Rules, RulesLoader};

pub(crate) struct Loader<'a> {
    request: &'a Request,
    may_write: bool,
    pub library: Library,
    source: OnceCell<CodecSource>,
    codec: OnceCell<Codec>,
    start_dir: OnceCell<Option<PathBuf>>,
    rules: RefCell<Vec<Rc<Rules>>>,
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
        }
    }

    /// The codec's id if it has been found, else the name that it was asked for by.
    pub(crate) fn harness(&self) -> &str {
        match self.source.get() {
            Some(source) => &source.id,
            None => &self.request.harness,
        }
    }

    pub(crate) fn codec(&self) -> Result<&Codec, HookError> {
        if let Some(codec) = self.codec.get() {
            return Ok(codec);
        }
        let library = self.library.clone().with_writable_cache();
        let mut codec = Codec::load(self.source()?, &library).map_err(HookError::LoadCodec)?;
        codec.keeps_exit_code = self.request.refusal_code.is_some();
        tracing::debug!(codec = codec.id(), "loaded the codec");
        Ok(self.codec.get_or_init(|| codec))
    }

    fn source(&self) -> Result<&CodecSource, HookError> {
        if let Some(source) = self.source.get() {
            return Ok(source);
        }
        let source = find_codec(self.request)?;
        Ok(self.source.get_or_init(|| source))
    }

    /// Where the session started, if the harness says.
    pub(crate) fn start_dir(&self) -> Option<PathBuf> {
        let start_dir = self.start_dir.get_or_init(|| {
            let manifest = self.codec().ok()?.describe().ok()?;
            env::var_os(manifest.settings.start_dir_variable?).map(PathBuf::from)
        });
        start_dir.clone()
    }

    /// `None` if there are none for this harness there.
    pub(crate) fn rules(
        &self,
        place: &Place,
        check: ChangeCheck,
    ) -> Result<Option<Rc<Rules>>, HookError> {
        if let Some(loaded) = self.rules.borrow().iter().find(|rules| rules.place == *place) {
            return Ok(Some(Rc::clone(loaded)));
        }
        let rules = self.rules_loader(place, check)?.load()?.map(Rc::new);
        tracing::debug!(scope = %place.scope, found = rules.is_some(), "looked for rules");
        self.rules.borrow_mut().extend(rules.clone());
        Ok(rules)
    }

    /// Those of the rules that could match the event. They come from a new index if the stored one
    /// is damaged there.
    pub(crate) fn entries<'r>(
        &self,
        rules: &'r Rules,
        cx: &EventContext,
    ) -> Result<Vec<&'r Entry>, HookError> {
        let index = rules.rebuilt_index.get().unwrap_or(&rules.index);
        if let Ok(entries) = index.entries(cx.event.kind, Some(cx)) {
            return Ok(entries);
        }
        tracing::debug!("a section of the index is damaged");
        let index = self.rules_loader(&rules.place, ChangeCheck::Quick)?.rebuild_index()?;
        let index = rules.rebuilt_index.get_or_init(|| index);
        Ok(index.entries(cx.event.kind, Some(cx)).map_err(InstallError::from)?)
    }

    fn rules_loader<'l>(
        &'l self,
        place: &'l Place,
        check: ChangeCheck,
    ) -> Result<RulesLoader<'l>, HookError> {
        Ok(RulesLoader {
            home: &self.request.home,
            source: self.source()?,
            wired_harness: self.request.wired_harness.as_deref(),
            library: &self.library,
            place,
            check,
            needs_approval: self.request.scope == HookScope::Projects,
            may_write: self.may_write,
        })
    }

    /// Even if the codec has been replaced by one that does not load.
    pub(crate) fn stored_index(&self, place: &Place) -> Option<Index> {
        let path = place.index_file(&self.request.home, self.harness());
        Index::open_with_any_codec(&path, self.request.home.build).ok()
    }

    pub(crate) fn loaded_rules_of(&self, scope: &Scope) -> Option<Rc<Rules>> {
        self.rules.borrow().iter().find(|rules| rules.place.scope == *scope).cloned()
    }

    pub(crate) fn last_loaded_rules(&self) -> Option<Rc<Rules>> {
        self.rules.borrow().last().cloned()
    }
}

/// By its id, which needs no codec to run, else by an alias.
fn find_codec(Request { home, harness, .. }: &Request) -> Result<CodecSource, HookError> {
    if let Some(source) = CodecSource::find(&harness.to_lowercase(), &home.codecs_dir())? {
        return Ok(source);
    }
    let registry = Registry::new(&home.plugin_dirs(), true);
    let codec = registry.get(harness).map_err(|error| HookError::UnknownHarness(error.into()))?;
    CodecSource::find(&codec.manifest.id, &home.codecs_dir())?.ok_or(HookError::CodecGone)
}
