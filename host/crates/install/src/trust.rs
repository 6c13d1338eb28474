//! Whether each harness will run our hooks, and what `--trust` does to make it.

use anyhow::Result;
use style_engine::harness::{Finding, TrustSetting};
use style_store::HookScope;
use style_text::diagnostic::Diagnostic;
use style_wasm::{LoadedCodec, Question};

use super::edit::refusal;
use super::json_text::JsonText;
use super::{Change, WiredCommand, Workspace};

const UNTRUSTED: &str = "hooks-untrusted";

impl Change {
    /// Adds what the codecs need for trust to the change, so that it is shown and asked about.
    pub fn request_trust(&mut self, workspace: &Workspace) -> Result<()> {
        if self.edits.files.is_empty() && self.check_hooks(workspace, false)?.is_empty() {
            return Ok(());
        }
        for id in self.harnesses.keys() {
            let known = workspace.registry.get(id)?;
            let steps = known.codec.trust_steps(&workspace.site(known))?;
            self.questions.extend(steps.runs.iter().map(|run| format!("For --trust, run {run}.")));
            for setting in &steps.settings {
                self.edits
                    .change(&setting.path, true, |before, _| with_setting(before, setting))?;
                self.edits.keep_private(&setting.path);
            }
        }
        Ok(())
    }

    /// Asks each harness whether it will really run our hooks, first recording trust if asked to.
    pub fn check_hooks(&self, workspace: &Workspace, grant_trust: bool) -> Result<Vec<Diagnostic>> {
        let mut problems = Vec::new();
        for (id, wiring) in &self.harnesses {
            let known = workspace.registry.get(id)?;
            let findings = obstacles(workspace, known, &wiring.commands, grant_trust)?;
            problems.extend(findings.into_iter().map(|finding| Diagnostic {
                help: finding.fix,
                ..Diagnostic::warning(
                    style_text::diagnostic::AnyCode::Codec(finding.code),
                    finding.message,
                )
            }));
        }
        Ok(problems)
    }
}

/// What keeps the harness from running these commands. The project's own hooks and the entry for
/// all projects can each do without the other.
pub fn obstacles(
    workspace: &Workspace,
    known: &LoadedCodec,
    commands: &[String],
    grant_trust: bool,
) -> Result<Vec<Finding>> {
    let site = workspace.site(known);
    let ask = |topic, commands: &[String]| {
        let program = Some(known.manifest.program.as_str());
        known.codec.inquire(&Question {
            topic,
            site: &site,
            commands,
            transcript_path: None,
            program,
        })
    };
    let mut findings = ask(if grant_trust { "trust" } else { "health" }, commands)?;
    let (for_all, own): (Vec<WiredCommand>, Vec<WiredCommand>) = (commands.iter())
        .filter_map(|command| WiredCommand::parse(command))
        .partition(|wired| wired.scope == HookScope::Projects);
    let Some(at) = findings.iter().position(|finding| finding.code == UNTRUSTED) else {
        return Ok(findings);
    };
    let is_trusted = |part: &[WiredCommand]| -> Result<bool> {
        let commands: Vec<String> = part.iter().map(|wired| wired.command.clone()).collect();
        Ok(ask("health", &commands)?.is_empty())
    };
    let title = &known.manifest.title;
    let message = if for_all.is_empty() || own.is_empty() {
        return Ok(findings);
    } else if is_trusted(&own)? {
        format!(
            "{title} has not trusted style's entries in your own hook file, so it may run unguarded in a subfolder or a worktree"
        )
    } else if !is_trusted(&for_all)? {
        return Ok(findings);
    } else if own.iter().all(WiredCommand::runs_rules) {
        findings.remove(at);
        return Ok(findings);
    } else {
        format!("{title} applies the rules, but does not run all of the project's other hooks here")
    };
    findings[at] = Finding { code: "hooks-partial".into(), message, fix: findings[at].fix.take() };
    Ok(findings)
}

/// A value that is there already stays: it may be the user's refusal.
fn with_setting(before: Option<&str>, setting: &TrustSetting) -> Result<Option<String>> {
    let text = before.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
    let body = text.trim_start_matches('\u{feff}');
    let edited = || -> Result<String> {
        let mut json = JsonText::parse(body.into(), true, true)?;
        json.add_if_absent(&setting.keys, &setting.json)?;
        Ok(format!("{}{}", &text[..text.len() - body.len()], json.text))
    };
    Ok(Some(edited().map_err(|error| refusal(&setting.path, &format!("{error:#}")))?))
}
