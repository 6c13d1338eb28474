//! The checks that are made for each harness.

use style_install::{ActiveRules, Change, Workspace, wired_commands};
use style_store::markers::Marker;
use style_store::{Index, Installation};
use style_sys::process::find_program;
use style_text::counted;
use style_text::diagnostic::{AnyCode, Code, Diagnostic, Severity};
use style_wasm::{CodecError, LoadedCodec, Question};

use crate::check::Check;
use crate::elapsed::ago;
use crate::wiring::FoundWiring;
use crate::{machine, probe, sessions};

/// `repair` is the change that would bring every file in line with the approved packages.
pub(crate) fn checks(
    workspace: &Workspace,
    active: &ActiveRules,
    harness: &LoadedCodec,
    repair: &Change,
) -> Result<Vec<Check>, CodecError> {
    let Some(prepared) = repair.harnesses.get(&harness.manifest.id) else {
        let title = &harness.manifest.title;
        let message = format!("no package allows this version of {title}, so it gets no rules");
        let fix = "install a version that `requires` allows, and run `style sync`";
        let finding = Diagnostic::warning(Code::HarnessVersion, message).help(fix);
        return Ok(vec![Check::with_finding("wiring", finding)]);
    };
    let wiring = FoundWiring::read(workspace, active, harness, repair)?;
    let index = check_index(workspace, active, harness, prepared.plan.entries.len());
    let binary = wiring.check_binary();
    // A probe could only repeat that the index is damaged or a binary missing.
    let mut probe = None;
    if !index.has_failed() && !binary.has_failed() {
        probe = probe::check(workspace, harness, &wiring.safe_to_run(&prepared.commands));
    }
    let settings = check_settings(workspace, harness, &wiring.commands(), wiring.has_gaps())?;
    let mut checks = vec![binary, wiring.check_entries(), settings, index];
    checks.extend(probe);
    checks.push(sessions::check(workspace, harness, &active.installation.record));
    Ok(checks)
}

/// In a checkout that has had no sync, committed rules hold only if the harness runs the committed
/// hooks.
pub(crate) fn check_committed_hooks(workspace: &Workspace, harness: &LoadedCodec) -> Option<Check> {
    let [_, of_project] = workspace.layouts_of(&harness.manifest).ok()?;
    let mut commands = Vec::new();
    for file in of_project.hook_files {
        let text = std::fs::read_to_string(&file.path).unwrap_or_default();
        commands.extend(wired_commands(&text).into_iter().map(|wired| wired.command));
    }
    let check = check_settings(workspace, harness, &commands, false).ok()?;
    let harness = Some(harness.manifest.id.clone());
    (!check.findings.is_empty()).then_some(Check { harness, ..check })
}

fn check_index(
    workspace: &Workspace,
    active: &ActiveRules,
    harness: &LoadedCodec,
    entry_count: usize,
) -> Check {
    let (home, Installation { place, lock, record }) = (&workspace.home, &active.installation);
    let path = place.index_file(home, &harness.manifest.id);
    let has_had_one = place.root.is_none() || (record.is_synced && place.lock_file(home).exists());
    let revision = active.revision();
    let detail = match Index::verify(&path, home.build, harness.source.key(), &revision) {
        Ok(true) if revision == lock.revision() => {
            &format!("intact, with {}", counted(entry_count, "placement"))
        }
        Ok(true) => "intact",
        Ok(false) => "from another version or other rules; the next call renews it",
        Err(_) if !has_had_one && !path.exists() => "the first call makes it",
        Err(_) => {
            let state = if path.exists() { "damaged" } else { "missing" };
            let message = format!("the index {} is {state}", path.display());
            let finding = Diagnostic::error(Code::IndexDamaged, message).help("run `style sync`");
            return Check::with_finding("index", finding);
        }
    };
    Check::without_finding("index", detail)
}

/// Only the codec knows what else keeps its harness from running a hook.
fn check_settings(
    workspace: &Workspace,
    harness: &LoadedCodec,
    commands: &[String],
    has_gaps: bool,
) -> Result<Check, CodecError> {
    let manifest = &harness.manifest;
    let mut trust_problems = style_install::trust_problems(workspace, harness, commands, false)?;
    if has_gaps {
        let (site, program) = (&workspace.site(harness), Some(manifest.program.as_str()));
        let question = Question { topic: "reach", site, commands, transcript_path: None, program };
        trust_problems.extend(harness.codec.inquire(&question)?);
    }
    let is_installed = find_program(&manifest.program).is_some();
    let mut findings = Vec::new();
    for obstacle in trust_problems {
        let mut help = obstacle.fix;
        let severity = match obstacle.code.as_str() {
            "hooks-partial" | "hooks-unverified" => Severity::Warning,
            // A project may be wired for a harness that only teammates use.
            "hooks-untrusted" if !is_installed => {
                let program = &manifest.program;
                help = help.map(|fix| format!("`{program}` is not on PATH; if you use it, {fix}"));
                Severity::Warning
            }
            _ => Severity::Error,
        };
        let finding = Diagnostic::error(AnyCode::Codec(obstacle.code), obstacle.message);
        findings.push(Diagnostic { severity, help, ..finding });
    }
    findings.extend(machine::printing_shell(manifest, commands));
    let last_call =
        Marker::hook_called(&workspace.home.state_dir(), &workspace.scope(), &manifest.id).time();
    let detail = match last_call {
        Some(time) => &format!("no known setting stops them; last called {}", ago(time)),
        None => "no known setting stops them; no recent call",
    };
    Ok(Check { is_evidence: last_call.is_some(), ..Check::new("hooks", detail, findings) })
}
