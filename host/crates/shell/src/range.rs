//! A range of numbers that is not spelled out. It stays in a word's text as `{1…2000}`, which no
//! shell expands, so it survives variables, pipes and nested scripts.

use std::fmt;
use std::ops::Range;

const ELLIPSIS: char = '…';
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
        text.match_indices(ELLIPSIS).filter_map(|(at, _)| Self::around(text, at))
    }

    /// The range whose ellipsis is at `at`.
    fn around(text: &str, at: usize) -> Option<(Range<usize>, Self)> {
        let start = text[..at].trim_end_matches(is_digit).strip_suffix('{')?.len();
        let last_start = at + ELLIPSIS.len_utf8();
        let end =
            text.len() - text[last_start..].trim_start_matches(is_digit).strip_prefix('}')?.len();
        let (first, last) = (&text[start + 1..at], &text[last_start..end - 1]);
        let range =
            Self { first: first.parse().ok()?, last: last.parse().ok()?, width: first.len() };
        if range.first > range.last || range.width > MAX_DIGITS {
            return None;
        }
        Some((start..end, range))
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
        write!(f, "{{{}{ELLIPSIS}{}}}", self.spell(self.first), self.spell(self.last))
    }
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::NumberRange;

    #[test]
    fn only_well_formed_ranges_are_found() {
        let text = "a{08…12}b{3…1}{…2}{1…2";
        let range = NumberRange { first: 8, last: 12, width: 2 };
        assert_eq!(Vec::from_iter(NumberRange::all_in(text)), [(1..10, range)]);
        assert_eq!(range.to_string(), "{08…12}");
        assert!(range.holds("09") && !range.holds("9") && !range.holds("13"));
        assert_eq!(NumberRange::combinations_in("{1…3}/{1…10}"), 30);
    }
}
