//! `style test`.

use anyhow::Result;
use serde_json::{Value, json};
use style_engine::harness::Catalog;
use style_install::Workspace;
use style_offline::rule_test::{CaseReport, CaseResult, CaseStatus, TestOptions, TestRunner};
use style_package::{Package, Rule};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, list, suggest};
use style_wasm::LoadedCodec;

use super::args;
use super::console::{Console, Ending};
use super::rules::Rules;
use super::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: args::Source,
    /// Only this rule; repeat it or use commas
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    rule: Vec<String>,
    /// Also wrap each firing command, which must still fire, and quote it, which must not
    #[arg(long)]
    variants: bool,
    /// Only these harnesses; repeat it or use commas [default: every one that has a codec]
    #[arg(long, value_delimiter = ',')]
    harness: Vec<String>,
    /// Really run the commands of `fails` and `succeeds` conditions, in a temporary project
    #[arg(long)]
    run_checks: bool,
}

type Results<'a> = [(&'a Rule, Vec<CaseReport>)];

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let harnesses = harnesses(&args.harness, workspace)?;
    let settings = args.source.set.settings();
    let Some(Rules::Named { package, origin, .. }) =
        Rules::load(Some(&args.source.source), &settings, workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
    let options = TestOptions { variants: args.variants, run_checks: args.run_checks };
    let runner =
        TestRunner::new(&package, origin.package_dir(), &harnesses, &workspace.registry, options);
    let rules = chosen(&package, &args.rule)?.into_iter();
    let results =
        rules.map(|rule| Ok((rule, runner.test_rule(rule)?))).collect::<Result<Vec<_>>>()?;

    let ids = Vec::from_iter(harnesses.iter().map(|known| known.manifest.id.as_str()));
    let (tested, untested): (Vec<_>, Vec<_>) =
        results.iter().partition(|(_, cases)| !cases.is_empty());
    let untested = Vec::from_iter(untested.iter().map(|(rule, _)| rule.id.as_str()));
    let all = || results.iter().flat_map(|(_, cases)| cases);
    if !tested.is_empty() {
        console.say(table(&results));
        details(&results).iter().for_each(|detail| console.say(format!("\n{detail}")));
        console.say(format!("\n{}, on {}", tally(all()), paint(PLAIN, list(&ids))));
    }
    if !untested.is_empty() {
        let rules = counted(untested.len(), "rule");
        console.say(paint(CAUTION, format!("{rules} without tests: {}", list(&untested))));
    }
    let [passed, failed, skipped] = count(all());
    console.result = json!({
        "name": package.header.name,
        "harnesses": ids,
        "passed": passed,
        "failed": failed,
        "skipped": skipped,
        "untested": untested,
        "rules": results.iter().map(rule_to_json).collect::<Value>(),
    });
    if failed == 0 {
        return Ok(Ending::Done);
    }
    let has_failed = |cases: &[CaseReport]| cases.iter().any(|case| case.status().is_failure());
    let culprits = results.iter().filter(|(_, cases)| has_failed(cases)).map(|(rule, _)| &rule.id);
    let message = format!("{} failed, in {}", counted(failed, "case"), list(culprits));
    Err(Diagnostic::error(Code::TestsFailed, message).into())
}

fn harnesses<'a>(names: &[String], workspace: &'a Workspace) -> Result<Vec<&'a LoadedCodec>> {
    let mut ids = workspace.harnesses(names)?;
    if ids.is_empty() {
        ids.extend(workspace.registry.ids().into_iter().map(String::from));
    }
    ids.iter().map(|id| Ok(workspace.registry.get(id)?)).collect()
}

/// A rule is named by its id, with or without its package.
fn chosen<'a>(package: &'a Package, names: &[String]) -> Result<Vec<&'a Rule>, Diagnostic> {
    let is_named = |rule: &Rule, name: &String| {
        *name == rule.id || *name == format!("{}/{}", package.header.name, rule.id)
    };
    let rules = || package.rules.iter();
    if let Some(name) = names.iter().find(|name| !rules().any(|rule| is_named(rule, name))) {
        let ids = Vec::from_iter(rules().map(|rule| rule.id.as_str()));
        let message = format!("`{}` has no rule `{name}`", package.header.name);
        return Err(Diagnostic::error(Code::UnknownRule, message).help(suggest(name, &ids)));
    }
    let is_chosen =
        |rule: &&Rule| names.is_empty() || names.iter().any(|name| is_named(rule, name));
    Ok(rules().filter(is_chosen).collect())
}

