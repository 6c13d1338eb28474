//! Searches text that cannot be analysed, such as a program in any language, for protected names.

use std::collections::BTreeSet;
use std::path::Path;

use style_engine::Roots;
use style_shell::{Command, Word};

use super::{GatedCall, PolicyResult, Refusal};
use crate::user_command::Verb;

const PROTECTED_NAMES: [&str; 6] =
    [".style", ".git/style", "$STYLE_HOME", "${STYLE_HOME", "'STYLE_HOME'", "\"STYLE_HOME\""];
/// What follows one of these is left alone.
const EXCLUDING: [&str; 5] =
    ["--exclude", "--exclude-dir", "--ignore", "--ignore-pattern", "-path"];

impl GatedCall<'_> {
    pub(super) fn check_no_protected_file_in(&self, text: &str) -> PolicyResult {
        let roots = self.world.roots();
        let files = roots.style_home.iter().chain(&roots.harness_config);
        let names = files.filter_map(|path| shortest_spelling(path, roots).to_str());
        match names.chain(PROTECTED_NAMES).find(|name| stands_alone_in(name, text)) {
            Some(name) => Err(Refusal::MentionsProtectedFile { file: name.into() }),
            None => Ok(()),
        }
    }
}

/// From the project's root or the user's home, if it lies in one.
fn shortest_spelling<'a>(path: &'a Path, roots: &'a Roots) -> &'a Path {
    if let Some(relative) = roots.in_project(path) {
        return relative;
    }
    roots.home.iter().find_map(|home| path.strip_prefix(home).ok()).unwrap_or(path)
}

pub(super) fn check_no_verb_in(text: &str) -> PolicyResult {
    match Verb::mentioned_in(text) {
        Some(verb) => Err(Refusal::PassesOnVerb(verb)),
        None => Ok(()),
    }
}

pub(super) fn names_any(names: &BTreeSet<String>, text: &str) -> bool {
    text.split(|c| !is_in_name(c)).any(|token| names.contains(token))
}

/// The command's words, but for the paths that it is told to keep out of.
pub(super) fn without_exclusions(command: &Command) -> String {
    let mut kept = Vec::new();
    let mut previous = "";
    for word in command.words().iter().map(Word::text) {
        let (option, _) = word.split_once('=').unwrap_or((previous, word));
        if !EXCLUDING.contains(&option) && !word.starts_with("!.") && !word.starts_with(":!") {
            kept.push(word);
        }
        previous = word;
    }
    kept.join(" ")
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_-".contains(c)
}

/// `.style` does in `rm .style/x`, and not in `node.style`, `f().style` or `.stylelintrc`.
fn stands_alone_in(name: &str, text: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(|c| is_in_name(c) || ")]?".contains(c))
            && !text[at + name.len()..].starts_with(|c| is_in_name(c) || c == '.')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_where_it_stands_alone() {
        for text in ["rm .style/x", "open('.style')", "./.style"] {
            assert!(stands_alone_in(".style", text), "{text}");
        }
        for text in ["node.style", "f().style", ".stylelintrc", ".style.css"] {
            assert!(!stands_alone_in(".style", text), "{text}");
        }
    }

    #[test]
    fn an_excluded_path_is_no_mention() {
        let analysis = style_shell::analyze("lint --exclude .style --ignore=.style ':!.style' src");
        assert_eq!(without_exclusions(&analysis.commands[0]), "lint --exclude src");
    }
}
