//! `style loop init` and `style loop start`.

use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;
use style_install::{Project, Workspace};
use style_loop::{CONFIG_FILE, LoopConfig, NewTask, TaskCheckout};
use style_sys::{disk, git};
use style_text::diagnostic::{Code, Diagnostic, Severity};

use super::status;
use crate::cli::args::Consent;
use crate::cli::console::{Console, Ending};
use crate::cli::install;
use crate::cli::table::{BOLD, CAUTION, PLAIN, paint};

#[derive(Args)]
pub(crate) struct Init {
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
pub(crate) struct Start {
    /// What the task is to achieve
    #[arg(value_parser = words)]
    goal: String,
    /// Something that the agent must keep to; repeat it for more
    #[arg(long, value_name = "TEXT", value_parser = words, allow_hyphen_values = true)]
    constraint: Vec<String>,
}

fn words(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("it is empty")
}

pub(super) fn init(
    args: &Init,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let root = match workspace.root() {
        Some(root) => root.to_owned(),
        None => {
            let here = std::env::current_dir()?;
            let root = git::Checkout::around(&here).map_or(here, |checkout| checkout.top);
            workspace.project = Project::locate(Some(&root))?;
            root
        }
    };
    console.set_scope(&workspace.home, workspace.project.as_ref());
    TaskCheckout::new(&workspace.home, &workspace.scope(), &root).repository()?;
    let path = root.join(CONFIG_FILE);
    let is_new = path.symlink_metadata().is_err();
    if is_new {
        console.preview(paint(BOLD, format!("Write {}", path.display())));
    }
    let Init { harness, trust, consent } = args;
    let wired =
        install::builtin(style_loop::PACKAGE, harness, consent.yes, *trust, workspace, console)?;
    if workspace.lock()?.package(style_loop::PACKAGE).is_none() {
        return Ok(wired);
    }
    if is_new {
        let written = disk::replace(&path, style_loop::first_config(&root).as_bytes(), 0o666);
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    let Some(config) = read_config(&root, console) else { return Ok(Ending::Failed) };
    console.result["config"] = path.to_string_lossy().into();
    console.result["targets"] = targets_json(&config);
    show_targets(&format!("Steps are verified by the targets in {CONFIG_FILE}:"), &config, console);
    console.say("Begin a task with: style loop start \"GOAL\"");
    Ok(wired)
}

pub(super) fn start(
    args: &Start,
    checkout: &TaskCheckout,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let Some(config) = read_config(&checkout.root, console) else { return Ok(Ending::Failed) };
    if workspace.active_rules()?.harnesses().is_empty() {
        return Err(style_loop::not_set_up(
            "no hook is wired here, so nothing would hold the gate",
        )
        .into());
    }
    let manifests = workspace.registry.all().map(|known| &known.manifest);
    let brief = NewTask {
        goal: args.goal.clone(),
        constraints: args.constraint.clone(),
        // A harness's id is often the name of its package, by which `npx` starts it.
        agents: manifests.flat_map(|it| [it.program.clone(), it.id.clone()]).collect(),
    };
    let task_loop = checkout.start(brief, &config)?;
    console.result = status::to_json(&task_loop);
    console.result["targets"] = targets_json(&config);
    console.say(format!("Started: {}", paint(BOLD, &args.goal)));
    let warning = "Verification runs the project's code as you, outside the agent's sandbox:";
    show_targets(warning, &config, console);
    console
        .say("Now ask your agent to plan the task. It can only read until you say APPROVE_PLAN.");
    warn_of_dead_hooks(workspace, console);
    Ok(Ending::Done)
}

/// A gate that only looks shut is worse than none.
pub(super) fn warn_of_dead_hooks(workspace: &Workspace, console: &mut Console) {
    let findings = style_health::examine(workspace).into_iter().flat_map(|check| check.findings);
    console.report(
        findings.filter(Diagnostic::is_error).map(|it| it.with_severity(Severity::Warning)),
    );
}

pub(super) fn read_config(root: &Path, console: &mut Console) -> Option<LoopConfig> {
    let (config, diagnostics) = LoopConfig::read(root);
    console.report(diagnostics);
    config
}

fn targets_json(config: &LoopConfig) -> serde_json::Value {
    config.targets.iter().map(|it| (it.name.clone(), json!(it.command))).collect()
}

fn show_targets(heading: &str, config: &LoopConfig, console: &mut Console) {
    console.preview(paint(CAUTION, heading));
    for target in &config.targets {
        console.preview(paint(PLAIN, format!("  {}: {}", target.name, target.command)));
    }
    if config.targets.is_empty() {
        console.preview("  (none)");
        let none = Diagnostic::warning(Code::NoTargets, "no step can be verified");
        console
            .report([none.help(format!("name your test command under `verify` in {CONFIG_FILE}"))]);
    }
}
