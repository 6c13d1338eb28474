//! Text after expansion, which remembers the parts that could not be resolved.

use std::ops::Range;
use std::sync::Arc;

use style_text::single_quoted;

use crate::exposure::Origins;
use crate::listing::Listing;
use crate::path::FilePath;

/// One unquoted word of a command. An expansion whose value is unknown stays as its source text.
///
/// Inside this crate it also stands for any partly known text, such as a command's output.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    text: String,
    /// The unresolved ranges of `text`, in order. An empty range is unknown text with no source.
    gaps: Vec<Range<usize>>,
    pub(super) glob: bool,
    pub(super) payload: Option<Arc<Payload>>,
    /// The files whose content it may hold.
    pub(super) origins: Origins,
}

/// What a word carries besides its text.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Payload {
    /// What reading this process substitution gives.
    Stream(Word),
    /// The elements of this array assignment.
    Elements(Vec<Word>),
    /// The file on the disk that this unknown text is read from.
    Source(FilePath),
    /// What zsh's `echo` prints in its place, since that undoes backslash escapes unasked.
    Unescaped(Word),
    /// The files that this unknown text names.
    Listing(Listing),
}

#[derive(Clone, Copy)]
pub(super) enum Segment<'a> {
    Known(&'a str),
    Gap(&'a str),
}

/// What the limits count for a word and for a gap, on top of their text.
const WORD_OVERHEAD: usize = 128;
const GAP_OVERHEAD: usize = 32;

/// The source of a gap that stands for the top of the work tree that the script starts in.
pub(super) const TOP: &str = "$(git rev-parse --show-toplevel)";

/// The source of a gap that stands for values which were known, but too many to keep.
pub(super) const FORGOTTEN: &str = "${…}";

/// The source of a gap that stands for values whose words are all in other values, which were kept.
/// A list that is built from many optional parts has one value for each choice of them.
pub(super) const REARRANGED: &str = "${……}";

impl Word {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the text is free of unresolved expansions, a leading `~` among them.
    pub fn is_literal(&self) -> bool {
        self.gaps.is_empty()
    }

    /// Whether it holds an unquoted pattern, which the shell would match against file names.
    pub fn is_glob(&self) -> bool {
        self.glob
    }

    /// The source of each expansion whose value is not known. The home and a pipe's name are.
    pub fn unknown_parts(&self) -> impl Iterator<Item = &str> {
        let sources = self.gaps.iter().map(|gap| &self.text[gap.clone()]);
        sources.filter(|source| *source != "~" && !source.starts_with("<("))
    }

    /// The last step of a path.
    pub fn base_name(&self) -> Self {
        let path = self.text.trim_end_matches('/');
        self.slice(path.rfind('/').map_or(0, |slash| slash + 1)..path.len())
    }

    pub(super) fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(super) fn pattern(glob: &str) -> Self {
        Self { glob: true, ..Self::literal(glob) }
    }

    pub(super) fn unresolved(source: &str) -> Self {
        let mut word = Self::default();
        word.push_gap(source);
        word
    }

    pub(super) fn unknown() -> Self {
        Self::unresolved("")
    }

    /// Unknown text that may hold the content of these files.
    pub(super) fn from_files(origins: Origins) -> Self {
        Self { origins, ..Self::unknown() }
    }

    /// For a path whose leading `~` a program expands by itself.
    pub(super) fn with_home(self) -> Self {
        if !self.text.starts_with("~/") || self.is_gap_at(0) {
            return self;
        }
        Self::join([&Self::unresolved("~"), &self.tail(1)], "")
    }

    pub(super) fn has_blank(&self) -> bool {
        self.segments().any(
            |segment| matches!(segment, Segment::Known(text) if text.contains(char::is_whitespace)),
        )
    }

    pub(super) fn forgotten() -> Self {
        Self::unresolved(FORGOTTEN)
    }

    pub(super) fn rearranged() -> Self {
        Self::unresolved(REARRANGED)
    }

    /// Other text joined to a rearranged part makes words that no kept value has.
    pub(super) fn has_forgotten_part(&self) -> bool {
        self.gaps.iter().any(|gap| match &self.text[gap.clone()] {
            FORGOTTEN => true,
            REARRANGED => {
                !is_apart(self.text[..gap.start].chars().next_back())
                    || !is_apart(self.text[gap.end..].chars().next())
            }
            _ => false,
        })
    }

    pub(super) fn has_rearranged_part(&self) -> bool {
        self.gaps.iter().any(|gap| self.text[gap.clone()] == *REARRANGED)
    }

    /// Whether it stands for values that were not kept.
    pub(super) fn is_abridged(&self) -> bool {
        self.has_forgotten_part() || self.has_rearranged_part()
    }

    /// Whether some of it is unknown, and nothing in the text shows that.
    pub(super) fn has_invisible_gap(&self) -> bool {
        self.gaps.iter().any(Range::is_empty)
    }

    pub(super) fn join<'a>(words: impl IntoIterator<Item = &'a Word>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, word) in words.into_iter().enumerate() {
            joined.push_str(if index == 0 { "" } else { separator });
            joined.push_word(word);
        }
        joined
    }

    pub(super) fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub(super) fn push_gap(&mut self, source: &str) {
        let gap = self.text.len()..self.text.len() + source.len();
        if self.gaps.last() != Some(&gap) {
            self.gaps.push(gap);
        }
        self.text.push_str(source);
    }

    pub(super) fn push_word(&mut self, word: &Word) {
        for segment in word.segments() {
            match segment {
                Segment::Known(text) => self.push_str(text),
                Segment::Gap(source) => self.push_gap(source),
            }
        }
        self.glob |= word.glob;
        self.origins.add(&word.origins);
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        let mut start = 0;
        let gaps = self.gaps.iter().map(Some).chain([None]);
        gaps.flat_map(move |gap| {
            let (known, source) = match gap {
                Some(gap) => (&self.text[start..gap.start], Some(&self.text[gap.clone()])),
                None => (&self.text[start..], None),
            };
            start += known.len() + source.unwrap_or("").len();
            let known = if known.is_empty() { None } else { Some(Segment::Known(known)) };
            known.into_iter().chain(source.map(Segment::Gap))
        })
    }

    /// Rebuilds the word, letting `rewrite` append something else for each known stretch.
    pub(super) fn map_known(&self, mut rewrite: impl FnMut(&str, &mut Word)) -> Self {
        let mut word = Self { glob: self.glob, origins: self.origins.clone(), ..Self::default() };
        for segment in self.segments() {
            match segment {
                Segment::Known(text) => rewrite(text, &mut word),
                Segment::Gap(source) => word.push_gap(source),
            }
        }
        word
    }

    pub(super) fn replace(&self, pattern: &str, with: &Word) -> Self {
        self.map_known(|text, word| {
            for (index, between) in text.split(pattern).enumerate() {
                if index > 0 {
                    word.push_word(with);
                }
                word.push_str(between);
            }
        })
    }

    /// Splits at the separators outside gaps. Empty pieces are kept.
    pub(super) fn split(&self, separator: fn(char) -> bool) -> impl Iterator<Item = Word> {
        let mut start = 0;
        let separators = self.text.match_indices(separator);
        let ends = separators.filter(|(at, _)| !self.is_gap_at(*at));
        ends.chain([(self.text.len(), "")]).map(move |(end, found)| {
            let piece = self.slice(start..end);
            start = end + found.len();
            piece
        })
    }

    pub(super) fn is_gap_at(&self, offset: usize) -> bool {
        let index = self.gaps.partition_point(|gap| gap.end <= offset);
        self.gaps.get(index).is_some_and(|gap| gap.start <= offset)
    }

    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        let first = self.gaps.partition_point(|gap| gap.end < range.start);
        let gaps = self.gaps[first..]
            .iter()
            .take_while(|gap| gap.start <= range.end)
            .filter(|gap| gap.start == gap.end || (gap.start < range.end && gap.end > range.start))
            .map(|gap| gap.start.saturating_sub(range.start)..gap.end.min(range.end) - range.start)
            .collect();
        let origins = self.origins.clone();
        Self { text: self.text[range].into(), gaps, glob: self.glob, payload: None, origins }
    }

    pub(super) fn tail(&self, start: usize) -> Self {
        self.slice(start..self.text.len())
    }

    pub(super) fn with_newline(&self) -> Self {
        Self::join([self, &Self::default()], "\n")
    }

    pub(super) fn without_final_newlines(&self) -> Self {
        self.slice(0..self.text.trim_end_matches('\n').len())
    }

    /// The source of the gap that the word starts with.
    pub(super) fn leading_gap(&self) -> Option<&str> {
        let gap = self.gaps.first().filter(|gap| gap.start == 0)?;
        Some(&self.text[..gap.end])
    }

    /// The file that this word names. It must start with a root or with a gap.
    pub(super) fn to_file_path(&self) -> FilePath {
        FilePath::new(&self.text, self.leading_gap().unwrap_or(""), self.glob)
    }

    /// Whether substituting this value would tell nothing about it.
    pub(super) fn is_opaque(&self) -> bool {
        self.leading_gap() == Some(&self.text)
            && !matches!(
                self.text(),
                "~" | "$HOME" | "${HOME}" | "$PWD" | "${PWD}" | TOP | FORGOTTEN | REARRANGED
            )
            && !Listing::is_query(self.text())
    }

    /// Shell source that would expand to this word.
    pub(super) fn quoted(&self) -> String {
        let source = self.segments().map(|segment| match segment {
            Segment::Known(text) => single_quoted(text),
            Segment::Gap("~") => "\"$HOME\"".into(),
            Segment::Gap(source) => format!("\"{source}\""),
        });
        source.chain(["''".into()]).collect()
    }

    /// What a copy costs, for the limits.
    pub(super) fn size(&self) -> usize {
        self.text.len() + WORD_OVERHEAD + GAP_OVERHEAD * (self.gaps.len() + self.origins.len())
    }
}

