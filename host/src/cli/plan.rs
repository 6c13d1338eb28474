//! `style validate` and `style plan`.

use anyhow::Result;
use serde_json::json;
use style_engine::harness::Catalog;
use style_install::{OpenedSource, Workspace, detect_version};
use style_package::plan::{Row, Setup, Status};
use style_package::{Package, Settings, plan};
use style_text::diagnostic::Severity;

use super::args;
use super::console::{Console, Ending};
use super::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

/// Reports the package's problems, and gives it if none is an error.
pub(super) fn load(
    source: &str,
    settings: &Settings,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Option<Package>> {
    Ok(open(source, settings, workspace, console)?.map(|(package, _)| package))
}

/// As [`load`], with what keeps the package's other files at hand.
pub(super) fn open(
    source: &str,
    settings: &Settings,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Option<(Package, OpenedSource)>> {
    let (origin, files) = OpenedSource::named(source, None)?;
    let (package, diagnostics) = style_package::load(files, settings, &workspace.registry);
    console.report(diagnostics);
    package.iter().try_for_each(|package| package.header.check_setting_names(settings))?;
    Ok(package.map(|package| (package, origin)))
}

pub(super) fn validate(
    args: &args::Source,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let Some(package) = load(&args.source, &args.set.settings(), workspace, console)? else {
        console.result = json!({"valid": false});
        return Ok(Ending::Failed);
    };
    // A budget can block a plan, but it does not make the package invalid.
    console.report(
        plan::lint_rules(&package).into_iter().map(|lint| lint.with_severity(Severity::Warning)),
    );
    console.report(plan::never_firing(&package, &workspace.registry));
    console.result = json!({
        "valid": true,
        "name": package.header.name,
        "version": package.header.version,
        "rules": package.rules.len(),
        "native_hooks": package.native_hooks.len(),
    });
    console.say("valid");
    Ok(Ending::Done)
}

pub(super) fn run(
    args: &args::Plan,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let mut ids = workspace.harnesses(&args.targets.harness)?;
    if ids.is_empty() {
        ids.extend(workspace.registry.ids().into_iter().map(String::from));
    }
    let Some(package) = load(&args.source.source, &args.source.set.settings(), workspace, console)?
    else {
        return Ok(Ending::Failed);
    };
    let header = &package.header;
    console.say(format!(
        "{}: {}",
        paint(BOLD, format!("{} {}", header.name, header.version)),
        paint(PLAIN, header.description.trim())
    ));
    let mut diagnostics = plan::lint_rules(&package);
    diagnostics.extend(
        header
            .missing_settings()
            .into_iter()
            .map(|missing| missing.with_severity(Severity::Warning)),
    );
    let mut harnesses = Vec::new();
    for id in ids {
        let known = workspace.registry.get(&id)?;
        let version = detect_version(known, &workspace.site(known), [&package].into_iter())?;
        let setup = Setup {
            manifest: &known.manifest,
            catalog: &workspace.registry,
            version: version.as_deref(),
            may_replace: if args.targets.allow_replace {
                std::slice::from_ref(&header.name)
            } else {
                &[]
            },
        };
        let plan = plan::plan(&[&package], &setup);
        console.say(format!("\n{}\n{}", paint(BOLD, &id), table(&plan.rows)));
        let recommends = header.recommends.get(&id);
        if let Some(advice) = recommends {
            console.say(paint(
                DIM,
                format!("The package recommends, and style does not apply: {advice}"),
            ));
        }
        harnesses.push(
            json!({"id": id, "version": version, "rules": plan.rows, "recommends": recommends}),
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
        table.row(cells, row.reason.clone());
    }
    table.render()
}
