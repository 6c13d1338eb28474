//! What was done since the user's last prompt.

use serde::{Deserialize, Serialize};
use style_text::head;

use crate::ToolCall;
use crate::touched::FileBefore;

const MAX_ITEMS: usize = 1000;
const MAX_ITEM_CHARS: usize = 8192;
const MAX_BYTES: usize = 128 << 10;
const MAX_UNFINISHED_CALLS: usize = 32;
/// The one control character that JSON does not have to escape.
const END: char = '\u{7f}';

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    pub files: TextSet,
    pub commands: TextSet,
    /// Directories that came or went with too many files to list.
    #[serde(skip_serializing_if = "TextSet::is_empty")]
    pub folders: TextSet,
    /// Calls that were let through, and whose end no event has reported.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unfinished: Vec<(u64, UnfinishedCall)>,
}

/// What a call was about to do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UnfinishedCall {
    pub files: TextSet,
    pub commands: TextSet,
    pub folders: TextSet,
    #[serde(rename = "priors")]
    pub files_before: Vec<FileBefore>,
}

impl Turn {
    /// Any file may have been written, and any command run.
    pub(crate) fn note_gaps(&mut self) {
        self.files.note_gap();
        self.commands.note_gap();
    }

    pub(crate) fn unfinished(&self) -> impl Iterator<Item = &UnfinishedCall> {
        self.unfinished.iter().map(|(_, call)| call)
    }

    pub(crate) fn begin(&mut self, call: &ToolCall) -> &mut UnfinishedCall {
        if self.unfinished.len() == MAX_UNFINISHED_CALLS {
            let (_, oldest) = self.unfinished.remove(0);
            if !oldest.commands.is_empty() {
                self.commands.note_gap();
            }
            if !oldest.files.is_empty() {
                self.files.note_gap();
            }
            self.folders.append(&oldest.folders);
        }
        let at = self.unfinished.len();
        self.unfinished.push((call_identity(call), UnfinishedCall::default()));
        &mut self.unfinished[at].1
    }

    /// Returns what was noted of its files before it ran.
    pub(crate) fn finish(&mut self, call: &ToolCall) -> Vec<FileBefore> {
        let wanted = call_identity(call);
        let Some(at) = self.unfinished.iter().rposition(|(known, _)| *known == wanted) else {
            return Vec::new();
        };
        // Only then did the disk show what its globs and directories held.
        let (_, begun) = self.unfinished.remove(at);
        self.files.append(&begun.files);
        self.folders.append(&begun.folders);
        begun.files_before
    }
}

pub(crate) fn call_identity(call: &ToolCall) -> u64 {
    let script = call.script.as_ref().map(|script| &script.text);
    xxhash_rust::xxh3::xxh3_64(call.id.as_ref().or(script).unwrap_or(&call.input).as_bytes())
}

/// Distinct texts, the latest last. They are one string, since every call of a long turn reads and
/// writes them all. An empty text at the start says that some are missing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TextSet(String);

impl TextSet {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.trim_start_matches(END).split_terminator(END)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.0.starts_with(END)
    }

    pub(crate) fn note_gap(&mut self) {
        if !self.has_gaps() {
            self.0.insert(0, END);
        }
    }

    fn append(&mut self, other: &Self) {
        self.extend(other.iter());
        if other.has_gaps() {
            self.note_gap();
        }
    }

    pub(crate) fn extend(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut has_gaps = self.has_gaps();
        self.0.drain(..usize::from(has_gaps));
        let mut items = items.into_iter();
        for item in items.by_ref().take(MAX_ITEMS) {
            let kept = head(item.as_ref(), MAX_ITEM_CHARS);
            has_gaps |= kept.len() < item.as_ref().len();
            self.insert(&kept.replace(END, ""));
        }
        has_gaps |= self.drop_oldest();
        if has_gaps || items.next().is_some() {
            self.note_gap();
        }
    }

    fn insert(&mut self, text: &str) {
        // The project's root has an empty path.
        let ended = format!("{}{END}", if text.is_empty() { "." } else { text });
        if !self.0.starts_with(&ended) && !self.0.contains(&format!("{END}{ended}")) {
            self.0.push_str(&ended);
        }
    }

    /// Keeps the latest texts that are within the limits, and says whether any had to go.
    fn drop_oldest(&mut self) -> bool {
        let starts = memchr::memrchr_iter(END as u8, self.0.as_bytes()).map(|at| at + 1);
        let mut first_kept = self.0.len();
        let mut is_over = false;
        for (count, start) in starts.enumerate() {
            let fits = self.0.len() - start <= MAX_BYTES;
            if fits {
                first_kept = start;
            }
            if !fits || count == MAX_ITEMS {
                is_over = true;
                break;
            }
        }
        if is_over {
            self.0.drain(..first_kept);
        }
        is_over
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_distinct_and_the_oldest_go() {
        let mut items = TextSet::default();
        items.extend(["ab", "b", "ab", "a\nb", "b"]);
        assert_eq!(Vec::from_iter(items.iter()), ["ab", "b", "a\nb"]);
        assert!(!items.has_gaps());
        items.extend((0..MAX_ITEMS - 1).map(|n| n.to_string()));
        assert_eq!((items.iter().count(), items.iter().next()), (MAX_ITEMS, Some("a\nb")));
        assert!(items.has_gaps());
        items.extend((0..200).map(|n| format!("{n:é<2000}")));
        assert!(items.0.len() <= MAX_BYTES + 1 && items.iter().last().unwrap().starts_with("199é"));
    }
}
