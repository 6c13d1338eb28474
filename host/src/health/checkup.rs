//! `style doctor`: follows the road from a harness to the approved rules, and says where it breaks.

use std::path::Path;

use anyhow::{Context, Result};

use super::wiring::Wiring;
use super::{ago, history, probe};
use crate::diagnostic::{Diagnostic, Severity};
use crate::install::{self, Change, Wanted, Workspace};
use crate::plugin::{Known, Question};
use crate::process::find_program;
use crate::store::log::{self, What};
use crate::store::marks::Mark;
use crate::store::mutes::Mutes;
use crate::store::recording::Recording;
use crate::store::{Index, Lock, upkeep};
use crate::text::{counted, list, shell_word};

/// One thing that was looked at.
pub struct Check {
    pub harness: Option<String>,
    pub topic: &'static str,
    /// What was seen, for when there is no finding.
    pub detail: String,
    /// Each names its fix.
    pub findings: Vec<Diagnostic>,
}

impl Check {
    pub(super) fn new(
        topic: &'static str,
        detail: impl Into<String>,
        findings: impl IntoIterator<Item = Diagnostic>,
    ) -> Self {
        Self { harness: None, topic, detail: detail.into(), findings: Vec::from_iter(findings) }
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
    let lock = match workspace.lock() {
        Ok(lock) => lock,
        Err(error) => return vec![Check::new("packages", "", [finding_of(error)])],
    };
    let invalid = install::drop_invalid(&mut lock.clone(), &workspace.registry);
    let mut checks = vec![packages(workspace, &lock)];
    if lock.packages.is_empty() || !invalid.is_empty() {
        checks[0].findings.extend(invalid.into_iter().map(|(_, fault)| fault));
        return checks;
    }
    let change = Wanted::current(workspace).and_then(|wanted| Change::new(workspace, wanted));
    let change = change.map_err(|error| checks.push(Check::new("wiring", "", [finding_of(error)])));
    for id in lock.harnesses() {
        let known = workspace.registry.get(id);
        let own = known.and_then(|known| harness(workspace, &lock, known, change.as_ref().ok()));
        let own = own.unwrap_or_else(|error| {
            let fix = "put its codec back with `style plugin add`, or remove a broken one with `style plugin remove`";
            let failed = Diagnostic::error("codec-failed", format!("{id} gets no rules: {error:#}"));
            vec![Check::new("codec", "", [failed.help(fix)])]
        });
        checks.extend(own.into_iter().map(|check| Check { harness: Some(id.into()), ..check }));
    }
    checks.extend([state(workspace), history::recent_failures(workspace)]);
    checks
}

/// What a command needs in order to work in this scope from the current directory.
fn scope_flag(workspace: &Workspace) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match (workspace.root(), crate::store::project::enclosing(&here)) {
        (None, Some(_)) => " --user".into(),
        (Some(root), around) if around != Some(root) => {
            format!(" --project {}", shell_word(&root.to_string_lossy()))
        }
        _ => String::new(),
    }
}

fn finding_of(error: anyhow::Error) -> Diagnostic {
    error.downcast().unwrap_or_else(|error| {
        Diagnostic::error("failed", format!("{error:#}")).help("mend that, and run `style sync`")
    })
}

fn packages(workspace: &Workspace, lock: &Lock) -> Check {
    let (home, scope) = (&workspace.home, workspace.scope());
    let mut findings = Vec::new();
    if install::is_interrupted(home) {
        let message = "a command was cut off, and its change could not be finished";
        let root = home.root.display();
        let fix = format!("remove the journal*.json in {root}, and run `style sync`");
        findings.push(Diagnostic::error("change-interrupted", message).help(fix));
    }
    let listed = workspace.project.iter().flat_map(|project| &project.file.packages);
    let waiting: Vec<_> = listed.filter(|listed| lock.package(&listed.name).is_none()).collect();
    findings.extend(waiting.iter().map(|listed| {
        let message = format!("the project lists `{}`, which is not in force here", listed.name);
        Diagnostic::error("not-approved", message).help("run `style sync` to review it")
    }));
    if lock.packages.is_empty() {
        findings.extend(waiting.is_empty().then(|| Wiring::without_rules(workspace)));
        return Check::new("packages", "", findings);
    }

    let mut drift = install::drift(lock, workspace.root());
    drift.project_file &= waiting.is_empty();
    findings.extend(drift.warnings());
    findings.extend(install::unapproved_overrides(workspace, lock));
    findings.extend(install::damaged_copies(home, lock));
    findings.extend(Mutes::of(home, &scope).list().into_iter().map(|mute| {
        Diagnostic::warning("rule-muted", format!("`{}` is muted {}", mute.rule, mute.term))
            .help(format!("run `style unmute {}`", mute.rule))
            .about(&mute.rule)
    }));
    let names = list(lock.packages.iter().map(|package| &package.name));
    Check::new("packages", format!("{names}, as approved"), findings)
}

