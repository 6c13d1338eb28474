//! Programs that print names, for `xargs`, `read` or `$(..)` to hand on.

use std::sync::Arc;

use crate::files::found_names;
use crate::word::{Payload, Word, program};

const QUERIES: [&str; 5] = ["git diff", "git ls-files", "git status", "kubectl ", "oc "];

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Listing {
    /// These files, or what these patterns match.
    Paths(Vec<Word>),
    /// What this `find` command finds.
    Found(Vec<Word>),
    /// What this query of git or a cluster prints.
    Query(Vec<Word>),
}

impl Listing {
    pub(crate) fn of(text: &Word) -> Option<&Self> {
        match text.payload.as_deref() {
            Some(Payload::Listing(listing)) => Some(listing),
            _ => None,
        }
    }

    /// Words that stand for the names. A query's are put as the substitution that would give them,
    /// which a rule can match.
    pub(crate) fn names(&self) -> Vec<Word> {
        match self {
            Self::Paths(paths) => paths.clone(),
            Self::Found(words) => found_names(words),
            Self::Query(words) => {
                vec![Word::unresolved(&format!("$({})", Word::join(words, " ").text()))]
            }
        }
    }

    /// Whether this is the source of such a substitution, with no other command in it.
    pub(crate) fn is_query(source: &str) -> bool {
        let Some(command) = source.strip_prefix("$(") else { return false };
        QUERIES.iter().any(|query| command.starts_with(query))
            && !command.contains(['|', ';', '&', '$', '\n'])
    }
}

/// The listing that a command prints, if it makes one or hands one on.
pub(crate) fn printed_by(words: &[Word], stdin: &Word) -> Option<Arc<Payload>> {
    let listing = match program(words) {
        "ls" => Listing::Paths(ls(&words[1..])?),
        "find" | "gfind" => Listing::Found(words.into()),
        "git" | "kubectl" | "oc" if prints_names(words) => Listing::Query(words.into()),
        _ if keeps_every_name(words, Listing::of(stdin)?) => return stdin.payload.clone(),
        _ => return None,
    };
    Some(Arc::new(Payload::Listing(listing)))
}

fn prints_names(words: &[Word]) -> bool {
    let mut texts = words.iter().map(Word::text);
    matches!(words.get(1).map(Word::text), Some("ls-files" | "status"))
        || texts.any(|text| matches!(text, "--name-only" | "name" | "-oname"))
}

fn ls(arguments: &[Word]) -> Option<Vec<Word>> {
    let (mut paths, mut shows_hidden) = (Vec::new(), false);
    for argument in arguments.iter().filter(|argument| argument.text() != ".") {
        match argument.text().strip_prefix('-') {
            Some(letters) if letters.chars().all(|letter| "1Aad".contains(letter)) => {
                shows_hidden |= letters.contains(['A', 'a']);
            }
            None if may_be_a_file(argument) => paths.push(argument.clone()),
            _ => return None,
        }
    }
    if paths.is_empty() {
        paths.push(Word::pattern("*"));
        paths.extend(shows_hidden.then(|| Word::pattern(".*")));
    }
    Some(paths)
}

/// Of a folder, `ls` prints names that lead nowhere from here.
fn may_be_a_file(path: &Word) -> bool {
    let name = path.text().rsplit('/').next().unwrap_or("");
    path.is_glob() || (name.contains('.') && name != "..")
}

fn keeps_every_name(words: &[Word], listing: &Listing) -> bool {
    let is_status = matches!(listing, Listing::Query(query) if query[1].text() == "status");
    let mut texts = words.iter().map(Word::text);
    match program(words) {
        "cat" | "sort" | "tee" | "tr" | "uniq" => true,
        // These take the names out of `git status`, all of them or the untracked ones.
        "cut" => is_status,
        "awk" => is_status && texts.all(|text| text.contains("??") || !text.contains('/')),
        "grep" | "sed" => is_status && texts.any(|text| text.replace('\\', "").contains("??")),
        _ => false,
    }
}
