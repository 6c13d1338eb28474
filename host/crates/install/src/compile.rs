//! From approved packages to a harness's plan and index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use style_engine::harness::{Catalog, Manifest, Site};
use style_engine::{Decision, Entry, Kind, TrackedState, Verdict};
use style_package::plan::{Plan, Setup};
use style_package::{Package, plan};
use style_store::{
    FallbackReplies, Home, IndexContents, IndexHeader, InstalledPackage, Lock, ScopeData,
};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::{LoadedCodec, Question, Registry};

use super::{ActiveRules, Workspace};

const CODEC_FAILED: &str =
    "style could not run its codec, so its rules are not enforced. Run `style sync`.";
const CODEC_FAILED_CLOSED: &str =
    "style could not check this, and a rule fails closed. Ask the user to run `style sync`.";
const CODEC_FAILED_ASKING: &str =
    "style could not check this against the rules that refuse. The user can run `style sync`.";

/// The package as the user approved it, whatever its source says now.
pub(super) fn approved(
    installed: &InstalledPackage,
    catalog: &dyn Catalog,
) -> Result<Package, Diagnostic> {
    let InstalledPackage { settings, overrides, .. } = installed;
    let (package, diagnostics) =
        style_package::load_overridden(installed.approved_files(), settings, overrides, catalog);
    package.ok_or_else(|| {
        let name = &installed.name;
        let why = diagnostics.iter().find(|one| one.is_error()).map_or("", |one| &one.message);
        let message = format!("the approved copy of `{name}` is no longer valid ({why})");
        Diagnostic::error(Code::CopyInvalid, message).help(format!(
            "run `style sync` to read its source again; else `style update {name}` or \
             `style uninstall {name}`, naming every such package at once"
        ))
    })
}

/// As [`approved`], but with what can be saved of a copy that is no longer valid.
pub(super) fn salvaged(
    installed: &InstalledPackage,
    catalog: &dyn Catalog,
) -> Result<Package, Diagnostic> {
    let InstalledPackage { name, snapshot, settings, overrides, .. } = installed;
    approved(installed, catalog).or_else(|fault| {
        style_package::salvage(name, snapshot, settings, overrides, catalog).ok_or(fault)
    })
}

/// Starts the harness to ask for its version, but only if one of the packages cares.
pub fn detect_version<'a>(
    known: &LoadedCodec,
    site: &Site,
    mut packages: impl Iterator<Item = &'a Package>,
) -> Result<Option<String>> {
    if !packages.any(|package| package.needs_version_of(&known.manifest.id)) {
        return Ok(None);
    }
    Ok(known.codec.value_of(&Question {
        topic: "version",
        site,
        commands: &[],
        transcript_path: None,
        program: Some(&known.manifest.program),
    })?)
}

/// `packages` are those of the lock, loaded.
pub(super) fn plan_of(
    lock: &Lock,
    packages: &[Package],
    manifest: &Manifest,
    catalog: &dyn Catalog,
) -> Plan {
    let pairs = lock.packages.iter().zip(packages);
    let own: Vec<&Package> = pairs
        .filter(|(installed, _)| installed.harnesses.contains(&manifest.id))
        .map(|(_, package)| package)
        .collect();
    let may_replace = lock.packages.iter().filter(|installed| installed.allow_replace);
    let setup = Setup {
        manifest,
        catalog,
        version: lock.harness_versions.get(&manifest.id).map(String::as_str),
        may_replace: &may_replace.map(|installed| installed.name.clone()).collect::<Vec<_>>(),
    };
    plan::plan(&own, &setup)
}

/// The rules in force as each harness has them, by its id.
pub fn plans(workspace: &Workspace) -> Result<BTreeMap<String, Plan>> {
    let (in_force, registry) = (workspace.active_rules()?, &workspace.registry);
    let mut plans = BTreeMap::new();
    for manifest in in_force.harnesses().into_iter().filter_map(|id| registry.find(id)) {
        let plan = in_force.plan(manifest, registry, &|one| approved(one, registry))?;
        plans.insert(manifest.id.clone(), plan);
    }
    Ok(plans)
}

pub fn scope_data_of(lock: &Lock, home: &Home) -> ScopeData {
    let dirs = lock.packages.iter().map(|one| (one.name.clone(), one.package_dir(home)));
    ScopeData { roots: lock.roots.clone(), sources: dirs.collect(), ..ScopeData::default() }
}

impl ActiveRules {
    /// The bytes of the harness's index.
    pub fn index(&self, known: &LoadedCodec, registry: &Registry, home: &Home) -> Result<Vec<u8>> {
        let mut plan = self.plan(&known.manifest, registry, &|one| approved(one, registry))?;
        if let Some(root) =
            self.installation.place.root.as_ref().filter(|_| !plan.instructions.is_empty())
        {
            let layout = known.codec.locate(&home.site(&known.manifest.settings, Some(root)))?;
            let file = layout.instructions.and_then(|path| disk::read_if_present(&path).ok()?);
            self.add_unwritten(
                &mut plan,
                &String::from_utf8_lossy(&file.unwrap_or_default()),
                &known.manifest,
                registry,
            )?;
        }
        self.index_of(&plan, known, registry, home)
    }

