//! `style explain`: one event through the hook's own code, with nothing written.

mod report;
mod summary;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use serde_json::{Value, json};
use style_engine::harness::Manifest;
use style_engine::{Decision, Kind};
use style_hook::read_payload;
use style_install::Workspace;
use style_runtime::{Answer, Checks, Detail, DryRun, Facts, ProjectRoot, Runtime};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, decode_text, error_chain, printable, suggest};
use style_wasm::{Case, LoadedCodec};

use super::args::SettingArgs;
use super::console::{CommandResult, Console, Ending};
use super::rules::{Rules, warn_of_stale_plugins};
use crate::errors::{cannot, failed};

const INPUTS: [&str; 5] = ["payload", "shell", "write", "read", "prompt"];

#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").args(INPUTS))]
#[command(group = ArgGroup::new("subject").required(true).multiple(true).args(INPUTS).arg("event"))]
#[command(group = ArgGroup::new("settings").arg("pairs").requires("package"))]
pub(super) struct Args {
    /// Whose payload and reply to use, such as claude-code or codex [default: the first that has
    /// rules here]
    #[arg(long)]
    harness: Option<String>,
    /// On a terminal, also show every rule, the stage at which it stopped, and the reply
    #[arg(long, short)]
    verbose: bool,
    /// A hook payload as the harness sends it; - for stdin
    #[arg(long, value_name = "FILE")]
    payload: Option<PathBuf>,
    /// A shell command; it is never run
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    shell: Option<String>,
    /// A write of --text to this file
    #[arg(long, value_name = "PATH", requires = "text")]
    write: Option<String>,
    /// What --write writes
    #[arg(long, requires = "write", allow_hyphen_values = true)]
    text: Option<String>,
    /// A read of this file
    #[arg(long, value_name = "PATH")]
    read: Option<String>,
    /// A prompt from the user
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// The event, as the harness or `plan` names it [default: the first that would see the input]
    #[arg(long, value_name = "NATIVE")]
    event: Option<String>,
    /// Use this package instead of the installed rules
    #[arg(long, value_name = "SOURCE")]
    package: Option<String>,
    #[command(flatten)]
    set: SettingArgs,
    /// Start from the session state in this directory (the home's `state`, or a copy)
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// A JSON object with any of model, provider, thinking_effort and harness_version
    #[arg(long, value_name = "FILE")]
    facts: Option<PathBuf>,
    /// Really run the commands of `fails`, `succeeds` and `run`
    #[arg(long)]
    run_checks: bool,
}

impl Args {
    /// The kind of case that a codec is to make a payload of, and its subject.
    fn input(&self) -> (&'static str, String) {
        let inputs = [
            ("shell", &self.shell),
            ("write", &self.write),
            ("read", &self.read),
            ("prompt", &self.prompt),
        ];
        for (kind, subject) in inputs {
            if let Some(subject) = subject {
                return (kind, subject.clone());
            }
        }
        ("event", String::new())
    }
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    if let Some(name) = args.harness.as_ref().filter(|name| !name.contains(',')) {
        workspace.registry.manifest(name)?;
    }
    let settings = args.set.settings();
    let Some(mut rules) = Rules::load(args.package.as_deref(), &settings, workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
    let given = args.payload.as_deref().map(read_payload_file).transpose()?;
    let harness = match &args.harness {
        Some(name) if name.contains(',') => {
            let message = "`explain` takes one harness at a time";
            return Err(Diagnostic::error(Code::UnknownHarness, message));
        }
        Some(name) => workspace.registry.get(name)?,
        None => likeliest_harness(&rules, given.as_deref(), workspace)?,
    };
    let native = match &args.event {
        Some(name) => Some(native_event(name, &harness.manifest)?),
        None => None,
    };
    let facts = match &args.facts {
        Some(path) => read_facts(path)?,
        None => Facts::default(),
    };
    if let Rules::Named { package, source, .. } = &rules {
        warn_of_stale_plugins(package, source, console);
    }
    rules.assume_harness_version(facts.harness_version.clone());
    if let Some(dir) = &args.state_dir
        && !dir.is_dir()
    {
        return Err(failed(format!("the state directory {} does not exist", dir.display())));
    }
    let runtime = Runtime {
        home: &workspace.home,
        library: &workspace.registry.library,
        scope: &workspace.scope(),
        codec: &harness.codec,
        index: &rules.index(harness, workspace, console)?,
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

    let payload = given.map_or_else(|| made_up_payload(args, native, harness, workspace), Ok)?;
    let answer = answer_to(&payload, native, &dry_run)?;
    if console.is_terminal() {
        let mut after = None;
        if let Some(next) = event_after_the_call(args, &answer, &harness.manifest) {
            let payload = made_up_payload(args, Some(next), harness, workspace)?;
            after = Some(answer_to(&payload, Some(next), &dry_run)?);
        }
        let after = after.filter(|after| !after.traces.is_empty());
        let answers = Vec::from_iter([&answer].into_iter().chain(&after));
        console.say(summary::of(&answers, &harness.manifest.title, args.verbose));
        for answer in answers.iter().filter(|_| args.verbose) {
            console.say(format!("\n{}", report::stages(answer)));
        }
    } else {
        console.say(report::for_pipe(&answer));
    }
    for line in &answer.plugin_log {
        console.aside(printable(line));
    }
    console.result = json!({
        "harness": harness.manifest.id,
        "event": answer.event,
        "entries": answer.traces.iter().map(report::trace_to_json).collect::<Value>(),
        "plugin_log": answer.plugin_log,
        "wire": answer.reply,
    });
    Ok(Ending::Done)
}

/// The first that has these rules, those on this machine before others, and that can read the payload.
fn likeliest_harness<'a>(
    rules: &Rules,
    payload: Option<&[u8]>,
    workspace: &'a Workspace,
) -> Result<&'a LoadedCodec, Diagnostic> {
    let (registry, found) = (&workspace.registry, workspace.harnesses(&["auto".into()])?);
    let mut ids = Vec::from_iter(registry.manifests().map(|manifest| manifest.id.as_str()));
    ids.retain(|id| rules.is_for(id));
    ids.sort_by_key(|id| !found.contains(*id));
    let mut loaded = ids.iter().filter_map(|id| registry.get(id).ok());
    let reader = loaded.find(|harness| {
        payload.is_none_or(|bytes| harness.codec.decode(bytes, None, None).is_ok())
    });
    match (reader, ids.first()) {
        (Some(harness), _) => Ok(harness),
        // Its error says what is wrong.
        (None, Some(first)) => registry.get(first),
        (None, None) => {
            Err(Diagnostic::error(Code::NoHarness, "no harness with these rules has a codec here"))
        }
    }
}

