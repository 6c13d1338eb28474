//! Whether each harness will run our hooks, and what `--trust` does to make it.

use anyhow::Result;

use super::edit::refusal;
use super::json_text::JsonText;
use super::{Change, Workspace};
use crate::diagnostic::Diagnostic;
use crate::harness::Setting;
use crate::plugin::Question;

impl Change {
    /// Adds what the codecs need for trust to the change, so that it is shown and asked about.
    pub fn request_trust(&mut self, workspace: &Workspace) -> Result<()> {
        if self.edits.files.is_empty() && self.health(workspace, false)?.is_empty() {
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
    pub fn health(&self, workspace: &Workspace, grant_trust: bool) -> Result<Vec<Diagnostic>> {
        let mut problems = Vec::new();
        for (id, wiring) in &self.harnesses {
            let known = workspace.registry.get(id)?;
            let findings = known.codec.inquire(&Question {
                topic: if grant_trust { "trust" } else { "health" },
                site: &workspace.site(known),
                commands: &wiring.commands,
                transcript_path: None,
                program: Some(&known.manifest.program),
            })?;
            problems.extend(findings.into_iter().map(|finding| Diagnostic {
                help: finding.fix,
                ..Diagnostic::warning(&finding.code, finding.message)
            }));
        }
        Ok(problems)
    }
}

/// A value that is there already stays: it may be the user's refusal.
fn with_setting(before: Option<&str>, setting: &Setting) -> Result<Option<String>> {
    let text = before.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
    let body = text.trim_start_matches('\u{feff}');
    let edited = || -> Result<String> {
        let mut json = JsonText::parse(body.into(), true, true)?;
        json.add_if_absent(&setting.keys, &setting.json)?;
        Ok(format!("{}{}", &text[..text.len() - body.len()], json.text))
    };
    Ok(Some(edited().map_err(|error| refusal(&setting.path, &format!("{error:#}")))?))
}
