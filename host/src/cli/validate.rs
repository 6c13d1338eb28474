//! `style validate`.

use serde_json::json;
use style_install::Workspace;
use style_package::plan;
use style_text::diagnostic::Severity;

use super::args::SourceArgs;
use super::console::{CommandResult, Console, Ending};
use super::rules::{open_package, stale_plugins};

pub(super) fn run(
    args: &SourceArgs,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let settings = args.set.settings();
    let Some((package, source)) = open_package(&args.source, &settings, workspace, console)? else {
        console.result = json!({"valid": false});
        return Ok(Ending::Failed);
    };
    // A budget can block a plan, but it does not make the package invalid.
    for lint in plan::lint_rules(&package).into_iter().chain(stale_plugins(&package, &source)) {
        console.report_one(lint.with_severity(Severity::Warning));
    }
    tracing::debug!("looking for rules that fire on no harness");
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
