//! `style replay`: what the rules would have done in past sessions.

mod report;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use style_install::Workspace;
use style_offline::replay;
use style_offline::replay::{
    HarnessRules, Replay, ReplayReport, ReplaySource, SourceContent, SourceFinder,
};
use style_package::plan;
use style_package::plan::Plan;
use style_runtime::Checks;
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, list};
use style_wasm::LoadedCodec;

use super::args::{SettingArgs, parse_duration, since};
use super::console::{CommandResult, Console, Ending};
use super::progress;
use super::rules::Rules;
use crate::errors::failed_with;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Transcripts, recorded traces, or directories of them [default: this project's transcripts]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use this package in place of the installed rules
    #[arg(long, value_name = "SOURCE")]
    package: Option<String>,
    /// Count only what happened within this time, such as 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    since: Option<Duration>,
    /// Fail where a trace's recorded reply differs from today's
    #[arg(long, requires = "paths")]
    verify: bool,
    /// Run the commands of `fails` and `succeeds` conditions, in the project as it is now
    #[arg(long)]
    run_checks: bool,
    /// How many different hits to show for each rule
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(..=1000))]
    samples: u16,
    /// Replay only these harnesses' sessions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    harness: Vec<String>,
    #[command(flatten)]
    set: SettingArgs,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let settings = args.set.settings();
    let Some(rules) = Rules::load(args.package.as_deref(), &settings, workspace, console)? else {
        return Ok(Ending::Failed);
    };
    let here = replay::project_root(workspace)?;
    let since = since(args.since);
    let named = workspace.harnesses(&args.harness)?;
    let mut harnesses = Vec::from_iter(workspace.registry.transcript_readers());
    harnesses.retain(|harness| rules.is_for(&harness.manifest.id));
    if !args.harness.is_empty() {
        harnesses.retain(|harness| named.contains(&harness.manifest.id));
    }

    let mut finder = SourceFinder::new(workspace, &here, since);
    find_sources(&args.paths, &harnesses, &mut finder)?;
    let mut has_failed = console.report(finder.problems);
    let mut sources = finder.sources;
    sources.retain(|source| {
        source.harnesses().iter().any(|id| args.harness.is_empty() || named.contains(*id))
    });
    has_failed |= console.report(drop_sources_without_rules(&mut sources, &rules));
    tracing::debug!(files = sources.len(), "found what to replay");
    if sources.is_empty() && has_failed {
        return Ok(Ending::Failed);
    }
    if args.verify {
        require_a_trace(&sources)?;
    }
    if sources.is_empty() {
        console.report_one(no_transcripts(args, &here, since.is_some()));
    } else {
        let in_use: BTreeSet<&str> = sources.iter().flat_map(ReplaySource::harnesses).collect();
        harnesses = in_use.into_iter().filter_map(|id| workspace.registry.get(id).ok()).collect();
        harnesses.retain(|harness| rules.is_for(&harness.manifest.id));
        harnesses.retain(|harness| args.harness.is_empty() || named.contains(&harness.manifest.id));
    }

    let plans = plans(&rules, &harnesses, workspace)?;
    let rules = rules_by_harness(&rules, &harnesses, &plans, workspace, console)?;
    let bar = progress::replaying(sources.len(), sources.iter().map(|source| source.bytes).sum());
    let replay = Replay {
        home: &workspace.home,
        library: &workspace.registry.library,
        scope: workspace.scope(),
        here: &here,
        rules,
        since,
        checks: if args.run_checks { Checks::Run } else { Checks::Skip },
        samples: args.samples.into(),
        progress: &|bytes| bar.inc(bytes),
    };
    let codecs: Vec<_> = harnesses.iter().map(|harness| &harness.codec).collect();
    let (tally, failures) = replay.run(&sources, &codecs);
    bar.finish_and_clear();

    let outcome = ReplayReport::new(&sources, &plans, tally);
    tracing::debug!(sessions = outcome.sessions, calls = outcome.calls, "replayed");
    console.result = serde_json::to_value(&outcome).map_err(failed_with)?;
    if !sources.is_empty() {
        console.say(report::render(&outcome, args.verify));
    }
    has_failed |= console.report(failures);
    if args.verify {
        require_the_same_replies(&outcome)?;
    }
    Ok(if has_failed { Ending::Failed } else { Ending::Done })
}

