//! A running codec, and what it says of itself. Each use of it has a module of its own.

pub(crate) mod access;
mod cases;
mod setup;
mod stdout;
mod wire;

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
pub use cases::{Case, NoSuchPayload};
pub use setup::Hook;
use style_engine::harness::{DeclaredAccess, Manifest, Site};
use wasmtime::component::{Component, ComponentNamedList, Instance, Lift, Lower};
pub use wire::*;

use super::bindings::harness;
use super::sandbox::Store;
use super::{Cache, CodecSource, convert, sandbox};

pub(super) const HARNESS: &str = "style:plugin/harness@1.0.0";
/// An answer may be this large, plus a multiple of what the codec was given.
const ANSWER_BYTES: usize = 1 << 20;
const ANSWER_GROWTH: usize = 8;

pub struct Codec {
    id: String,
    component: Component,
    /// Dropped after a failure, which leaves an instance unusable.
    running: RefCell<Option<(Store, Instance)>>,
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
            running: RefCell::new(None),
            access: self.access.clone(),
            keeps_exit_code: self.keeps_exit_code,
        }
    }
}

impl Codec {
    pub fn load(source: &CodecSource, cache: &Cache) -> Result<Self> {
        Ok(Self {
            id: source.id.clone(),
            component: cache
                .load(source)
                .with_context(|| format!("the {} codec cannot be loaded", source.id))?,
            running: RefCell::new(None),
            access: OnceCell::new(),
            keeps_exit_code: false,
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn exports(&self, interface: &str) -> bool {
        self.component.get_export_index(None, interface).is_some()
    }

    pub(super) fn component(&self) -> &Component {
        &self.component
    }

    /// Looks a function up only when it is called: a hook call pays for two, and an optional
    /// interface is missed only by the command that needs it. `given` is about how many bytes
    /// of the parameters the answer may repeat.
    pub(super) fn call<P, R>(
        &self,
        interface: &str,
        function: &str,
        parameters: P,
        given: usize,
    ) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        R: Lift + 'static,
    {
        let attempt = || -> Result<R> {
            let exports = self.component.get_export_index(None, interface);
            let export = exports
                .and_then(|exports| self.component.get_export_index(Some(&exports), function));
            let export =
                export.ok_or_else(|| anyhow!("it does not export `{function}` of {interface}"))?;
            let (mut store, instance) =
                self.running.take().map_or_else(|| self.instantiate(), Ok)?;
            store.set_hostcall_fuel(ANSWER_BYTES + ANSWER_GROWTH * given);
            let (result,) = sandbox::call(&mut store, |store| {
                instance.get_typed_func::<P, (R,)>(&mut *store, export)?.call(store, parameters)
            })?;
            self.running.replace(Some((store, instance)));
            Ok(result)
        };
        attempt().with_context(|| format!("the {} codec failed", self.id))
    }

    fn instantiate(&self) -> Result<(Store, Instance)> {
        sandbox::instantiate(&self.component, Default::default())
    }

    pub(super) fn describe(&self) -> Result<Manifest> {
        let manifest = self.raw_manifest()?;
        let access = access::declared(&manifest)
            .with_context(|| format!("the {} codec's manifest is wrong", self.id))?;
        self.access.get_or_init(|| access);
        Ok(convert::manifest(manifest))
    }

    pub(super) fn raw_manifest(&self) -> Result<harness::Manifest> {
        self.call(HARNESS, "describe", (), 0)
    }

    /// What the codec may have read, written and run.
    pub fn access(&self) -> Result<&DeclaredAccess> {
        if self.access.get().is_none() {
            self.describe()?;
        }
        self.access.get().context("the codec has not described itself")
    }

    /// Fails unless the path is among the harness's declared files and folders.
    pub(super) fn confine(&self, path: &Path, site: &Site) -> Result<()> {
        ensure!(
            access::is_config(self.access()?, path, site),
            "the {} codec names {}, which its manifest does not declare",
            self.id,
            path.display()
        );
        Ok(())
    }
}
