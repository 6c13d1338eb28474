//! A range of numbers that is not spelled out. It stays in a word's text as `{1…2000}`, which no
//! shell expands, so it survives variables, pipes and nested scripts.

use std::fmt;
use std::ops::Range;

const MAX_DIGITS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NumberRange {
    pub first: u32,
    /// Never less than `first`.
    pub last: u32,
    /// Shorter numbers have leading zeros.
    pub width: usize,
}

impl NumberRange {
    /// The ranges in a text, each with its place.
    pub fn all_in(text: &str) -> impl Iterator<Item = (Range<usize>, Self)> {
        text.match_indices('…').filter_map(|(at, mark)| {
            let is_digit = |c: char| c.is_ascii_digit();
            let start = text[..at].trim_end_matches(is_digit).strip_suffix('{')?.len();
            let after = &text[at + mark.len()..];
            let end = text.len() - after.trim_start_matches(is_digit).strip_prefix('}')?.len();
            let (first, last) = (&text[start + 1..at], &text[at + mark.len()..end - 1]);
            let range =
                Self { first: first.parse().ok()?, last: last.parse().ok()?, width: first.len() };
            (range.first <= range.last && range.width <= MAX_DIGITS).then_some((start..end, range))
        })
    }

    pub fn is_in(text: &str) -> bool {
        Self::all_in(text).next().is_some()
    }

    /// How many texts this one stands for.
    pub fn combinations_in(text: &str) -> usize {
        let counts = Self::all_in(text).map(|(_, range)| (range.last - range.first) as usize + 1);
        counts.fold(1, usize::saturating_mul)
    }

    pub fn spell(self, number: u32) -> String {
        format!("{number:0width$}", width = self.width)
    }

    pub fn holds(self, digits: &str) -> bool {
        match digits.parse() {
            Ok(number) => {
                (self.first..=self.last).contains(&number) && self.spell(number) == digits
            }
            Err(_) => false,
        }
    }
}

impl fmt::Display for NumberRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}…{}}}", self.spell(self.first), self.spell(self.last))
    }
}