fn harness(
    workspace: &Workspace,
    lock: &Lock,
    known: &Known,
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
            [Diagnostic::warning("harness-version", message).help(fix)],
        )]);
    };
    let wiring = Wiring::read(workspace, lock, known, change)?;
    let path = workspace.home.index_file(&workspace.scope(), id);
    let index = index(&path, known, prepared.plan.entries.len());
    let binary = wiring.binary();
    // A probe would mend the index, and could only repeat that a binary is missing.
    let commands = wiring.vouched(&prepared.commands);
    let probe = probe::run(
        workspace,
        known,
        commands.filter(|_| !index.has_failed() && !binary.has_failed()),
    );
    let hooks = harness_side(workspace, known, &wiring.commands())?;
    Ok([binary, wiring.entries(), hooks, index].into_iter().chain(probe).collect())
}

fn index(path: &Path, known: &Known, entries: usize) -> Check {
    match Index::verify(path, known.source.key()) {
        Ok(true) => {
            Check::new("index", format!("intact, with {}", counted(entries, "placement")), None)
        }
        Ok(false) => Check::new("index", "from another version; the next call renews it", None),
        Err(_) => {
            let state = if path.exists() { "damaged" } else { "missing" };
            let message = format!("the index {} is {state}", path.display());
            Check::new(
                "index",
                "",
                [Diagnostic::error("index-damaged", message).help("run `style sync`")],
            )
        }
    }
}

/// Only the codec knows what else keeps its harness from running a hook.
fn harness_side(workspace: &Workspace, known: &Known, commands: &[String]) -> Result<Check> {
    let manifest = &known.manifest;
    let site = workspace.site(known);
    let ask = |topic| {
        let program = Some(manifest.program.as_str());
        known.codec.inquire(&Question {
            topic,
            site: &site,
            commands,
            transcript_path: None,
            program,
        })
    };
    let is_installed = find_program(&manifest.program).is_some();
    let findings = ask("health")?.into_iter().chain(ask("reach")?).map(|finding| {
        let severity = match finding.code.as_str() {
            "hooks-partial" | "hooks-unverified" => Severity::Warning,
            // A project may be wired for a harness that only teammates use.
            "hooks-untrusted" if !is_installed => Severity::Warning,
            _ => Severity::Error,
        };
        Diagnostic {
            severity,
            help: finding.fix,
            ..Diagnostic::error(&finding.code, finding.message)
        }
    });
    let called = Mark::called(&workspace.home.state_dir(), &workspace.scope(), &manifest.id).time();
    let called =
        called.map_or("no recent call".into(), |time| format!("last called {}", ago(time)));
    Ok(Check::new("hooks", format!("switched on; {called}"), findings))
}

fn state(workspace: &Workspace) -> Check {
    let home = &workspace.home;
    let unwritable = upkeep::obstacle(&home.state_dir()).map(|path| {
        let message = format!(
            "{} cannot be written, so guidance may repeat, interrupts and stop gates may be off, and the log has gaps",
            path.display()
        );
        Diagnostic::error("state-unwritable", message).help("make it writable, or remove it")
    });
    let recording = Recording::current(home).map(|recording| {
        let message = format!(
            "prompts, commands and file text are being recorded to {}",
            recording.file.display()
        );
        Diagnostic::warning("recording-on", message).help("run `style record stop`")
    });
    Check::new("state", "writable", unwritable.into_iter().chain(recording))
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
    upkeep::reset(&state_dir)
        .and_then(|()| log::append(&state_dir, &workspace.scope(), [What::Reset]))
        .with_context(|| format!("cannot reset {}", state_dir.display()))?;
    codecs.into_iter().try_for_each(|known| workspace.registry.precompile(known))
}
