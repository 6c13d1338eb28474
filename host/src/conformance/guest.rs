//! The levels of a predicate or a hook. It may read a temporary project, and keep state.

use std::collections::BTreeMap;
use std::path::Path;

use style_engine::plugin::Role;
use style_engine::{Event, EventContext, Kind, Predicate, PredicateRun};
use style_offline::rule_test;
use style_offline::rule_test::{HookCall, SessionOptions, TestSession};
use style_package::plan::Plan;
use style_package::{Given, Input, TestCase};
use style_store::ScopeData;
use style_text::diagnostic::{Diagnostic, SourceFile, Span};
use style_text::list;
use style_wasm::{ComponentFile, Guest, GuestError, LoadedCodec, Permissions, Registry};

use super::hostile;
use super::player::Player;
use super::report::{CheckResult, KitReport, Level, fail};
use super::scenario::{KitOptions, Scenario};
use crate::errors::failed;

pub(super) fn check(
    file: &ComponentFile,
    registry: &Registry,
    options: &KitOptions,
    report: &mut KitReport,
) -> Result<(), Diagnostic> {
    let scenarios = Scenario::given(options)?;
    let roles = &file.info.roles;
    let name = format!("starts as a {}", list(roles));
    let Some(guest) = report.record(Level::Loads, &name, load_verified(file, registry)) else {
        return Ok(());
    };
    // Only scenarios are played on every harness.
    let count = if scenarios.is_empty() { 1 } else { usize::MAX };
    let harnesses = Vec::from_iter(registry.all().take(count));
    let Some(&harness) = harnesses.first() else {
        return Err(failed("no codec can be loaded"));
    };
    let index = rule_test::index_of(&Plan::default(), ScopeData::default(), harness, registry)?;
    let session_options = SessionOptions { has_real_project: true, ..SessionOptions::default() };
    let session = TestSession::new(harness, &registry.library, &index, session_options);
    let mut tester = GuestTester { guest, harness, session };
    if roles.contains(&Role::Predicate) {
        tester.check_predicate(options.arguments, report);
    }
    if roles.contains(&Role::Hook) {
        tester.check_hook(report);
    }
    if scenarios.is_empty() {
        for level in [Level::Golden, Level::Replays] {
            report.skip(level, "scenarios", "none were given with --fixtures");
        }
    }
    let plugin = Some(&file.binary);
    let player = Player { registry, harnesses: &harnesses, plugin, bless: options.bless };
    for scenario in &scenarios {
        player.play(scenario, report)?;
    }
    Ok(())
}

fn load_verified(file: &ComponentFile, registry: &Registry) -> CheckResult<Guest> {
    let guest = registry.library.load_binary(&file.binary)?;
    guest.verify(&file.info.roles)?;
    Ok(guest)
}

/// Calls a guest directly, with events that one harness makes.
struct GuestTester<'a> {
    guest: Guest,
    harness: &'a LoadedCodec,
    session: TestSession<'a>,
}

