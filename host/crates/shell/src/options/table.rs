//! Looks programs up in `table.txt`, which is indexed at compile time so that it costs nothing at
//! start-up.

static TABLE: &str = include_str!("table.txt");

/// Where each entry starts, has its colon, and ends. Offsets, unlike slices, need no relocation.
static INDEX: [[u16; 3]; index::<0>().1] = index().0;

/// The first `N` entries, and how many there are in all.
const fn index<const N: usize>() -> ([[u16; 3]; N], usize) {
    let text = TABLE.as_bytes();
    assert!(text.len() <= u16::MAX as usize);
    let (mut entries, mut count, mut start) = ([[0; 3]; N], 0, 0);
    while start < text.len() {
        let (mut colon, mut end) = (start, start);
        while text[end] != b'\n' || (end + 1 < text.len() && text[end + 1] == b' ') {
            if text[end] == b':' && colon == start {
                colon = end;
            }
            end += 1;
        }
        if text[start].is_ascii_alphabetic() {
            if count < N {
                entries[count] = [start as u16, colon as u16, end as u16];
            }
            count += 1;
        }
        start = end + 1;
    }
    (entries, count)
}

/// What follows an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Nothing,
    /// Nothing, and it makes the command a dry run.
    DryRun,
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
pub(super) struct TableEntry {
    pub name: &'static str,
    body: &'static str,
}

impl TableEntry {
    /// Finds `name`, such as `git` or `git push`, following a reference to another entry.
    pub(super) fn find(name: &str) -> Option<Self> {
        let entry = Self::find_exactly(name)?;
        match entry.body.trim().strip_prefix('@') {
            Some(other) => Self::find_exactly(other),
            None => Some(entry),
        }
    }

    fn find_exactly(name: &str) -> Option<Self> {
        let mut entries = INDEX.iter().map(|entry| entry.map(usize::from));
        let [start, colon, end] = entries.find(|&[start, colon, _]| {
            colon - start == name.len() && &TABLE[start..colon] == name
        })?;
        Some(Self { name: &TABLE[start..colon], body: &TABLE[colon + 1..end] })
    }

    pub(super) fn has_trait(self, name: &str) -> bool {
        let words = self.body.split_ascii_whitespace();
        let mut settings = words.map_while(|word| word.strip_prefix('%'));
        settings.any(|setting| setting == name)
    }

    pub(super) fn options<'a>(self) -> impl Iterator<Item = (&'a str, Takes)> {
        let words = self.body.split_ascii_whitespace();
        words.filter(|word| !word.starts_with('%')).map(|word| {
            let takes = match word.as_bytes() {
                [.., b'=', b'='] => Takes::TwoValues,
                [.., b'='] => Takes::Value,
                [.., b'?'] => Takes::AttachedValue,
                [.., b';'] => Takes::Command,
                [.., b'!'] => Takes::DryRun,
                _ => Takes::Nothing,
            };
            (word.trim_end_matches(['=', '?', ';', '!']), takes)
        })
    }
}
