//! From approved packages to a harness's plan and index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Workspace;
use crate::diagnostic::Diagnostic;
use crate::engine::{Decision, Entry, Interests, Kind, Verdict};
use crate::harness::{Catalog, Manifest, Site};
use crate::package::{self, Package};
use crate::plan::{self, Plan, Setup};
use crate::plugin::{Known, Question, Registry};
use crate::store::{Contents, Fallback, Header, Home, Installed, Lock, Surroundings};

const CODEC_FAILED: &str =
    "style could not run its codec, so its rules are not enforced. Run `style sync`.";
const CODEC_FAILED_CLOSED: &str =
    "style could not check this, and a rule fails closed. Ask the user to run `style sync`.";

/// The package as the user approved it, whatever its source says now.
pub(super) fn approved(
    installed: &Installed,
    catalog: &dyn Catalog,
) -> Result<Package, Diagnostic> {
    let Installed { settings, overrides, .. } = installed;
    let (package, diagnostics) =
        package::load_overridden(installed.approved_files(), settings, overrides, catalog);
    package.ok_or_else(|| {
        let name = &installed.name;
        let why = diagnostics.iter().find(|one| one.is_error()).map_or("", |one| &one.message);
        let message = format!("the approved copy of `{name}` is no longer valid ({why})");
        Diagnostic::error("copy-invalid", message).help(format!(
            "run `style sync` to read its source again; else `style update {name}` or \
             `style uninstall {name}`, naming every such package at once"
        ))
    })
}

/// Takes out the packages whose approved copies no longer load, as after an upgrade to a stricter
/// version. Returns each one's name and fault.
pub fn drop_invalid(lock: &mut Lock, catalog: &dyn Catalog) -> Vec<(String, Diagnostic)> {
    let fault = |one: &Installed| Some((one.name.clone(), approved(one, catalog).err()?));
    let invalid: Vec<_> = lock.packages.iter().filter_map(fault).collect();
    lock.packages.retain(|one| invalid.iter().all(|(name, _)| *name != one.name));
    invalid
}

/// In install order.
pub fn approved_packages(lock: &Lock, catalog: &dyn Catalog) -> Result<Vec<Package>> {
    lock.packages.iter().map(|installed| Ok(approved(installed, catalog)?)).collect()
}

/// Starts the harness to ask for its version, but only if one of the packages cares.
pub fn detect_version<'a>(
    known: &Known,
    site: &Site,
    mut packages: impl Iterator<Item = &'a Package>,
) -> Result<Option<String>> {
    if !packages.any(|package| package.needs_version_of(&known.manifest.id)) {
        return Ok(None);
    }
    known.codec.value_of(&Question {
        topic: "version",
        site,
        commands: &[],
        transcript_path: None,
        program: Some(&known.manifest.program),
    })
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

/// The approved rules as each harness has them, by its id.
pub fn plans(workspace: &Workspace) -> Result<BTreeMap<String, Plan>> {
    let (lock, registry) = (workspace.lock()?, &workspace.registry);
    let packages = approved_packages(&lock, registry)?;
    let manifests = lock.harnesses().into_iter().filter_map(|id| registry.find(id));
    Ok(manifests.map(|one| (one.id.clone(), plan_of(&lock, &packages, one, registry))).collect())
}

pub fn surroundings_of(lock: &Lock, home: &Home) -> Surroundings {
    let dirs = lock.packages.iter().map(|one| (one.name.clone(), one.package_dir(home)));
    Surroundings { roots: lock.roots.clone(), sources: dirs.collect(), ..Surroundings::default() }
}

/// The index that the lock's last change wrote, made again.
pub fn index_from_lock(
    lock: &Lock,
    known: &Known,
    registry: &Registry,
    home: &Home,
) -> Result<Vec<u8>> {
    let plan = plan_of(lock, &approved_packages(lock, registry)?, &known.manifest, registry);
    let version = lock.harness_versions.get(&known.manifest.id).cloned();
    index_of(&plan, version, surroundings_of(lock, home), known, registry, home)
}

pub fn index_of(
    plan: &Plan,
    harness_version: Option<String>,
    mut surroundings: Surroundings,
    known: &Known,
    registry: &Registry,
    home: &Home,
) -> Result<Vec<u8>> {
    let manifest = &known.manifest;
    let with_rules = || manifest.events.iter().filter(|event| event.kind != Kind::Other);
    let closed = plan.entries.iter().filter(|entry| Entry::fails_closed(entry));
    let closed_kinds: BTreeSet<Kind> = closed.map(|entry| entry.kind).collect();
    let fallbacks = with_rules().map(|event| {
        let refusal = Verdict {
            decision: Decision::Deny,
            reason: Some(CODEC_FAILED_CLOSED.into()),
            ..Verdict::notice(CODEC_FAILED)
        };
        let encode =
            |verdict| known.codec.encode(&event.name, "", verdict, None).map(|(reply, _)| reply);
        Ok(Fallback {
            native: event.name.clone(),
            notice: encode(&Verdict::notice(CODEC_FAILED))?,
            refusal: closed_kinds.contains(&event.kind).then(|| encode(&refusal)).transpose()?,
        })
    });
    surroundings.native_hooks = plan.native_hooks.clone();
    surroundings.plugins = plan.plugins.clone();
    // In a project, a gated task protects these files too.
    let is_project = !surroundings.roots.is_empty();
    if is_project || plan.entries.iter().any(|entry| entry.rule.names_harness_config()) {
        surroundings.harness_config = harness_config(registry, home)?;
    }
    let contents = Contents {
        fallbacks: fallbacks.collect::<Result<_>>()?,
        header: Header {
            codec_key: known.source.key().into(),
            harness: manifest.id.clone(),
            harness_version,
            traits: manifest.traits.clone(),
            events: with_rules()
                .map(|event| (event.name.clone(), event.kind, event.capabilities))
                .collect(),
            interests: Interests::of(&plan.entries),
            closed_kinds,
        },
        surroundings,
        entries: &plan.entries,
    };
    contents.to_bytes()
}

/// Every harness's hook files: the user's, and a project's relative to its root.
pub fn harness_config(registry: &Registry, home: &Home) -> Result<Vec<PathBuf>> {
    let any_project = Path::new("/<project>");
    let mut paths = BTreeSet::new();
    for known in registry.all() {
        for project in [None, Some(any_project)] {
            let layout = known.codec.locate(&home.site(&known.manifest.traits, project))?;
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
