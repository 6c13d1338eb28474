//! `style allow-once`.

use serde_json::json;
use style_install::Workspace;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::list;

use super::wording::timestamp;
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BOLD, DIM, PLAIN, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The last refused call of this session [default: of any, those in this folder first]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    style_health::check_self_protection(workspace)?;
    let Some(refusal) = style_health::last_refusal(workspace, args.session.as_deref()) else {
        let message = "no rule has refused a call in the last 24 hours, or that call has its pass";
        return Err(Diagnostic::error(Code::NothingRefused, message)
            .help("`style log` shows what the rules have done"));
    };
    console.preview(paint(
        BOLD,
        format!("{} refused this call of {}:", list(&refusal.rules), refusal.tool),
    ));
    for line in refusal.summary.split('\n') {
        console.preview(format!("  {}", paint(PLAIN, line)));
    }
    let place = refusal.cwd.as_ref().map(|cwd| format!(" in {cwd}")).unwrap_or_default();
    console.preview(paint(
        DIM,
        format!(
            "At {}{place}, in the session {} of {}.",
            timestamp(refusal.time),
            refusal.session,
            refusal.harness
        ),
    ));
    if !args.yes {
        console.confirm("Let it through once?")?;
    }
    let warning = style_health::allow_once(workspace, &refusal)?;
    console.report(warning);
    console.say("It will get through once. Tell the agent to make the same call again.");
    console.result = json!({
        "harness": refusal.harness, "session": refusal.session, "cwd": refusal.cwd,
        "tool": refusal.tool, "call": refusal.summary, "rules": refusal.rules,
    });
    Ok(Ending::Done)
}
