//! L1: in a temporary home, the codec's harness is wired, refused a call, synced and unwired.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use style_engine::{Decision, Kind, Verdict};
use style_install::{Change, Choices, DesiredState, Project, WiredCommand, Workspace};
use style_store::{Home, HookScope};
use style_sys::disk::{self, real_path};
use style_sys::process::{self, Job};
use style_text::diagnostic::Diagnostic;
use style_wasm::{LoadedCodec, Registry};
use tempfile::TempDir;

use super::events::sample_payload;
use crate::conformance::report::{CheckResult, KitReport, Level, fail};

const REASON: &str = "Refused by the kit.";
const PACKAGE: &str = "spec: style/v0.3\nname: kit\nversion: 1.0.0\ndescription: Refuses a command.\n\
    rules: [{id: refuse, target: tool, tool: shell, action: block, text: Refused by the kit.}]\n";
const TIMEOUT: Duration = Duration::from_secs(120);

pub(super) fn check(
    harness: &LoadedCodec,
    registry: &Registry,
    report: &mut KitReport,
) -> Result<(), Diagnostic> {
    for (scope, in_project) in [("user scope", false), ("a project", true)] {
        let scratch = TempDir::new()?;
        let top = real_path(scratch.path());
        let mut trial = Trial::new(&top, in_project, harness, registry)?;
        let layouts = trial.workspace.layouts_of(&harness.manifest)?;
        let name = format!("installs in {scope}");
        if layouts.iter().flat_map(|layout| layout.files()).any(|file| !file.starts_with(&top)) {
            report.skip(Level::Callable, &name, "it has files outside the home and the project");
            continue;
        }
        if in_project && layouts[0].hook_files == layouts[1].hook_files {
            report.skip(Level::Callable, &name, "it has no hook file for a project");
            continue;
        }
        let Some(commands) = report.record(Level::Callable, &name, trial.install()) else {
            continue;
        };
        let name = format!("a refusal passes through the wired line in {scope}");
        match trial.refusal(&commands) {
            Some(result) => _ = report.record(Level::Callable, &name, result),
            None => {
                report.skip(Level::Callable, &name, "it makes no shell call that it can refuse")
            }
        }
        report.record(Level::Callable, &format!("syncs in {scope}"), trial.sync());
        report.record(Level::Callable, &format!("uninstalls in {scope}"), trial.uninstall());
    }
    Ok(())
}

struct Trial<'a> {
    top: &'a Path,
    workspace: Workspace,
    harness: &'a LoadedCodec,
}

impl<'a> Trial<'a> {
    fn new(
        top: &'a Path,
        in_project: bool,
        harness: &'a LoadedCodec,
        registry: &Registry,
    ) -> Result<Self, Diagnostic> {
        let mut home = Home::stand_in(top.join("style"), top.join("home"));
        home.build = crate::BUILD;
        fs::create_dir(&home.user_home)?;
        fs::create_dir(top.join("project"))?;
        disk::store(&top.join("rules/STYLE.yaml"), PACKAGE.as_bytes())?;
        let project = if in_project { Project::locate(Some(&top.join("project")))? } else { None };
        let library = registry.library.in_dirs(&home.plugin_dirs());
        let mut registry = Registry::with_library(&home.plugin_dirs(), library);
        registry.add(harness)?;
        registry.refresh();
        Ok(Self { top, workspace: Workspace { home, project, registry }, harness })
    }

    fn apply(
        &mut self,
        request: impl FnOnce(&mut DesiredState, &Workspace) -> Result<(), Diagnostic>,
    ) -> CheckResult<Change> {
        let mut desired = DesiredState::current(&self.workspace)?;
        request(&mut desired, &self.workspace)?;
        let change = Change::new(&self.workspace, desired)?;
        if let Some(error) = change.diagnostics.iter().find(|problem| problem.is_error()) {
            return fail(error.to_string());
        }
        change.apply(&self.workspace)?;
        self.workspace.refresh()?;
        Ok(change)
    }

    /// The commands that are wired, without anything that the codec has put around them. That is
    /// the codec's own text, and is never run here.
    fn install(&mut self) -> CheckResult<Vec<String>> {
        let id = &self.harness.manifest.id;
        let choices = Choices { harnesses: BTreeSet::from([id.clone()]), ..Choices::default() };
        let sources = [self.top.join("rules").to_string_lossy().into_owned()];
        let mut change =
            self.apply(|desired, workspace| desired.add(workspace, &sources, &choices).map(drop))?;
        match change.harnesses.remove(id) {
            Some(prepared) if !prepared.commands.is_empty() => Ok(prepared.commands),
            _ => fail("no hook was wired"),
        }
    }

    fn refusal(&self, commands: &[String]) -> Option<CheckResult> {
        let LoadedCodec { codec, manifest, .. } = self.harness;
        let event = manifest.event_of(Kind::ToolPre).filter(|event| event.capabilities.deny)?;
        let payload = sample_payload(codec, event).ok()?;
        let wired = commands.iter().filter_map(|command| WiredCommand::parse(command));
        let wired = wired.filter(|wired| wired.event == event.name);
        let own = wired.min_by_key(|wired| wired.scope == HookScope::Projects)?;
        Some(self.run(&own, &payload))
    }

    fn run(&self, wired: &WiredCommand, payload: &str) -> CheckResult {
        let mut shell = process::shell(&wired.command);
        shell.current_dir(self.top.join("project")).env_clear();
        shell.env("HOME", &self.workspace.home.user_home);
        let job =
            Job { stdin: payload.as_bytes(), timeout: TIMEOUT, merge_output: true, until: None };
        let finished = process::run(shell, &job)?;
        let said = String::from_utf8_lossy(&finished.stdout);
        let verdict =
            Verdict { decision: Decision::Deny, reason: Some(REASON.into()), ..Verdict::PASS };
        let (wanted, _) = self.harness.codec.encode(&wired.event, "", &verdict, None)?;
        let exit_code = finished.status.and_then(|status| status.code()).unwrap_or(-1);
        if !said.contains(REASON) || exit_code != i32::from(wanted.exit_code) {
            return fail(format!(
                "the codec refuses with exit code {}, and the line ended with {exit_code}, saying: {said}",
                wanted.exit_code
            ));
        }
        Ok(())
    }

    fn sync(&mut self) -> CheckResult {
        let change =
            self.apply(|desired, workspace| desired.sync(workspace, &[], &Choices::default()))?;
        match change.edits().first() {
            Some(edit) => fail(format!("{} is changed again", self.shown(&edit.path))),
            None => Ok(()),
        }
    }

    fn uninstall(&mut self) -> CheckResult {
        self.apply(|desired, workspace| desired.remove(workspace, &[]))?;
        for dir in ["home", "project"] {
            if let Some(left) = fs::read_dir(self.top.join(dir))?.flatten().next() {
                return fail(format!("{} is left behind", self.shown(&left.path())));
            }
        }
        Ok(())
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(self.top).unwrap_or(path).display().to_string()
    }
}
