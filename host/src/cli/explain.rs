//! `style explain`: one event through the hook's own code, with nothing written.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::args;
use super::console::{Console, Ending};
use super::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};
use crate::diagnostic::{Diagnostic, Severity};
use crate::engine::{Stage, Step, Trace};
use crate::install::{self, Workspace};
use crate::plan::{self, Setup};
use crate::plugin::{Case, Known};
use crate::runtime::hook::read_payload;
use crate::runtime::{Answer, Effects, Facts, Runtime};
use crate::store::{Index, Source, Surroundings};
use crate::text::json_string;
use crate::vocabulary::Vocabulary;

pub fn run(args: &args::Explain, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let known = workspace.registry.get(&args.harness)?;
    if let Some(event) = args
        .event
        .as_ref()
        .filter(|event| known.manifest.event_named(event).is_none())
    {
        let names: Vec<&str> = known
            .manifest
            .events
            .iter()
            .map(|event| event.name.as_str())
            .collect();
        let unknown = Diagnostic::error(
            "native-event",
            format!("{} has no event `{event}`", known.manifest.title),
        );
        return Err(unknown.help(crate::text::suggest(event, &names)).into());
    }
    let facts = args
        .facts
        .as_deref()
        .map(read_facts)
        .transpose()?
        .unwrap_or_default();
    let index = match &args.package {
        Some(source) => index_of_package(source, args, &facts, known, workspace, console)?,
        None => Some(installed_index(known, workspace)?),
    };
    let Some(index) = index else {
        return Ok(Ending::Failed);
    };
    if let Some(dir) = &args.state_dir {
        ensure!(
            dir.is_dir(),
            "the state directory {} does not exist",
            dir.display()
        );
    }
    let runtime = Runtime {
        home: &workspace.home,
        scope: &workspace.scope(),
        codec: &known.codec,
        index: &Index::from_bytes(index, known.source.key())?,
        effects: Effects::Rehearsal {
            state_dir: args.state_dir.clone(),
            facts,
            run_checks: args.run_checks,
            project: workspace.root().map(Into::into),
        },
    };
    let invalid = |why: String| Diagnostic::error("invalid-payload", why);
    let answer = runtime.answer(&payload(args, known, workspace)?, args.event.as_deref());
    let answer = answer.map_err(|failure| invalid(failure.message))?;
    if answer.event.session_id.is_none() {
        return Err(invalid("the payload has no `session_id`".into()).into());
    }
    console.say(if console.is_terminal() {
        for_terminal(&answer)
    } else {
        for_pipe(&answer)
    });
    let entries: Value = answer.traces.iter().map(trace_to_json).collect();
    console.result = json!({"harness": known.manifest.id, "event": answer.event, "entries": entries, "wire": answer.reply});
    Ok(Ending::Done)
}

fn read_facts(path: &Path) -> Result<Facts> {
    let read = || -> Result<Facts> {
        Ok(serde_json::from_str(
            std::fs::read_to_string(path)?.trim_start_matches('\u{feff}'),
        )?)
    };
    read().map_err(|error| {
        Diagnostic::error(
            "invalid-facts",
            format!("cannot read {}: {error}", path.display()),
        )
        .into()
    })
}

fn installed_index(known: &Known, workspace: &Workspace) -> Result<Vec<u8>> {
    let lock = workspace.lock()?;
    if !lock.harnesses().contains(known.manifest.id.as_str()) {
        let nothing = Diagnostic::error(
            "not-installed",
            format!(
                "no rules are installed for {} in this scope",
                known.manifest.title
            ),
        );
        return Err(nothing
            .help("name a package with --package, or `style link` one")
            .into());
    }
    install::index_from_lock(&lock, known, &workspace.registry, &workspace.home)
}

