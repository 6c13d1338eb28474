//! `style sync --check`: whether what a project shares agrees with its rules, for anyone who clones it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use style_install::{Change, Choices, DesiredState, PreparedHarness, Workspace, wired_commands};
use style_store::{Home, project};
use style_text::diagnostic::{AnyCode, Code, Diagnostic};
use style_wasm::Question;

use super::diff;
use super::files::short_name;
use crate::cli::console::{CommandResult, Console, Ending};

pub(super) fn run(
    shows_bytes: bool,
    workspace: &mut Workspace,
    console: &mut Console,
) -> CommandResult {
    let Some(root) =
        workspace.root().filter(|root| project::path_in(root).exists()).map(PathBuf::from)
    else {
        let message = format!("there is no {} here to check", project::FILE);
        return Err(Diagnostic::error(Code::NotInstalled, message)
            .help("`style install SOURCE --project .` makes one; commit it"));
    };
    // What this user has approved must make no difference, so this is a first sync in an empty home.
    let empty = tempfile::tempdir()?;
    workspace.home = Home::stand_in(Home::default_root(empty.path()), empty.path().into());
    let mut desired = DesiredState::current(workspace)?;
    desired.sync(workspace, &[], &Choices { allow_replace: true, ..Choices::default() })?;
    let mut problems = desired.diagnostics.clone();
    let change = Change::new(workspace, desired)?;
    let is_told =
        |problem: &&Diagnostic| problem.is_error() || problem.code == Code::UnknownHarness;
    problems.extend(change.diagnostics.iter().filter(is_told).cloned());

    let shared = shared_files(&root, &change);
    let mut files = Vec::new();
    for edit in change.edits().iter().filter(|edit| shared.contains(&edit.path)) {
        if shows_bytes {
            diff::show_users_file(
                &edit.path,
                edit.before.as_deref(),
                edit.after.as_deref(),
                console,
            );
        }
        let name = short_name(&edit.path, workspace);
        problems.push(disagreement(&name, edit.before.as_deref()));
        files.push(name);
    }
    for path in stray_hook_files(workspace, &change)? {
        let name = short_name(&path, workspace);
        let message = format!("{name} calls style, and no package is for that harness");
        let help = "list the harness in the project's file, or take those hooks out";
        problems.push(Diagnostic::error(Code::WiringSurplus, message).help(help));
        files.push(name);
    }
    problems.extend(switched_off(workspace, &change)?);
    let has_failed = console.report(problems);
    console.result = json!({"agrees": !has_failed, "files": files});
    if has_failed {
        return Ok(Ending::Failed);
    }
    console.say("The project's wiring agrees with its rules.");
    Ok(Ending::Done)
}

/// The files that are meant to be committed.
pub(super) fn shared_files(root: &Path, change: &Change) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::from([project::path_in(root)]);
    for layout in change.after.project_layouts.values() {
        let is_shared = |path: &&PathBuf| {
            layout.hook_files.iter().all(|file| file.shared || file.path != **path)
        };
        files.extend(
            layout
                .files()
                .filter(is_shared)
                .filter(|path| path.is_relative())
                .map(|path| root.join(path)),
        );
    }
    files
}

fn disagreement(name: &str, text: Option<&str>) -> Diagnostic {
    let help = "run `style sync`, and commit the result";
    let Some(text) = text else {
        return Diagnostic::error(Code::WiringMissing, format!("{name} is missing")).help(help);
    };
    if wired_commands(text).iter().any(|wired| !wired.is_plain) {
        let message = format!("{name} holds paths of one machine");
        let help = format!("put style on PATH, use the default home, {help}");
        return Diagnostic::error(Code::AbsoluteCommand, message).help(help);
    }
    Diagnostic::error(Code::WiringAltered, format!("{name} is not what the project's rules need"))
        .help(help)
}

/// The project's own settings can keep sound hooks from running. No harness is started to ask.
fn switched_off(workspace: &Workspace, change: &Change) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut problems = Vec::new();
    for (id, PreparedHarness { commands, .. }) in &change.harnesses {
        let harness = workspace.registry.get(id)?;
        let site = &workspace.site(harness);
        let question =
            Question { topic: "health", site, commands, transcript_path: None, program: None };
        for finding in harness.codec.inquire(&question)? {
            if matches!(finding.code.as_str(), "hooks-disabled" | "hooks-dropped") {
                let error = Diagnostic::error(AnyCode::Codec(finding.code), finding.message);
                problems.push(Diagnostic { help: finding.fix, ..error });
            }
        }
    }
    Ok(problems)
}

fn stray_hook_files(workspace: &Workspace, change: &Change) -> Result<Vec<PathBuf>, Diagnostic> {
    let (listed, mut stray) = (change.after.harnesses(), Vec::new());
    for manifest in
        workspace.registry.manifests().filter(|manifest| !listed.contains(&*manifest.id))
    {
        let [_, layout] = workspace.layouts_of(manifest)?;
        for file in layout.hook_files.into_iter().filter(|file| file.shared) {
            let wired = wired_commands(&fs::read_to_string(&file.path).unwrap_or_default());
            if wired.iter().any(|wired| wired.harness == manifest.id) {
                stray.push(file.path);
            }
        }
    }
    Ok(stray)
}
