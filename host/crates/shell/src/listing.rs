//! Programs that print the names of files, for `xargs`, `read` or `$(..)` to hand on.

use std::sync::Arc;

use crate::files::found_names;
use crate::word::{Payload, Word, program};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Listing {
    /// What these patterns match.
    Globs(&'static [&'static str]),
    /// What this `find` command finds.
    Found(Vec<Word>),
    /// What this git command prints.
    Git(Vec<Word>),
}

impl Listing {
    pub(crate) fn of(text: &Word) -> Option<&Self> {
        match text.payload.as_deref() {
            Some(Payload::Listing(listing)) => Some(listing),
            _ => None,
        }
    }

    /// Paths that stand for the files.
    pub(crate) fn paths(&self) -> Vec<Word> {
        match self {
            Self::Globs(globs) => globs.iter().map(|glob| pattern(glob)).collect(),
            Self::Found(words) => found_names(words),
            Self::Git(_) => Vec::new(),
        }
    }

    /// Git's output is put as the substitution that would give it, which a rule can match.
    pub(crate) fn names_for_xargs(&self) -> Vec<Word> {
        match self {
            Self::Globs(_) | Self::Found(_) => self.paths(),
            Self::Git(words) => {
                vec![Word::unresolved(&format!("$({})", Word::join(words, " ").text()))]
            }
        }
    }
}

fn pattern(glob: &str) -> Word {
    let mut word = Word::literal(glob);
    word.glob = true;
    word
}

/// The listing that a command prints, if it makes one or hands one on.
pub(crate) fn printed_by(words: &[Word], stdin: &Word) -> Option<Arc<Payload>> {
    let listing = match program(words) {
        "ls" => ls(&words[1..])?,
        "find" | "gfind" => Listing::Found(words.into()),
        "git" if matches!(words.get(1)?.text(), "diff" | "ls-files") => Listing::Git(words.into()),
        _ if Listing::of(stdin).is_some() && keeps_every_line(words) => {
            return stdin.payload.clone();
        }
        _ => return None,
    };
    Some(Arc::new(Payload::Listing(listing)))
}

fn ls(arguments: &[Word]) -> Option<Listing> {
    let mut shows_hidden = false;
    for argument in arguments.iter().map(Word::text).filter(|argument| *argument != ".") {
        let letters = argument.strip_prefix('-')?;
        if !letters.chars().all(|letter| "1Aa".contains(letter)) {
            return None;
        }
        shows_hidden |= letters.contains(['A', 'a']);
    }
    Some(Listing::Globs(if shows_hidden { &["*", ".*"] } else { &["*"] }))
}

fn keeps_every_line(words: &[Word]) -> bool {
    matches!(program(words), "cat" | "sort" | "tee" | "tr" | "uniq")
}
