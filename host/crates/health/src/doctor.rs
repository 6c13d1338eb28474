//! `style doctor`: follows the road from a harness to the approved rules, and says where it breaks.

use std::io;
use std::path::Path;

use style_install::{ActiveRules, Change, DesiredState, InstallError, Workspace};
use style_package::plan;
use style_store::log::LogEvent;
use style_store::markers::Marker;
use style_store::recording::Recording;
use style_store::{Home, Scope, log, project, state_dir};
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{Diagnose, error_chain, shell_word};

use crate::check::Check;
use crate::error::HealthError;
use crate::{failures, harness, machine, packages};

/// Changes nothing, and runs nothing from the project.
pub fn examine(workspace: &Workspace) -> Vec<Check> {
    let mut checks = all_checks(workspace);
    // A fix that leaves out the scope would be applied to another one.
    let flag = scope_flag(workspace);
    for check in &mut checks {
        let (topic, findings) = (check.topic, check.findings.len());
        tracing::debug!(topic, harness = check.harness, findings, "checked");
        for fix in check.findings.iter_mut().filter_map(|finding| finding.help.as_mut()) {
            *fix = with_flag_on_commands(fix, &flag);
        }
    }
    checks
}

fn all_checks(workspace: &Workspace) -> Vec<Check> {
    let active = match workspace.active_rules() {
        Ok(active) => active,
        Err(finding) => return vec![Check::with_finding("packages", finding)],
    };
    let lock = &active.installation.lock;
    let invalid_copies = active.invalid_copies(&workspace.registry);
    let mut packages = packages::check(workspace, &active);
    if !invalid_copies.is_empty() {
        packages.findings.extend(invalid_copies.into_iter().map(|(_, fault)| fault));
        return vec![packages];
    }
    if lock.packages.is_empty() {
        let mut checks = vec![packages];
        for id in active.current().harnesses() {
            if let Ok(harness) = workspace.registry.get(id) {
                checks.extend(harness::check_committed_hooks(workspace, harness));
            }
        }
        return checks;
    }
    let repair = change_that_repairs(workspace);
    let mut checks = match &repair {
        Ok(repair) => {
            packages.findings.extend(dead_rules(workspace, repair));
            vec![packages]
        }
        Err(error) => vec![packages, Check::with_finding("wiring", finding_of(error))],
    };
    for id in lock.harnesses() {
        let for_harness = harness_checks(workspace, &active, id, repair.as_ref().ok());
        for check in for_harness.unwrap_or_else(|error| vec![codec_failed(id, &error)]) {
            checks.push(Check { harness: Some(id.into()), ..check });
        }
    }
    checks.extend([state(&workspace.home), failures::check(workspace)]);
    checks
}

/// The change that would keep the approved packages, and bring every file in line with them.
fn change_that_repairs(workspace: &Workspace) -> Result<Change, InstallError> {
    Change::new(workspace, DesiredState::current(workspace)?)
}

/// With no `repair` to compare the files with, only whether the harness has a codec.
fn harness_checks(
    workspace: &Workspace,
    active: &ActiveRules,
    id: &str,
    repair: Option<&Change>,
) -> Result<Vec<Check>, HealthError> {
    let harness = workspace.registry.get(id)?;
    match repair {
        Some(repair) => Ok(harness::checks(workspace, active, harness, repair)?),
        None => Ok(Vec::new()),
    }
}

fn codec_failed(id: &str, error: &HealthError) -> Check {
    let message = format!("{id} gets no rules: {}", error_chain(error));
    let fix = "put its codec back with `style plugin add`, or remove a broken one with `style plugin remove`";
    Check::with_finding("codec", Diagnostic::error(Code::CodecFailed, message).help(fix))
}

fn finding_of(error: &InstallError) -> Diagnostic {
    match error.diagnostic() {
        Some(diagnostic) => diagnostic.clone(),
        None => Diagnostic::error(Code::Failed, error_chain(error))
            .help("mend that, and run `style sync`"),
    }
}

fn dead_rules(workspace: &Workspace, change: &Change) -> Vec<Diagnostic> {
    let packages = change.packages.iter();
    packages.flat_map(|package| plan::never_firing(package, &workspace.registry)).collect()
}

fn state(home: &Home) -> Check {
    let mut findings = machine::state_problems(home);
    if let Some(recording) = Recording::current(home) {
        let file = recording.file.display();
        let message = format!("prompts, commands and file text are being recorded to {file}");
        findings
            .push(Diagnostic::warning(Code::RecordingOn, message).help("run `style record stop`"));
    }
    Check::new("state", "writable", findings)
}

/// What a command needs in order to work in this scope from the current directory.
fn scope_flag(workspace: &Workspace) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match (workspace.root(), project::enclosing(&here)) {
        (None, Some(_)) => " --user".into(),
        (Some(root), enclosing) if enclosing != Some(root) => {
            format!(" --project {}", shell_word(&root.to_string_lossy()))
        }
        _ => String::new(),
    }
}

/// Appends the flag to each `style` command that the text has between backticks.
fn with_flag_on_commands(text: &str, flag: &str) -> String {
    let mut parts: Vec<String> = text.split('`').map(String::from).collect();
    for command in parts.iter_mut().filter(|part| part.starts_with("style ")) {
        command.push_str(flag);
    }
    parts.join("`")
}

/// What `doctor` would find now, and the change itself has not shown.
pub fn after_change(workspace: &Workspace, change: &Change) -> Vec<Diagnostic> {
    if change.harnesses.is_empty() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (id, prepared) in &change.harnesses {
        if let Ok(harness) = workspace.registry.get(id) {
            findings.extend(machine::printing_shell(&harness.manifest, &prepared.commands));
        }
    }
    findings.extend(dead_rules(workspace, change));
    findings.extend(machine::state_problems(&workspace.home));
    findings.into_iter().map(|finding| finding.with_severity(Severity::Warning)).collect()
}

/// Forgets every session, and the failures so far. The rules, mutes, log and tasks stay.
pub fn reset_state(workspace: &Workspace) -> Result<(), HealthError> {
    let Workspace { home, registry, .. } = workspace;
    if !home.root.is_dir() {
        return Ok(());
    }
    // Loaded while their precompiled forms are still there, they need no compiling afterwards.
    let lock = workspace.lock().unwrap_or_default();
    let harnesses: Vec<_> =
        lock.harnesses().into_iter().filter_map(|id| registry.get(id).ok()).collect();
    let (state_dir, scope) = (home.state_dir(), workspace.scope());
    if let Err(source) = reset_and_log(&state_dir, &scope) {
        return Err(HealthError::Reset { state_dir, source });
    }
    for harness in &harnesses {
        Marker::watching_since(&state_dir, &scope, &harness.manifest.id).set().ok();
    }
    for harness in harnesses {
        registry.precompile(harness)?;
    }
    Ok(())
}

fn reset_and_log(state_dir: &Path, scope: &Scope) -> io::Result<()> {
    state_dir::reset(state_dir)?;
    log::append(state_dir, scope, [LogEvent::Reset])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_commands_get_the_scopes_flag() {
        assert_eq!(
            with_flag_on_commands("put `style` on PATH, and run `style sync`", " --user"),
            "put `style` on PATH, and run `style sync --user`"
        );
    }
}
