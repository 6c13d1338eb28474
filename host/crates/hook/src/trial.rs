//! Calls that ask only whether the hook can answer: the `--fail-closed` entry, and the probe of
//! `style doctor`. They take a real event's road, but keep no state, run no check and log nothing.

use std::env;
use std::path::Path;

use anyhow::anyhow;
use style_runtime::{DryRun, Effects, Failure, Runtime};
use style_store::checkouts::ProjectFinder;
use style_store::{Installation, Scope};
use xxhash_rust::xxh3::xxh3_128;

use super::rules::GLANCE;
use super::{Call, Output, Request, early, judging};

/// It names one payload, so a stray variable cannot turn real events into probes.
pub struct Probe {
    pub token: String,
}

impl Probe {
    pub const VARIABLE: &str = "STYLE_PROBE";

    pub fn of(payload: &[u8]) -> Self {
        Self { token: format!("{:032x}", xxh3_128(payload)) }
    }

    pub(super) fn around(payload: &[u8]) -> Option<Self> {
        let token = env::var(Self::VARIABLE).ok()?;
        Some(Self::of(payload)).filter(|probe| probe.token == token)
    }

    /// What a hook prints when it has answered from this home.
    pub fn receipt(&self, home: &Path) -> String {
        format!(
            "probe {} answered from {}\n",
            self.token,
            style_sys::disk::real_path(home).display()
        )
    }
}

pub(crate) fn run(call: &Call, probe: Option<&Probe>) -> Result<Output, Failure> {
    let Request { home, event, .. } = call.request;
    let codec = call.parts.codec().map_err(early)?;
    // A codec that cannot make up a payload is probed with none.
    let has_payload = probe.is_none() || !call.payload.is_empty();
    let decoded =
        has_payload.then(|| codec.decode(call.payload, event.as_deref(), None)).transpose()?;
    let event = decoded.map(|decoded| decoded.event);
    let cwd = event.as_ref().and_then(|event| event.cwd.as_deref());
    let scopes = call.scopes(cwd, &mut ProjectFinder::new(home));
    let scope =
        scopes.first().ok_or_else(|| early(anyhow!("there is no approved project here")))?;
    let Some((venue, rules)) = call.session_venue(scope, cwd, GLANCE).map_err(early)? else {
        // The entry is then another checkout's, and this one has been uninstalled.
        let is_anothers = *scope != Scope::User
            && Installation::all_of(home, scope)
                .iter()
                .any(|one| one.is_in_use() && one.lock.fails_closed(call.parts.harness()));
        if probe.is_none() && is_anothers {
            return Ok(Output::default());
        }
        return Err(early(anyhow!("{}", call.not_approved(scope))));
    };
    if let Some(event) = &event {
        let effects = Effects::dry_run(DryRun::default());
        let runtime = Runtime {
            home,
            scope,
            codec,
            library: &call.parts.library,
            index: &rules.index,
            venue: Some(&venue),
            effects,
        };
        let decided = runtime.decide_with(event, 0, |cx| judging::entries(call, &rules, cx))?;
        runtime.encode(event, "", &decided.verdict).map_err(early)?;
    }
    if let Some(cause) = &rules.shortfall {
        return Err(early(anyhow!("{cause}")));
    }
    let receipt = probe.map(|probe| probe.receipt(&home.root));
    Ok(Output { stdout: receipt.unwrap_or_default().into(), ..Output::default() })
}
