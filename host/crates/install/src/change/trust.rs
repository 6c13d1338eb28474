//! Whether each harness will run our hooks, and what `--trust` does to make it.

use style_engine::harness::{Finding, TrustSetting};
use style_store::HookScope;
use style_text::diagnostic::{AnyCode, Diagnostic};
use style_text::error_chain;
use style_wasm::{CodecError, LoadedCodec, Question};

use super::Change;
use crate::error::{InstallError, edit_refused};
use crate::files::json_text::{JsonEditError, JsonText, Leniency};
use crate::files::split_bom;
use crate::wired_command::WiredCommand;
use crate::workspace::Workspace;

/// The code of a codec's finding that the harness has not trusted some of the commands.
const UNTRUSTED: &str = "hooks-untrusted";

impl Change {
    /// Adds what the codecs need for trust to the change, so that it is shown and asked about.
    pub fn request_trust(&mut self, workspace: &Workspace) -> Result<(), InstallError> {
        if self.edits.files.is_empty() && self.check_hooks(workspace, false)?.is_empty() {
            return Ok(());
        }
        for id in self.harnesses.keys() {
            let harness = workspace.registry.get(id)?;
            let steps = harness.codec.trust_steps(&workspace.site(harness))?;
            self.questions.extend(steps.runs.iter().map(|run| format!("For --trust, run {run}.")));
            for setting in &steps.settings {
                self.edits.amend(&setting.path, |text| {
                    let amended = with_setting(text, setting);
                    Ok(amended
                        .map_err(|error| edit_refused(&setting.path, &error_chain(&error)))?)
                })?;
                self.edits.require_showing(&setting.path);
                self.edits.keep_private(&setting.path);
            }
        }
        Ok(())
    }

    /// Asks each harness whether it will really run our hooks, first recording trust if asked to.
    pub fn check_hooks(
        &self,
        workspace: &Workspace,
        grant_trust: bool,
    ) -> Result<Vec<Diagnostic>, InstallError> {
        let mut problems = Vec::new();
        for (id, prepared) in &self.harnesses {
            let harness = workspace.registry.get(id)?;
            for finding in trust_problems(workspace, harness, &prepared.commands, grant_trust)? {
                let warning = Diagnostic::warning(AnyCode::Codec(finding.code), finding.message);
                problems.push(Diagnostic { help: finding.fix, ..warning });
            }
        }
        Ok(problems)
    }
}

/// What keeps the harness from running these commands. The project's own hooks and the entry for
/// all projects can each do without the other.
pub fn trust_problems(
    workspace: &Workspace,
    harness: &LoadedCodec,
    commands: &[String],
    grant_trust: bool,
) -> Result<Vec<Finding>, CodecError> {
    let topic = if grant_trust { "trust" } else { "health" };
    let mut findings = inquire(workspace, harness, topic, commands)?;
    let Some(untrusted) = findings.iter().position(|finding| finding.code == UNTRUSTED) else {
        return Ok(findings);
    };
    let wired = commands.iter().filter_map(|command| WiredCommand::parse(command));
    let (for_all_projects, for_this_project): (Vec<_>, Vec<_>) =
        wired.partition(|wired| wired.scope == HookScope::Projects);
    if for_all_projects.is_empty() || for_this_project.is_empty() {
        return Ok(findings);
    }
    let title = &harness.manifest.title;
    let message = if are_trusted(workspace, harness, &for_this_project)? {
        format!(
            "{title} has not trusted style's entries in your own hook file, so it may run unguarded in a subfolder or a worktree"
        )
    } else if !are_trusted(workspace, harness, &for_all_projects)? {
        return Ok(findings);
    } else if for_this_project.iter().all(WiredCommand::runs_rules) {
        findings.remove(untrusted);
        return Ok(findings);
    } else {
        format!("{title} applies the rules, but does not run all of the project's other hooks here")
    };
    findings[untrusted].code = "hooks-partial".into();
    findings[untrusted].message = message;
    Ok(findings)
}

fn are_trusted(
    workspace: &Workspace,
    harness: &LoadedCodec,
    wired: &[WiredCommand],
) -> Result<bool, CodecError> {
    let commands: Vec<String> = wired.iter().map(|wired| wired.command.clone()).collect();
    Ok(inquire(workspace, harness, "health", &commands)?.is_empty())
}

fn inquire(
    workspace: &Workspace,
    harness: &LoadedCodec,
    topic: &str,
    commands: &[String],
) -> Result<Vec<Finding>, CodecError> {
    let (site, program) = (&workspace.site(harness), Some(harness.manifest.program.as_str()));
    harness.codec.inquire(&Question { topic, site, commands, transcript_path: None, program })
}

/// A value that is there already stays: it may be the user's refusal.
fn with_setting(before: Option<&str>, setting: &TrustSetting) -> Result<String, JsonEditError> {
    let (bom, body) = split_bom(before.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n"));
    let mut json = JsonText::parse(body, Leniency::FULL)?;
    if !setting.is_item {
        json.add_if_absent(&setting.keys, &setting.json)?;
    } else if !json.items(&setting.keys)?.contains(&setting.json) {
        json.append(&setting.keys, &setting.json)?;
    }
    Ok(format!("{bom}{}", json.text))
}
