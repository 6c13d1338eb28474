//! `style explain`: one event through the hook's own code, with nothing written.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::console::{Console, Ending};
use super::{args, trace};
use crate::diagnostic::{Diagnostic, Severity};
use crate::engine::{Decision, Kind};
use crate::harness::Manifest;
use crate::install::{self, Workspace};
use crate::package;
use crate::plan::{self, Setup};
use crate::plugin::{Case, Known};
use crate::runtime::hook::read_payload;
use crate::runtime::{Answer, Effects, Facts, Runtime};
use crate::store::{Index, Source, Surroundings};
use crate::text::suggest;
use crate::vocabulary::Vocabulary;

pub fn run(args: &args::Explain, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    if args.harness.contains(',') {
        return Err(
            Diagnostic::error("unknown-harness", "`explain` takes one harness at a time").into()
        );
    }
    let known = workspace.registry.get(&args.harness)?;
    let native =
        args.event.as_deref().map(|name| native_event(name, &known.manifest)).transpose()?;
    let facts = args.facts.as_deref().map(read_facts).transpose()?.unwrap_or_default();
    let index = match &args.package {
        Some(source) => index_of_package(source, args, &facts, known, workspace, console)?,
        None => Some(installed_index(known, workspace, console)?),
    };
    let Some(index) = index else {
        return Ok(Ending::Failed);
    };
    if let Some(dir) = &args.state_dir {
        ensure!(dir.is_dir(), "the state directory {} does not exist", dir.display());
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
    let answer_at = |native| -> Result<Answer> {
        let invalid = |why: String| Diagnostic::error("invalid-payload", why);
        let answer = runtime.answer(&payload(args, native, known, workspace)?, native);
        let answer = answer.map_err(|failure| invalid(failure.message))?;
        answer
            .event
            .session_id
            .as_ref()
            .ok_or_else(|| invalid("the payload has no `session_id`".into()))?;
        Ok(answer)
    };
    let answer = answer_at(native)?;
    if console.is_terminal() {
        console.say(trace::for_terminal(&answer));
        // Most guidance comes after the call, and a person should not have to know that to see it.
        let goes_ahead =
            answer.event.kind == Kind::ToolPre && answer.verdict.decision != Decision::Deny;
        let after = known
            .manifest
            .event_of(Kind::ToolPost)
            .filter(|_| goes_ahead && native.is_none() && args.payload.is_none());
        if let Some(after) = after
            .map(|event| answer_at(Some(&event.name)))
            .transpose()?
            .filter(|after| !after.traces.is_empty())
        {
            console.say(format!("\n{}", trace::for_terminal(&after)));
        }
    } else {
        console.say(trace::for_pipe(&answer));
    }
    let entries: Value = answer.traces.iter().map(trace::to_json).collect();
    console.result = json!({"harness": known.manifest.id, "event": answer.event, "entries": entries, "wire": answer.reply});
    Ok(Ending::Done)
}

fn native_event<'a>(name: &str, manifest: &'a Manifest) -> Result<&'a str, Diagnostic> {
    let event = manifest.event_named(name).or_else(|| manifest.event_of(Kind::from_word(name)?));
    event.map(|event| event.name.as_str()).ok_or_else(|| {
        let names: Vec<&str> = manifest.events.iter().map(|event| event.name.as_str()).collect();
        Diagnostic::error("native-event", format!("{} has no event `{name}`", manifest.title))
            .help(suggest(name, &names))
    })
}

fn read_facts(path: &Path) -> Result<Facts> {
    let read = || -> Result<Facts> {
        let text =
            package::decode_text(&std::fs::read(path)?).map_err(|(why, _)| anyhow::anyhow!(why))?;
        Ok(serde_json::from_str(&text)?)
    };
    read().map_err(|error| {
        Diagnostic::error("invalid-facts", format!("cannot read {}: {error}", path.display()))
            .into()
    })
}

fn installed_index(known: &Known, workspace: &Workspace, console: &mut Console) -> Result<Vec<u8>> {
    let lock = workspace.lock()?;
    if !lock.harnesses().contains(known.manifest.id.as_str()) {
        let nothing = Diagnostic::error(
            "not-installed",
            format!("no rules are installed for {} in this scope", known.manifest.title),
        );
        return Err(nothing.help("name a package with --package, or `style link` one").into());
    }
    let is_watched = console.is_terminal();
    for installed in lock.packages.iter().filter(|_| is_watched) {
        let source = installed.source.open(workspace.root()).ok();
        let current = source
            .and_then(|files| package::load(files, &installed.settings, &workspace.registry).0);
        if current.is_none_or(|current| current.snapshot != installed.snapshot) {
            let stale = Diagnostic::warning(
                "source-changed",
                format!("the source of `{}` differs from what is in force", installed.name),
            );
            console.report([stale.help("run `style sync`")]);
        }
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
    let obstacles =
        plan.diagnostics.iter().filter(|one| one.is_error() || one.code == "harness-version");
    console.report(obstacles.map(|one| one.clone().with_severity(Severity::Warning)));
    let sources = Path::new(source).canonicalize().map(|path| (name.clone(), Source::Path(path)));
    let surroundings =
        Surroundings { sources: sources.into_iter().collect(), ..Surroundings::default() };
    install::index_of(&plan, None, surroundings, known, &workspace.registry, &workspace.home)
        .map(Some)
}

fn payload(
    args: &args::Explain,
    native: Option<&str>,
    known: &Known,
    workspace: &Workspace,
) -> Result<Vec<u8>> {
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
        .unwrap_or(("event", String::new()));
    let here = std::env::current_dir()?;
    let cwd = workspace.root().filter(|root| !here.starts_with(root)).unwrap_or(&here);
    let case = Case {
        kind,
        subject,
        native: native.map(String::from),
        cwd: cwd.to_string_lossy().into(),
        text: args.text.clone(),
    };
    Ok(known.codec.make_payload(case)?.into())
}
