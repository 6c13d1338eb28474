//! Whether a command works in a project or in user scope.

use std::path::Path;

use style_install::{Project, Recovery, Workspace, component_source, is_interrupted, recover};
use style_store::{Home, project};
use style_sys::git::Checkout;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::printable;
use style_wasm::{Library, Registry};

use super::command_line::{Cli, Command};
use super::console::Console;
use super::progress;

/// Also recovers from a change that was cut off.
pub(super) fn open_workspace(
    cli: &Cli,
    console: &mut Console,
) -> Result<(Workspace, Recovery), Diagnostic> {
    let home = Home::locate(cli.style_home.as_deref(), crate::BUILD)?;
    tracing::debug!(home = ?home.root, "located the home");
    console.set_scope(&home, None);
    let mut project = chosen_project(cli, &home)?;

    let mut recovery = Recovery::default();
    if is_interrupted(&home) && !matches!(cli.command, Command::Explain(_)) {
        tracing::debug!("recovering from an interrupted change");
        recovery = recover(&home);
        console.report(recovery.diagnostics.clone());
        // That may have removed the project's file, which must not send this command to user scope.
        project = match project {
            Some(found) => Project::locate(Some(&found.root))?,
            None => locate_project(cli, None)?,
        };
    }

    let (inspects, is_uninstall) = (cli.command.inspects(), cli.command.is_uninstall());
    if !cli.user && (inspects || (is_uninstall && project.is_some())) {
        project = project_with_active_rules(project, &home, is_uninstall, console)?;
    }
    let mut workspace = Workspace { registry: registry(&cli.command, &home), home, project };
    if inspects || is_uninstall {
        workspace.recover_project_file();
    }
    console.set_scope(&workspace.home, workspace.project.as_ref());
    tracing::debug!(scope = %workspace.scope(), project = ?workspace.root(), "chose the scope");
    Ok((workspace, recovery))
}

fn chosen_project(cli: &Cli, home: &Home) -> Result<Option<Project>, Diagnostic> {
    if cli.command.is_uninstall()
        && let Some(dir) = &cli.project
        && let Some(deleted) = Project::deleted(home, dir)
    {
        return Ok(Some(deleted));
    }
    locate_project(cli, cli.project.as_deref())
}

fn locate_project(cli: &Cli, dir: Option<&Path>) -> Result<Option<Project>, Diagnostic> {
    if cli.user {
        return Ok(None);
    }
    match Project::locate(dir) {
        // A broken project file is no reason not to work on a package.
        Err(_) if dir.is_none() && !cli.command.needs_scope() => Ok(None),
        located => Ok(located?),
    }
}

/// A checkout has rules without a project file once that is gone, or as a worktree of another.
fn project_with_active_rules(
    located: Option<Project>,
    home: &Home,
    is_uninstall: bool,
    console: &Console,
) -> Result<Option<Project>, Diagnostic> {
    let dir = match &located {
        Some(project) => project.root.clone(),
        None => std::env::current_dir().unwrap_or_default(),
    };
    if project::path_in(&dir).exists() {
        return Ok(located);
    }
    let Some(found) = Project::with_active_rules_at(home, &dir)? else { return Ok(located) };
    if is_other_checkout(&found.root, &dir) {
        let message =
            format!("this worktree has the rules of the checkout at {}", found.root.display());
        if is_uninstall {
            return Err(Diagnostic::error(Code::NotInstalled, message).help("uninstall them there"));
        }
        console.aside(printable(&format!("With no project file, {message}.")));
    } else if located.is_some() && dir != found.root {
        return Ok(located);
    }
    Ok(Some(found))
}

/// Whether the project at `root` is in another checkout than `dir`.
fn is_other_checkout(root: &Path, dir: &Path) -> bool {
    !dir.starts_with(root)
        || Checkout::around(dir).is_some_and(|checkout| !root.starts_with(checkout.top))
}

fn registry(command: &Command, home: &Home) -> Registry {
    let dirs = home.plugin_dirs();
    // Precompiled codecs are written when a change is applied, so that looking changes nothing.
    // Tests run on every codec, and again after each edit.
    let keeps_codecs = matches!(command, Command::Test(_)) && home.root.is_dir();
    let mut library = Library::new(&dirs, keeps_codecs).with_progress(progress::compiling);
    if !command.inspects() || matches!(command, Command::Explain(_)) {
        library = library.with_fetcher(component_source::fetch);
    }
    Registry::with_library(&dirs, library)
}
