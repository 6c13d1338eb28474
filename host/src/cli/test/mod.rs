//! `style test`.

mod project;
mod report;

use std::collections::BTreeSet;
use std::path::Path;

use report::{CaseCounts, RuleResults};
use serde_json::{Value, json};
use style_install::{OpenedSource, Workspace};
use style_offline::rule_test::{TestOptions, TestRunner};
use style_package::{Files, Package, Rule};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, list, suggest};

use super::args::SettingArgs;
use super::console::{CommandResult, Console, Ending};
use super::rules::{Rules, named_or_all_harnesses, stale_plugins};
use super::table::{CAUTION, PLAIN, paint};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A directory, a *.style.md file, builtin:NAME, or git+URL[//SUBDIR][?ref=REF] [default: the
    /// package in this directory, else all of the project's]
    source: Option<String>,
    #[command(flatten)]
    set: SettingArgs,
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

impl Args {
    /// Whether it names no package, and stands in none.
    pub(super) fn may_mean_project(&self) -> bool {
        self.source.is_none() && !Path::new(Files::MANIFEST).exists()
    }
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    if args.may_mean_project() && workspace.project.is_some() {
        return project::run(args, workspace, console);
    }
    let harnesses = named_or_all_harnesses(&args.harness, workspace)?;
    let source = args.source.as_deref().unwrap_or(".");
    let Some(Rules::Named { package, source, .. }) =
        Rules::load(Some(source), &args.set.settings(), workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
    let subject =
        Subject { rules: chosen_rules(&package, &args.rule)?, package: &package, source: &source };
    subject.test(&harnesses, args, workspace, console)
}

/// The rules of one package that are to be tested.
struct Subject<'a> {
    package: &'a Package,
    source: &'a OpenedSource,
    rules: Vec<&'a Rule>,
}

impl Subject<'_> {
    fn test(
        &self,
        ids: &BTreeSet<String>,
        args: &Args,
        Workspace { registry, .. }: &Workspace,
        console: &mut Console,
    ) -> CommandResult {
        let Self { package, source, rules } = self;
        if console.report(stale_plugins(package, source)) {
            return Ok(Ending::Failed);
        }
        let harnesses = ids.iter().map(|id| registry.get(id)).collect::<Result<Vec<_>, _>>()?;
        let options = TestOptions { variants: args.variants, run_checks: args.run_checks };
        let runner = TestRunner::new(package, source.package_dir(), &harnesses, registry, options);
        let mut results = Vec::new();
        for rule in rules {
            let cases = runner.test_rule(rule)?;
            tracing::debug!(rule = rule.id, cases = cases.len(), "tested a rule");
            results.push(RuleResults { rule, cases });
        }
        conclude(package, &Vec::from_iter(ids.iter().map(String::as_str)), &results, console)
    }
}

fn chosen_rules<'a>(package: &'a Package, names: &[String]) -> Result<Vec<&'a Rule>, Diagnostic> {
    let mut rules = Vec::from_iter(&package.rules);
    for name in names {
        if !rules.iter().any(|rule| is_named(package, rule, name)) {
            let ids: Vec<&str> = rules.iter().map(|rule| rule.id.as_str()).collect();
            let message = format!("`{}` has no rule `{name}`", package.header.name);
            return Err(Diagnostic::error(Code::UnknownRule, message).help(suggest(name, &ids)));
        }
    }
    if !names.is_empty() {
        rules.retain(|rule| names.iter().any(|name| is_named(package, rule, name)));
    }
    Ok(rules)
}

/// A rule is named by its id, with or without its package.
fn is_named(package: &Package, rule: &Rule, name: &str) -> bool {
    name == rule.id || name == format!("{}/{}", package.header.name, rule.id)
}

/// Shows the results, and fails if any case did.
fn conclude(
    package: &Package,
    harnesses: &[&str],
    results: &[RuleResults],
    console: &mut Console,
) -> CommandResult {
    let counts = CaseCounts::of(results.iter().flat_map(|result| &result.cases));
    let untested = rule_ids(results, |result| result.cases.is_empty());
    if untested.len() < results.len() {
        console.say(report::table(results));
        for paragraph in report::cases_that_did_not_pass(results) {
            console.say(format!("\n{paragraph}"));
        }
        console.say(format!("\n{counts}, on {}", paint(PLAIN, list(harnesses))));
    }
    if !untested.is_empty() {
        let rules = counted(untested.len(), "rule");
        console.say(paint(CAUTION, format!("{rules} without tests: {}", list(&untested))));
    }
    console.result = json!({
        "name": package.header.name,
        "harnesses": harnesses,
        "passed": counts.passed,
        "failed": counts.failed,
        "skipped": counts.skipped,
        "untested": untested,
        "rules": results.iter().map(report::rule_to_json).collect::<Value>(),
    });
    if counts.failed == 0 {
        return Ok(Ending::Done);
    }
    let failing = rule_ids(results, |result| result.counts().failed > 0);
    let message = format!("{} failed, in {}", counted(counts.failed, "case"), list(failing));
    Err(Diagnostic::error(Code::TestsFailed, message))
}

fn rule_ids<'a>(results: &[RuleResults<'a>], is_wanted: fn(&RuleResults) -> bool) -> Vec<&'a str> {
    results.iter().filter(|result| is_wanted(result)).map(|result| &*result.rule.id).collect()
}
