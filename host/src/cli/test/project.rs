//! Bare `style test` in a project: each package that its file lists, with the settings and on the
//! harnesses that it has there. Nothing need be installed or approved.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use style_engine::harness::Catalog;
use style_install::{OpenedSource, Workspace};
use style_store::project::{self, ListedPackage};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, list};

use super::{Args, Subject, is_named};
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, BOLD, GOOD, paint};

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    if workspace.listed().is_empty() {
        let message = format!("{} lists no package", project::FILE);
        return Err(Diagnostic::error(Code::NotInstalled, message).help("name the one to test"));
    }
    let mut unmatched = BTreeSet::from_iter(&args.rule);
    let (mut results, mut failing) = (Vec::new(), Vec::new());
    for listed in workspace.listed() {
        let outcome = test(listed, args, &mut unmatched, workspace, console);
        if !matches!(outcome, Ok(Ending::Done)) {
            failing.push(&listed.name);
        }
        console.report(outcome.err());
        results.extend(Some(console.result.take()).filter(Value::is_object));
    }
    let total = |key| results.iter().filter_map(|result| result[key].as_u64()).sum::<u64>();
    console.result = json!({
        "passed": total("passed"),
        "failed": total("failed"),
        "skipped": total("skipped"),
        "packages": results,
    });
    if let Some(name) = unmatched.first() {
        return Err(Diagnostic::error(
            Code::UnknownRule,
            format!("no package has a rule `{name}`"),
        ));
    }
    // The last package's count must not be taken for the outcome.
    if failing.is_empty() {
        console.say(paint(GOOD.bold(), format!("Passed: {}.", counted(results.len(), "package"))));
        return Ok(Ending::Done);
    }
    console.say(paint(BAD.bold(), format!("Failed: {}.", list(failing))));
    Ok(Ending::Failed)
}

/// Takes the names of its rules off `unmatched`.
fn test(
    listed: &ListedPackage,
    args: &Args,
    unmatched: &mut BTreeSet<&String>,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let (source, files) = OpenedSource::open(listed.source.clone(), workspace.root())?;
    let mut settings = listed.settings.clone();
    settings.extend(args.set.settings());
    let (package, diagnostics) = style_package::load(files, &settings, &workspace.registry);
    console.report(diagnostics);
    let Some(package) = package else { return Ok(Ending::Failed) };
    if console.report(package.header.missing_settings()) {
        return Ok(Ending::Failed);
    }
    let mut rules = Vec::from_iter(&package.rules);
    unmatched.retain(|name| !rules.iter().any(|rule| is_named(&package, rule, name)));
    if !args.rule.is_empty() {
        rules.retain(|rule| args.rule.iter().any(|name| is_named(&package, rule, name)));
        if rules.is_empty() {
            return Ok(Ending::Done);
        }
    }
    let harnesses = harnesses_for(listed, args, workspace, console)?;
    console.say(paint(BOLD, format!("{} {}", package.header.name, package.header.version)));
    let ending = Subject { package: &package, source: &source, rules }
        .test(&harnesses, args, workspace, console);
    console.say("");
    ending
}

fn harnesses_for(
    listed: &ListedPackage,
    args: &Args,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<BTreeSet<String>, Diagnostic> {
    if !args.harness.is_empty() {
        return Ok(workspace.harnesses(&args.harness)?);
    }
    let mut ids = BTreeSet::new();
    for name in &listed.harnesses {
        match workspace.registry.find(name) {
            Some(manifest) => _ = ids.insert(manifest.id.clone()),
            None => {
                let message =
                    format!("there is no codec for `{name}` here, so nothing is tested on it");
                console.report_one(Diagnostic::warning(Code::UnknownHarness, message));
            }
        }
    }
    if ids.is_empty() {
        let message = format!("none of the harnesses of `{}` has a codec here", listed.name);
        return Err(Diagnostic::error(Code::NoHarness, message).help("run `style sync` first"));
    }
    Ok(ids)
}
