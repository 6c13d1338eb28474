//! Where a harness runs the rule under test.

use style_engine::{Action, Entry, Kind, Target};
use style_package::Rule;
use style_package::plan::{Plan, Status};
use style_store::{Index, ScopeData};
use style_wasm::{LoadedCodec, Registry};

use super::error::IndexBuildError;
use super::session::TestSession;

pub(super) enum TestPlacement {
    /// The index holds this rule and no other.
    Events { index: Box<Index>, kinds: Vec<Kind> },
    /// The model always has its text.
    Standing,
    /// With the reason, and whether the rule's author has chosen that.
    Nowhere { why: String, is_intended: bool },
}

impl TestPlacement {
    /// `plan` is that of the rule's whole package on this harness.
    pub(super) fn of(
        rule: &Rule,
        plan: &Plan,
        scope_data: ScopeData,
        harness: &LoadedCodec,
        registry: &Registry,
    ) -> Result<Self, IndexBuildError> {
        let entries: Vec<Entry> =
            plan.entries.iter().filter(|entry| entry.rule_id == rule.id).cloned().collect();
        let (status, why) = match plan.rows.iter().find(|row| row.id == rule.id) {
            Some(row) => (row.status, row.reason.clone().unwrap_or_default()),
            None => (Status::Skipped, String::new()),
        };
        if status == Status::Degraded && has_lost_its_target(rule, &entries) {
            return Ok(Self::Nowhere { why, is_intended: true });
        }
        if let Status::Skipped | Status::NeverTrigger | Status::InstallError = status {
            // Many harnesses can do neither, and a pack that also does must still pass there.
            let is_extra = matches!(rule.behaviour.action, Action::Allow | Action::Redact)
                && status == Status::Skipped;
            let is_intended = is_extra || !rule.enabled || excludes(rule, &harness.manifest.id);
            return Ok(Self::Nowhere { why, is_intended });
        }
        if entries.is_empty() {
            return Ok(Self::Standing);
        }
        let kinds = entries.iter().map(|entry| entry.kind).collect();
        let alone = Plan { entries, plugins: plan.plugins.clone(), ..Plan::default() };
        let index = Box::new(index_of(&alone, scope_data, harness, registry)?);
        Ok(Self::Events { index, kinds })
    }

    pub(super) fn is_somewhere(&self) -> bool {
        !matches!(self, Self::Nowhere { .. })
    }
}

/// Whether the rule has become a standing instruction, and no longer tells one call from another.
fn has_lost_its_target(rule: &Rule, entries: &[Entry]) -> bool {
    rule.behaviour.target != Target::System
        && entries.iter().all(|entry| entry.rule.target == Target::System)
}

fn excludes(rule: &Rule, harness_id: &String) -> bool {
    matches!(&rule.harnesses, Some(ids) if !ids.contains(harness_id))
}

/// The index that `link` would write for this plan, in the home of a [`TestSession`].
pub fn index_of(
    plan: &Plan,
    scope_data: ScopeData,
    harness: &LoadedCodec,
    registry: &Registry,
) -> Result<Index, IndexBuildError> {
    let home = TestSession::home();
    let bytes = style_install::index_of(plan, scope_data.into(), harness, registry, &home)?;
    Ok(Index::from_bytes(bytes)?)
}