/// Whether a gap's neighbour leaves it a word of its own.
fn is_apart(neighbour: Option<char>) -> bool {
    neighbour.is_none_or(char::is_whitespace)
}

/// The base name of the program that a command runs.
pub(super) fn program(words: &[Word]) -> &str {
    let Some(path) = words.first().map(Word::text) else { return "" };
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("exe") => stem,
        _ => name,
    }
}

/// Whether `name` is one of the words of `list`.
pub(super) fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

pub(super) fn total_size(words: &[Word]) -> usize {
    words.iter().map(Word::size).sum()
}

/// The length of the variable name that `text` starts with; zero if there is none.
pub(super) fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_separator_inside_a_gap_splits_nothing() {
        let word = Word::join(
            [&Word::literal("a b"), &Word::unresolved("$(c d)"), &Word::literal(" e")],
            "",
        );
        let pieces = Vec::from_iter(word.split(|c| c == ' '));
        assert_eq!(Vec::from_iter(pieces.iter().map(Word::text)), ["a", "b$(c d)", "e"]);
        assert_eq!(Vec::from_iter(pieces.iter().map(Word::is_literal)), [true, false, true]);
    }

    #[test]
    fn a_program_is_known_by_its_base_name() {
        for (path, name) in [("/usr/bin/git", "git"), (r"C:\bin\git.EXE", "git"), ("a.sh", "a.sh")]
        {
            assert_eq!(program(&[Word::literal(path)]), name);
        }
    }
}
