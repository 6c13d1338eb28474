//! Programs that run one command, which is given in their arguments.

use std::cell::LazyCell;

use super::{Launch, Launched, splice, without_dash};
use crate::options::Invocation;
use crate::word::{Word, program};

pub(super) fn launch(words: &[Word]) -> Option<Launch> {
    // Most programs are no wrappers, and their options need not be read.
    let call = LazyCell::new(|| Invocation::parse(words));
    match program(words) {
        "npx" | "npm" if call.has_flag("-c|--call") => script_option(&call, "-c|--call"),
        "nix-shell" => script_option(&call, "--run|--command"),
        "sg" => script_option(&call, "-c"),
        "chronic" | "fakeroot" | "xvfb-run" | "sshpass" | "ssh-agent" | "pkexec" | "nice"
        | "nohup" | "stdbuf" | "setsid" | "ionice" | "busybox" | "unbuffer" | "caffeinate"
        | "strace" | "exec" => Some(Launch::command(call.operands())),
        "timeout" | "gtimeout" | "chroot" | "chrt" | "taskset" | "gosu" | "su-exec" => {
            Some(Launch::command(call.operands().get(1..)?))
        }
        "command" if call.has_flag("-v|-V") => None,
        "command" | "builtin" | "time" | "noglob" | "nocorrect" => {
            Some(Launch::new(Launched::CommandInShell, call.operands()))
        }
        "poetry" | "pipenv" | "conda" => after_subcommand(&call, "run"),
        "bundle" => after_subcommand(&call, "exec"),
        "direnv" => Some(Launch::command(after_subcommand(&call, "exec")?.words.get(1..)?)),
        "mise" => mise(words),
        "sudo" | "doas" => sudo(&call),
        "env" => Some(env(words, &call)),
        "su" | "runuser" | "script" => su(&call),
        "flock" => flock(&call),
        "watch" => Some(watch(&call)),
        _ => None,
    }
}

fn script_option(call: &Invocation, flag: &str) -> Option<Launch> {
    call.value(flag).cloned().map(Launch::script)
}

fn after_subcommand(call: &Invocation, subcommand: &str) -> Option<Launch> {
    Some(Launch::command(&call.after(subcommand)?))
}

fn mise(words: &[Word]) -> Option<Launch> {
    if !matches!(words.get(1)?.text(), "exec" | "x") {
        return None;
    }
    if let Some(flag) = words.iter().position(|word| matches!(word.text(), "-c" | "--command"))
        && !words[..flag].iter().any(|word| word.text() == "--")
    {
        return words.get(flag + 1).cloned().map(Launch::script);
    }
    let dashes = words.iter().position(|word| word.text() == "--")?;
    Some(Launch::command(&words[dashes + 1..]))
}

pub(super) fn is_assignment(word: &Word) -> bool {
    word.text().find('=').is_some_and(|at| !word.is_gap_at(at))
}

/// Splits off the leading `NAME=value` words.
pub(super) fn with_assignments(operands: &[Word]) -> Launch {
    let count = operands.iter().take_while(|word| is_assignment(word)).count();
    let (assignments, words) = operands.split_at(count);
    Launch { assignments: assignments.to_vec(), ..Launch::command(words) }
}

fn sudo(call: &Invocation) -> Option<Launch> {
    if call.has_flag("-e|--edit|-l|--list|-v|--validate|-V|--version") {
        return None;
    }
    let mut launch = with_assignments(call.operands());
    launch.directory = call.value("-D|--chdir").cloned();
    if launch.words.is_empty() && call.has_flag("-s|--shell|-i|--login") {
        launch.what = Launched::ScriptOnStdin;
    }
    Some(launch)
}

fn env(words: &[Word], call: &Invocation) -> Launch {
    if let Some(split) = call.given("-S|--split-string").next()
        && let Some(line) = &split.value
    {
        let line = line.replace(r"\_", &Word::literal(" "));
        let (before, after) = (&words[..split.words.start], &words[split.words.end..]);
        return Launch::script(splice(before, &line, after));
    }
    let operands = without_dash(call.operands());
    let has_dash = operands.len() < call.operands().len();
    Launch {
        unset: call.values("-u|--unset").cloned().collect(),
        clears_environment: has_dash || call.has_flag("-i|--ignore-environment"),
        directory: call.value("-C|--chdir").cloned(),
        ..with_assignments(operands)
    }
}

fn su(call: &Invocation) -> Option<Launch> {
    Some(match call.value("-c|--command|--session-command") {
        Some(script) => Launch::script(script.clone()),
        None if call.has_flag("-u|--user") => Launch::command(call.operands()),
        None if call.has_flag("--help|--version") => return None,
        None => Launch::new(Launched::ScriptOnStdin, &[]),
    })
}

fn flock(call: &Invocation) -> Option<Launch> {
    Some(match call.operands().get(1..)? {
        [flag, script] if matches!(flag.text(), "-c" | "--command") => {
            Launch::script(script.clone())
        }
        words => Launch::command(words),
    })
}

fn watch(call: &Invocation) -> Launch {
    if call.has_flag("-x|--exec") {
        Launch::command(call.operands())
    } else {
        Launch::script(Word::join(call.operands(), " "))
    }
}