/// The files at `paths`, or with none, the transcripts that the harnesses keep of this project.
fn find_sources(
    paths: &[PathBuf],
    harnesses: &[&LoadedCodec],
    finder: &mut SourceFinder,
) -> Result<(), Diagnostic> {
    for path in paths {
        finder.add_path(path);
    }
    if paths.is_empty() {
        for harness in harnesses {
            finder.add_project(harness)?;
        }
    }
    Ok(())
}

/// Takes out the files of harnesses that the rules are not installed for.
fn drop_sources_without_rules(
    sources: &mut Vec<ReplaySource>,
    rules: &Rules,
) -> Option<Diagnostic> {
    let dropped: Vec<ReplaySource> = sources
        .extract_if(.., |source| !source.harnesses().iter().any(|id| rules.is_for(id)))
        .collect();
    if dropped.is_empty() {
        return None;
    }
    let harnesses: BTreeSet<&str> = dropped.iter().flat_map(ReplaySource::harnesses).collect();
    let message = format!(
        "{} skipped: no rules are installed for {} in this scope",
        counted(dropped.len(), "file"),
        list(harnesses)
    );
    let severity = if sources.is_empty() { Severity::Error } else { Severity::Warning };
    let problem = Diagnostic::error(Code::NotInstalled, message).with_severity(severity);
    Some(problem.help("name a package with --package"))
}

fn require_a_trace(sources: &[ReplaySource]) -> Result<(), Diagnostic> {
    if sources.iter().any(|source| matches!(source.content, SourceContent::Trace { .. })) {
        return Ok(());
    }
    Err(Diagnostic::error(Code::NothingVerified, "only a recorded trace holds replies to verify")
        .help("`style record start FILE` makes one"))
}

fn no_transcripts(args: &Args, project: &Path, has_start: bool) -> Diagnostic {
    let place = if args.paths.is_empty() {
        format!("of a session in {}", project.display())
    } else {
        "there".into()
    };
    let time = if has_start { " in that time" } else { "" };
    Diagnostic::warning(Code::NoTranscripts, format!("found no transcript {place}{time}"))
        .help("name transcripts, or a directory of them")
}

/// By harness.
fn plans(
    rules: &Rules,
    harnesses: &[&LoadedCodec],
    workspace: &Workspace,
) -> Result<BTreeMap<String, Plan>, Diagnostic> {
    let Rules::Named { package, .. } = rules else {
        let mut plans = style_install::plans(workspace)?;
        plans.retain(|id, _| harnesses.iter().any(|harness| harness.manifest.id == *id));
        return Ok(plans);
    };
    let mut plans = BTreeMap::new();
    for LoadedCodec { manifest, .. } in harnesses {
        let plan = plan::alone(package, manifest, &workspace.registry, None);
        plans.insert(manifest.id.clone(), plan);
    }
    Ok(plans)
}

fn rules_by_harness(
    rules: &Rules,
    harnesses: &[&LoadedCodec],
    plans: &BTreeMap<String, Plan>,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<BTreeMap<String, HarnessRules>, Diagnostic> {
    let mut by_harness = BTreeMap::new();
    for harness in harnesses {
        let id = &harness.manifest.id;
        let standing = (plans.get(id).into_iter())
            .flat_map(|plan| plan.instructions.iter().chain(&plan.replacement))
            .map(|rule| (rule.name.clone(), rule.text.clone()))
            .collect();
        let index = rules.index(harness, workspace, console)?;
        by_harness.insert(id.clone(), HarnessRules { index, standing });
    }
    Ok(by_harness)
}

fn require_the_same_replies(outcome: &ReplayReport) -> Result<(), Diagnostic> {
    let (compared, differing) = (outcome.replies.compared, outcome.replies.differing);
    if compared == 0 {
        let message = "no recorded reply could be compared";
        return Err(Diagnostic::error(Code::NothingVerified, message));
    }
    if differing > 0 {
        let message = format!("{differing} of {compared} recorded replies would be different now");
        return Err(Diagnostic::error(Code::ReplyDiffers, message));
    }
    Ok(())
}
