//! From a harness's plan to its index, the file that a hook call reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use style_engine::harness::Site;
use style_engine::{Decision, Entry, Kind, TrackedState, Verdict};
use style_package::Package;
use style_package::plan::Plan;
use style_store::{FallbackReplies, Home, IndexContents, IndexHeader, Lock, ScopeData};
use style_text::diagnostic::Diagnostic;
use style_wasm::{CodecError, LoadedCodec, Question, Registry};

use crate::error::InstallError;

const CODEC_FAILED: &str =
    "style could not run its codec, so its rules are not enforced. Run `style sync`.";
const CODEC_FAILED_CLOSED: &str =
    "style could not check this, and a rule fails closed. Ask the user to run `style sync`.";
const CODEC_FAILED_ASKING: &str =
    "style could not check this against the rules that refuse. The user can run `style sync`.";

/// What an index holds besides its rules.
#[derive(Default)]
pub struct IndexBasis {
    pub revision: String,
    pub harness_version: Option<String>,
    pub scope_data: ScopeData,
}

impl IndexBasis {
    pub(crate) fn of(lock: &Lock, revision: String, harness: &LoadedCodec, home: &Home) -> Self {
        let harness_version = lock.harness_versions.get(&harness.manifest.id).cloned();
        Self { revision, harness_version, scope_data: scope_data_of(lock, home) }
    }
}

/// For rules that are not installed.
impl From<ScopeData> for IndexBasis {
    fn from(scope_data: ScopeData) -> Self {
        Self { scope_data, ..Self::default() }
    }
}

/// The checkouts that the lock is for, and where each of its packages has its files.
pub fn scope_data_of(lock: &Lock, home: &Home) -> ScopeData {
    let dirs =
        lock.packages.iter().map(|package| (package.name.clone(), package.package_dir(home)));
    ScopeData { roots: lock.roots.clone(), sources: dirs.collect(), ..ScopeData::default() }
}

/// Starts the harness to ask for its version, but only if one of the packages cares.
pub fn detect_version<'a>(
    harness: &LoadedCodec,
    site: &Site,
    mut packages: impl Iterator<Item = &'a Package>,
) -> Result<Option<String>, CodecError> {
    if !packages.any(|package| package.needs_version_of(&harness.manifest.id)) {
        return Ok(None);
    }
    harness.codec.value_of(&Question {
        topic: "version",
        site,
        commands: &[],
        transcript_path: None,
        program: Some(&harness.manifest.program),
    })
}

/// The bytes of the index.
pub fn index_of(
    plan: &Plan,
    basis: IndexBasis,
    harness: &LoadedCodec,
    registry: &Registry,
    home: &Home,
) -> Result<Vec<u8>, InstallError> {
    let IndexBasis { revision, harness_version, mut scope_data } = basis;
    let manifest = &harness.manifest;
    scope_data.native_hooks = plan.native_hooks.clone();
    scope_data.plugins = plan.plugins.clone();
    // In a project, a task of `style loop` protects these files too.
    let is_project = !scope_data.roots.is_empty();
    if is_project || plan.entries.iter().any(|entry| entry.rule.names_harness_config()) {
        scope_data.harness_config = harness_config(registry, home)?;
    }
    let events = manifest.events.iter().filter(|event| event.kind != Kind::Other);
    let failing_closed = plan.entries.iter().filter(|entry| entry.fails_closed());
    let wrappers = BTreeSet::from_iter(plan.entries.iter().flat_map(|entry| &entry.rule.wrappers));
    let header = IndexHeader {
        build: home.build.into(),
        codec_key: harness.source.key().into(),
        revision,
        harness: manifest.id.clone(),
        harness_version,
        settings: manifest.settings.clone(),
        events: events.map(|event| (event.name.clone(), event.kind, event.capabilities)).collect(),
        tracked_state: TrackedState::of(&plan.entries),
        wrappers: wrappers.into_iter().cloned().collect(),
        closed_kinds: failing_closed.map(|entry| entry.kind).collect(),
        fails_asking: plan.entries.iter().any(Entry::fails_asking),
    };
    let fallbacks = fallback_replies(&header, harness)?;
    tracing::debug!(harness = manifest.id, entries = plan.entries.len(), "built an index");
    Ok(IndexContents { fallbacks, header, scope_data, entries: &plan.entries }.to_bytes()?)
}

/// What the hook answers to each event if the codec will not run then.
fn fallback_replies(
    header: &IndexHeader,
    harness: &LoadedCodec,
) -> Result<Vec<FallbackReplies>, CodecError> {
    let mut fallbacks = Vec::new();
    for (event, kind, capabilities) in &header.events {
        let (notice, _) = harness.codec.encode(event, "", &Verdict::notice(CODEC_FAILED), None)?;
        let mut refusal = None;
        if let Some(verdict) = fallback_refusal(header, *kind, capabilities.ask) {
            let (reply, _) = harness.codec.encode(event, "", &verdict, None)?;
            refusal = Some(reply);
        }
        fallbacks.push(FallbackReplies { native: event.clone(), notice, refusal });
    }
    Ok(fallbacks)
}

/// `None` if the event may go on unchecked.
fn fallback_refusal(header: &IndexHeader, kind: Kind, can_ask: bool) -> Option<Verdict> {
    let (decision, reason) = if header.closed_kinds.contains(&kind) {
        (Decision::Deny, CODEC_FAILED_CLOSED)
    } else if kind == Kind::ToolPre && header.fails_asking {
        (if can_ask { Decision::Ask } else { Decision::Deny }, CODEC_FAILED_ASKING)
    } else {
        return None;
    };
    Some(Verdict { decision, reason: Some(reason.into()), ..Verdict::notice(CODEC_FAILED) })
}

/// Every harness's hook files: the user's, and a project's relative to its root.
pub fn harness_config(registry: &Registry, home: &Home) -> Result<Vec<PathBuf>, Diagnostic> {
    let any_project = Path::new("/<project>");
    let mut paths = BTreeSet::new();
    for manifest in registry.manifests() {
        for project in [None, Some(any_project)] {
            let layout = registry.layout(&manifest.id, &home.site(&manifest.settings, project))?;
            let mut files = Vec::from_iter(layout.hook_files.into_iter().map(|file| file.path));
            files.extend(layout.other_config);
            files.extend(layout.instructions.into_iter().chain(layout.shim));
            files.extend(layout.replacement.map(|slot| slot.path));
            for path in &files {
                paths.insert(path.strip_prefix(any_project).unwrap_or(path).to_owned());
            }
        }
    }
    Ok(paths.into_iter().collect())
}