impl GuestTester<'_> {
    fn check_predicate(&mut self, given_arguments: Option<&str>, report: &mut KitReport) {
        let objection = self.objection_to(given_arguments);
        let Some(objection) = report.record(Level::Loads, "checks its arguments", objection) else {
            return;
        };
        report.record(Level::Survives, "odd arguments", self.check_odd_arguments());
        if let Some(objection) = objection {
            let why = format!("it needs arguments ({objection}); give some with --with");
            report.skip(Level::Callable, "events", &why);
            report.skip(Level::Survives, "odd events", &why);
            return;
        }
        let arguments = given_arguments.unwrap_or("{}");
        let mut series = report.series(Level::Callable);
        for (name, call) in self.ordinary_calls() {
            series.run(&name, || Ok(self.evaluate(&call.answer.event, arguments)?));
        }

        let bare_events =
            [Kind::ToolPre, Kind::PromptSubmitted, Kind::Other].map(|kind| Event::new(kind, ""));
        let odd_events = self.odd_events();
        let mut series = report.series(Level::Survives);
        series.run("events that lack everything", || self.survives(&bare_events, arguments));
        series.run("odd events", || self.survives(&odd_events, arguments));
    }

    /// A predicate may object to having no arguments, but not to those that the user has given.
    fn objection_to(&self, given_arguments: Option<&str>) -> CheckResult<Option<String>> {
        match self.guest.check(given_arguments.unwrap_or("{}"))? {
            Some(objection) if given_arguments.is_some() => {
                fail(format!("it objects: {objection}"))
            }
            objection => Ok(objection),
        }
    }

    fn check_odd_arguments(&self) -> CheckResult {
        for arguments in hostile::arguments() {
            self.guest.check(&arguments)?;
        }
        Ok(())
    }

    fn survives(&mut self, events: &[Event], arguments: &str) -> CheckResult {
        for event in events {
            allow_reported_error(self.evaluate(event, arguments))?;
        }
        Ok(())
    }

    fn evaluate(&mut self, event: &Event, arguments: &str) -> Result<(), GuestError> {
        let project = self.session.project().to_owned();
        self.session
            .examine(event, |context| evaluate_in(context, event, &self.guest, arguments, &project))
    }

    fn check_hook(&mut self, report: &mut KitReport) {
        let calls = self.ordinary_calls();
        let mut series = report.series(Level::Callable);
        for (name, call) in &calls {
            series.run(name, || self.handle(&call.answer.event.native, &call.payload));
        }
        let (native, sample) = match calls.first() {
            Some((_, call)) => (&*call.answer.event.native, str::from_utf8(&call.payload).ok()),
            None => ("", None),
        };
        let mut series = report.series(Level::Survives);
        for (name, payloads) in hostile::payloads(sample) {
            series.run(name, || payloads.iter().try_for_each(|bytes| self.handle(native, bytes)));
        }
    }

    /// A hook may be meant for one event only, so its own error is no fault anywhere.
    fn handle(&self, native: &str, payload: &[u8]) -> CheckResult {
        let harness = &self.harness.manifest.id;
        let mut permissions = full_permissions(self.session.project());
        let reply = self.guest.handle(harness, native, payload, &mut permissions, &mut Vec::new());
        allow_reported_error(reply.map(drop))
    }

    fn ordinary_calls(&mut self) -> Vec<(String, HookCall)> {
        self.calls_with("src/main.rs", "make test")
    }

    fn odd_events(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        for text in hostile::texts() {
            for (_, call) in self.calls_with("ä \u{202e}'.x", &text) {
                events.push(call.answer.event);
            }
        }
        events
    }

    /// An event of each kind that the harness can be made to show, with its name.
    fn calls_with(&mut self, path: &str, text: &str) -> Vec<(String, HookCall)> {
        let edit = Input::Edit { path: path.into(), text: "edited".into(), old: Some(text.into()) };
        let inputs = [
            ("shell", Input::Shell(text.into())),
            ("write", Input::Write { path: path.into(), text: text.into() }),
            ("edit", edit),
            ("read", Input::Read(path.into())),
            ("MCP call", Input::Mcp { tool: "docs/search".into(), input: "{}".into() }),
            ("prompt", Input::Prompt(text.into())),
            ("start", Input::Event(Kind::SessionStart)),
            ("last words", Input::Say(text.into())),
        ];
        let no_file = SourceFile { path: String::new(), text: String::new() }.into();
        let mut calls = Vec::new();
        for (name, input) in inputs {
            let span = Span::start_of(&no_file);
            let case = TestCase { input, output: None, exit: None, given: Given::default(), span };
            for call in self.session.play(&case, &[Kind::ToolPost]).unwrap_or_default() {
                calls.push((format!("{name} at {}", call.answer.event.kind), call));
            }
        }
        calls
    }
}

/// As the condition of a file rule for each file, and then as that of a tool rule.
fn evaluate_in(
    context: &EventContext,
    event: &Event,
    guest: &Guest,
    arguments: &str,
    project: &Path,
) -> Result<(), GuestError> {
    let predicate = Predicate { plugin: String::new(), arguments: arguments.into() };
    let script = context.script();
    let commands = match &script {
        Some(script) => &script.analysis.commands[..],
        None => &[],
    };
    for file in context.touched_files().files.iter().map(Some).chain([None]) {
        let paths = script.as_ref().map(|script| context.paths_in(script));
        let run = PredicateRun {
            predicate: &predicate,
            package: "",
            file,
            commands,
            paths: paths.as_ref(),
        };
        let mut permissions = full_permissions(project);
        guest.evaluate(event, &run, context.world, &mut permissions, &mut Vec::new())?;
    }
    Ok(())
}

fn full_permissions(project: &Path) -> Permissions {
    let mut permissions = Permissions::new(project, &[String::new()]);
    permissions.state = Some(BTreeMap::new());
    permissions
}

fn allow_reported_error(result: Result<(), GuestError>) -> CheckResult {
    match result {
        Ok(()) | Err(GuestError::Reported(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
