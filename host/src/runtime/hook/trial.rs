//! Calls that ask only whether the hook can answer: the `--fail-closed` entry, and the probe of
//! `style doctor`. They take a real event's road, but keep no state, run no check and log nothing.

use std::env;
use std::path::Path;

use anyhow::anyhow;
use xxhash_rust::xxh3::xxh3_128;

use super::{Call, Output, early};
use crate::runtime::{Effects, Failure, Rehearsal};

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
        format!("probe {} answered from {}\n", self.token, crate::disk::real_path(home).display())
    }
}

pub fn run(call: &Call, probe: Option<&Probe>) -> Result<Output, Failure> {
    // A codec that cannot make up a payload is probed with none.
    if probe.is_some() && call.payload.is_empty() {
        call.parts.codec().and(call.parts.index()).map_err(early)?;
    } else {
        call.with_runtime(
            || Effects::rehearsal(Rehearsal::default()),
            |runtime| runtime.answer(call.payload, call.request.event.as_deref()),
        )?;
    }
    if let Some(cause) = call.parts.shortfall() {
        return Err(early(anyhow!("{cause}")));
    }
    let receipt = probe.map(|probe| probe.receipt(&call.request.home.root));
    Ok(Output { stdout: receipt.unwrap_or_default().into(), ..Output::default() })
}
