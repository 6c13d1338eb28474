//! The events by which a harness would show each kind of case. Its codec makes their payloads.

use style_engine::{AssistantText, Kind};
use style_package::{Input, TestCase};
use style_wasm::{Case, MakePayloadError};

use super::error::CaseError;
use super::line_edit::LineEdit;
use super::session::{HookCall, TestSession};

impl TestSession<'_> {
    /// Besides its own event, a case brings those of `wanted` that would come with it, such as the
    /// end of a call.
    pub fn play(&mut self, case: &TestCase, wanted: &[Kind]) -> Result<Vec<HookCall>, CaseError> {
        self.set_up(case)?;
        let mut earlier_prompts = 0;
        let with_ends = [wanted, &[Kind::ToolPost]].concat();
        for (position, earlier) in case.given.earlier.iter().enumerate() {
            let script = Script::new(self, earlier, &with_ends, earlier_prompts);
            Script { is_given: true, is_first: position == 0, ..script }.play(&earlier.input)?;
            earlier_prompts += usize::from(matches!(earlier.input, Input::Prompt(_)));
        }
        self.forget_skipped_checks();
        let mut script = Script::new(self, case, wanted, earlier_prompts);
        script.play(&case.input)?;
        Ok(script.calls)
    }
}

/// One test case while it is played.
struct Script<'s, 'a> {
    session: &'s mut TestSession<'a>,
    wanted: &'s [Kind],
    /// What the case says that its tool printed.
    output: Option<String>,
    exit: Option<u8>,
    /// Whether it only comes before the case that is tested.
    is_given: bool,
    is_first: bool,
    earlier_prompts: usize,
    /// The hook's calls so far.
    calls: Vec<HookCall>,
}

impl<'s, 'a> Script<'s, 'a> {
    fn new(
        session: &'s mut TestSession<'a>,
        case: &TestCase,
        wanted: &'s [Kind],
        earlier_prompts: usize,
    ) -> Self {
        Self {
            session,
            wanted,
            output: case.output.clone(),
            exit: case.exit,
            is_given: false,
            is_first: case.given.earlier.is_empty(),
            earlier_prompts,
            calls: Vec::new(),
        }
    }

    fn play(&mut self, input: &Input) -> Result<(), CaseError> {
        match input {
            Input::Shell(command) => self.call_tool(self.case("shell", command), None),
            Input::Read(path) => self.call_tool(self.file_case("read", path), None),
            Input::Write { path, text } => self.write(path, text),
            Input::Edit { path, text, old } => {
                self.edit(path, old.as_deref().unwrap_or_default(), text)
            }
            Input::Mcp { tool, input } => {
                self.call_tool(Case { text: Some(input.clone()), ..self.case("mcp", tool) }, None)
            }
            Input::Skill(name) => self.use_skill(name),
            Input::Prompt(text) => {
                if self.is_first {
                    self.send_if_wanted(Kind::SessionStart, &self.case("event", ""))?;
                }
                self.earlier_prompts += 1;
                self.send(Kind::PromptSubmitted, &self.case("prompt", text))
            }
            Input::Say(text) => self.speak("say", text),
            Input::Think(text) => self.speak("think", text),
            Input::Event(Kind::Stop) => self.stop(&self.case("stop", "")),
            Input::Event(kind) => self.send(*kind, &self.case("event", "")),
            Input::Payload { text, .. } => self.send_payload(text.clone(), None),
        }
    }

    fn case(&self, kind: &'static str, subject: &str) -> Case {
        Case { kind, subject: subject.into(), output: self.output.clone(), ..Case::default() }
    }

    fn file_case(&self, kind: &'static str, path: &str) -> Case {
        if path.starts_with("~/") {
            return self.case(kind, &self.session.resolve(path).to_string_lossy());
        }
        self.case(kind, path)
    }

    fn write(&mut self, path: &str, text: &str) -> Result<(), CaseError> {
        let old = self.session.read_file(path);
        let case = Case { text: Some(text.into()), old, ..self.file_case("write", path) };
        self.call_tool(case, Some(text))
    }

    fn edit(&mut self, path: &str, old: &str, new: &str) -> Result<(), CaseError> {
        let file = self.session.read_file(path).unwrap_or_else(|| old.into());
        self.session.write_file(path, &file)?;
        let LineEdit { old, new, result } = LineEdit::new(&file, old, new);
        let case = Case { text: Some(new), old: Some(old), ..self.file_case("edit", path) };
        self.call_tool(case, Some(&result))
    }

