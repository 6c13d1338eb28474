//! `style mute` and `style unmute`.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde_json::json;
use style_install::Workspace;
use style_store::Scope;
use style_store::mutes::{Mute, MuteTerm};
use style_text::printable;

use crate::cli::console::{Console, Ending};

const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);

#[derive(clap::Args)]
pub(crate) struct Rule {
    /// The rule, as `style stats` names it
    #[arg(value_name = "PKG/RULE")]
    name: String,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    rule: Rule,
    /// Only for its next match
    #[arg(long, conflicts_with = "length")]
    once: bool,
    /// For this long, such as 30m [default: until `style unmute`]
    #[arg(long = "for", value_name = "TIME", value_parser = length)]
    length: Option<Duration>,
}

fn length(text: &str) -> Result<Duration, &'static str> {
    let length = super::duration(text)?;
    (length <= LONGEST)
        .then_some(length)
        .ok_or("at most a year; leave out --for to mute until `style unmute`")
}

pub(super) fn mute(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let term = match args.length {
        Some(length) => MuteTerm::Timed(SystemTime::now() + length),
        None if args.once => MuteTerm::Once,
        None => MuteTerm::Indefinite,
    };
    let mute = Mute { rule: args.rule.name.clone(), term };
    let (scope, limits) = style_health::mute(workspace, &mute)?;
    console.report(limits);
    console.say(printable(&format!("Muted {} {term}{}.", mute.rule, elsewhere(&scope, workspace))));
    console.result = json!(mute);
    Ok(Ending::Done)
}

pub(super) fn unmute(
    Rule { name, .. }: &Rule,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let (scope, warnings) = style_health::unmute(workspace, name)?;
    console.report(warnings);
    console.say(printable(&match &scope {
        Some(scope) => format!("{name} is in force again{}.", elsewhere(scope, workspace)),
        None => format!("{name} is not muted."),
    }));
    console.result = json!({"rule": name, "was_muted": scope.is_some()});
    Ok(Ending::Done)
}

fn elsewhere(scope: &Scope, workspace: &Workspace) -> &'static str {
    if *scope == workspace.scope() { "" } else { ", in every project" }
}
