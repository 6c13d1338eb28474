//! Where a command may start among the words of a program that we do not know.
//!
//! Any such program may be a wrapper. Its words are weighed by their place, so that `with-env git
//! push` is a push, and `todo add git push` is not.

use super::known::takes_data;
use super::wrappers::is_assignment;
use super::{Launch, is_known_program};
use crate::word::{Word, is_listed, program};

/// Wrappers whose own options are too many, or change too often, for the options table.
const WRAPPERS: &str = "corepack cross-env cross-env-shell dotenv dotenv-cli entr env-cmd proxychains rtk sail watchexec";
const RUN_WORDS: &str =
    "do develop exec execute run shell spawn with x -c -x --cmd --command --exec --run";
/// What follows one of these is text or a name.
const TEXT_WORDS: &str = "add ask close comment commit create describe edit explain get help info init
    install list log message new note prompt query remove say search send show uninstall update upgrade use which";
/// Programs whose names are also the usual names of subcommands and of environments.
const COMMON_WORDS: &str = "cat cd code command cp cut diff env eval exec export file find grep head
    history info install kill link ln local ls make mkdir mv open patch print ps read rm set sleep sort
    source split ssh stat tail task test time touch tree type unlink unset wait watch";
const MAX_CANDIDATES: usize = 16;
const MAX_FOLLOWED: usize = 3;

/// A word at which a command may start.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub start: usize,
    pub evidence: Evidence,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// The word could be any argument.
    Weak,
    /// It comes first, or after a word such as `run`.
    Likely,
    /// It comes after `--`, or after the words of a declared wrapper.
    Strong,
}

pub(crate) fn candidates(words: &[Word], declared: &[Vec<String>]) -> Vec<Candidate> {
    let name = program(words);
    let own_words = wrapper_length(words, declared);
    if words.len() < 2 || (own_words.is_none() && is_known_program(name)) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut is_after_run_word = own_words.is_some();
    for start in own_words.unwrap_or(1)..words.len() {
        let (word, previous) = (&words[start], words[start - 1].text());
        let text = word.text();
        let may_be_value = previous.starts_with('-') && previous != "--" && !previous.contains('=');
        let follows_run_word = start > 1 && (previous == "--" || is_listed(RUN_WORDS, previous));
        if text.starts_with('-') || (is_assignment(word) && !word.has_blank()) {
            continue;
        }
        if word.has_blank() {
            if follows_run_word || (own_words.is_some() && !may_be_value) {
                found.push(Candidate { start, evidence: Evidence::Likely });
            }
            continue;
        }
        if previous == "--" || (own_words.is_some() && !may_be_value && !is_common(words, start)) {
            found.push(Candidate { start, evidence: Evidence::Strong });
            break;
        }
        if found.len() >= MAX_CANDIDATES {
            continue;
        }
        if is_listed(RUN_WORDS, text) {
            is_after_run_word = true;
            continue;
        }
        if !is_after_run_word && !may_be_value && is_listed(TEXT_WORDS, text) {
            break;
        }
        let is_in_place = start == 1 || follows_run_word || (is_after_run_word && !may_be_value);
        let is_likely = is_in_place && (own_words.is_some() || !is_common(words, start));
        found.push(Candidate {
            start,
            evidence: if is_likely { Evidence::Likely } else { Evidence::Weak },
        });
        // The other words are this program's own, unless it is the name of an environment.
        if is_known_program(program(&words[start..]))
            && !may_be_value
            && !matches!(text, "local" | "test")
        {
            break;
        }
    }
    found
}

/// The candidates that are worth following. For the others, a rule has to name the program.
pub(crate) fn guessed_launches(words: &[Word], declared: &[Vec<String>]) -> Vec<Launch> {
    let candidates = candidates(words, declared).into_iter();
    let launches = candidates.filter_map(|Candidate { start, evidence }| {
        let command = &words[start..];
        match evidence {
            _ if command[0].has_blank() => Some(Launch::possible_script(&command[0])),
            Evidence::Strong => Some(with_environment(words, start)),
            _ if !is_known_program(program(command)) => None,
            Evidence::Likely => Some(with_environment(words, start)),
            Evidence::Weak if command.len() == 1 || takes_data(program(command)) => None,
            Evidence::Weak => Some(Launch { is_guess: true, ..with_environment(words, start) }),
        }
    });
    // The last is the likeliest: the search ends at a program.
    let mut launches = Vec::from_iter(launches.rev().take(MAX_FOLLOWED));
    launches.reverse();
    launches
}

/// As `cross-env A=1 COMMAND` sets it.
fn with_environment(words: &[Word], start: usize) -> Launch {
    let before = words[1..start].iter().filter(|word| is_assignment(word));
    let assignments = before.filter(|word| !word.text().starts_with('-')).cloned().collect();
    Launch { assignments, is_by_unknown: true, ..Launch::command(&words[start..]) }
}

/// How many words are the wrapper's own name, if it is one that we or a package know of.
pub(super) fn wrapper_length(words: &[Word], declared: &[Vec<String>]) -> Option<usize> {
    let name = program(words);
    let texts = std::iter::once(name).chain(words.iter().skip(1).map(Word::text));
    let starting = declared.iter().filter(|wrapper| texts.clone().take(wrapper.len()).eq(*wrapper));
    let longest = starting.map(Vec::len).max();
    longest.or(is_listed(WRAPPERS, name).then_some(1))
}

/// `rm` is a subcommand of many programs, but `rm -rf` hardly is.
fn is_common(words: &[Word], start: usize) -> bool {
    let next = words.get(start + 1).map_or("", Word::text);
    let has_cluster = next.len() > 2 && next.starts_with('-') && !next.starts_with("--");
    is_listed(COMMON_WORDS, words[start].text()) && !has_cluster
}