    /// `result` is what the call leaves in its file. A command is never run, so it leaves files only
    /// for a later case.
    fn call_tool(&mut self, case: Case, result: Option<&str>) -> Result<(), CaseError> {
        let first_call = self.calls.len();
        let wants_the_end = self.wanted.contains(&Kind::ToolPost);
        let before = Case { output: None, ..case.clone() };
        if self.has_event(Kind::ToolPre) || !wants_the_end {
            self.send(Kind::ToolPre, &before)?;
        }
        self.send_if_wanted(Kind::PermissionRequest, &before)?;
        if self.calls[first_call..].iter().any(|call| call.answer.verdict.decision.stops()) {
            return Ok(());
        }
        // A call ends only once, so that a check runs only once.
        if !wants_the_end {
            self.send_if_wanted(Kind::ToolError, &Case { failed: true, ..case.clone() })?;
        }
        if let Some(start) = self.calls.get(first_call) {
            self.session.carry_out(&start.answer.event, self.is_given)?;
        }
        if let Some(text) = result {
            self.session.write_file(&case.subject, text)?;
        }
        if case.kind == "shell" && wants_the_end && (self.is_given || self.exit.is_some()) {
            return self.end_command(case);
        }
        self.send_if_wanted(Kind::ToolPost, &case)
    }

    /// The codec knows by which event its harness shows such an exit status, and where.
    fn end_command(&mut self, case: Case) -> Result<(), CaseError> {
        let ended = Case {
            exit_code: self.exit.or(Some(0)),
            output: case.output.clone().or(Some(String::new())),
            transcript: Some(self.session.temp_dir()?.join("transcript.jsonl")),
            ..case
        };
        self.send_case(None, &ended)
    }

    /// Used by the model, or where there is no tool for that, named by the user.
    fn use_skill(&mut self, name: &str) -> Result<(), CaseError> {
        let case = self.case("skill", name);
        self.send_if_wanted(Kind::SkillExplicit, &case)?;
        if self.session.harness.manifest.names_skills_in_prompts {
            self.send_if_wanted(Kind::PromptSubmitted, &case)?;
        }
        let calls_by_user = self.calls.len();
        match self.call_tool(case, None) {
            Err(CaseError::Unplayable { .. }) if calls_by_user > 0 => {
                self.calls.truncate(calls_by_user);
                Ok(())
            }
            used => used,
        }
    }

    /// `kind` is `say` or `think`.
    fn speak(&mut self, kind: &'static str, text: &str) -> Result<(), CaseError> {
        let text = Some(text.to_owned());
        if self.wanted.contains(&Kind::ToolPre) && !self.wanted.contains(&Kind::Stop) {
            // Codecs make up the model's text only at a stop, so before a call it is put in here.
            let (text, thinking) = if kind == "say" { (text, None) } else { (None, text) };
            self.session.assistant_text = Some(AssistantText { text, thinking });
            let harmless = Case { kind: "shell", subject: "true".into(), ..Case::default() };
            return self.send(Kind::ToolPre, &harmless);
        }
        let transcript = Some(self.session.temp_dir()?.join("transcript.jsonl"));
        self.stop(&Case { kind, text, transcript, ..Case::default() })
    }

    fn stop(&mut self, case: &Case) -> Result<(), CaseError> {
        self.send(Kind::Stop, case)?;
        self.send_if_wanted(Kind::SubagentStop, case)
    }

    fn has_event(&self, kind: Kind) -> bool {
        self.session.harness.manifest.event_of(kind).is_some()
    }

    fn send_if_wanted(&mut self, kind: Kind, case: &Case) -> Result<(), CaseError> {
        if self.wanted.contains(&kind) && self.has_event(kind) {
            self.send(kind, case)?;
        }
        Ok(())
    }

    fn send(&mut self, kind: Kind, case: &Case) -> Result<(), CaseError> {
        let harness = self.session.harness;
        let Some(event) = harness.manifest.event_of(kind) else {
            return Err(self.unplayable(format!("it has no {kind} event")));
        };
        self.send_case(Some(&event.name), case)
    }

    fn send_case(&mut self, native: Option<&str>, case: &Case) -> Result<(), CaseError> {
        let harness = self.session.harness;
        if !harness.codec.has_cases() {
            return Err(self.unplayable("its codec makes no payloads".into()));
        }
        let cwd = self.session.project().to_string_lossy().into();
        let case = Case {
            native: native.map(String::from),
            cwd,
            earlier_prompts: self.earlier_prompts,
            ..case.clone()
        };
        match harness.codec.make_payload(case) {
            Ok(payload) => self.send_payload(payload, native),
            Err(MakePayloadError::NoSuchPayload(why)) => Err(self.unplayable(why)),
            Err(error) => Err(CaseError::Payload(error)),
        }
    }

    fn send_payload(&mut self, payload: String, native: Option<&str>) -> Result<(), CaseError> {
        let call = self.session.send(payload.into(), native);
        self.calls.push(call.map_err(CaseError::Unanswered)?);
        Ok(())
    }

    fn unplayable(&self, why: String) -> CaseError {
        CaseError::Unplayable { harness: self.session.harness.manifest.title.clone(), why }
    }
}
