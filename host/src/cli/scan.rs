//! `style scan`.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ArgGroup;
use serde_json::{Value, json};
use style_engine::Action;
use style_install::Workspace;
use style_offline::scan;
use style_offline::scan::{Changed, Finding, ScanFailure, ScanReport, ScanRequest};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, printable};

use super::args::Set;
use super::console::{Console, Ending};
use super::rules::Rules;
use super::table::{BAD, BOLD, CAUTION, DIM, paint};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("settings").arg("pairs").requires("package"))]
pub(super) struct Args {
    /// A directory or one file [default: the current directory]
    dir: Option<PathBuf>,
    /// Use this package instead of the installed rules
    #[arg(long, value_name = "SOURCE")]
    package: Option<String>,
    #[command(flatten)]
    set: Set,
    /// Only the files that differ from HEAD, staged or not, and untracked ones
    #[arg(long)]
    changed: bool,
    /// Like --changed, but since HEAD left this branch or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Like --changed, but only the added lines of each file count
    #[arg(long)]
    added_only: bool,
    /// Really run the commands of `fails` and `succeeds` conditions
    #[arg(long)]
    run_checks: bool,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let Some(rules) =
        Rules::load(args.package.as_deref(), &args.set.settings(), workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
    let (packages, scope_data, _origin) = rules.into_packages(workspace)?;
    let here = real_path(Path::new("."));
    let elsewhere = workspace.root().filter(|root| !here.starts_with(real_path(root)));
    let is_changed = args.changed || args.base.is_some() || args.added_only;
    let report = scan::run(&ScanRequest {
        packages: &packages,
        scope_data: &scope_data,
        home: &workspace.home,
        library: &workspace.registry.library,
        project: workspace.root(),
        start: args.dir.as_deref().or(elsewhere).unwrap_or(&here),
        changed: is_changed
            .then_some(Changed { base: args.base.as_deref(), added_only: args.added_only }),
        runs_checks: args.run_checks,
    })
    .map_err(Diagnostic::from)?;

    if console.is_json() {
        console.result = to_json(&report);
    } else if !report.findings.is_empty() {
        console.say(listing(&report.findings, &here).trim_end());
    }
    console.report(gaps(&report, &here));
    console.aside(match report.files {
        0 if is_changed && args.base.is_none() => {
            "No file differs from HEAD. To scan a branch's commits, add --base REF.".into()
        }
        _ => summary(&report),
    });
    Ok(if report.is_refused() { Ending::Failed } else { Ending::Done })
}

fn relative<'a>(path: &'a Path, base: &Path) -> std::borrow::Cow<'a, str> {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy()
}

fn listing(findings: &[Finding], here: &Path) -> String {
    let mut lines = String::new();
    for finding in findings {
        let place = format!(
            "{}:{}:{}",
            relative(&finding.path, here),
            finding.place.line,
            finding.place.column
        );
        let colour = match finding.action {
            Action::Block => BAD,
            Action::Inject => DIM,
            Action::Ask | Action::Interrupt | Action::Warn => CAUTION,
        };
        let (place, action) = (paint(BOLD, place), paint(colour, finding.action));
        writeln!(lines, "{place}: {action} {}: {}", finding.rule, printable(&finding.message)).ok();
    }
    lines
}

/// What the scan could not look at.
fn gaps(report: &ScanReport, here: &Path) -> Vec<Diagnostic> {
    let failed = report.failures.iter().map(|ScanFailure { path, rule, why, fails_closed }| {
        let path = relative(path, here);
        let failure = match rule {
            Some(rule) => Diagnostic::warning(
                Code::RuleFailed,
                format!("{path}: {rule} was not applied: {why}"),
            )
            .about(rule),
            None => {
                Diagnostic::warning(Code::FileSkipped, format!("{path} was not scanned: {why}"))
            }
        };
        failure.with_severity(if *fails_closed { Severity::Error } else { Severity::Warning })
    });
    let undecided = (report.undecided.iter()).map(|(rule, why)| {
        Diagnostic::warning(Code::RuleUndecided, format!("{rule} was not decided; {why}"))
            .about(rule)
    });
    let idle = (report.rules == 0).then(|| {
        Diagnostic::warning(
            Code::NoFileRules,
            "no rule has `target: file` and covers a new file, so nothing was scanned",
        )
    });
    failed.chain(undecided).chain(idle).collect()
}

fn summary(report: &ScanReport) -> String {
    let scope = format!(
        "{} scanned with {}",
        counted(report.scanned, "file"),
        counted(report.rules, "rule")
    );
    if report.findings.is_empty() {
        return format!("No findings; {scope}.");
    }
    let files: HashSet<_> =
        report.findings.iter().map(|finding| finding.path.as_os_str()).collect();
    let blocking =
        report.findings.iter().filter(|finding| finding.action.properties().is_final).count();
    let (findings, files) =
        (counted(report.findings.len(), "finding"), counted(files.len(), "file"));
    format!("{findings} in {files}, {blocking} blocking; {scope}.")
}

fn to_json(report: &ScanReport) -> Value {
    let findings = report.findings.iter().map(|finding| {
        json!({
            "rule": &*finding.rule,
            "path": relative(&finding.path, &report.root),
            "line": finding.place.line,
            "column": finding.place.column,
            "action": finding.action,
            "message": &*finding.message,
        })
    });
    let mut result = json!({
        "root": report.root.to_string_lossy(),
        "rules": report.rules,
        "files": {"found": report.files, "scanned": report.scanned, "binary": report.binary},
    });
    result["findings"] = findings.collect();
    result
}
