//! `style plugin test`.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use style_install::Workspace;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, list};
use style_wasm::ComponentFile;

use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, CAUTION, GOOD, PLAIN, Table};
use crate::conformance::{CheckStatus, KitOptions, KitReport, Level};
use crate::{conformance, scaffold};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The component: a codec, a predicate or a hook
    file: PathBuf,
    /// Also play this scenario, or each one in this directory
    #[arg(long, value_name = "DIR")]
    fixtures: Option<PathBuf>,
    /// Write the plugin's replies into the --fixtures directory, as the golden ones
    #[arg(long, requires = "fixtures")]
    bless: bool,
    /// Arguments that a predicate accepts, as a JSON object [default: {}]
    #[arg(long, value_name = "JSON", value_parser = parse_object)]
    with: Option<String>,
}

fn parse_object(text: &str) -> serde_json::Result<String> {
    let object: Map<_, _> = serde_json::from_str(text)?;
    Ok(Value::from(object).to_string())
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let options = KitOptions {
        fixtures: args.fixtures.as_deref(),
        bless: args.bless,
        arguments: args.with.as_deref(),
    };
    let binary = ComponentFile::read(&args.file)?;
    scaffold::check_fresh(&args.file, &binary.bytes)?;
    let sha256 = binary.digest.clone();
    let report = conformance::run(binary, &workspace.registry, &options)?;
    console.say(table(&report));
    let levels: Value = Level::ALL.iter().map(|level| level_to_json(*level, &report)).collect();
    console.result =
        json!({"sha256": sha256, "failed_at": report.first_failure(), "levels": levels});
    if let Some(level) = report.first_failure() {
        let message = format!("`{}` fails at {level} ({})", args.file.display(), level.title());
        return Err(Diagnostic::error(Code::ConformanceFailed, message));
    }
    Ok(Ending::Done)
}

fn level_to_json(level: Level, report: &KitReport) -> Value {
    json!({
        "level": level,
        "title": level.title(),
        "status": report.status(level),
        "checks": Vec::from_iter(report.checks_at(level)),
    })
}

fn table(report: &KitReport) -> String {
    let mut table = Table::new(&["level", "", "result", "checks"]);
    for &level in Level::ALL {
        let status = report.status(level);
        let colour = match status {
            CheckStatus::Passed => GOOD,
            CheckStatus::Skipped => CAUTION,
            CheckStatus::Failed => BAD,
        };
        let cells = vec![
            (PLAIN, level.to_string()),
            (PLAIN, level.title().into()),
            (colour, status.to_string()),
            (PLAIN, counts(level, report)),
        ];
        table.row(cells, notes(level, report));
    }
    table.render()
}

/// Such as `5 passed, 1 skipped`.
fn counts(level: Level, report: &KitReport) -> String {
    let mut counts = Vec::new();
    for status in [CheckStatus::Passed, CheckStatus::Failed, CheckStatus::Skipped] {
        let count = report.checks_at(level).filter(|check| check.status == status).count();
        if count > 0 {
            counts.push(format!("{count} {status}"));
        }
    }
    list(counts)
}

/// Checks that did not pass, for one reason.
struct SameReason<'a> {
    status: CheckStatus,
    why: &'a str,
    names: Vec<&'a str>,
}

/// A note for each reason why checks did not pass, failures first.
fn notes(level: Level, report: &KitReport) -> Vec<String> {
    let mut groups: Vec<SameReason> = Vec::new();
    for check in report.checks_at(level) {
        let Some(why) = &check.why else { continue };
        match groups.iter_mut().find(|group| group.why == why) {
            Some(group) => group.names.push(&check.name),
            None => groups.push(SameReason { status: check.status, why, names: vec![&check.name] }),
        }
    }
    groups.sort_by_key(|group| group.status != CheckStatus::Failed);
    let mut notes = Vec::new();
    for SameReason { status, why, names } in groups {
        notes.push(format!("{status}: {}: {why}", list(names)));
    }
    notes
}
