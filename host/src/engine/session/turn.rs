//! What was done since the user's last prompt.

use serde::{Deserialize, Serialize};

use crate::text::head;

const MAX_ITEMS: usize = 1000;
const MAX_ITEM_CHARS: usize = 1024;
const MAX_BYTES: usize = 128 << 10;
/// The one control character that JSON does not have to escape.
const END: char = '\u{7f}';

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub files: Items,
    pub commands: Items,
}

/// Distinct texts, the latest last. They are one string, since every call of a long turn reads and
/// writes them all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Items(String);

impl Items {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator(END)
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) {
        for item in items.into_iter().take(MAX_ITEMS) {
            let ended = format!("{}{END}", head(item.as_ref(), MAX_ITEM_CHARS).replace(END, ""));
            if !self.0.starts_with(&ended) && !self.0.contains(&format!("{END}{ended}")) {
                self.0.push_str(&ended);
            }
        }
        let mut starts = memchr::memrchr_iter(END as u8, self.0.as_bytes()).map(|at| at + 1);
        let mut last_kept = self.0.len();
        let is_over = starts.by_ref().enumerate().any(|(count, start)| {
            let fits = self.0.len() - start <= MAX_BYTES;
            if fits {
                last_kept = start;
            }
            !fits || count == MAX_ITEMS
        });
        if is_over {
            self.0.drain(..last_kept);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_distinct_and_the_oldest_go() {
        let mut items = Items::default();
        items.extend(["ab", "b", "ab", "a\nb", "b"]);
        assert_eq!(Vec::from_iter(items.iter()), ["ab", "b", "a\nb"]);
        items.extend((0..MAX_ITEMS - 1).map(|n| n.to_string()));
        assert_eq!((items.iter().count(), items.iter().next()), (MAX_ITEMS, Some("a\nb")));
        items.extend((0..200).map(|n| format!("{n:é<2000}")));
        assert!(items.0.len() <= MAX_BYTES && items.iter().last().unwrap().starts_with("199é"));
    }
}
