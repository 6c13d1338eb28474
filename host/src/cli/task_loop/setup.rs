//! `style loop init` and `style loop start`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use style_install::{Project, Workspace};
use style_loop::{CONFIG_FILE, LoopConfig, NewTask, TaskCheckout};
use style_sys::{disk, git};
use style_text::diagnostic::{Code, Diagnostic, Severity};

use super::status;
use crate::cli::args::Consent;
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::install::link_builtin;
use crate::cli::table::{BOLD, CAUTION, PLAIN, paint};
use crate::errors::cannot;

#[derive(Args)]
pub(crate) struct InitArgs {
    /// The harnesses to wire, or auto for those found on this machine; repeat it or use commas
    #[arg(long, value_delimiter = ',', default_value = "auto")]
    harness: Vec<String>,
    /// Record in a harness that asks for it that you trust these hooks, and this project
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Args)]
pub(crate) struct StartArgs {
    /// What the task is to achieve
    #[arg(value_parser = parse_non_blank)]
    goal: String,
    /// Something that the agent must keep to; repeat it for more
    #[arg(long, value_name = "TEXT", value_parser = parse_non_blank, allow_hyphen_values = true)]
    constraint: Vec<String>,
}

fn parse_non_blank(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("it is empty"),
        trimmed => Ok(trimmed.into()),
    }
}

pub(super) fn init(
    InitArgs { harness, trust, consent }: &InitArgs,
    workspace: &mut Workspace,
    console: &mut Console,
) -> CommandResult {
    let root = enter_project(workspace)?;
    console.set_scope(&workspace.home, workspace.project.as_ref());
    // Snapshots need a repository, so nothing is wired without one.
    TaskCheckout::new(&workspace.home, &workspace.scope(), &root).repository()?;
    let path = root.join(CONFIG_FILE);
    let is_new = path.symlink_metadata().is_err();
    tracing::debug!(config = ?path, is_new, "setting up the task loop");
    if is_new {
        console.preview(paint(BOLD, format!("Write {}", path.display())));
    }
    let ending =
        link_builtin(style_loop::PACKAGE, harness, consent.yes, *trust, workspace, console)?;
    if workspace.lock()?.package(style_loop::PACKAGE).is_none() {
        return Ok(ending);
    }
    if is_new {
        disk::replace(&path, style_loop::first_config(&root).as_bytes(), 0o666)
            .map_err(|error| cannot("write", &path, &error))?;
    }
    let Some(config) = read_config(&root, console) else { return Ok(Ending::Failed) };
    console.result["config"] = path.to_string_lossy().into();
    console.result["targets"] = targets_to_json(&config);
    show_targets(&format!("Steps are verified by the targets in {CONFIG_FILE}:"), &config, console);
    console.say("Begin a task with: style loop start \"GOAL\"");
    Ok(ending)
}

/// The project's root. Outside any project, the checkout around the current directory becomes one.
fn enter_project(workspace: &mut Workspace) -> Result<PathBuf, Diagnostic> {
    if let Some(root) = workspace.root() {
        return Ok(root.to_owned());
    }
    let here = std::env::current_dir()?;
    let root = match git::Checkout::around(&here) {
        Some(checkout) => checkout.top,
        None => here,
    };
    workspace.project = Project::locate(Some(&root))?;
    Ok(root)
}

pub(super) fn start(
    args: &StartArgs,
    checkout: &TaskCheckout,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let Some(config) = read_config(&checkout.root, console) else { return Ok(Ending::Failed) };
    if workspace.active_rules()?.harnesses().is_empty() {
        return Err(style_loop::not_set_up(
            "no hook is wired here, so nothing would hold the gate",
        ));
    }
    let manifests = workspace.registry.manifests();
    // A harness's id is often the name of its package, by which `npx` starts it.
    let agents = manifests.flat_map(|manifest| [manifest.program.clone(), manifest.id.clone()]);
    let task = NewTask {
        goal: args.goal.clone(),
        constraints: args.constraint.clone(),
        agents: agents.collect(),
    };
    let task_loop = checkout.start(task, &config)?;
    tracing::debug!(targets = config.targets.len(), "started a task");
    console.result = status::to_json(&task_loop);
    console.result["targets"] = targets_to_json(&config);
    console.say(format!("Started: {}", paint(BOLD, &args.goal)));
    let warning = "Verification runs the project's code as you, outside the agent's sandbox:";
    show_targets(warning, &config, console);
    console
        .say("Now ask your agent to plan the task. It can only read until you say APPROVE_PLAN.");
    warn_of_broken_hooks(workspace, console);
    Ok(Ending::Done)
}

/// Without working hooks the task would look gated, and would not be.
pub(super) fn warn_of_broken_hooks(workspace: &Workspace, console: &mut Console) {
    let findings = style_health::examine(workspace).into_iter().flat_map(|check| check.findings);
    for error in findings.filter(Diagnostic::is_error) {
        console.report_one(error.with_severity(Severity::Warning));
    }
}

/// `None` if the file has errors, which have been reported.
pub(super) fn read_config(root: &Path, console: &mut Console) -> Option<LoopConfig> {
    let (config, diagnostics) = LoopConfig::read(root);
    console.report(diagnostics);
    config
}

fn targets_to_json(config: &LoopConfig) -> Value {
    config.targets.iter().map(|target| (target.name.clone(), json!(target.command))).collect()
}

fn show_targets(heading: &str, config: &LoopConfig, console: &mut Console) {
    console.preview(paint(CAUTION, heading));
    for target in &config.targets {
        console.preview(paint(PLAIN, format!("  {}: {}", target.name, target.command)));
    }
    if config.targets.is_empty() {
        console.preview("  (none)");
        let warning = Diagnostic::warning(Code::NoTargets, "no step can be verified")
            .help(format!("name your test command under `verify` in {CONFIG_FILE}"));
        console.report_one(warning);
    }
}
