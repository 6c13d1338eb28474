//! Slips in a `command` condition.

use style_engine::{CommandTest, Pattern};

use super::Suspicion;
use super::texts::{in_regex, typography};

/// Spellings of one option whose first letters differ.
const SYNONYMS: [(&str, &str); 4] =
    [("-n", "--dry-run"), ("-D", "--save-dev"), ("-x", "--exec"), ("-X", "--request")];

pub(super) fn in_test(test: &CommandTest) -> Vec<Suspicion> {
    let mut found = Vec::from_iter(
        test.commands
            .iter()
            .chain(&test.via)
            .chain(&test.piped_to)
            .filter_map(|words| odd_words(words)),
    );
    found.extend(spellings_in_a_list(&test.flags));
    let spellings = test.flags.iter().chain(&test.unless_flags).flat_map(|flag| flag.split('|'));
    found.extend(spellings.filter_map(|flag| missing_dash(flag, test)));
    found.extend(test.operand.iter().filter_map(odd_operand));
    let keyed = test.values.iter().chain(&test.env).map(|(_, pattern)| pattern);
    found.extend(
        [&test.operand, &test.except_operands, &test.path, &test.message, &test.branch]
            .into_iter()
            .flatten()
            .chain(keyed)
            .filter_map(in_regex),
    );
    found.extend(test.env.iter().filter_map(|(name, _)| {
        let bare = name.strip_prefix('$')?;
        Some(Suspicion::new(format!("no variable is named `{name}`"), format!("write `{bare}`")))
    }));
    found.extend(test.branch.iter().filter_map(odd_branch));
    found.extend(test.unless.iter().flat_map(in_test));
    found
}

fn odd_words(words: &[String]) -> Option<Suspicion> {
    let (command, program) = (words.join(" "), words.first()?);
    let help = if let Some(suspicion) = typography(&command) {
        return Some(suspicion);
    } else if command.contains(',') {
        "for alternatives, write a list".into()
    } else if command.contains(['&', ';', '>']) {
        "name one command; each command of a script is tried".into()
    } else if program.contains('=') {
        "a variable goes in `env`".into()
    } else if command.contains(['*', '?', '^', '$', '(', '\\', '<', '"', '\'', '`', '{']) {
        "write the plain words, with no wildcard, regex or quote; `operand` takes a regex".into()
    } else if !style_shell::is_known_program(program)
        && style_shell::is_known_program(&program.to_lowercase())
    {
        format!("write `{}`", command.to_lowercase())
    } else {
        return None;
    };
    Some(Suspicion::new(format!("`command` takes `{command}` word for word"), help))
}

/// A list of `flags` means all of them.
fn spellings_in_a_list(flags: &[String]) -> Option<Suspicion> {
    let single = Vec::from_iter(flags.iter().filter(|flag| !flag.contains('|')));
    let mut pairs =
        single.iter().flat_map(|first| single.iter().map(move |second| (first, second)));
    let (first, second) = pairs.find(|(first, second)| are_alternatives(first, second))?;
    let problem = format!("`flags` needs both `{first}` and `{second}` in one command");
    Some(Suspicion::new(problem, format!("for either, write \"{first}|{second}\"")))
}

fn are_alternatives(first: &str, second: &str) -> bool {
    let is_initial =
        first.len() == 2 && second.get(1..3).is_some_and(|start| start.eq_ignore_ascii_case(first));
    let is_variant = first.starts_with("--")
        && second.strip_prefix(first).is_some_and(|rest| rest.starts_with('-'));
    is_initial
        || is_variant
        || (first, second) == ("-r", "-R")
        || SYNONYMS.contains(&(first, second))
}

fn missing_dash(flag: &str, test: &CommandTest) -> Option<Suspicion> {
    let long = format!("-{flag}");
    let is_meant =
        flag.len() > 3 && test.commands.iter().any(|words| style_shell::has_option(words, &long));
    is_meant.then(|| {
        Suspicion::new(format!("`{flag}` is read as single letters"), format!("write `{long}`"))
    })
}

fn odd_branch(pattern: &Pattern) -> Option<Suspicion> {
    let name = pattern.source().trim_start_matches('^');
    let prefix = ["refs/heads/", "origin/"].into_iter().find(|prefix| name.starts_with(prefix))?;
    Some(Suspicion::new(
        format!("`branch` {pattern} sees the branch's own name"),
        format!("leave out `{prefix}`"),
    ))
}

fn odd_operand(pattern: &Pattern) -> Option<Suspicion> {
    let source = pattern.source();
    let is_option = source.starts_with("--")
        || source.starts_with("^-")
        || (source.len() == 2 && source.starts_with('-'));
    if is_option {
        return Some(Suspicion::new(format!("`operand` {pattern} sees no option"), "use `flags`"));
    }
    let is_remote_and_branch = source.trim_start_matches('^').starts_with("origin ");
    is_remote_and_branch.then(|| {
        Suspicion::new(
            format!("`operand` {pattern} is tried on one word at a time"),
            "match just one of the words",
        )
    })
}
