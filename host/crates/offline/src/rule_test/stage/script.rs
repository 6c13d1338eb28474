//! The events by which a harness would show each kind of case.

use style_engine::{AssistantText, Decision, Disk, Kind};
use style_package::{Input, TestCase};
use style_wasm::{Case, MakePayloadError};

use super::{CaseError, HookCall, TestSession};
use crate::rule_test::files::LineEdit;

type Played = Result<Vec<HookCall>, CaseError>;

impl TestSession<'_> {
    /// Besides its own event, a case brings those of `wanted` that would come with it, such as the
    /// end of a call.
    pub fn play(&mut self, case: &TestCase, wanted: &[Kind]) -> Played {
        self.set(case)?;
        let call = |kind, subject: &str| Case {
            kind,
            subject: subject.into(),
            output: case.output.clone(),
            ..Case::default()
        };
        let on_file = |kind, path: &str| match path.starts_with("~/") {
            true => call(kind, &self.resolve(path).to_string_lossy()),
            false => call(kind, path),
        };
        match &case.input {
            Input::Shell(command) => self.call(call("shell", command), None, wanted),
            Input::Read(path) => self.call(on_file("read", path), None, wanted),
            Input::Write { path, text } => {
                let old = self.files.read(&self.resolve(path));
                let write = Case { text: Some(text.clone()), old, ..on_file("write", path) };
                self.call(write, Some(text), wanted)
            }
            Input::Edit { path, text, old } => {
                let (case, old) = (on_file("edit", path), old.as_deref().unwrap_or_default());
                let file = self.files.read(&self.resolve(path)).unwrap_or_else(|| old.into());
                self.put(path, &file)?;
                let LineEdit { old, new, result } = LineEdit::new(&file, old, text);
                self.call(Case { text: Some(new), old: Some(old), ..case }, Some(&result), wanted)
            }
            Input::Mcp { tool, input } => {
                self.call(Case { text: Some(input.clone()), ..call("mcp", tool) }, None, wanted)
            }
            Input::Skill(name) => self.skill(call("skill", name), wanted),
            Input::Prompt(text) => {
                let mut played = self.if_wanted(Kind::SessionStart, &call("event", ""), wanted)?;
                played.push(self.show(Kind::PromptSubmitted, &call("prompt", text))?);
                Ok(played)
            }
            Input::Say(text) => self.speak("say", text, wanted),
            Input::Think(text) => self.speak("think", text, wanted),
            Input::Event(Kind::Stop) => self.stop(call("stop", ""), wanted),
            Input::Event(kind) => Ok(vec![self.show(*kind, &call("event", ""))?]),
            Input::Payload { text, .. } => Ok(vec![self.send(text.clone().into(), None)?]),
        }
    }

    fn set(&mut self, case: &TestCase) -> Result<(), CaseError> {
        if self.manner.has_real_project {
            self.make_project()?;
        } else if let Input::Payload { text, .. } = &case.input
            && let Ok(decoded) = self.known.codec.decode(text.as_bytes(), None, None)
            && let Some(cwd) = decoded.event.cwd
        {
            self.move_to(self.resolve(&cwd));
        }
        self.given = case.given.clone();
        Ok(case.given.files.iter().try_for_each(|(path, text)| self.put(path, text))?)
    }

    /// `result` is what the call leaves in its file. A command is never run, so it leaves nothing.
    fn call(&mut self, case: Case, result: Option<&str>, wanted: &[Kind]) -> Played {
        let before = Case { output: None, ..case.clone() };
        let mut played = Vec::new();
        if self.known.manifest.event_of(Kind::ToolPre).is_some()
            || !wanted.contains(&Kind::ToolPost)
        {
            played.push(self.show(Kind::ToolPre, &before)?);
        }
        played.extend(self.if_wanted(Kind::PermissionRequest, &before, wanted)?);
        if played.iter().any(|exchange| exchange.answer.verdict.decision != Decision::Pass) {
            return Ok(played);
        }
        // A call ends only once, so that a check runs only once.
        if !wanted.contains(&Kind::ToolPost) {
            let failed = Case { failed: true, ..case.clone() };
            played.extend(self.if_wanted(Kind::ToolError, &failed, wanted)?);
        }
        if let Some(text) = result {
            self.put(&case.subject, text)?;
        }
        played.extend(self.if_wanted(Kind::ToolPost, &case, wanted)?);
        Ok(played)
    }

    /// Used by the model, or where there is no tool for that, named by the user.
    fn skill(&mut self, case: Case, wanted: &[Kind]) -> Played {
        let mut named = self.if_wanted(Kind::SkillExplicit, &case, wanted)?;
        if self.known.manifest.names_skills_in_prompts {
            named.extend(self.if_wanted(Kind::PromptSubmitted, &case, wanted)?);
        }
        match self.call(case, None, wanted) {
            Err(CaseError::Unplayable(_)) if !named.is_empty() => Ok(named),
            used => Ok(named.into_iter().chain(used?).collect()),
        }
    }

    fn speak(&mut self, kind: &'static str, text: &str, wanted: &[Kind]) -> Played {
        let text = Some(text.to_owned());
        if wanted.contains(&Kind::ToolPre) && !wanted.contains(&Kind::Stop) {
            // Codecs make up words only at a stop, so before a call they are put in by hand.
            let (said, thought) = if kind == "say" { (text, None) } else { (None, text) };
            self.words = Some(AssistantText { text: said, thinking: thought });
            let harmless = Case { kind: "shell", subject: "true".into(), ..Case::default() };
            return Ok(vec![self.show(Kind::ToolPre, &harmless)?]);
        }
        let transcript = Some(self.scratch()?.join("transcript.jsonl"));
        self.stop(Case { kind, text, transcript, ..Case::default() }, wanted)
    }

    fn stop(&mut self, case: Case, wanted: &[Kind]) -> Played {
        let mut played = vec![self.show(Kind::Stop, &case)?];
        played.extend(self.if_wanted(Kind::SubagentStop, &case, wanted)?);
        Ok(played)
    }

    fn if_wanted(&mut self, kind: Kind, case: &Case, wanted: &[Kind]) -> Played {
        let is_wanted = wanted.contains(&kind) && self.known.manifest.event_of(kind).is_some();
        is_wanted.then(|| self.show(kind, case)).into_iter().collect()
    }

    fn show(&mut self, kind: Kind, case: &Case) -> Result<HookCall, CaseError> {
        let (manifest, codec) = (&self.known.manifest, &self.known.codec);
        let unplayable = |why: &str| CaseError::Unplayable(format!("{}: {why}", manifest.title));
        let event = manifest
            .event_of(kind)
            .ok_or_else(|| unplayable(&format!("it has no {kind} event")))?;
        if !codec.has_cases() {
            return Err(unplayable("its codec makes no payloads"));
        }
        let (native, cwd) = (Some(event.name.clone()), self.project.to_string_lossy().into());
        let payload = codec.make_payload(Case { native, cwd, ..case.clone() }).map_err(
            |error| match error {
                MakePayloadError::NoSuchPayload(why) => unplayable(&why),
                error => CaseError::Failed(style_text::error_chain(&error)),
            },
        )?;
        Ok(self.send(payload.into(), Some(&event.name))?)
    }
}
