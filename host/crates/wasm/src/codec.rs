//! A running codec, and what it says of itself. Each use of it has a module of its own.

mod access;
mod cases;
mod error;
mod inquiry;
mod requests;
mod setup;
mod source;
mod stdout;
pub mod transcript;
mod wire;

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::time::Duration;

pub use access::ManifestError;
pub use cases::{Case, MakePayloadError};
pub use error::CodecError;
pub use inquiry::Question;
pub use setup::HookSpec;
pub use source::{CodecSource, UnreadableCodec};
use style_engine::harness::{DeclaredAccess, Manifest, Site};
use wasmtime::component::{Component, ComponentNamedList, Lift, Lower};
pub use wire::{DecodeFailure, Decoded, Sender};

use crate::bindings::harness;
use crate::cache::{Cache, LoadError};
use crate::convert;
use crate::library::Library;
use crate::permissions::Permissions;
use crate::sandbox::{GuestError, Sandbox, find_export};

const HARNESS: &str = "style:plugin/harness@1.0.0";
/// An answer may be this large, plus a multiple of what the codec was given.
const ANSWER_BYTES: usize = 1 << 20;
const ANSWER_GROWTH: usize = 8;

pub struct Codec {
    id: String,
    component: Component,
    time_limit: Duration,
    /// Started by the first call, and dropped after a failure, which leaves it unusable.
    sandbox: RefCell<Option<Sandbox>>,
    access: OnceCell<DeclaredAccess>,
    /// Whether the line that started this hook hands its exit code on to the harness.
    pub keeps_exit_code: bool,
}

/// A fresh instance of the same component, as for another thread.
impl Clone for Codec {
    fn clone(&self) -> Self {
        Self {
            id: self.id.clone(),
            component: self.component.clone(),
            time_limit: self.time_limit,
            sandbox: RefCell::new(None),
            access: self.access.clone(),
            keeps_exit_code: self.keeps_exit_code,
        }
    }
}

impl Codec {
    /// Uses the library's cache and time limit.
    pub fn load(source: &CodecSource, library: &Library) -> Result<Self, CodecError> {
        let id = source.id.clone();
        let component = match load_component(source, library.cache()) {
            Ok(component) => component,
            Err(source) => return Err(CodecError::Load { id, source }),
        };
        Ok(Self {
            id,
            component,
            time_limit: library.time_limit(),
            sandbox: RefCell::new(None),
            access: OnceCell::new(),
            keeps_exit_code: false,
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Asks the codec for its manifest, and checks the access that it declares.
    pub fn describe(&self) -> Result<Manifest, CodecError> {
        let manifest = self.raw_manifest()?;
        self.remember_access(&manifest)?;
        Ok(convert::manifest(manifest))
    }

    /// What the codec may have read, written and run.
    pub fn access(&self) -> Result<&DeclaredAccess, CodecError> {
        match self.access.get() {
            Some(access) => Ok(access),
            None => self.remember_access(&self.raw_manifest()?),
        }
    }

    pub(crate) fn component(&self) -> &Component {
        &self.component
    }

    pub(crate) fn raw_manifest(&self) -> Result<harness::Manifest, CodecError> {
        self.call(HARNESS, "describe", (), 0)
    }

    fn remember_access(&self, manifest: &harness::Manifest) -> Result<&DeclaredAccess, CodecError> {
        let access = access::declared(manifest)
            .map_err(|source| CodecError::Manifest { id: self.id.clone(), source })?;
        Ok(self.access.get_or_init(|| access))
    }

    /// Fails unless the path is among the harness's declared files and folders.
    fn require_declared(&self, path: &Path, site: &Site) -> Result<(), CodecError> {
        if !access::is_config(self.access()?, path, site) {
            return Err(CodecError::UndeclaredPath { id: self.id.clone(), path: path.into() });
        }
        Ok(())
    }

    fn exports(&self, interface: &str) -> bool {
        self.component.get_export_index(None, interface).is_some()
    }

    /// Looks a function up only when it is called: a hook call pays for two, and an optional
    /// interface is missed only by the command that needs it. `given_bytes` is about how much of
    /// the parameters the answer may repeat.
    fn call<P: ComponentNamedList + Lower, R: Lift + 'static>(
        &self,
        interface: &'static str,
        function: &'static str,
        parameters: P,
        given_bytes: usize,
    ) -> Result<R, CodecError> {
        let max_answer_bytes = ANSWER_BYTES + ANSWER_GROWTH * given_bytes;
        self.call_in_sandbox(interface, function, parameters, max_answer_bytes).map_err(|source| {
            tracing::debug!(codec = self.id, function, cause = source.summary(), "a call failed");
            CodecError::Call { id: self.id.clone(), source }
        })
    }

    fn call_in_sandbox<P: ComponentNamedList + Lower, R: Lift + 'static>(
        &self,
        interface: &'static str,
        function: &'static str,
        parameters: P,
        max_answer_bytes: usize,
    ) -> Result<R, GuestError> {
        let export = find_export(&self.component, interface, function)?;
        let mut sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => Sandbox::start(&self.component, Permissions::default(), self.time_limit)?,
        };
        let answer = sandbox.call(export, parameters, max_answer_bytes)?;
        self.sandbox.replace(Some(sandbox));
        Ok(answer)
    }
}

fn load_component(source: &CodecSource, cache: &Cache) -> Result<Component, LoadError> {
    match cache.precompiled(source.key()) {
        Some(component) => Ok(component),
        None => cache.compile(source.key(), &source.id, &source.bytes()?),
    }
}
