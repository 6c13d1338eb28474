//! `style explain`: one event through the hook's own code, with nothing written.

mod report;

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
use super::rules::Rules;
use crate::errors::{cannot, failed};

const INPUTS: [&str; 5] = ["payload", "shell", "write", "read", "prompt"];

#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").args(INPUTS))]
#[command(group = ArgGroup::new("subject").required(true).multiple(true).args(INPUTS).arg("event"))]
#[command(group = ArgGroup::new("settings").arg("pairs").requires("package"))]
pub(super) struct Args {
    /// Whose payload and reply to use: a harness from `style plugin list`, such as claude-code or
    /// codex
    #[arg(long)]
    harness: String,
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
    if args.harness.contains(',') {
        let message = "`explain` takes one harness at a time";
        return Err(Diagnostic::error(Code::UnknownHarness, message));
    }
    let harness = workspace.registry.get(&args.harness)?;
    let native = match &args.event {
        Some(name) => Some(native_event(name, &harness.manifest)?),
        None => None,
    };
    let facts = match &args.facts {
        Some(path) => read_facts(path)?,
        None => Facts::default(),
    };
    let settings = args.set.settings();
    let Some(mut rules) = Rules::load(args.package.as_deref(), &settings, workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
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

    let answer = answer_to(&payload(args, native, harness, workspace)?, native, &dry_run)?;
    if console.is_terminal() {
        console.say(report::for_terminal(&answer));
        if let Some(next) = event_after_the_call(args, &answer, &harness.manifest) {
            let payload = payload(args, Some(next), harness, workspace)?;
            let after = answer_to(&payload, Some(next), &dry_run)?;
            if !after.traces.is_empty() {
                console.say(format!("\n{}", report::for_terminal(&after)));
            }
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

fn payload(
    args: &Args,
    native: Option<&str>,
    harness: &LoadedCodec,
    workspace: &Workspace,
) -> Result<Vec<u8>, Diagnostic> {
    if let Some(path) = &args.payload {
        return read_payload_file(path);
    }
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
