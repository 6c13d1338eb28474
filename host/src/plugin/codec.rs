//! A running codec.

mod access;

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use wasmtime::component::{Component, ComponentNamedList, Instance, Lift, Lower};

use super::bindings::{cases, harness, wire};
use super::sandbox::{self, Store};
use super::{Cache, Source, convert};
use crate::engine::{Event, Verdict};
use crate::harness::{Access, HookEntry, Layout, Manifest, Reply, Setting, Site, TrustSteps};

const WIRE: &str = "style:plugin/wire@1.0.0";
pub(super) const HARNESS: &str = "style:plugin/harness@1.0.0";
const CASES: &str = "style:plugin/cases@1.0.0";
const MAX_MEMORY_BYTES: usize = 64 * 1024;
/// An answer may be this large, plus a multiple of what the codec was given.
const ANSWER_BYTES: usize = 1 << 20;
const ANSWER_GROWTH: usize = 8;

pub struct Codec {
    id: String,
    component: Component,
    /// Dropped after a failure, which leaves an instance unusable.
    running: RefCell<Option<(Store, Instance)>>,
    access: OnceCell<Access>,
}

/// A fresh instance of the same component, as for another thread.
impl Clone for Codec {
    fn clone(&self) -> Self {
        Self {
            id: self.id.clone(),
            component: self.component.clone(),
            running: RefCell::new(None),
            access: self.access.clone(),
        }
    }
}

pub struct Decoded {
    pub event: Event,
    pub reply_hint: String,
}

pub struct DecodeFailure {
    pub message: String,
    pub native: Option<String>,
    /// The codec trapped or reached a limit, as against saying what is wrong.
    pub is_crash: bool,
}

pub struct Hook<'a> {
    pub native: &'a str,
    pub matcher: Option<&'a str>,
    pub command: &'a str,
    pub timeout_seconds: u32,
}

/// A made-up call or prompt; `wit/codec.wit` documents the fields.
#[derive(Debug, Clone, Default)]
pub struct Case {
    pub kind: &'static str,
    pub native: Option<String>,
    pub cwd: String,
    pub subject: String,
    pub text: Option<String>,
    pub old: Option<String>,
    pub output: Option<String>,
    pub failed: bool,
    /// Where a transcript is written, if the case needs one.
    pub transcript: Option<PathBuf>,
}

/// A codec's reason why its harness would send no payload for a case.
#[derive(Debug)]
pub struct NoSuchPayload(pub String);

impl fmt::Display for NoSuchPayload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NoSuchPayload {}

impl Codec {
    pub fn load(source: &Source, cache: &Cache) -> Result<Self> {
        Ok(Self {
            id: source.id.clone(),
            component: cache
                .load(source)
                .with_context(|| format!("the {} codec cannot be loaded", source.id))?,
            running: RefCell::new(None),
            access: OnceCell::new(),
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn has_cases(&self) -> bool {
        self.exports(CASES)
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

    pub fn decode(
        &self,
        payload: &[u8],
        native: Option<&str>,
        memory: Option<&str>,
    ) -> Result<Decoded, DecodeFailure> {
        let answer: Result<Result<wire::Decoded, wire::DecodeError>> =
            self.call(WIRE, "decode", (payload, native, memory), payload.len());
        match answer {
            Ok(Ok(mut decoded)) => {
                decoded
                    .event
                    .transcript_path
                    .take_if(|path| !access::is_named_in(payload, Path::new(path)));
                Ok(Decoded { event: convert::event(decoded.event), reply_hint: decoded.reply_hint })
            }
            Ok(Err(error)) => Err(DecodeFailure {
                message: format!("the payload cannot be read: {}", error.message),
                native: error.native,
                is_crash: false,
            }),
            Err(error) => {
                Err(DecodeFailure { message: format!("{error:#}"), native: None, is_crash: true })
            }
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
        let texts = [&verdict.reason, &verdict.context, &verdict.notice];
        let given = texts.into_iter().flatten().map(String::len).sum();
        let verdict = wire::Verdict {
            decision: verdict.decision.to_string(),
            reason: verdict.reason.clone(),
            context: verdict.context.clone(),
            notice: verdict.notice.clone(),
            extensions: Vec::new(),
        };
        let wire::Encoded { reply, memory } =
            self.call(WIRE, "encode", (native, hint, verdict, memory), given)?;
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
    pub fn access(&self) -> Result<&Access> {
        if self.access.get().is_none() {
            self.describe()?;
        }
        self.access.get().context("the codec has not described itself")
    }

    /// Fails unless the path is among the harness's declared files and folders.
    pub(super) fn confine(&self, path: &Path, site: &Site) -> Result<()> {
        ensure!(
            self.access()?.is_config(path, site),
            "the {} codec names {}, which its manifest does not declare",
            self.id,
            path.display()
        );
        Ok(())
    }

    pub fn locate(&self, site: &Site) -> Result<Layout> {
        let layout = convert::layout(self.call(HARNESS, "locate", (convert::site(site),), 0)?);
        let mut paths = layout.files().chain([&layout.user_dir]);
        paths.try_for_each(|path| self.confine(path, site))?;
        drop(paths);
        Ok(layout)
    }

    pub fn trust_steps(&self, site: &Site) -> Result<TrustSteps> {
        let layout: harness::Layout = self.call(HARNESS, "locate", (convert::site(site),), 0)?;
        let setting = |harness::Setting { path, keys, json, .. }| {
            let path = convert::path(path);
            self.confine(&path, site)?;
            let json = serde_json::from_str(&json).ok().filter(|_| !keys.is_empty());
            let json =
                json.with_context(|| format!("the {} codec spelled a setting wrongly", self.id))?;
            Ok(Setting { path, keys, json })
        };
        Ok(TrustSteps {
            settings: layout.trust.into_iter().map(setting).collect::<Result<_>>()?,
            runs: self.access()?.runs.iter().filter(|run| run.is_for("trust")).cloned().collect(),
        })
    }

    pub fn spell(&self, hook: &Hook) -> Result<HookEntry> {
        let hook = harness::Hook {
            native: hook.native.into(),
            matcher: hook.matcher.map(String::from),
            command: hook.command.into(),
            timeout_seconds: hook.timeout_seconds,
            extensions: Vec::new(),
        };
        let entry: harness::Entry = self.call(HARNESS, "spell", (hook,), 0)?;
        let json = serde_json::from_str(&entry.json)
            .with_context(|| format!("the {} codec spelled a hook wrongly", self.id))?;
        ensure!(!entry.list_path.is_empty(), "the {} codec gave a hook no place", self.id);
        Ok(HookEntry { list_path: entry.list_path, json })
    }

    pub fn make_payload(&self, case: Case) -> Result<String> {
        let texts = [&case.text, &case.old, &case.output].into_iter().flatten();
        let given = texts.chain([&case.subject]).map(String::len).sum();
        let transcript = case.transcript;
        let case = cases::Case {
            kind: case.kind.into(),
            native: case.native,
            cwd: case.cwd,
            subject: case.subject,
            text: case.text,
            old: case.old,
            output: case.output,
            failed: case.failed,
            transcript_path: transcript.as_ref().map(|path| path.to_string_lossy().into()),
            extensions: Vec::new(),
        };
        let made: Result<cases::Made, String> = self.call(CASES, "make-payload", (case,), given)?;
        let made = made.map_err(NoSuchPayload)?;
        if let Some((path, text)) = transcript.zip(made.transcript) {
            std::fs::write(&path, text)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(made.payload)
    }
}
