//! Searches text that cannot be analysed, such as a program in any language, for the levers' names.

use std::collections::BTreeSet;
use std::path::Path;

use style_shell::{Command, Word};
use style_text::excerpt;

use super::{Check, GatedCall};
use crate::verb::Verb;

/// What follows one of these is left alone.
const EXCLUDING: [&str; 5] =
    ["--exclude", "--exclude-dir", "--ignore", "--ignore-pattern", "-path"];

impl GatedCall<'_> {
    pub(super) fn no_file_of_ours_in(&self, text: &str) -> Check {
        let roots = self.world.roots();
        let files = roots.style_home.iter().chain(&roots.harness_config).map(|path| {
            let in_home = || roots.home.iter().find_map(|home| path.strip_prefix(home).ok());
            roots.in_project(path).or_else(in_home).unwrap_or(path)
        });
        let fixed = [
            ".style",
            ".git/style",
            "$STYLE_HOME",
            "${STYLE_HOME",
            "'STYLE_HOME'",
            "\"STYLE_HOME\"",
        ];
        let mut names = files.filter_map(Path::to_str).chain(fixed);
        match names.find(|name| stands_alone_in(name, text)) {
            Some(name) => Err(format!(
                "it could change {}, which only the user may; `cat` can read there",
                excerpt(name)
            )),
            None => Ok(()),
        }
    }
}

pub(super) fn no_verb_in(text: &str) -> Check {
    let verb = Verb::mentioned_in(text);
    verb.map_or(Ok(()), |verb| Err(format!("it passes on {verb}, which only the user may say")))
}

pub(super) fn names_any(names: &BTreeSet<String>, text: &str) -> bool {
    text.split(|c| !is_in_name(c)).any(|token| names.contains(token))
}

/// The command's words, but for the paths that it is told to keep out of.
pub(super) fn without_exclusions(command: &Command) -> String {
    let words = || command.words().iter().map(Word::text);
    let is_kept = |(previous, word): &(&str, &str)| {
        let option = word.split_once('=').map_or(*previous, |(option, _)| option);
        !EXCLUDING.contains(&option) && !word.starts_with("!.") && !word.starts_with(":!")
    };
    let kept = [""].into_iter().chain(words()).zip(words()).filter(is_kept);
    Vec::from_iter(kept.map(|(_, word)| word)).join(" ")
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
