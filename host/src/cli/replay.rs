//! `style replay`: what the rules would have done in past sessions.

mod report;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use style_install::Workspace;
use style_offline::replay;
use style_offline::replay::{
    HarnessRules, Replay, ReplayReport, ReplaySource, SourceContent, SourceFinder,
};
use style_package::plan::Plan;
use style_runtime::Checks;
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, list};
use style_wasm::LoadedCodec;

use super::args;
use super::console::{Console, Ending};
use super::inspect::{duration, since};
use super::rules::Rules;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Transcripts, recorded traces, or directories of them [default: this project's transcripts]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use this package in place of the installed rules
    #[arg(long, value_name = "SOURCE")]
    package: Option<String>,
    /// Count only what happened within this time, such as 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = duration)]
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
    set: args::Set,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let Some(rules) =
        Rules::load(args.package.as_deref(), &args.set.settings(), workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
    let here = replay::project_root(workspace)?;
    let since = since(args.since);
    let named = workspace.harnesses(&args.harness)?;
    let is_named = |id: &str| args.harness.is_empty() || named.contains(id);
    let ruled: Vec<&LoadedCodec> = (workspace.registry.all())
        .filter(|known| is_named(&known.manifest.id) && rules.is_for(&known.manifest.id))
        .collect();

    let mut finder = SourceFinder::new(workspace, &here, since);
    args.paths.iter().for_each(|path| finder.add_path(path));
    for known in
        ruled.iter().filter(|known| args.paths.is_empty() && known.codec.reads_transcripts())
    {
        finder.add_project(known)?;
    }
    let mut has_failed = console.report(finder.problems);
    let mut sources = finder.sources;
    sources.retain(|source| source.harnesses().into_iter().any(is_named));
    has_failed |= console.report(drop_unruled(&mut sources, &rules));
    if sources.is_empty() && has_failed {
        return Ok(Ending::Failed);
    }
    if args.verify
        && !sources.iter().any(|source| matches!(source.content, SourceContent::Trace { .. }))
    {
        let error = Diagnostic::error(
            Code::NothingVerified,
            "only a recorded trace holds replies to verify",
        );
        return Err(error.help("`style record start FILE` makes one").into());
    }
    if sources.is_empty() {
        let place = if args.paths.is_empty() {
            format!("of a session in {}", here.display())
        } else {
            "there".into()
        };
        let recent = if since.is_some() { " in that time" } else { "" };
        let warning = Diagnostic::warning(
            Code::NoTranscripts,
            format!("found no transcript {place}{recent}"),
        );
        console.report([warning.help("name transcripts, or a directory of them")]);
    }

    let in_use = |known: &&LoadedCodec| {
        sources.is_empty()
            || sources.iter().any(|source| source.harnesses().contains(&known.manifest.id.as_str()))
    };
    let harnesses: Vec<&LoadedCodec> = ruled.into_iter().filter(in_use).collect();
    let plans = plans(&rules, &harnesses, workspace)?;
    let mut by_harness = BTreeMap::new();
    for known in &harnesses {
        let standing = plans
            .get(&known.manifest.id)
            .into_iter()
            .flat_map(|plan| plan.instructions.iter().chain(&plan.replacement));
        let standing = standing.map(|rule| (rule.name.clone(), rule.text.clone())).collect();
        let index = rules.index(known, workspace, console)?;
        by_harness.insert(known.manifest.id.clone(), HarnessRules { index, standing });
    }

    let bar = progress_bar(&sources);
    let replay = Replay {
        home: &workspace.home,
        library: &workspace.registry.library,
        scope: workspace.scope(),
        here: &here,
        rules: by_harness,
        since,
        checks: if args.run_checks { Checks::Run } else { Checks::Skip },
        samples: args.samples.into(),
        progress: &|bytes| bar.inc(bytes),
    };
    let codecs: Vec<_> = harnesses.iter().map(|known| &known.codec).collect();
    let (tally, failures) = replay.run(&sources, &codecs);
    bar.finish_and_clear();

    let outcome = ReplayReport::new(&sources, &plans, tally);
    console.result = serde_json::to_value(&outcome)?;
    if !sources.is_empty() {
        console.say(report::render(&outcome, args.verify));
    }
    has_failed |= console.report(failures);
    has_failed |= console.report(verdict(&outcome).filter(|_| args.verify));
    Ok(if has_failed { Ending::Failed } else { Ending::Done })
}

/// Takes out the files of harnesses that the rules are not installed for.
fn drop_unruled(sources: &mut Vec<ReplaySource>, rules: &Rules) -> Option<Diagnostic> {
    let is_unruled =
        |source: &mut ReplaySource| !source.harnesses().iter().any(|id| rules.is_for(id));
    let dropped: Vec<ReplaySource> = sources.extract_if(.., is_unruled).collect();
    let harnesses: BTreeSet<&str> = dropped.iter().flat_map(ReplaySource::harnesses).collect();
    let message = format!(
        "{} skipped: no rules are installed for {} in this scope",
        counted(dropped.len(), "file"),
        list(harnesses)
    );
    let severity = if sources.is_empty() { Severity::Error } else { Severity::Warning };
    let problem =
        Diagnostic::error(Code::NotInstalled, message).help("name a package with --package");
    (!dropped.is_empty()).then(|| problem.with_severity(severity))
}

fn plans(
    rules: &Rules,
    harnesses: &[&LoadedCodec],
    workspace: &Workspace,
) -> Result<BTreeMap<String, Plan>> {
    Ok(match rules {
        Rules::Named { package, .. } => {
            let plan = |known: &&LoadedCodec| {
                (
                    known.manifest.id.clone(),
                    style_package::plan::alone(package, &known.manifest, &workspace.registry, None),
                )
            };
            harnesses.iter().map(plan).collect()
        }
        Rules::Installed(_) => {
            let mut plans = style_install::plans(workspace)?;
            plans.retain(|id, _| harnesses.iter().any(|known| known.manifest.id == *id));
            plans
        }
    })
}

/// Hidden unless stderr is a terminal.
fn progress_bar(sources: &[ReplaySource]) -> ProgressBar {
    let template =
        "replaying {msg}  {bar:30.cyan/dim}  {decimal_bytes} of {decimal_total_bytes}, {eta} left";
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(sources.iter().map(|source| source.bytes).sum())
        .with_style(style)
        .with_message(counted(sources.len(), "file"))
        .with_finish(ProgressFinish::AndClear)
}

fn verdict(ReplayReport { replies, .. }: &ReplayReport) -> Option<Diagnostic> {
    match (replies.compared, replies.differing) {
        (0, _) => {
            Some(Diagnostic::error(Code::NothingVerified, "no recorded reply could be compared"))
        }
        (_, 0) => None,
        (compared, differing) => Some(Diagnostic::error(
            Code::ReplyDiffers,
            format!("{differing} of {compared} recorded replies would be different now"),
        )),
    }
}
