//! Which `style` commands the agent may run.

use style_shell::{Command, Invocation, Word};

use super::{PolicyResult, Refusal};
use crate::subcommands::{RESET_OPTION, SUBCOMMANDS, SubcommandEffect};

const VALUE_FLAGS: [&str; 2] = ["--project", "--style-home"];
/// After `loop`, these are taken for ours whatever the program is called.
const TELLTALE_LOOP_WORDS: [&str; 5] = ["approve", "revise", "cancel", "rollback", "start"];

pub(super) fn only_reads(command: &Command) -> bool {
    only_asks_for_help(command) || call_with_effect(command, SubcommandEffect::ReadsOnly).is_some()
}

fn only_asks_for_help(command: &Command) -> bool {
    let Some(call) = call(command, "") else { return false };
    call.has_flag("-h|--help|-V|--version")
        && call.operands().first().map(Word::text) != Some("hook")
}

/// For a command whose program is `style`.
pub(super) fn check(command: &Command) -> PolicyResult {
    match call_with_effect(command, SubcommandEffect::Harmless) {
        Some(call) if !call.has_flag(RESET_OPTION) => Ok(()),
        _ if only_reads(command) => Ok(()),
        _ => Err(Refusal::UsersCommand { command: command.render() }),
    }
}

/// For any other command, which may be our binary under another name.
pub(super) fn check_not_renamed(command: &Command, script: &str) -> PolicyResult {
    let words = Vec::from_iter(command.words().iter().map(Word::text));
    // Other programs have these commands too, so the script must also name ours.
    let is_copy = matches!(words[..], [_, "mute" | "uninstall" | "hook", ..])
        && words[0].contains(['/', '$'])
        && script.split([' ', '/', ')', ';']).any(|word| word == "style");
    if is_copy || words.windows(2).any(moves_the_task) {
        return Err(Refusal::UsersCommand { command: command.render() });
    }
    Ok(())
}

/// For a program in any language, which spells a command as one string or as a list of them.
pub(super) fn check_none_in(text: &str) -> PolicyResult {
    let Some(start) = text.find("style") else { return Ok(()) };
    let text = &text[start..];
    for pair in operands_in(text).windows(2) {
        let is_users = match pair {
            ["style", "mute" | "uninstall"] => true,
            ["style", "hook"] => text.contains("--harness"),
            _ => moves_the_task(pair),
        };
        if is_users {
            return Err(Refusal::UsersCommand { command: pair.join(" ") });
        }
    }
    Ok(())
}

/// The text's words without options, each cut down to what could name a program.
fn operands_in(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| c.is_whitespace() || "'\"`,;&|[]\\".contains(c));
    let mut words = words.filter(|word| !word.is_empty());
    let mut operands = Vec::new();
    while let Some(word) = words.next() {
        if VALUE_FLAGS.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            let name = word.rsplit(['/', '(', '=']).next().unwrap_or(word);
            operands.push(name.trim_end_matches(')'));
        }
    }
    operands
}

fn moves_the_task(pair: &[&str]) -> bool {
    matches!(pair, ["loop", word] if TELLTALE_LOOP_WORDS.contains(word))
}

fn call_with_effect(command: &Command, wanted: SubcommandEffect) -> Option<Invocation> {
    let mut subcommands = SUBCOMMANDS.iter().filter(|(_, effect)| *effect == wanted);
    subcommands.find_map(|(words, _)| call(command, words))
}

fn call(command: &Command, subcommand: &str) -> Option<Invocation> {
    let words = ["style"].into_iter().chain(subcommand.split_whitespace());
    command.invocation(&Vec::from_iter(words.map(String::from)), &VALUE_FLAGS.map(String::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(script: &str) -> Command {
        style_shell::analyze(script).commands.remove(0)
    }

    #[test]
    fn each_subcommand_is_judged_by_its_effect() {
        for (words, effect) in SUBCOMMANDS {
            let command = command(&format!("style --project . {words}"));
            let is_allowed =
                matches!(effect, SubcommandEffect::ReadsOnly | SubcommandEffect::Harmless);
            assert_eq!(check(&command).is_ok(), is_allowed, "{words}");
            assert_eq!(only_reads(&command), *effect == SubcommandEffect::ReadsOnly, "{words}");
        }
    }

    #[test]
    fn help_is_open_but_a_reset_or_an_unknown_subcommand_is_not() {
        assert!(check(&command("style mute --help")).is_ok());
        for script in ["style doctor --reset-state", "style hook --help", "style novel"] {
            assert!(check(&command(script)).is_err(), "{script}");
        }
    }

    #[test]
    fn a_search_finds_only_what_the_list_refuses_too() {
        for (words, _) in SUBCOMMANDS {
            let script = format!("style {words} --harness x");
            assert!(check_none_in(&script).is_ok() || check(&command(&script)).is_err(), "{words}");
        }
        for word in TELLTALE_LOOP_WORDS {
            assert!(SUBCOMMANDS.iter().any(|(words, _)| *words == format!("loop {word}")));
            assert!(check_none_in(&format!("run(['style', 'loop', '{word}'])")).is_err());
        }
    }
}
