//! The levels of a predicate or a hook. It may read a temporary project, and keep state.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use style_engine::plugin::Role;
use style_engine::{Event, Kind, Predicate, PredicateRun};
use style_offline::rule_test;
use style_offline::rule_test::{HookCall, SessionOptions, TestSession};
use style_package::plan::Plan;
use style_package::{Given, Input, TestCase};
use style_store::ScopeData;
use style_text::diagnostic::{SourceFile, Span};
use style_text::list;
use style_wasm::{ComponentFile, Guest, GuestError, LoadedCodec, Permissions, Registry};

use super::replay::Player;
use super::scenario::Scenario;
use super::{Level, Options, Report, hostile};

pub(super) fn check(
    candidate: &ComponentFile,
    registry: &Registry,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let (scenarios, roles) = (Scenario::all(false, options)?, &candidate.info.roles);
    let loaded = load_verified(candidate, registry);
    let Some(guest) = report.note(Level::Loads, format!("starts as a {}", list(roles)), loaded)
    else {
        return Ok(());
    };
    let harnesses = Vec::from_iter(registry.all());
    let known = *harnesses.first().context("no codec can be loaded")?;
    let index = rule_test::index_of(&Plan::default(), ScopeData::default(), known, registry)?;
    let stage = TestSession::new(
        known,
        &registry.library,
        &index,
        SessionOptions { has_real_project: true, ..SessionOptions::default() },
    );
    let mut bench = Bench { guest, known, stage };
    if roles.contains(&Role::Predicate) {
        bench.predicate(options.arguments, report);
    }
    if roles.contains(&Role::Hook) {
        bench.hook(report);
    }
    for level in [Level::Golden, Level::Replays].into_iter().filter(|_| scenarios.is_empty()) {
        report.skip(level, "scenarios", "none were given with --fixtures");
    }
    let player =
        Player { registry, harnesses: &harnesses, plugin: Some(&candidate.binary), options };
    scenarios.iter().try_for_each(|scenario| player.play(scenario, report))
}

struct Bench<'a> {
    guest: Guest,
    known: &'a LoadedCodec,
    stage: TestSession<'a>,
}

