//! Looks programs up in `programs.txt`.

use super::Argument;
use crate::word::is_listed;

static TABLE: &str = include_str!("programs.txt");

/// Those that load nothing of the project's to say it, as a version manager's stand-in would.
const TELL_THEIR_VERSION: &str =
    "awk bash curl gcc gh git grep jq make node npm python python3 rg sed zsh";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operands {
    None,
    Text,
    Packages,
    Listed,
    Opened,
    OneOpened,
}

/// What follows an option.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Takes {
    Nothing,
    Value,
    /// A value only if it is in the same word.
    AttachedValue,
    TwoValues,
}

pub(super) struct Program {
    /// With its subcommand words.
    pub name: &'static str,
    pub operands: Operands,
    words: Vec<&'static str>,
}

impl Program {
    /// The entry with the most subcommand words, and the words that follow those.
    pub(super) fn find<'w>(name: &str, words: &'w [Argument]) -> Option<(Self, &'w [Argument])> {
        let texts = Vec::from_iter(
            [name].into_iter().chain(words.iter().take(2).map_while(Argument::as_text)),
        );
        let known = texts.iter().take_while(|text| !text.contains(' ')).count();
        (1..=known)
            .rev()
            .find_map(|count| Some((Self::named(&texts[..count].join(" "))?, &words[count - 1..])))
    }

    fn named(wanted: &str) -> Option<Self> {
        let (name, body) = entry(wanted)?;
        let mut words = Vec::new();
        for word in body.split_ascii_whitespace() {
            match word.strip_prefix('@') {
                Some(_) => words.extend(entry(word)?.1.split_ascii_whitespace()),
                None => words.push(word),
            }
        }
        let operands = match *words.first()? {
            "%none" => Operands::None,
            "%text" => Operands::Text,
            "%packages" => Operands::Packages,
            "%listed" => Operands::Listed,
            "%opened" => Operands::Opened,
            "%one-opened" => Operands::OneOpened,
            _ => return None,
        };
        Some(Self { name, operands, words })
    }

    pub(super) fn option(&self, name: &str) -> Option<Takes> {
        self.words.iter().find_map(|word| match word.strip_prefix(name)? {
            "" => Some(Takes::Nothing),
            "=" => Some(Takes::Value),
            "?" => Some(Takes::AttachedValue),
            "==" => Some(Takes::TwoValues),
            _ => None,
        })
    }

    /// Whether `-20` is an option.
    pub(super) fn takes_a_count(&self) -> bool {
        self.words.contains(&"%count")
    }
}

/// Each entry's names and body. A line that starts with a space continues the one before.
pub(super) fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    let starts =
        TABLE.match_indices('\n').map(|(at, _)| at + 1).filter(|at| !TABLE[*at..].starts_with(' '));
    let mut previous = 0;
    starts.filter_map(move |next| {
        let entry = &TABLE[std::mem::replace(&mut previous, next)..next];
        entry.split_once(':').filter(|_| !entry.starts_with('#'))
    })
}

fn entry(wanted: &str) -> Option<(&'static str, &'static str)> {
    entries()
        .find_map(|(names, body)| Some((names.split(", ").find(|name| *name == wanted)?, body)))
}

/// Whether an entry such as `@diff` has the option.
pub(super) fn group_has(group: &str, option: &str) -> bool {
    let mut words = entry(group).into_iter().flat_map(|(_, body)| body.split_ascii_whitespace());
    words.any(|word| word.trim_end_matches(['=', '?']) == option)
}

pub(super) fn tells_its_version(program: &str, argument: &str) -> bool {
    argument == "--version" && is_listed(TELL_THEIR_VERSION, program)
}
