//! A word as it is written, with no variable looked up.

use super::tree::{Expansion, Part, RawWord};
use crate::word::Word;

const GLOB_CHARACTERS: [char; 3] = ['*', '?', '['];

impl RawWord {
    /// Whatever bash or zsh could turn into other text is a gap, but for a simple glob.
    pub(crate) fn as_written(&self) -> Word {
        let bare = String::from_iter(self.parts.iter().map(|part| match part {
            Part::Bare(text) => text,
            Part::Quoted(_) | Part::Expansion { .. } => " ",
        }));
        let is_glob =
            bare.contains(['*', '?']) || bare.find('[').is_some_and(|at| bare[at..].contains(']'));
        let has_quoted_pattern = self.parts.iter().any(|part| {
            matches!(part, Part::Quoted(text) if text.contains(GLOB_CHARACTERS) || text.contains('\\'))
        });
        let is_home = bare == "~" || bare.starts_with("~/");
        if has_braces(&bare)
            || bare.contains('(')
            || (bare.starts_with('~') && !is_home)
            || bare.strip_prefix('=').is_some_and(|name| name.contains(|c| c != '='))
            || (is_glob && has_quoted_pattern)
        {
            return Word::unresolved(&self.unexpanded());
        }
        let mut word = Word::default();
        for (at, part) in self.parts.iter().enumerate() {
            match part {
                Part::Bare(text) if at == 0 && is_home => {
                    word.push_gap("~");
                    word.push_str(&text[1..]);
                }
                Part::Bare(text) | Part::Quoted(text) => word.push_str(text),
                Part::Expansion { source, .. } => word.push_gap(source.text()),
            }
        }
        word.glob = is_glob;
        word
    }

    pub(crate) fn expansions(&self) -> impl Iterator<Item = (&Expansion, &str)> {
        self.parts.iter().filter_map(|part| match part {
            Part::Expansion { kind, source, .. } => Some((kind, source.text())),
            Part::Bare(_) | Part::Quoted(_) => None,
        })
    }
}

/// `{a,b}` and `{1..3}`, unlike `@{u}..HEAD`.
fn has_braces(bare: &str) -> bool {
    match (bare.find('{'), bare.rfind('}')) {
        (Some(open), Some(close)) if open < close => {
            bare[open..close].contains(',') || bare[open..close].contains("..")
        }
        _ => false,
    }
}
