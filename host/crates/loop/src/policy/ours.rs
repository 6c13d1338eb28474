//! Which of our own commands the agent may run.

use style_shell::{Command, Invocation, Word};
use style_text::excerpt;

use super::Check;

/// These change nothing, so they are open in every state.
const READING: &str = "help,list,loop diff,loop help,loop history,loop status";
/// These leave the home and the wiring alone.
const HARMLESS: &str = "completions,count,doctor,explain,import,init,log,plan,replay,scan,schema,\
    stats,test,validate,loop verify,plugin build,plugin inspect,plugin list,plugin new,plugin test";
const VALUE_FLAGS: [&str; 2] = ["--project", "--style-home"];
const LOOP_LEVERS: [&str; 5] = ["approve", "revise", "cancel", "rollback", "start"];

pub(super) fn only_reads(command: &Command) -> bool {
    let only_asks = call(command, "").is_some_and(|call| {
        call.has_flag("-h|--help|-V|--version")
            && call.operands().first().is_none_or(|it| it.text() != "hook")
    });
    only_asks || READING.split(',').any(|words| call(command, words).is_some())
}

/// For a command whose program is `style`.
pub(super) fn check(command: &Command) -> Check {
    let harmless = HARMLESS.split(',').find_map(|words| call(command, words));
    match only_reads(command) || harmless.is_some_and(|call| !call.has_flag("--reset-state")) {
        true => Ok(()),
        false => Err(users_own(&command.render())),
    }
}

/// For any other command, which may be our binary under another name.
pub(super) fn is_not_renamed(command: &Command, script: &str) -> Check {
    let words = Vec::from_iter(command.words().iter().map(Word::text));
    // Other programs have these commands too, so the script must also name ours.
    let is_copy = matches!(words[..], [_, "mute" | "uninstall" | "hook", ..])
        && words[0].contains(['/', '$'])
        && script.split([' ', '/', ')', ';']).any(|word| word == "style");
    match is_copy || words.windows(2).any(moves_the_loop) {
        true => Err(users_own(&command.render())),
        false => Ok(()),
    }
}

/// For a program in any language, which spells a command as one string or as a list of them.
pub(super) fn none_in(text: &str) -> Check {
    let text = text.find("style").map_or("", |at| &text[at..]);
    let words = text.split(|c: char| c.is_whitespace() || "'\"`,;&|[]\\".contains(c));
    let mut words = words.filter(|word| !word.is_empty());
    let mut operands = Vec::new();
    while let Some(word) = words.next() {
        if VALUE_FLAGS.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            operands
                .push(word.rsplit(['/', '(', '=']).next().unwrap_or(word).trim_end_matches(')'));
        }
    }
    let is_lever = |pair: &&[&str]| match pair {
        ["style", "mute" | "uninstall"] => true,
        ["style", "hook"] => text.contains("--harness"),
        _ => moves_the_loop(pair),
    };
    operands.windows(2).find(is_lever).map_or(Ok(()), |pair| Err(users_own(&pair.join(" "))))
}

pub(super) fn users_own(command: &str) -> String {
    format!("only the user may run {}", excerpt(command))
}

fn moves_the_loop(pair: &[&str]) -> bool {
    matches!(pair, ["loop", lever] if LOOP_LEVERS.contains(lever))
}

fn call(command: &Command, subcommand: &str) -> Option<Invocation> {
    let words = ["style"].into_iter().chain(subcommand.split_whitespace());
    command.invocation(&Vec::from_iter(words.map(String::from)), &VALUE_FLAGS.map(String::from))
}
