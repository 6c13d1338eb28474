//! A running codec.

use std::cell::RefCell;

use anyhow::{Context, Result, anyhow, ensure};
use wasmtime::component::{Component, ComponentNamedList, Instance, Lift, Linker, Lower};

use super::bindings::{cases, harness, wire};
use super::sandbox::{self, Store};
use super::{Cache, Source, convert};
use crate::engine::{Event, Verdict};
use crate::harness::{HookEntry, Layout, Manifest, Reply, Site};

const WIRE: &str = "style:plugin/wire@1.0.0";
pub(super) const HARNESS: &str = "style:plugin/harness@1.0.0";
const CASES: &str = "style:plugin/cases@1.0.0";
const MAX_MEMORY_BYTES: usize = 64 * 1024;

pub struct Codec {
    id: String,
    component: Component,
    /// Dropped after a failure, which leaves an instance unusable.
    running: RefCell<Option<(Store, Instance)>>,
}

pub struct Decoded {
    pub event: Event,
    pub reply_hint: String,
}

pub struct DecodeFailure {
    pub message: String,
    pub native: Option<String>,
}

pub struct Hook<'a> {
    pub native: &'a str,
    pub matcher: Option<&'a str>,
    pub command: &'a str,
    pub timeout_seconds: u32,
}

/// A made-up call or prompt; `wit/codec.wit` documents the fields.
#[derive(Default)]
pub struct Case {
    pub kind: &'static str,
    pub native: Option<String>,
    pub cwd: String,
    pub subject: String,
    pub text: Option<String>,
}

impl Codec {
    pub fn load(source: &Source, cache: &Cache) -> Result<Self> {
        Ok(Self {
            id: source.id.clone(),
            component: cache
                .load(source)
                .with_context(|| format!("the {} codec cannot be loaded", source.id))?,
            running: RefCell::new(None),
        })
    }

    pub(super) fn component(&self) -> &Component {
        &self.component
    }

    /// Looks a function up only when it is called: a hook call pays for two, and an optional
    /// interface is missed only by the command that needs it.
    pub(super) fn call<P, R>(&self, interface: &str, function: &str, parameters: P) -> Result<R>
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
            let (result,) = sandbox::call(&mut store, |store| {
                instance.get_typed_func::<P, (R,)>(&mut *store, export)?.call(store, parameters)
            })?;
            self.running.replace(Some((store, instance)));
            Ok(result)
        };
        attempt().with_context(|| format!("the {} codec failed", self.id))
    }

    /// The linker is empty: a codec can import nothing.
    fn instantiate(&self) -> Result<(Store, Instance)> {
        let engine = self.component.engine();
        let mut store = sandbox::new_store(engine);
        let instance = sandbox::call(&mut store, |store| {
            Linker::new(engine).instantiate(store, &self.component)
        })?;
        Ok((store, instance))
    }

    pub fn decode(
        &self,
        payload: &[u8],
        native: Option<&str>,
        memory: Option<&str>,
    ) -> Result<Decoded, DecodeFailure> {
        let answer: Result<Result<wire::Decoded, wire::DecodeError>> =
            self.call(WIRE, "decode", (payload, native, memory));
        match answer {
            Ok(Ok(decoded)) => {
                Ok(Decoded { event: convert::event(decoded.event), reply_hint: decoded.reply_hint })
            }
            Ok(Err(error)) => Err(DecodeFailure {
                message: format!("the payload cannot be read: {}", error.message),
                native: error.native,
            }),
            Err(error) => Err(DecodeFailure { message: format!("{error:#}"), native: None }),
        }
    }

    /// The reply, and what the codec wants remembered from now on.
    pub fn encode(
        &self,
        native: &str,
        hint: &str,
        verdict: &Verdict,
        memory: Option<&str>,
    ) -> Result<(Reply, Option<String>)> {
        let verdict = wire::Verdict {
            decision: verdict.decision.to_string(),
            reason: verdict.reason.clone(),
            context: verdict.context.clone(),
            notice: verdict.notice.clone(),
            extensions: Vec::new(),
        };
        let wire::Encoded { reply, memory } =
            self.call(WIRE, "encode", (native, hint, verdict, memory))?;
        let size = memory.as_ref().map_or(0, String::len);
        ensure!(
            size <= MAX_MEMORY_BYTES,
            "the {} codec wants to remember more than 64 KiB",
            self.id
        );
        let reply =
            Reply { stdout: reply.stdout, stderr: reply.stderr, exit_code: reply.exit_code };
        Ok((reply, memory))
    }

    pub(super) fn describe(&self) -> Result<Manifest> {
        self.call(HARNESS, "describe", ()).map(convert::manifest)
    }

    pub fn locate(&self, site: &Site) -> Result<Layout> {
        self.call(HARNESS, "locate", (convert::site(site),)).map(convert::layout)
    }

    pub fn spell(&self, hook: &Hook) -> Result<HookEntry> {
        let hook = harness::Hook {
            native: hook.native.into(),
            matcher: hook.matcher.map(String::from),
            command: hook.command.into(),
            timeout_seconds: hook.timeout_seconds,
            extensions: Vec::new(),
        };
        let entry: harness::Entry = self.call(HARNESS, "spell", (hook,))?;
        let json = serde_json::from_str(&entry.json)
            .with_context(|| format!("the {} codec spelled a hook wrongly", self.id))?;
        ensure!(!entry.list_path.is_empty(), "the {} codec gave a hook no place", self.id);
        Ok(HookEntry { list_path: entry.list_path, json })
    }

    pub fn make_payload(&self, case: Case) -> Result<String> {
        let case = cases::Case {
            kind: case.kind.into(),
            native: case.native,
            cwd: case.cwd,
            subject: case.subject,
            text: case.text,
            old: None,
            output: None,
            extensions: Vec::new(),
        };
        let payload: Result<String, String> = self.call(CASES, "make-payload", (case,))?;
        payload.map_err(|why| anyhow!(why))
    }
}
