//! What every step of a call works from.

use style_runtime::Runtime;
use style_store::refusals::Judge;
use style_store::{Home, HookScope, Scope};
use style_wasm::Codec;

use crate::error::{HookError, NotApproved};
use crate::load::Loader;
use crate::rules::Rules;
use crate::{PayloadError, Request};

pub(crate) struct Call<'a> {
    pub request: &'a Request,
    /// Empty if it could not be read.
    pub payload: &'a [u8],
    pub loader: Loader<'a>,
}

impl<'a> Call<'a> {
    /// Unless it `may_write`, the call leaves the home as it is.
    pub(crate) fn new(request: &'a Request, payload: &'a [u8], may_write: bool) -> Self {
        Self { request, payload, loader: Loader::new(request, may_write) }
    }

    pub(crate) fn home(&self) -> &'a Home {
        &self.request.home
    }

    pub(crate) fn judge(&self) -> Judge {
        if self.request.scope == HookScope::One(Scope::User) { Judge::User } else { Judge::Project }
    }

    /// Fails if the payload or the command line could not be read.
    pub(crate) fn check(&self, payload_error: Option<PayloadError>) -> Result<(), HookError> {
        if let Some(error) = payload_error {
            return Err(error.into());
        }
        if cfg!(debug_assertions) && std::env::var_os("STYLE_TEST_PANIC").is_some() {
            panic!("STYLE_TEST_PANIC is set");
        }
        match &self.request.mistake {
            Some(mistake) => Err(HookError::CommandLine(mistake.clone())),
            None => Ok(()),
        }
    }

    pub(crate) fn runtime<'r>(&'r self, codec: &'r Codec, rules: &'r Rules) -> Runtime<'r> {
        Runtime {
            home: self.home(),
            scope: &rules.place.scope,
            codec,
            library: &self.loader.library,
            index: &rules.index,
        }
    }

    /// The error for a scope in which there are no rules for this call.
    pub(crate) fn not_approved(&self, scope: &Scope) -> HookError {
        HookError::NotApproved(match scope {
            Scope::Project(_) => NotApproved::Project,
            Scope::User => NotApproved::Home {
                harness: self.loader.harness().into(),
                home: self.home().root.clone(),
            },
        })
    }
}
