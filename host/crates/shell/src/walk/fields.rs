//! The second half of expansion: puts evaluated words together and splits them into fields.

use std::borrow::Cow;
use std::cell::Cell;
use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use crate::exposure::Origins;
use crate::limits::MAX_READINGS;
use crate::variables::Value;
use crate::word::{Payload, Word, name_length, total_size};

/// A word whose substitutions have been walked, so that it can be read in several ways.
#[derive(Clone)]
pub(super) struct Evaluated<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub splits: bool,
}

#[derive(Clone)]
pub(super) enum Piece<'a> {
    Bare(Cow<'a, str>),
    Quoted(&'a str),
    Substituted(Rc<Substitution<'a>>),
}

#[derive(Default)]
pub(super) struct Substitution<'a> {
    pub source: &'a str,
    pub quoted: bool,
    /// Like `"$@"`, it gives a field for each element.
    pub keeps_elements: bool,
    /// The values that it may have, likeliest first.
    pub candidates: Vec<Value>,
    /// It may have some other value too.
    pub is_open: bool,
    /// The number of readings between one of its values and the next.
    pub stride: Cell<usize>,
    pub payload: Option<Arc<Payload>>,
    /// The files whose content it may hold, even if its value is unknown.
    pub origins: Origins,
}

#[derive(Clone, Copy)]
pub(super) enum Reading {
    AsWritten,
    /// One combination of the values that the substitutions may have; the first is the likeliest.
    Resolved(usize),
}

impl Substitution<'_> {
    /// What putting the candidates in place costs, for the limits.
    pub(super) fn value_size(&self) -> usize {
        let mut size = 0;
        for value in &self.candidates {
            size += total_size(value);
            if !self.quoted {
                let breaks = value.iter().map(|word| word.text().matches(is_blank).count());
                size += breaks.sum::<usize>() * size_of::<Word>();
            }
        }
        size
    }

    fn value(&self, reading: Reading) -> Option<&Value> {
        match reading {
            Reading::AsWritten => None,
            Reading::Resolved(index) => {
                let choice = index.checked_div(self.stride.get()).unwrap_or(0);
                self.candidates.get(choice % self.choices())
            }
        }
    }

    fn choices(&self) -> usize {
        (self.candidates.len() + usize::from(self.is_open)).max(1)
    }
}

pub(super) fn substitutions<'w, 'a>(
    words: &'w [Evaluated<'a>],
) -> impl Iterator<Item = &'w Substitution<'a>> {
    let pieces = words.iter().flat_map(|word| &word.pieces);
    pieces.filter_map(|piece| match piece {
        Piece::Substituted(substitution) => Some(&**substitution),
        _ => None,
    })
}

/// Numbers the resolved readings, and says how many there are. It stops once past the limit.
pub(super) fn count_readings(words: &[Evaluated<'_>]) -> usize {
    let mut count = 1;
    let mut seen: Vec<&Substitution<'_>> = Vec::new();
    for substitution in substitutions(words).filter(|substitution| substitution.choices() > 1) {
        // The same expansion has the same value throughout one command.
        if let Some(twin) = seen.iter().find(|other| other.source == substitution.source) {
            substitution.stride.set(twin.stride.get());
        } else if count <= MAX_READINGS {
            substitution.stride.set(count);
            count *= substitution.choices();
            seen.push(substitution);
        }
    }
    count
}

/// The fields that the words make in one reading.
pub(super) fn assemble(words: &[Evaluated<'_>], reading: Reading) -> Vec<Word> {
    let mut fields = Fields { done: Vec::with_capacity(words.len()), ..Fields::default() };
    for word in words {
        for (index, piece) in word.pieces.iter().enumerate() {
            match piece {
                Piece::Bare(text) if index == 0 => fields.leading(text, word.pieces.len() == 1),
                Piece::Bare(text) => fields.bare(text),
                Piece::Quoted(text) => fields.current().push_str(text),
                Piece::Substituted(substitution) => {
                    fields.substituted(substitution, reading, word.splits)
                }
            }
        }
        fields.end_field();
    }
    fields.done
}

#[derive(Default)]
struct Fields {
    done: Vec<Word>,
    current: Option<Word>,
    /// The current field has an unquoted `[`, so a `]` makes it a pattern.
    in_bracket: bool,
}

impl Fields {
    fn current(&mut self) -> &mut Word {
        self.current.get_or_insert_default()
    }

    fn end_field(&mut self) {
        self.done.extend(mem::take(&mut self.current));
        self.in_bracket = false;
    }

    /// A `~` is a home directory at the start of a word, or of the value in `name=value`.
    fn leading(&mut self, text: &str, is_whole_word: bool) {
        let name = name_length(text);
        let has_name = name > 0 && text[name..].starts_with('=');
        let (prefix, path) = text.split_at(if has_name { name + 1 } else { 0 });
        // In zsh, `=git` is the path of git.
        if let Some(name) = text.strip_prefix('=')
            && self.done.is_empty()
            && name_length(name) > 0
        {
            return self.bare(name);
        }
        if !path.starts_with('~') {
            return self.bare(text);
        }
        let home_end = match path.find('/') {
            Some(slash) => slash,
            None if is_whole_word => path.len(),
            None => return self.bare(text),
        };
        self.current().push_str(prefix);
        self.current().push_gap(&path[..home_end]);
        self.bare(&path[home_end..]);
    }

    fn bare(&mut self, text: &str) {
        self.note_pattern(text);
        self.current().push_str(text);
    }

    fn note_pattern(&mut self, text: &str) {
        for byte in text.bytes() {
            self.in_bracket |= byte == b'[';
            if matches!(byte, b'*' | b'?' | b'(') || (byte == b']' && self.in_bracket) {
                self.current().glob = true;
            }
        }
    }

    fn substituted(&mut self, substitution: &Substitution<'_>, reading: Reading, splits: bool) {
        let Some(value) = substitution.value(reading) else {
            self.current().push_gap(substitution.source);
            self.current().payload.clone_from(&substitution.payload);
            self.current().origins.add(&substitution.origins);
            return;
        };
        if !splits || (substitution.quoted && !substitution.keeps_elements) {
            return self.current().push_word(&Word::join(value.iter(), " "));
        }
        for (index, element) in value.iter().enumerate() {
            if index > 0 {
                self.end_field();
            }
            if substitution.quoted {
                self.current().push_word(element);
            } else {
                self.split(element);
            }
        }
    }

    fn split(&mut self, value: &Word) {
        for (index, piece) in value.split(is_blank).enumerate() {
            if index > 0 {
                self.end_field();
            }
            if piece.is_literal() {
                self.note_pattern(piece.text());
            }
            if !piece.text().is_empty() {
                self.current().push_word(&piece);
            }
        }
    }
}

pub(super) fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n')
}
