//! Where in a file a rule found what it looks for.

use std::ops::Range;

use super::judge::{Evaluator, MatchResult};
use super::touch::Draft;
use super::{Condition, Entry, EventContext, Field, Test, TouchedFile};

/// Lines and columns count characters from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The first match on each line, for an entry that matched a write of one whole file. A rule that
/// is about no text in particular gets the file's start.
pub fn places(entry: &Entry, cx: &EventContext) -> Vec<Position> {
    let disk = cx.world.disk();
    let found = cx.touched_files().files.first().and_then(|file| {
        let judge = Evaluator::new(cx, entry, Some(file));
        let locator =
            Locator { judge, file, added: file.added(disk)?, draft: file.drafts(disk).first()? };
        locator.first_of(&entry.rule.when.conditions)
    });
    let mut places = found.unwrap_or_else(|| vec![Position { line: 1, column: 1 }]);
    places.sort();
    places.dedup_by_key(|place| place.line);
    places
}

struct Locator<'a, 'event> {
    judge: Evaluator<'a, 'event>,
    file: &'a TouchedFile,
    added: &'a str,
    draft: &'a Draft,
}

impl Locator<'_, '_> {
    /// Of conditions that all hold, the first with a place speaks for the rest.
    fn first_of(&self, conditions: &[Condition]) -> Option<Vec<Position>> {
        conditions.iter().map(|one| self.places(one)).find(|places| !places.is_empty())
    }

    fn places(&self, condition: &Condition) -> Vec<Position> {
        match condition {
            Condition::Field(_, Test::Ast(pattern)) => {
                let starts = pattern.search(&self.file.path, self.draft, usize::MAX);
                places_in(&self.draft.text, starts.unwrap_or_default())
            }
            Condition::Field(Field::FileAdded | Field::ToolAdded, test) => {
                let in_file = |Position { line, column }| {
                    Some(Position { line: self.draft.line_of_added(line - 1)? + 1, column })
                };
                places_in(self.added, starts(test, self.added))
                    .into_iter()
                    .filter_map(in_file)
                    .collect()
            }
            Condition::Any(branches) => branches.iter().flat_map(|one| self.places(one)).collect(),
            Condition::All(parts) if parts.iter().all(|part| self.may_hold(part)) => {
                self.first_of(parts).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// A check or a plugin is not run a second time.
    fn may_hold(&self, condition: &Condition) -> bool {
        condition.runs_code()
            || self.judge.every(std::slice::from_ref(condition)) == MatchResult::True
    }
}

pub(super) fn starts(test: &Test, text: &str) -> Vec<usize> {
    let unended = text.strip_suffix('\n').unwrap_or(text);
    // A match that begins with the line break or indentation before it is shown where its text is.
    let visible_start = |found: Range<usize>| {
        let blank =
            text.get(found.clone()).and_then(|part| part.find(|c: char| !c.is_whitespace()));
        found.start + blank.unwrap_or(0)
    };
    let found: Vec<Range<usize>> = match test {
        // What matches nothing at all says nothing about any line.
        Test::Regex(pattern) if !test.looks_at_the_end() && pattern.is_match("") == Ok(true) => {
            Vec::new()
        }
        Test::Regex(pattern) if test.looks_at_the_end() => {
            [pattern.matches(text), pattern.matches(unended)].concat()
        }
        Test::Regex(pattern) => pattern.matches(text),
        Test::Contains(needle) => {
            text.match_indices(needle).map(|(at, _)| at..at + needle.len()).collect()
        }
        Test::EndsWith(end) => {
            let before = text.strip_suffix(end).or(unended.strip_suffix(end));
            Vec::from_iter(before.map(|before| before.len()..before.len() + end.len()))
        }
        _ => Vec::new(),
    };
    found.into_iter().map(visible_start).collect()
}

/// The first of these offsets on each line.
fn places_in(text: &str, mut offsets: Vec<usize>) -> Vec<Position> {
    offsets.sort_unstable();
    let bytes = text.as_bytes();
    let (mut places, mut line, mut counted) = (Vec::<Position>::new(), 1, 0);
    for offset in offsets.into_iter().filter(|offset| *offset < bytes.len()) {
        line += memchr::memchr_iter(b'\n', &bytes[counted..offset]).count();
        counted = offset;
        if places.last().is_none_or(|last| last.line < line) {
            let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
            let column = String::from_utf8_lossy(&bytes[start..offset]).chars().count() + 1;
            places.push(Position { line, column });
        }
    }
    places
}
