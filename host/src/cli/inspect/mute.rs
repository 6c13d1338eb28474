//! `style mute` and `style unmute`.

use std::time::{Duration, SystemTime};

use serde_json::json;
use style_install::Workspace;
use style_store::Scope;
use style_store::mutes::{Mute, MuteTerm};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::printable;

use crate::cli::args::parse_duration;
use crate::cli::console::{CommandResult, Console, Ending};

const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);
const SESSION_LENGTH: Duration = Duration::from_secs(24 * 3600);

#[derive(clap::Args)]
pub(crate) struct RuleName {
    /// The rule as `style stats` names it, or a whole package
    #[arg(value_name = "PKG[/RULE]")]
    name: String,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    rule: RuleName,
    /// Only for its next match
    #[arg(long, conflicts_with = "length")]
    once: bool,
    /// For this long, such as 30m [default: until `style unmute`]
    #[arg(long = "for", value_name = "TIME", value_parser = parse_length)]
    length: Option<Duration>,
    /// Only in this session; without --for, for a day [default ID: the session last refused]
    #[arg(long, value_name = "ID")]
    session: Option<Option<String>>,
}

fn parse_length(text: &str) -> Result<Duration, &'static str> {
    let length = parse_duration(text)?;
    if length > LONGEST {
        return Err("at most a year; leave out --for to mute until `style unmute`");
    }
    Ok(length)
}

pub(super) fn mute(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let term = match args.length {
        Some(length) => MuteTerm::Timed(SystemTime::now() + length),
        None if args.once => MuteTerm::Once,
        None if args.session.is_some() => MuteTerm::Timed(SystemTime::now() + SESSION_LENGTH),
        None => MuteTerm::Indefinite,
    };
    let session = match &args.session {
        Some(None) => Some(style_health::last_session(workspace).ok_or_else(no_session)?),
        given => given.clone().flatten(),
    };
    let mute = Mute { rule: args.rule.name.clone(), term, session };
    let (scope, warnings) = style_health::mute(workspace, &mute)?;
    tracing::debug!(rule = mute.rule, %scope, "muted a rule");
    console.report(warnings);
    let reach = reach_note(&scope, workspace);
    console.say(printable(&format!("Muted {} {}{reach}.", mute.rule, mute.extent())));
    console.result = json!(mute);
    Ok(Ending::Done)
}

fn no_session() -> Diagnostic {
    Diagnostic::error(Code::NothingRefused, "no rule has matched in any session yet")
        .help("give the session's id")
}

pub(super) fn unmute(
    RuleName { name }: &RuleName,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let (scope, warnings) = style_health::unmute(workspace, name)?;
    tracing::debug!(rule = name, was_muted = scope.is_some(), "unmuted a rule");
    console.report(warnings);
    let line = match &scope {
        Some(scope) => format!("{name} is in force again{}.", reach_note(scope, workspace)),
        None => format!("{name} is not muted."),
    };
    console.say(printable(&line));
    console.result = json!({"rule": name, "was_muted": scope.is_some()});
    Ok(Ending::Done)
}

/// A rule of the user's can be named from inside a project.
fn reach_note(scope: &Scope, workspace: &Workspace) -> &'static str {
    if *scope == workspace.scope() { "" } else { ", in every project" }
}