/// How many passed, failed, and were skipped.
fn count<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> [usize; 3] {
    let mut counts = [0; 3];
    for case in cases {
        counts[match case.status() {
            CaseStatus::Passed => 0,
            CaseStatus::Skipped => 2,
            _ => 1,
        }] += 1;
    }
    counts
}

fn tally<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> String {
    let counts = count(cases).into_iter().zip(["passed", "failed", "skipped"]);
    list(counts.filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")))
}

fn verdict(cases: &[CaseReport]) -> (anstyle::Style, &'static str) {
    match count(cases) {
        [0, 0, 0] => (CAUTION, "untested"),
        [_, failed, _] if failed > 0 => (BAD, "failed"),
        [0, ..] => (CAUTION, "skipped"),
        [.., 0] => (GOOD, "passed"),
        _ => (CAUTION, "partial"),
    }
}

fn table(results: &Results) -> String {
    let mut table = Table::new(&["rule", "cases"]);
    for (rule, cases) in results.iter().filter(|(_, cases)| !cases.is_empty()) {
        // Where a case passed, say which harnesses it could not be played on.
        let passed = cases.iter().filter(|case| case.status() == CaseStatus::Passed);
        let outcomes = passed.flat_map(|case| &case.outcomes);
        let left_out = outcomes.filter(|(_, outcome)| outcome.status == CaseStatus::Skipped);
        let notes: std::collections::BTreeSet<String> = left_out
            .map(|(id, outcome)| {
                format!("skipped on {id}: {}", outcome.why.as_deref().unwrap_or_default())
            })
            .collect();
        table.row(vec![(PLAIN, rule.id.clone()), (verdict(cases).0, tally(cases))], notes);
    }
    table.render()
}

/// A paragraph for each case that did not pass.
fn details(results: &Results) -> Vec<String> {
    let cases = results.iter().flat_map(|(rule, cases)| cases.iter().map(move |case| (rule, case)));
    let unproved = cases.filter(|(_, case)| case.status() != CaseStatus::Passed);
    unproved.map(|(rule, case)| detail(rule, case)).collect()
}

fn detail(rule: &Rule, proved: &CaseReport) -> String {
    let (status, span) = (proved.status(), &proved.case.span);
    let colour = if status.is_failure() { BAD } else { CAUTION };
    let variant = proved.variant.map(|name| format!(" ({name} variant)")).unwrap_or_default();
    let mut lines = vec![
        format!(
            "{} in {} {}",
            paint(colour.bold(), status.to_string().replace('-', " ")),
            paint(BOLD, &rule.id),
            paint(DIM, format!("at {}:{}:{}", span.file.path, span.line, span.column)),
        ),
        paint(PLAIN, format!("  {}{variant}: {}", proved.expectation, proved.case.input)),
    ];
    let mut alike: Vec<(Vec<&str>, &CaseResult)> = Vec::new();
    for (harness, outcome) in
        proved.outcomes.iter().filter(|(_, own)| own.status != CaseStatus::Passed)
    {
        match alike.iter_mut().find(|(_, same)| *same == outcome) {
            Some((harnesses, _)) => harnesses.push(harness),
            None => alike.push((vec![harness], outcome)),
        }
    }
    lines.extend(alike.into_iter().map(|(harnesses, CaseResult { stage, step, why, .. })| {
        let stage = Vec::from_iter([stage, step].into_iter().flatten().cloned()).join("=");
        let parts = [list(harnesses), stage, why.clone().unwrap_or_default()];
        let parts = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty()));
        paint(PLAIN, format!("  {}", parts.join(": ")))
    }));
    lines.join("\n")
}

fn rule_to_json((rule, cases): &(&Rule, Vec<CaseReport>)) -> Value {
    let on_harness = |(id, CaseResult { status, stage, step, why }): &(String, CaseResult)| json!({"id": id, "status": status, "stage": stage, "step": step, "why": why});
    let case = |proved: &CaseReport| {
        json!({
            "expect": proved.expectation,
            "case": proved.case.input.to_string(),
            "variant": proved.variant,
            "path": proved.case.span.file.path,
            "line": proved.case.span.line,
            "status": proved.status(),
            "harnesses": proved.outcomes.iter().map(on_harness).collect::<Value>(),
        })
    };
    json!({"id": rule.id, "status": verdict(cases).1, "cases": cases.iter().map(case).collect::<Value>()})
}
