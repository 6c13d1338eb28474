//! Looks programs up in `table.txt`, which is searched as text so that it costs nothing at start-up.

use memchr::memmem;

pub const TABLE: &str = include_str!("table.txt");

/// What follows an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// A value, in the same word or the next.
    Value,
    /// A value only if it is in the same word.
    AttachedValue,
    TwoValues,
    /// The words up to `;`, or up to `{} +`.
    Command,
}

/// The table's line for one program or subcommand.
#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    body: &'static str,
}

impl Entry {
    /// Finds `name`, such as `git` or `git push`, following a reference to another entry.
    pub fn find(name: &str) -> Option<Self> {
        let entry = Self::find_exactly(name)?;
        match entry.body.trim().strip_prefix('@') {
            Some(other) => Self::find_exactly(other),
            None => Some(entry),
        }
    }

    fn find_exactly(name: &str) -> Option<Self> {
        let start = memmem::find(TABLE.as_bytes(), format!("\n{name}:").as_bytes())? + 1;
        let (name, rest) = TABLE[start..].split_once(':')?;
        let mut line_ends = memchr::memchr_iter(b'\n', rest.as_bytes());
        let end = line_ends.find(|&end| !rest[end + 1..].starts_with(' '))?;
        let body = &rest[..end];
        Some(Self { name, body })
    }

    pub fn has_trait(self, name: &str) -> bool {
        let words = self.body.split_ascii_whitespace();
        let mut traits = words.map_while(|word| word.strip_prefix('%'));
        traits.any(|it| it == name)
    }

    pub fn options<'a>(self) -> impl Iterator<Item = (&'a str, Takes)> {
        let words = self.body.split_ascii_whitespace();
        words.filter(|word| !word.starts_with('%')).map(|word| {
            let takes = match word.as_bytes() {
                [.., b'=', b'='] => Takes::TwoValues,
                [.., b'='] => Takes::Value,
                [.., b'?'] => Takes::AttachedValue,
                [.., b';'] => Takes::Command,
                _ => Takes::Nothing,
            };
            (word.trim_end_matches(['=', '?', ';']), takes)
        })
    }
}
