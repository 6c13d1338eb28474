//! Where in a file a rule found what it looks for.

use std::ops::Range;

use crate::evaluator::Evaluator;
use crate::randomness::secret_matches;
use crate::touched::WrittenText;
use crate::{Condition, Entry, EventContext, Field, Test, TouchedFile};

/// Lines and columns count characters from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The first match on each line, for an entry that matched a write of one whole file. A rule that
/// is about no text in particular gets the file's start.
pub fn places(entry: &Entry, cx: &EventContext) -> Vec<Position> {
    let locator = Locator::new(entry, cx);
    let found = locator.and_then(|locator| locator.first_of(&entry.rule.when.conditions));
    let mut places = found.unwrap_or_else(|| vec![Position { line: 1, column: 1 }]);
    places.sort();
    places.dedup_by_key(|place| place.line);
    places
}

struct Locator<'a, 'event> {
    evaluator: Evaluator<'a, 'event>,
    file: &'a TouchedFile,
    added: &'a str,
    written: &'a WrittenText,
}

impl<'a, 'event> Locator<'a, 'event> {
    fn new(entry: &'a Entry, cx: &'a EventContext<'event>) -> Option<Self> {
        let disk = cx.world.disk();
        let file = cx.touched_files().files.first()?;
        Some(Self {
            evaluator: Evaluator::new(cx, entry, Some(file)),
            file,
            added: file.added(disk)?,
            written: file.written_texts(disk).first()?,
        })
    }

    /// Of conditions that all hold, the first with a place stands for the rest.
    fn first_of(&self, conditions: &[Condition]) -> Option<Vec<Position>> {
        conditions.iter().map(|condition| self.places(condition)).find(|places| !places.is_empty())
    }

    fn places(&self, condition: &Condition) -> Vec<Position> {
        match condition {
            Condition::Field(_, Test::Ast(pattern)) => {
                let found = pattern.search(&self.file.path, self.written, usize::MAX);
                let offsets = found.into_iter().flatten().map(|range| range.start);
                first_on_each_line(&self.written.text, offsets.collect())
            }
            Condition::Field(Field::FileContent, test) => {
                first_on_each_line(&self.written.text, match_offsets(test, &self.written.text))
            }
            Condition::Field(Field::FileAdded | Field::ToolAdded, test) => {
                let in_added = first_on_each_line(self.added, match_offsets(test, self.added));
                in_added.into_iter().filter_map(|place| self.in_whole_file(place)).collect()
            }
            Condition::Any(parts) => parts.iter().flat_map(|part| self.places(part)).collect(),
            Condition::All(parts) if parts.iter().all(|part| self.may_hold(part)) => {
                self.first_of(parts).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// For a position among the added lines.
    fn in_whole_file(&self, place: Position) -> Option<Position> {
        Some(Position { line: self.written.line_of_added(place.line - 1)? + 1, ..place })
    }

    /// A check or a plugin is not run a second time.
    fn may_hold(&self, condition: &Condition) -> bool {
        condition.runs_code() || self.evaluator.holds(condition)
    }
}

/// Where each match starts, for the tests that match a part of the text.
pub(crate) fn match_offsets(test: &Test, text: &str) -> Vec<usize> {
    match_ranges(test, text).into_iter().map(|found| visible_start(text, found)).collect()
}

pub(crate) fn match_ranges(test: &Test, text: &str) -> Vec<Range<usize>> {
    let unended = text.strip_suffix('\n').unwrap_or(text);
    match test {
        Test::Regex(pattern) if test.looks_at_the_end() => {
            [pattern.matches(text), pattern.matches(unended)].concat()
        }
        // What matches nothing at all says nothing about any line.
        Test::Regex(pattern) if pattern.is_match("") == Ok(true) => Vec::new(),
        Test::Regex(pattern) => pattern.matches(text),
        Test::SecretRegex(pattern) => secret_matches(pattern, text).unwrap_or_default(),
        Test::Contains(part) => {
            text.match_indices(part).map(|(at, _)| at..at + part.len()).collect()
        }
        Test::EndsWith(end) => {
            let before = text.strip_suffix(end).or(unended.strip_suffix(end));
            Vec::from_iter(before.map(|before| before.len()..before.len() + end.len()))
        }
        Test::Equals(_)
        | Test::NotContains(_)
        | Test::StartsWith(_)
        | Test::ShellRegex(_)
        | Test::Glob(_)
        | Test::Greater(_)
        | Test::Less(_)
        | Test::Ast(_) => Vec::new(),
    }
}

/// A match that begins with the line break or indentation before it is shown where its text is.
fn visible_start(text: &str, found: Range<usize>) -> usize {
    let matched = text.get(found.clone()).unwrap_or_default();
    found.start + matched.find(|c: char| !c.is_whitespace()).unwrap_or(0)
}

fn first_on_each_line(text: &str, mut offsets: Vec<usize>) -> Vec<Position> {
    offsets.sort_unstable();
    let bytes = text.as_bytes();
    let mut places = Vec::new();
    let (mut line, mut last_placed_line, mut counted) = (1, 0, 0);
    for offset in offsets.into_iter().filter(|offset| *offset < bytes.len()) {
        line += memchr::memchr_iter(b'\n', &bytes[counted..offset]).count();
        counted = offset;
        if line > last_placed_line {
            let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
            let column = String::from_utf8_lossy(&bytes[start..offset]).chars().count() + 1;
            places.push(Position { line, column });
            last_placed_line = line;
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pattern;

    #[test]
    fn a_match_is_placed_once_a_line_at_its_first_visible_character() {
        let text = "é x x\n\n  x\n";
        for (test, expected) in [
            (Test::Contains("x".into()), vec![(1, 3), (3, 3)]),
            (Test::Regex(Pattern::regex(r"\n\s+x$").unwrap()), vec![(3, 3)]),
            (Test::Regex(Pattern::regex("x*").unwrap()), vec![]),
            (Test::EndsWith("x".into()), vec![(3, 3)]),
        ] {
            let places = first_on_each_line(text, match_offsets(&test, text));
            let places = Vec::from_iter(places.iter().map(|place| (place.line, place.column)));
            assert_eq!(places, expected, "{test}");
        }
    }
}