fn answer_to(payload: &[u8], native: Option<&str>, dry_run: &DryRun) -> Result<Answer, Diagnostic> {
    let answer = dry_run
        .answer(payload, native)
        .map_err(|error| Diagnostic::error(Code::InvalidPayload, error_chain(&error)))?;
    if answer.event.session_id.is_none() {
        return Err(Diagnostic::error(Code::InvalidPayload, "the payload has no `session_id`"));
    }
    tracing::debug!(kind = %answer.event.kind, decision = %answer.verdict.decision, "got an answer");
    Ok(answer)
}

/// Most guidance comes after the call, and a person should not have to know that to see it.
fn event_after_the_call<'a>(
    args: &Args,
    answer: &Answer,
    manifest: &'a Manifest,
) -> Option<&'a str> {
    let goes_ahead =
        answer.event.kind == Kind::ToolPre && answer.verdict.decision != Decision::Deny;
    if !goes_ahead || args.event.is_some() || args.payload.is_some() {
        return None;
    }
    Some(&manifest.event_of(Kind::ToolPost)?.name)
}

/// The harness's name for an event that the user has named in its way or in ours.
fn native_event<'a>(name: &str, manifest: &'a Manifest) -> Result<&'a str, Diagnostic> {
    if let Some(event) = manifest.event_named(name) {
        return Ok(&event.name);
    }
    if let Some(kind) = Kind::from_word(name)
        && let Some(event) = manifest.event_of(kind)
    {
        return Ok(&event.name);
    }
    let names: Vec<&str> = manifest.events.iter().map(|event| event.name.as_str()).collect();
    Err(Diagnostic::error(Code::NativeEvent, format!("{} has no event `{name}`", manifest.title))
        .help(suggest(name, &names)))
}

fn read_facts(path: &Path) -> Result<Facts, Diagnostic> {
    let bytes = fs::read(path).map_err(|error| invalid_facts(path, &error))?;
    let text = decode_text(&bytes).map_err(|error| invalid_facts(path, &error))?;
    serde_json::from_str(&text).map_err(|error| invalid_facts(path, &error))
}

fn invalid_facts(path: &Path, error: &dyn std::error::Error) -> Diagnostic {
    Diagnostic::error(Code::InvalidFacts, format!("cannot read {}: {error}", path.display()))
}

fn made_up_payload(
    args: &Args,
    native: Option<&str>,
    harness: &LoadedCodec,
    workspace: &Workspace,
) -> Result<Vec<u8>, Diagnostic> {
    let (kind, subject) = args.input();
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
    Ok(harness.codec.make_payload(case)?.into())
}

fn read_payload_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    if path == Path::new("-") {
        return Ok(read_payload(io::stdin().lock())?);
    }
    let file = File::open(path).map_err(|error| cannot("read", path, &error))?;
    Ok(read_payload(file)?)
}