impl Bench<'_> {
    fn predicate(&mut self, given: Option<&str>, report: &mut Report) {
        let arguments = given.unwrap_or("{}");
        let objection =
            self.guest.check(arguments).map_err(anyhow::Error::from).and_then(|objection| {
                ensure!(
                    given.is_none() || objection.is_none(),
                    "it objects: {}",
                    objection.unwrap_or_default()
                );
                Ok(objection)
            });
        let objection = report.note(Level::Loads, "checks its arguments", objection);
        let Some(objection) = objection else { return };
        let mut odd = hostile::arguments().into_iter();
        let checked = odd.try_for_each(|odd| self.guest.check(&odd).map(drop));
        report.note(Level::Survives, "odd arguments", checked.map_err(Into::into));
        if let Some(objection) = objection {
            let why = format!("it needs arguments ({objection}); give some with --with");
            report.skip(Level::Callable, "events", &why);
            return report.skip(Level::Survives, "odd events", why);
        }
        let ordinary = self.exchanges("src/main.rs", "make test").into_iter();
        let evaluated =
            ordinary.map(|(name, one)| (name, self.evaluate(&one.answer.event, arguments)));
        report.note_each(Level::Callable, evaluated);

        let bare =
            [Kind::ToolPre, Kind::PromptSubmitted, Kind::Other].map(|kind| Event::new(kind, ""));
        let odd =
            hostile::texts().into_iter().flat_map(|text| self.exchanges("ä \u{202e}'.x", &text));
        let odd = Vec::from_iter(odd.map(|(_, one)| one.answer.event));
        let groups = [("events that lack everything", &bare[..]), ("odd events", &odd)].into_iter();
        let survived = groups.map(|(name, events)| {
            (
                name.into(),
                events.iter().try_for_each(|event| may_complain(self.evaluate(event, arguments))),
            )
        });
        report.note_each(Level::Survives, survived);
    }

    /// A hook may be meant for one event only, so its own error is no fault anywhere.
    fn hook(&mut self, report: &mut Report) {
        let ordinary = self.exchanges("src/main.rs", "make test");
        let handle = |native: &str, payload: &[u8]| {
            let (harness, permissions) =
                (&self.known.manifest.id, &mut permissions(self.stage.project()));
            may_complain(
                self.guest
                    .handle(harness, native, payload, permissions, &mut Vec::new())
                    .map(drop)
                    .map_err(Into::into),
            )
        };
        let handled = ordinary
            .iter()
            .map(|(name, one)| (name.clone(), handle(&one.answer.event.native, &one.payload)));
        report.note_each(Level::Callable, handled);
        let sample = ordinary.first().map(|(_, exchange)| exchange);
        let native = sample.map_or("", |exchange| &exchange.answer.event.native);
        let sample = sample.and_then(|exchange| str::from_utf8(&exchange.payload).ok());
        let survived = hostile::payloads(sample).into_iter().map(|(name, payloads)| {
            (name.into(), payloads.iter().try_for_each(|payload| handle(native, payload)))
        });
        report.note_each(Level::Survives, survived);
    }

    /// An event of each kind that the harness can be made to show, with its name.
    fn exchanges(&mut self, path: &str, text: &str) -> Vec<(String, HookCall)> {
        let (path, text) = (|| path.to_owned(), || text.to_owned());
        let inputs = [
            ("shell", Input::Shell(text())),
            ("write", Input::Write { path: path(), text: text() }),
            ("edit", Input::Edit { path: path(), text: "edited".into(), old: Some(text()) }),
            ("read", Input::Read(path())),
            ("MCP call", Input::Mcp { tool: "docs/search".into(), input: "{}".into() }),
            ("prompt", Input::Prompt(text())),
            ("start", Input::Event(Kind::SessionStart)),
            ("last words", Input::Say(text())),
        ];
        let nowhere = SourceFile { path: String::new(), text: String::new() }.into();
        let mut all = Vec::new();
        for (name, input) in inputs {
            let case = TestCase {
                input,
                output: None,
                given: Given::default(),
                span: Span::start_of(&nowhere),
            };
            let played = self.stage.play(&case, &[Kind::ToolPost]).into_iter().flatten();
            all.extend(played.map(|one| (format!("{name} at {}", one.answer.event.kind), one)));
        }
        all
    }

    /// As a condition of a tool rule, and of a file rule for each file.
    fn evaluate(&mut self, event: &Event, arguments: &str) -> Result<()> {
        let predicate = Predicate { plugin: String::new(), arguments: arguments.into() };
        let (guest, project) = (&self.guest, self.stage.project().to_owned());
        let evaluated = self.stage.examine(event, |subject| {
            let script = subject.script();
            let commands = script.as_ref().map_or(&[][..], |script| &script.analysis.commands);
            let mut files = subject.touched_files().files.iter().map(Some).chain([None]);
            files.try_for_each(|file| {
                let run = PredicateRun { predicate: &predicate, package: "", file, commands };
                guest
                    .evaluate(
                        event,
                        &run,
                        subject.world,
                        &mut permissions(&project),
                        &mut Vec::new(),
                    )
                    .map(drop)
            })
        });
        evaluated?;
        Ok(())
    }
}

fn permissions(project: &Path) -> Permissions {
    let mut permissions = Permissions::new(project, &[String::new()]);
    permissions.state = Some(BTreeMap::new());
    permissions
}

fn load_verified(file: &ComponentFile, registry: &Registry) -> Result<Guest> {
    let guest = registry.library.load_binary(&file.binary)?;
    guest.verify(&file.info.roles)?;
    Ok(guest)
}

fn may_complain(outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(error) if matches!(error.downcast_ref(), Some(GuestError::Reported(_))) => Ok(()),
        outcome => outcome,
    }
}
