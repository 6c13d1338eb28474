//! `style doctor`: follows the road from a harness to the approved rules, and says where it breaks.

use anyhow::{Context, Result};
use style_install::{ActiveRules, Change, DesiredState, Workspace};
use style_package::plan;
use style_store::log::LogEvent;
use style_store::markers::Marker;
use style_store::mutes::Mutes;
use style_store::recording::Recording;
use style_store::{Index, Installation, log, state_dir};
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, list, shell_word};
use style_wasm::{LoadedCodec, Question};

use super::wiring::Wiring;
use super::{ago, history, machine, probe, sessions};

/// One thing that was looked at.
pub struct Check {
    pub harness: Option<String>,
    pub topic: &'static str,
    /// What was seen, for when there is no finding.
    pub detail: String,
    /// Each names its fix.
    pub findings: Vec<Diagnostic>,
    /// Whether it shows that the harness really calls the hook.
    pub is_evidence: bool,
}

impl Check {
    pub(super) fn new(
        topic: &'static str,
        detail: impl Into<String>,
        findings: impl IntoIterator<Item = Diagnostic>,
    ) -> Self {
        Self {
            harness: None,
            topic,
            detail: detail.into(),
            findings: Vec::from_iter(findings),
            is_evidence: false,
        }
    }

    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(Diagnostic::is_error)
    }
}

/// Changes nothing, and runs nothing from the project.
pub fn examine(workspace: &Workspace) -> Vec<Check> {
    let mut checks = all_checks(workspace);
    // A fix that leaves out the scope would be applied to another one.
    let flag = scope_flag(workspace);
    let scoped =
        |part: &str| format!("{part}{}", if part.starts_with("style ") { &flag } else { "" });
    let findings = checks.iter_mut().flat_map(|check| &mut check.findings);
    for fix in findings.filter_map(|finding| finding.help.as_mut()) {
        *fix = fix.split('`').map(scoped).collect::<Vec<_>>().join("`");
    }
    checks
}

fn all_checks(workspace: &Workspace) -> Vec<Check> {
    let in_force = match workspace.active_rules() {
        Ok(in_force) => in_force,
        Err(error) => return vec![Check::new("packages", "", [finding_of(error)])],
    };
    let lock = &in_force.installation.lock;
    let invalid = in_force.invalid_copies(&workspace.registry);
    let mut checks = vec![packages(workspace, &in_force)];
    if lock.packages.is_empty() || !invalid.is_empty() {
        checks[0].findings.extend(invalid.into_iter().map(|(_, fault)| fault));
        return checks;
    }
    let change = DesiredState::current(workspace).and_then(|wanted| Change::new(workspace, wanted));
    let change = change.map_err(|error| checks.push(Check::new("wiring", "", [finding_of(error)])));
    checks[0].findings.extend(change.iter().flat_map(|change| dead_rules(workspace, change)));
    for id in lock.harnesses() {
        let known = workspace.registry.get(id).map_err(anyhow::Error::from);
        let own =
            known.and_then(|known| harness(workspace, &in_force, known, change.as_ref().ok()));
        let own = own.unwrap_or_else(|error| {
            let fix = "put its codec back with `style plugin add`, or remove a broken one with `style plugin remove`";
            let failed = Diagnostic::error(Code::CodecFailed, format!("{id} gets no rules: {error:#}"));
            vec![Check::new("codec", "", [failed.help(fix)])]
        });
        checks.extend(own.into_iter().map(|check| Check { harness: Some(id.into()), ..check }));
    }
    checks.extend([state(workspace), history::recent_failures(workspace)]);
    checks
}

/// What `doctor` would find now, and the change itself has not shown.
pub fn after_change(workspace: &Workspace, change: &Change) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (id, prepared) in &change.harnesses {
        let manifest = workspace.registry.get(id).map(|known| &known.manifest);
        findings
            .extend(manifest.ok().and_then(|one| machine::printing_shell(one, &prepared.commands)));
    }
    if !change.harnesses.is_empty() {
        findings.extend(dead_rules(workspace, change));
        findings.extend(machine::state_problems(&workspace.home));
    }
    findings.into_iter().map(|finding| finding.with_severity(Severity::Warning)).collect()
}

