//! Calls that ask only whether the hook can answer: the `--fail-closed` entry, and the probe of
//! `style doctor`. They take a real event's steps, but keep no state, run no check and log nothing.

use std::env;
use std::path::Path;

use style_engine::EventContext;
use style_runtime::{DryRun, ProjectRoot};
use style_store::checkouts::ProjectFinder;
use style_store::{Installation, Scope};
use style_sys::disk::real_path;
use style_text::error_chain;
use style_wasm::{Codec, DecodeFailure, Decoded};
use xxhash_rust::xxh3::xxh3_128;

use crate::call::Call;
use crate::error::{HookError, catch_panic};
use crate::rules::ChangeCheck;
use crate::select::{LocatedRules, SessionFinder};
use crate::{Output, PayloadError};

/// It names one payload, so a stray variable cannot turn real events into probes.
pub struct Probe {
    pub token: String,
}

impl Probe {
    pub const VARIABLE: &str = "STYLE_PROBE";

    pub fn of(payload: &[u8]) -> Self {
        Self { token: format!("{:032x}", xxh3_128(payload)) }
    }

    pub(crate) fn requested_for(payload: &[u8]) -> Option<Self> {
        let token = env::var(Self::VARIABLE).ok()?;
        Some(Self::of(payload)).filter(|probe| probe.token == token)
    }

    /// What a hook prints when it has answered from this home.
    pub fn receipt(&self, home: &Path) -> String {
        format!("probe {} answered from {}\n", self.token, real_path(home).display())
    }
}

/// Without a `probe`, this is the `--fail-closed` entry.
pub(crate) fn answer(
    call: &Call,
    probe: Option<&Probe>,
    payload_error: Option<PayloadError>,
) -> Output {
    let tried = catch_panic(|| {
        call.check(payload_error)?;
        try_to_answer(call, probe.is_some())
    });
    tracing::debug!(is_probe = probe.is_some(), can_answer = tried.is_ok(), "tried the hook");
    match (tried, probe) {
        (Ok(()), None) => Output::default(),
        (Ok(()), Some(probe)) => {
            Output { stdout: probe.receipt(&call.home().root).into(), ..Output::default() }
        }
        (Err(error), _) => Output::failure(&error_chain(&error), call.request.is_fail_closed_entry),
    }
}

fn try_to_answer(call: &Call, is_probe: bool) -> Result<(), HookError> {
    let codec = call.loader.codec()?;
    // A codec that cannot make up a payload is probed with none.
    let mut event = None;
    if !is_probe || !call.payload.is_empty() {
        event = match codec.decode(call.payload, call.request.event.as_deref(), None) {
            // The rules' own entry answers for another harness, or says that it cannot.
            Err(DecodeFailure::Foreign(_)) if !is_probe => return Ok(()),
            decoded => Some(decoded?.event),
        };
    }

    let finder = SessionFinder::new(call, event.as_ref().and_then(|event| event.cwd.as_deref()));
    let scopes = finder.scopes(&mut ProjectFinder::new(call.home()));
    let scope = scopes.first().ok_or(HookError::NoProject)?;
    let Some(located_rules) = finder.located_rules(scope, ChangeCheck::Quick)? else {
        if !is_probe && is_entry_of_another_checkout(call, scope) {
            return Ok(());
        }
        return Err(call.not_approved(scope));
    };

    if let Some(event) = event {
        evaluate_and_encode(
            call,
            codec,
            &located_rules,
            &Decoded { event, reply_hint: String::new() },
        )?;
    }
    match &located_rules.rules.why_incomplete {
        Some(cause) => Err(HookError::IncompleteRules(cause.clone())),
        None => Ok(()),
    }
}

/// Checkouts can share a hook file, and this one may have been uninstalled.
fn is_entry_of_another_checkout(call: &Call, scope: &Scope) -> bool {
    *scope != Scope::User
        && Installation::all_of(call.home(), scope)
            .iter()
            .any(|other| other.is_in_use() && other.lock.fails_closed(call.loader.harness()))
}

fn evaluate_and_encode(
    call: &Call,
    codec: &Codec,
    LocatedRules { location, rules }: &LocatedRules,
    decoded: &Decoded,
) -> Result<(), HookError> {
    let mut dry_run = DryRun::new(call.runtime(codec, rules));
    let scope_data = rules.index.scope_data().unwrap_or_default();
    if let Some(roots) = location.roots(call.home(), &scope_data) {
        dry_run.project = ProjectRoot::Known(roots);
    }
    let world = dry_run.world(&decoded.event);
    let cx = EventContext::new(&decoded.event, &world, false);
    let evaluation = dry_run.evaluate_entries(&call.loader.entries(rules, &cx)?, &cx);
    match dry_run.runtime.encode(decoded, &evaluation.verdict, &world) {
        Ok(_) => Ok(()),
        Err(error) => Err(HookError::Encode { native: decoded.event.native.clone(), error }),
    }
}
