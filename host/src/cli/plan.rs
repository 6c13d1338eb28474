//! `style plan`.

use std::slice;

use serde_json::json;
use style_install::{Workspace, detect_version};
use style_package::plan;
use style_package::plan::{Row, Setup, Status};
use style_text::diagnostic::Severity;

use super::args::{SourceArgs, TargetArgs};
use super::console::{CommandResult, Console, Ending};
use super::rules::{named_or_all_harnesses, open_package};
use super::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    targets: TargetArgs,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let Args { source: SourceArgs { source, set }, targets } = args;
    let ids = named_or_all_harnesses(&targets.harness, workspace)?;
    let Some((package, _)) = open_package(source, &set.settings(), workspace, console)? else {
        return Ok(Ending::Failed);
    };
    let header = &package.header;
    let title = paint(BOLD, format!("{} {}", header.name, header.version));
    console.say(format!("{title}: {}", paint(PLAIN, header.description.trim())));
    let mut diagnostics = plan::lint_rules(&package);
    for missing in header.missing_settings() {
        diagnostics.push(missing.with_severity(Severity::Warning));
    }
    let mut harnesses = Vec::new();
    for id in ids {
        let manifest = workspace.registry.manifest(&id)?;
        let mut version = None;
        if package.needs_version_of(&id) {
            let harness = workspace.registry.get(&id)?;
            version = detect_version(harness, &workspace.site(harness), [&package].into_iter())?;
        }
        let setup = Setup {
            manifest,
            catalog: &workspace.registry,
            version: version.as_deref(),
            may_replace: if targets.allow_replace { slice::from_ref(&header.name) } else { &[] },
        };
        let plan = plan::plan(&[&package], &setup);
        tracing::debug!(harness = id, version, rows = plan.rows.len(), "planned for a harness");
        console.say(format!("\n{}\n{}", paint(BOLD, &id), table(&plan.rows)));
        if let Some(caveat) = &manifest.caveat {
            console.say(paint(CAUTION, format!("Take care: {caveat}.")));
        }
        let recommends = header.recommends.get(&id);
        if let Some(advice) = recommends {
            let line = format!("The package recommends, and style does not apply: {advice}");
            console.say(paint(DIM, line));
        }
        harnesses.push(
            json!({"id": id, "version": version, "rules": plan.rows, "recommends": recommends, "caveat": manifest.caveat}),
        );
        diagnostics.extend(plan.diagnostics);
    }
    console.result =
        json!({"name": header.name, "version": header.version, "harnesses": harnesses});
    Ok(if console.report(diagnostics) { Ending::Blocked } else { Ending::Done })
}

fn table(rows: &[Row]) -> String {
    let mut table = Table::new(&["rule", "status", "placement", "tokens"]);
    for row in rows {
        let colour = match row.status {
            Status::Native | Status::NativeHook => GOOD,
            Status::InstallError => BAD,
            _ => CAUTION,
        };
        let placement =
            if row.placement.is_empty() { "-".into() } else { row.placement.join(", ") };
        let cells = vec![
            (PLAIN, row.id.clone()),
            (colour, row.status.to_string()),
            (PLAIN, placement),
            (PLAIN, row.tokens.to_string()),
        ];
        table.row(cells, Vec::from_iter(row.reason.clone()));
    }
    table.render()
}
