//! Runs the commands of the `run` rules that are due, and tells what came of them.

use std::path::Path;

use style_text::{excerpt, tail};

use crate::matching::Rendered;
use crate::resolver::{Matches, Resolution};
use crate::template::fenced_output;
use crate::{
    Cap, CheckResult, CheckRun, Effect, Entry, EventContext, Stage, StageResult, Trace, Variable,
    Verdict,
};

pub(super) fn run_due(matches: &Matches, resolution: &mut Resolution) {
    let mut said = Vec::new();
    for (at, rendered) in std::mem::take(&mut resolution.runs) {
        let (entry, trace) = (matches.entries[at], &mut resolution.traces[at]);
        trace.stop(Stage::Output, StageResult::Output, "");
        let Report { to_model, failure } = run(entry, &rendered, matches.cx, trace);
        let mut is_heard = matches.capabilities.context;
        for text in
            to_model.into_iter().filter(|text| !text.is_empty() && matches.capabilities.context)
        {
            let used =
                matches.cap.measure(resolution.verdict.context.as_deref().unwrap_or_default());
            if used + Cap::SEPARATOR.len() + matches.cap.measure(&text) > matches.cap.limit {
                is_heard = false;
            } else if !said.contains(&text) {
                trace.said.get_or_insert_default().push_str(&text);
                resolution.verdict.join(Verdict { context: Some(text.clone()), ..Verdict::PASS });
                said.push(text);
            }
        }
        if let Some(failure) = failure
            && (trace.failure_summary.is_some() || !is_heard)
            && matches.capabilities.notice
        {
            resolution.verdict.join(Verdict::notice(&failure));
        }
    }
}

#[derive(Default)]
struct Report {
    to_model: Vec<String>,
    /// For the user, if the command could not run or the model cannot be told.
    failure: Option<String>,
}

fn run(entry: &Entry, rendered: &Rendered, cx: &EventContext, trace: &mut Trace) -> Report {
    let Effect::Run { command, output_chars } = &entry.rule.effect else {
        return Report::default();
    };
    let (file, name) = (rendered.file.as_deref(), entry.name());
    let before = digest(file, cx);
    let (succeeded, output) = match cx.world.check(&CheckRun {
        check: command,
        package: &entry.package,
        file,
    }) {
        CheckResult::Finished { succeeded, output } => (succeeded, output),
        CheckResult::Skipped => {
            trace.why = Some(format!("it would run `{}`", command.command));
            return Report { to_model: vec![rendered.template.with_output(None)], failure: None };
        }
        CheckResult::Broken(why) => {
            let failure = format!("style: the command of {name} did not work: {why}.");
            (trace.why, trace.failure_summary) = (Some(why.clone()), Some(format!("run …: {why}")));
            return Report { to_model: vec![failure.clone()], failure: Some(failure) };
        }
    };
    let shown = file.map(|file| excerpt(&cx.world.roots().display(file)));
    let mut report = Report::default();
    if let Some(shown) = &shown
        && digest(file, cx) != before
    {
        report
            .to_model
            .push(format!("style: {name} has changed {shown}. Read it again before you edit it."));
    }
    if !succeeded {
        let on = shown.map(|shown| format!(" on {shown}")).unwrap_or_default();
        let mut failure = format!("style: the command of {name} failed{on}.");
        report.failure = Some(failure.clone());
        if !output.is_empty()
            && !rendered.template.variables().any(|variable| *variable == Variable::RunOutput)
        {
            failure.extend(["\n", &fenced_output(tail(&output, *output_chars), *output_chars)]);
        }
        report.to_model.push(failure);
    }
    let fenced = Some(fenced_output(&output, *output_chars)).filter(|_| !output.is_empty());
    report.to_model.push(rendered.template.with_output(fenced.as_deref()));
    report
}

fn digest(file: Option<&Path>, cx: &EventContext) -> Option<u64> {
    Some(cx.world.disk().digest(file?))
}