fn index_of_package(
    source: &str,
    args: &args::Explain,
    facts: &Facts,
    known: &Known,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Option<Vec<u8>>> {
    let Some(mut package) = super::plan::load(source, &args.set.settings(), workspace, console)?
    else {
        return Ok(None);
    };
    if console.report(package.header.missing_settings()) {
        return Ok(None);
    }
    // No harness is started here, so its version counts only if the user has given it.
    if facts.harness_version.is_none() {
        package.header.harness_versions.clear();
    }
    let name = package.header.name.clone();
    let setup = Setup {
        manifest: &known.manifest,
        catalog: &workspace.registry,
        version: facts.harness_version.as_deref(),
        may_replace: std::slice::from_ref(&name),
    };
    let plan = plan::plan(&[&package], &setup);
    let obstacles = plan
        .diagnostics
        .iter()
        .filter(|one| one.is_error() || one.code == "harness-version");
    console.report(obstacles.map(|one| one.clone().with_severity(Severity::Warning)));
    let sources = Path::new(source)
        .canonicalize()
        .map(|path| (name.clone(), Source::Path(path)));
    let surroundings = Surroundings {
        sources: sources.into_iter().collect(),
        ..Surroundings::default()
    };
    install::index_of(
        &plan,
        None,
        surroundings,
        known,
        &workspace.registry,
        &workspace.home,
    )
    .map(Some)
}

fn payload(args: &args::Explain, known: &Known, workspace: &Workspace) -> Result<Vec<u8>> {
    if let Some(path) = &args.payload {
        if path == Path::new("-") {
            return read_payload(io::stdin().lock());
        }
        return read_payload(
            File::open(path).with_context(|| format!("cannot read {}", path.display()))?,
        );
    }
    let inputs = [
        ("shell", &args.shell),
        ("write", &args.write),
        ("read", &args.read),
        ("prompt", &args.prompt),
    ];
    let (kind, subject) = inputs
        .into_iter()
        .find_map(|(kind, subject)| Some((kind, subject.clone()?)))
        .context("no input was given")?;
    let here = std::env::current_dir()?;
    let cwd = workspace
        .root()
        .filter(|root| !here.starts_with(root))
        .unwrap_or(&here);
    let case = Case {
        kind,
        subject,
        native: args.event.clone(),
        cwd: cwd.to_string_lossy().into(),
        text: args.text.clone(),
    };
    Ok(known.codec.make_payload(case)?.into())
}

fn trace_to_json(trace: &Trace) -> Value {
    let mut object = json!({"id": trace.id, "action": trace.action});
    for stage in Stage::ALL {
        object[stage.as_str()] = trace.step(*stage).as_str().into();
    }
    for (key, value) in [("why", &trace.why), ("uncertain", &trace.uncertain)] {
        if let Some(value) = value {
            object[key] = value.as_str().into();
        }
    }
    object
}

fn for_pipe(Answer { traces, reply, .. }: &Answer) -> String {
    let quoted = |text: &str| json_string(text, &[]);
    let entry = |trace: &Trace| {
        let uncertain = trace
            .uncertain
            .as_ref()
            .map_or(String::new(), |why| format!(" uncertain={}", quoted(why)));
        let steps: String = Stage::ALL
            .iter()
            .map(|stage| format!(" {stage}={}", trace.step(*stage)))
            .collect();
        format!("entry {}{uncertain}{steps}\n", quoted(&trace.id))
    };
    let entries: String = traces.iter().map(entry).collect();
    format!(
        "{entries}wire stdout={}\nwire stderr={}\nwire exit_code={}",
        quoted(&reply.stdout),
        quoted(&reply.stderr),
        reply.exit_code
    )
}

fn for_terminal(
    Answer {
        event,
        traces,
        reply,
        verdict,
        ..
    }: &Answer,
) -> String {
    let mut table = Table::new(&["rule", "action", "result"]);
    for trace in traces {
        let reached = Stage::ALL
            .iter()
            .rev()
            .map(|stage| (stage, trace.step(*stage)))
            .find(|(_, step)| *step != Step::NotEvaluated);
        let result = match reached {
            Some((_, Step::Blocked)) => (BAD, "fired".into()),
            Some((_, Step::Output)) => (GOOD, "fired".into()),
            Some((stage, step @ (Step::Error | Step::CapDrop | Step::MissingData))) => {
                (CAUTION, format!("{stage}: {step}"))
            }
            Some((stage, step)) => (DIM, format!("{stage}: {step}")),
            None => (DIM, String::new()),
        };
        let name = trace
            .id
            .rsplit_once('@')
            .map_or(trace.id.as_str(), |(name, _)| name);
        let notes = trace.why.clone().into_iter().chain(
            trace
                .uncertain
                .iter()
                .map(|why| format!("uncertain: {why}")),
        );
        table.row(
            vec![
                (PLAIN, name.into()),
                (PLAIN, trace.action.to_string()),
                result,
            ],
            notes,
        );
    }
    let mut lines = vec![
        paint(BOLD, format!("{} ({})", event.native, event.kind)),
        String::new(),
    ];
    lines.push(if traces.is_empty() {
        "No rule sits on this event; --event picks another.".into()
    } else {
        table.render()
    });
    lines.push(String::new());
    let reason_label = if verdict.decision == crate::engine::Decision::Ask {
        "The user is asked:"
    } else {
        "Refused:"
    };
    for (style, label, text) in [
        (BAD, reason_label, &verdict.reason),
        (GOOD, "To the model:", &verdict.context),
        (CAUTION, "To the user:", &verdict.notice),
    ] {
        if let Some(text) = text {
            lines.push(paint(style.bold(), label));
            lines.extend(text.lines().map(|line| format!("  {}", paint(PLAIN, line))));
        }
    }
    lines.push(match reply.stdout.as_str() {
        "" => "The hook says nothing, and the event goes ahead.".into(),
        stdout => format!("\n{}", paint(DIM, format!("Reply: {stdout}"))),
    });
    lines.join("\n")
}
