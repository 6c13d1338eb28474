//! `style scan`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use serde_json::{Value, json};
use style_engine::Action;
use style_install::Workspace;
use style_offline::scan;
use style_offline::scan::{Changed, Finding, ScanFailure, ScanReport, ScanRequest};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, printable};

use super::args::SettingArgs;
use super::console::{CommandResult, Console, Ending};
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
    set: SettingArgs,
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

impl Args {
    fn only_changes(&self) -> Option<Changed<'_>> {
        if !self.changed && self.base.is_none() && !self.added_only {
            return None;
        }
        Some(Changed { base: self.base.as_deref(), added_only: self.added_only })
    }
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let settings = args.set.settings();
    let Some(rules) = Rules::load(args.package.as_deref(), &settings, workspace, console)? else {
        return Ok(Ending::Failed);
    };
    let (packages, scope_data, _source) = rules.into_packages(workspace)?;
    let here = real_path(Path::new("."));
    let start = match (&args.dir, workspace.root()) {
        (Some(dir), _) => dir,
        (None, Some(root)) if !here.starts_with(real_path(root)) => root,
        (None, _) => &here,
    };
    tracing::debug!(?start, packages = packages.len(), "scanning");
    let report = scan::run(&ScanRequest {
        packages: &packages,
        scope_data: &scope_data,
        home: &workspace.home,
        library: &workspace.registry.library,
        project: workspace.root(),
        start,
        changed: args.only_changes(),
        runs_checks: args.run_checks,
    })?;
    tracing::debug!(files = report.scanned, findings = report.findings.len(), "scanned");

    if console.is_json() {
        console.result = to_json(&report);
    } else if !report.findings.is_empty() {
        console.say(listing(&report.findings, &here).trim_end());
    }
    report_gaps(&report, &here, console);
    if report.files == 0 && args.only_changes().is_some() && args.base.is_none() {
        console.aside("No file differs from HEAD. To scan a branch's commits, add --base REF.");
    } else {
        console.aside(summary(&report));
    }
    Ok(if report.is_refused() { Ending::Failed } else { Ending::Done })
}

fn relative<'a>(path: &'a Path, base: &Path) -> Cow<'a, str> {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy()
}

fn listing(findings: &[Finding], here: &Path) -> String {
    let mut lines = String::new();
    for finding in findings {
        let path = relative(&finding.path, here);
        let place = paint(BOLD, format!("{path}:{}:{}", finding.place.line, finding.place.column));
        let colour = match finding.action {
            Action::Block => BAD,
            Action::Inject | Action::Allow | Action::Rewrite | Action::Redact | Action::Run => DIM,
            Action::Ask | Action::Interrupt | Action::Warn => CAUTION,
        };
        let action = paint(colour, finding.action);
        writeln!(lines, "{place}: {action} {}: {}", finding.rule, printable(&finding.message)).ok();
    }
    lines
}

/// What the scan could not look at.
fn report_gaps(report: &ScanReport, here: &Path, console: &mut Console) {
    for failure in &report.failures {
        console.report_one(diagnostic_of(failure, here));
    }
    for (rule, why) in &report.undecided {
        let message = format!("{rule} was not decided; {why}");
        console.report_one(Diagnostic::warning(Code::RuleUndecided, message).about(rule));
    }
    if report.rules == 0 {
        let message = "no rule has `target: file` and covers a new file, so nothing was scanned";
        console.report_one(Diagnostic::warning(Code::NoFileRules, message));
    }
}

fn diagnostic_of(failure: &ScanFailure, here: &Path) -> Diagnostic {
    let ScanFailure { path, rule, why, fails_closed } = failure;
    let path = relative(path, here);
    let diagnostic = match rule {
        Some(rule) => {
            let message = format!("{path}: {rule} was not applied: {why}");
            Diagnostic::warning(Code::RuleFailed, message).about(rule)
        }
        None => Diagnostic::warning(Code::FileSkipped, format!("{path} was not scanned: {why}")),
    };
    if *fails_closed { diagnostic.with_severity(Severity::Error) } else { diagnostic }
}

fn summary(report: &ScanReport) -> String {
    let findings = &report.findings;
    let (scanned, rules) = (counted(report.scanned, "file"), counted(report.rules, "rule"));
    if findings.is_empty() {
        return format!("No findings; {scanned} scanned with {rules}.");
    }
    let files: HashSet<_> = findings.iter().map(|finding| finding.path.as_os_str()).collect();
    let blocking = findings.iter().filter(|finding| finding.action.properties().is_final).count();
    let (findings, files) = (counted(findings.len(), "finding"), counted(files.len(), "file"));
    format!("{findings} in {files}, {blocking} blocking; {scanned} scanned with {rules}.")
}

fn to_json(report: &ScanReport) -> Value {
    let mut findings = Vec::new();
    for finding in &report.findings {
        findings.push(json!({
            "rule": &*finding.rule,
            "path": relative(&finding.path, &report.root),
            "line": finding.place.line,
            "column": finding.place.column,
            "action": finding.action,
            "message": &*finding.message,
        }));
    }
    let mut result = json!({
        "root": report.root.to_string_lossy(),
        "rules": report.rules,
        "files": {"found": report.files, "scanned": report.scanned, "binary": report.binary},
    });
    // `json!` would copy them, and there may be very many.
    result["findings"] = findings.into();
    result
}
