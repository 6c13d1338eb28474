//! `style explain`: one event through the hook's own code, with nothing written.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use style_engine::harness::Manifest;
use style_engine::{Decision, Kind};
use style_hook::read_payload;
use style_install::Workspace;
use style_runtime::{Answer, Checks, Detail, DryRun, Facts, ProjectRoot, Runtime};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, printable, suggest};
use style_wasm::{Case, LoadedCodec};

use super::console::{Console, Ending};
use super::rules::Rules;
use super::{args, trace};

pub(super) fn run(
    args: &args::Explain,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    if args.harness.contains(',') {
        return Err(Diagnostic::error(
            Code::UnknownHarness,
            "`explain` takes one harness at a time",
        )
        .into());
    }
    let known = workspace.registry.get(&args.harness)?;
    let native =
        args.event.as_deref().map(|name| native_event(name, &known.manifest)).transpose()?;
    let facts = args.facts.as_deref().map(read_facts).transpose()?.unwrap_or_default();
    let settings = args.set.settings();
    let Some(mut rules) = Rules::load(args.package.as_deref(), &settings, workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
    rules.assume_harness_version(facts.harness_version.clone());
    if let Some(dir) = &args.state_dir {
        ensure!(dir.is_dir(), "the state directory {} does not exist", dir.display());
    }
    let runtime = Runtime {
        home: &workspace.home,
        library: &workspace.registry.library,
        scope: &workspace.scope(),
        codec: &known.codec,
        index: &rules.index(known, workspace, console)?,
    };
    let dry_run = DryRun {
        project: match workspace.root() {
            Some(root) => ProjectRoot::Default(root.into()),
            None => ProjectRoot::OfEvent,
        },
        facts,
        checks: if args.run_checks { Checks::Run } else { Checks::Skip },
        detail: Detail::Reasons,
        heeds_mutes: args.package.is_none(),
        state_dir: args.state_dir.clone(),
        ..DryRun::new(runtime)
    };
    let answer_at = |native| -> Result<Answer> {
        let invalid = |why: String| Diagnostic::error(Code::InvalidPayload, why);
        let answer = dry_run.answer(&payload(args, native, known, workspace)?, native);
        let answer = answer.map_err(|error| invalid(style_text::error_chain(&error)))?;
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
    for line in &answer.plugin_log {
        console.aside(printable(line));
    }
    let entries: Value = answer.traces.iter().map(trace::to_json).collect();
    console.result = json!({"harness": known.manifest.id, "event": answer.event, "entries": entries, "plugin_log": answer.plugin_log, "wire": answer.reply});
    Ok(Ending::Done)
}

fn native_event<'a>(name: &str, manifest: &'a Manifest) -> Result<&'a str, Diagnostic> {
    let event = manifest.event_named(name).or_else(|| manifest.event_of(Kind::from_word(name)?));
    event.map(|event| event.name.as_str()).ok_or_else(|| {
        let names: Vec<&str> = manifest.events.iter().map(|event| event.name.as_str()).collect();
        Diagnostic::error(Code::NativeEvent, format!("{} has no event `{name}`", manifest.title))
            .help(suggest(name, &names))
    })
}

fn read_facts(path: &Path) -> Result<Facts> {
    let read = || -> Result<Facts> {
        let text = style_text::decode_text(&std::fs::read(path)?)?;
        Ok(serde_json::from_str(&text)?)
    };
    read().map_err(|error| {
        Diagnostic::error(Code::InvalidFacts, format!("cannot read {}: {error}", path.display()))
            .into()
    })
}

fn payload(
    args: &args::Explain,
    native: Option<&str>,
    known: &LoadedCodec,
    workspace: &Workspace,
) -> Result<Vec<u8>> {
    if let Some(path) = &args.payload {
        if path == Path::new("-") {
            return Ok(read_payload(io::stdin().lock())?);
        }
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        return Ok(read_payload(file)?);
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
        ..Case::default()
    };
    Ok(known.codec.make_payload(case)?.into())
}