fn dead_rules(workspace: &Workspace, change: &Change) -> Vec<Diagnostic> {
    change
        .packages
        .iter()
        .flat_map(|package| plan::never_firing(package, &workspace.registry))
        .collect()
}

/// What a command needs in order to work in this scope from the current directory.
fn scope_flag(workspace: &Workspace) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match (workspace.root(), style_store::project::enclosing(&here)) {
        (None, Some(_)) => " --user".into(),
        (Some(root), around) if around != Some(root) => {
            format!(" --project {}", shell_word(&root.to_string_lossy()))
        }
        _ => String::new(),
    }
}

fn finding_of(error: anyhow::Error) -> Diagnostic {
    error.downcast().unwrap_or_else(|error| {
        Diagnostic::error(Code::Failed, format!("{error:#}"))
            .help("mend that, and run `style sync`")
    })
}

fn packages(workspace: &Workspace, in_force: &ActiveRules) -> Check {
    let (home, Installation { place, lock, record }) = (&workspace.home, &in_force.installation);
    let current = in_force.current();
    let mut findings = Vec::new();
    if style_install::is_interrupted(home) {
        let message = "a command was cut off, and its change could not be finished";
        let root = home.root.display();
        let fix = format!("remove the journal*.json in {root}, and run `style sync`");
        findings.push(Diagnostic::error(Code::ChangeInterrupted, message).help(fix));
    }
    let listed = workspace.project.iter().flat_map(|project| &project.file.packages);
    let approved = if record.is_approved && !lock.packages.is_empty() { &current } else { lock };
    let waiting: Vec<_> =
        listed.filter(|listed| approved.package(&listed.name).is_none()).collect();
    findings.extend(waiting.iter().map(|listed| {
        let name = &listed.name;
        let message = match current.package(name) {
            Some(_) => format!("you have not approved `{name}`, so only those of its rules that run nothing are in force"),
            None => format!("the project lists `{name}`, which is not in force here"),
        };
        Diagnostic::error(Code::NotApproved, message).help("run `style sync` to review it")
    }));
    if lock.packages.is_empty() {
        findings.extend(waiting.is_empty().then(|| Wiring::without_rules(workspace)));
        return Check::new("packages", "", findings);
    }

    let mut drift = in_force.drift.clone();
    drift.project_file &= waiting.is_empty();
    findings.extend(drift.warnings());
    findings.extend(style_install::unapproved_overrides(workspace, lock));
    findings.extend(style_install::damaged_copies(home, lock));
    findings.extend(Mutes::of(home, place).list().into_iter().map(|mute| {
        Diagnostic::warning(Code::RuleMuted, format!("`{}` is muted {}", mute.rule, mute.term))
            .help(format!("run `style unmute {}`", mute.rule))
            .about(&mute.rule)
    }));
    let names = list(current.packages.iter().map(|package| &package.name));
    let how = if current == *lock { "approved" } else { "committed" };
    Check::new("packages", format!("{names}, as {how}"), findings)
}

fn harness(
    workspace: &Workspace,
    in_force: &ActiveRules,
    known: &LoadedCodec,
    change: Option<&Change>,
) -> Result<Vec<Check>> {
    let id = &known.manifest.id;
    let Some(change) = change else {
        return Ok(Vec::new());
    };
    let Some(prepared) = change.harnesses.get(id) else {
        let message = format!(
            "no package allows this version of {}, so it gets no rules",
            known.manifest.title
        );
        let fix = "install a version that `requires` allows, and run `style sync`";
        return Ok(vec![Check::new(
            "wiring",
            "",
            [Diagnostic::warning(Code::HarnessVersion, message).help(fix)],
        )]);
    };
    let wiring = Wiring::read(workspace, in_force, known, change)?;
    let index = index(workspace, in_force, known, prepared.plan.entries.len());
    let binary = wiring.binary();
    // A probe could only repeat that the index is damaged or a binary missing.
    let commands = wiring.vouched(&prepared.commands);
    let probe = probe::run(
        workspace,
        known,
        commands.filter(|_| !index.has_failed() && !binary.has_failed()),
    );
    let hooks = harness_side(workspace, known, &wiring)?;
    let sessions = sessions::check(workspace, known, &in_force.installation.record);
    Ok([binary, wiring.entries(), hooks, index]
        .into_iter()
        .chain(probe)
        .chain([sessions])
        .collect())
}