    /// The faults of copies that no longer load, as after an upgrade to a stricter version, each
    /// with its package's name.
    pub fn invalid_copies(&self, catalog: &dyn Catalog) -> Vec<(String, Diagnostic)> {
        let fault =
            |one: &InstalledPackage| Some((one.name.clone(), approved(one, catalog).err()?));
        self.versions().filter_map(fault).collect()
    }

    /// For when some approved copy is no longer valid.
    pub fn salvaged_index(
        &self,
        known: &LoadedCodec,
        registry: &Registry,
        home: &Home,
    ) -> Result<Vec<u8>> {
        let mut plan = self.plan(&known.manifest, registry, &|one| salvaged(one, registry))?;
        plan.entries.iter_mut().for_each(style_package::soften_stand_in);
        self.index_of(&plan, known, registry, home)
    }

    fn index_of(
        &self,
        plan: &Plan,
        known: &LoadedCodec,
        registry: &Registry,
        home: &Home,
    ) -> Result<Vec<u8>> {
        let basis = Basis::of(&self.installation.lock, self.revision(), known, home);
        index_of(plan, basis, known, registry, home)
    }
}

/// What an index holds besides its rules.
#[derive(Default)]
pub struct Basis {
    pub revision: String,
    pub harness_version: Option<String>,
    pub scope_data: ScopeData,
}

impl Basis {
    pub(super) fn of(lock: &Lock, revision: String, known: &LoadedCodec, home: &Home) -> Self {
        let harness_version = lock.harness_versions.get(&known.manifest.id).cloned();
        Self { revision, harness_version, scope_data: scope_data_of(lock, home) }
    }
}

/// For rules that are not installed.
impl From<ScopeData> for Basis {
    fn from(scope_data: ScopeData) -> Self {
        Self { scope_data, ..Self::default() }
    }
}

pub fn index_of(
    plan: &Plan,
    Basis { revision, harness_version, mut scope_data }: Basis,
    known: &LoadedCodec,
    registry: &Registry,
    home: &Home,
) -> Result<Vec<u8>> {
    let manifest = &known.manifest;
    let with_rules = || manifest.events.iter().filter(|event| event.kind != Kind::Other);
    let closed = plan.entries.iter().filter(|entry| Entry::fails_closed(entry));
    let closed_kinds: BTreeSet<Kind> = closed.map(|entry| entry.kind).collect();
    let fails_asking = plan.entries.iter().any(Entry::fails_asking);
    let fallbacks = with_rules().map(|event| {
        let refusal = match event.kind {
            kind if closed_kinds.contains(&kind) => Some((Decision::Deny, CODEC_FAILED_CLOSED)),
            Kind::ToolPre if fails_asking => {
                let decision = if event.capabilities.ask { Decision::Ask } else { Decision::Deny };
                Some((decision, CODEC_FAILED_ASKING))
            }
            _ => None,
        };
        let refusal = refusal.map(|(decision, reason)| Verdict {
            decision,
            reason: Some(reason.into()),
            ..Verdict::notice(CODEC_FAILED)
        });
        let encode =
            |verdict| known.codec.encode(&event.name, "", verdict, None).map(|(reply, _)| reply);
        Ok(FallbackReplies {
            native: event.name.clone(),
            notice: encode(&Verdict::notice(CODEC_FAILED))?,
            refusal: refusal.as_ref().map(encode).transpose()?,
        })
    });
    scope_data.native_hooks = plan.native_hooks.clone();
    scope_data.plugins = plan.plugins.clone();
    // In a project, a gated task protects these files too.
    let is_project = !scope_data.roots.is_empty();
    if is_project || plan.entries.iter().any(|entry| entry.rule.names_harness_config()) {
        scope_data.harness_config = harness_config(registry, home)?;
    }
    let contents = IndexContents {
        fallbacks: fallbacks.collect::<Result<_>>()?,
        header: IndexHeader {
            build: home.build.into(),
            codec_key: known.source.key().into(),
            revision,
            harness: manifest.id.clone(),
            harness_version,
            settings: manifest.settings.clone(),
            events: with_rules()
                .map(|event| (event.name.clone(), event.kind, event.capabilities))
                .collect(),
            tracked_state: TrackedState::of(&plan.entries),
            closed_kinds,
            fails_asking,
        },
        scope_data,
        entries: &plan.entries,
    };
    Ok(contents.to_bytes()?)
}

/// Every harness's hook files: the user's, and a project's relative to its root.
pub fn harness_config(registry: &Registry, home: &Home) -> Result<Vec<PathBuf>> {
    let any_project = Path::new("/<project>");
    let mut paths = BTreeSet::new();
    for known in registry.all() {
        for project in [None, Some(any_project)] {
            let layout = known.codec.locate(&home.site(&known.manifest.settings, project))?;
            let files =
                layout.hook_files.into_iter().map(|file| file.path).chain(layout.other_config);
            let files =
                files.chain(layout.instructions).chain(layout.replacement.map(|slot| slot.path));
            paths
                .extend(files.map(|path| {
                    path.strip_prefix(any_project).map_or(path.clone(), PathBuf::from)
                }));
        }
    }
    Ok(paths.into_iter().collect())
}
