//! `style plugin test`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value, json};
use style_install::Workspace;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, list};
use style_wasm::ComponentFile;

use crate::cli::console::{Console, Ending};
use crate::cli::table::{BAD, CAUTION, GOOD, PLAIN, Table};
use crate::conformance;
use crate::conformance::{Check, Level, Options, Report, Status};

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
    #[arg(long, value_name = "JSON", value_parser = object)]
    with: Option<String>,
}

fn object(text: &str) -> Result<String, serde_json::Error> {
    serde_json::from_str::<Map<_, _>>(text).map(|object| Value::from(object).to_string())
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let options = Options {
        fixtures: args.fixtures.as_deref(),
        bless: args.bless,
        arguments: args.with.as_deref(),
    };
    let binary = ComponentFile::read(&args.file)?;
    let sha256 = binary.digest.clone();
    let report = conformance::run(binary, &workspace.registry, &options)?;
    console.say(table(&report));
    let level = |level: &Level| {
        let checks = Vec::from_iter(report.at(*level));
        json!({"level": level, "title": level.title(), "status": report.status(*level), "checks": checks})
    };
    let levels: Value = Level::ALL.iter().map(level).collect();
    console.result =
        json!({"sha256": sha256, "failed_at": report.first_failure(), "levels": levels});
    match report.first_failure() {
        None => Ok(Ending::Done),
        Some(level) => {
            let message = format!("`{}` fails at {level} ({})", args.file.display(), level.title());
            Err(Diagnostic::error(Code::ConformanceFailed, message).into())
        }
    }
}

fn table(report: &Report) -> String {
    let mut table = Table::new(&["level", "", "result", "checks"]);
    for &level in Level::ALL {
        let status = report.status(level);
        let colour = match status {
            Status::Passed => GOOD,
            Status::Skipped => CAUTION,
            Status::Failed => BAD,
        };
        let count = |status| report.at(level).filter(|check| check.status == status).count();
        let counts =
            [Status::Passed, Status::Failed, Status::Skipped].map(|status| (count(status), status));
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, status)| format!("{count} {status}"));
        let cells = vec![
            (PLAIN, level.to_string()),
            (PLAIN, level.title().into()),
            (colour, status.to_string()),
            (PLAIN, list(counts)),
        ];
        table.row(cells, notes(report.at(level)));
    }
    table.render()
}

/// One for each reason why checks did not pass, failures first.
fn notes<'a>(checks: impl Iterator<Item = &'a Check>) -> Vec<String> {
    let mut groups: Vec<(Status, &str, Vec<&str>)> = Vec::new();
    for check in checks {
        let Some(why) = &check.why else { continue };
        match groups.iter_mut().find(|(_, same, _)| same == why) {
            Some((.., names)) => names.push(&check.name),
            None => groups.push((check.status, why, vec![&check.name])),
        }
    }
    groups.sort_by_key(|(status, ..)| *status != Status::Failed);
    groups
        .into_iter()
        .map(|(status, why, names)| format!("{status}: {}: {why}", list(names)))
        .collect()
}