fn index(
    workspace: &Workspace,
    in_force: &ActiveRules,
    known: &LoadedCodec,
    entries: usize,
) -> Check {
    let Installation { place, lock, record } = &in_force.installation;
    let path = place.index_file(&workspace.home, &known.manifest.id);
    let has_had_one =
        place.root.is_none() || (record.is_synced && place.lock_file(&workspace.home).exists());
    let detail = match Index::verify(
        &path,
        workspace.home.build,
        known.source.key(),
        &in_force.revision(),
    ) {
        Ok(true) if in_force.revision() == lock.revision() => {
            format!("intact, with {}", counted(entries, "placement"))
        }
        Ok(true) => "intact".into(),
        Ok(false) => "from another version or other rules; the next call renews it".into(),
        Err(_) if !has_had_one && !path.exists() => "the first call makes it".into(),
        Err(_) => {
            let state = if path.exists() { "damaged" } else { "missing" };
            let message = format!("the index {} is {state}", path.display());
            let damaged = Diagnostic::error(Code::IndexDamaged, message).help("run `style sync`");
            return Check::new("index", "", [damaged]);
        }
    };
    Check::new("index", detail, None)
}

/// Only the codec knows what else keeps its harness from running a hook.
fn harness_side(workspace: &Workspace, known: &LoadedCodec, wiring: &Wiring) -> Result<Check> {
    let (manifest, commands) = (&known.manifest, &wiring.commands());
    let mut findings = style_install::obstacles(workspace, known, commands, false)?;
    if wiring.has_gaps() {
        let (site, program) = (&workspace.site(known), Some(manifest.program.as_str()));
        let question = Question { topic: "reach", site, commands, transcript_path: None, program };
        findings.extend(known.codec.inquire(&question)?);
    }
    let is_installed = find_program(&manifest.program).is_some();
    let findings = findings.into_iter().map(|finding| {
        let severity = match finding.code.as_str() {
            "hooks-partial" | "hooks-unverified" => Severity::Warning,
            // A project may be wired for a harness that only teammates use.
            "hooks-untrusted" if !is_installed => Severity::Warning,
            _ => Severity::Error,
        };
        Diagnostic {
            severity,
            help: finding.fix,
            ..Diagnostic::error(
                style_text::diagnostic::AnyCode::Codec(finding.code),
                finding.message,
            )
        }
    });
    let findings = findings.chain(machine::printing_shell(manifest, commands));
    let called =
        Marker::hook_called(&workspace.home.state_dir(), &workspace.scope(), &manifest.id).time();
    let when = called.map_or("no recent call".into(), |time| format!("last called {}", ago(time)));
    let check = Check::new("hooks", format!("no known setting stops them; {when}"), findings);
    Ok(Check { is_evidence: called.is_some(), ..check })
}

fn state(workspace: &Workspace) -> Check {
    let home = &workspace.home;
    let recording = Recording::current(home).map(|recording| {
        let message = format!(
            "prompts, commands and file text are being recorded to {}",
            recording.file.display()
        );
        Diagnostic::warning(Code::RecordingOn, message).help("run `style record stop`")
    });
    Check::new("state", "writable", machine::state_problems(home).into_iter().chain(recording))
}

/// Forgets every session, and the failures so far. The rules, mutes, log and tasks stay.
pub fn reset_state(workspace: &Workspace) -> Result<()> {
    let (home, state_dir) = (&workspace.home, workspace.home.state_dir());
    if !home.root.is_dir() {
        return Ok(());
    }
    // Loaded while their precompiled forms are still there, they need no compiling afterwards.
    let lock = workspace.lock().unwrap_or_default();
    let codecs = lock.harnesses().into_iter().filter_map(|id| workspace.registry.get(id).ok());
    let codecs: Vec<_> = codecs.collect();
    state_dir::reset(&state_dir)
        .and_then(|()| log::append(&state_dir, &workspace.scope(), [LogEvent::Reset]))
        .with_context(|| format!("cannot reset {}", state_dir.display()))?;
    for known in &codecs {
        Marker::watching_since(&state_dir, &workspace.scope(), &known.manifest.id).set().ok();
    }
    Ok(codecs.into_iter().try_for_each(|known| workspace.registry.precompile(known))?)
}
