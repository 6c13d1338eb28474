//! The text that a write leaves, for conditions that need the added lines in their context.

use std::cell::OnceCell;
use std::ops::Range;

use style_shell::patch::{Chunk, FilePatch, Line};

use super::change::{Change, LineDiff};
use crate::syntax::Syntax;
use crate::{Disk, ParseLimit};

const MAX_GROWTH_BYTES: usize = 32 << 20;

pub(crate) struct WrittenText {
    pub text: String,
    /// The lines that are new, counted from 0, in order. `None` if all are.
    added: Option<Vec<usize>>,
    /// Parsed once for all rules, and only if one asks.
    pub syntax: OnceCell<Result<Syntax, ParseLimit>>,
}

impl WrittenText {
    /// The whole file, or failing that the fragments. `on_disk` is the file before the call, or
    /// after it if `is_done`.
    pub(crate) fn all_of(
        changes: &[Change],
        on_disk: Option<String>,
        is_done: bool,
        disk: &dyn Disk,
    ) -> Vec<Self> {
        let whole = if !is_done {
            redo(changes, on_disk, disk)
        } else if let Some(Change::Overwrite { .. }) = changes.first() {
            redo(changes, None, disk)
        } else {
            on_disk.and_then(|text| undo(changes, text))
        };
        match whole {
            Some(whole) => vec![whole],
            None => changes.iter().flat_map(|change| fragments(change, disk)).collect(),
        }
    }

    /// The whole file after the changes, all of whose lines count.
    pub(crate) fn result_of(
        changes: &[Change],
        on_disk: Option<String>,
        disk: &dyn Disk,
    ) -> Option<Self> {
        Some(Self { added: None, ..redo(changes, on_disk, disk)? })
    }

    pub(crate) fn all_new(text: String) -> Self {
        Self::new("", text)
    }

    fn new(old: &str, text: String) -> Self {
        let added = if old.is_empty() { None } else { Some(LineDiff::of(old, &text).added) };
        Self { text, added, syntax: OnceCell::new() }
    }

    pub(crate) fn adds_any_of(&self, lines: Range<usize>) -> bool {
        let Some(added) = &self.added else {
            return true;
        };
        let first = added.get(added.partition_point(|line| *line < lines.start));
        first.is_some_and(|line| lines.contains(line))
    }

    /// Where the `nth` added line is.
    pub(crate) fn line_of_added(&self, nth: usize) -> Option<usize> {
        match &self.added {
            Some(added) => added.get(nth).copied(),
            None => Some(nth),
        }
    }
}

/// Applies the changes to the text before them.
fn redo(changes: &[Change], on_disk: Option<String>, disk: &dyn Disk) -> Option<WrittenText> {
    let mut before = match changes.first()? {
        Change::Overwrite { old: Some(old), .. } => old.clone(),
        _ => on_disk.unwrap_or_default(),
    };
    let mut text = before.clone();
    for change in changes {
        text = match change {
            Change::Overwrite { new, .. } => new.clone(),
            Change::Append(more) => text + more,
            Change::Edit { old, new, everywhere } => replaced(&text, old, new, *everywhere)?,
            Change::Patch(patch) => patched(&text, patch, Direction::Forwards)?,
            Change::Sed(_) if text.is_empty() => return None,
            Change::Sed(script) => script.apply(&text)?,
            Change::CopyOf(source) => disk.read(source)?,
            Change::MovedFrom(source) => {
                before = disk.read(source)?;
                before.clone()
            }
            Change::Delete => String::new(),
            Change::Unknown => return None,
        };
    }
    Some(WrittenText::new(&before, text))
}

/// Takes the changes back out of the text after them, to learn which of its lines are new.
fn undo(changes: &[Change], after: String) -> Option<WrittenText> {
    let mut text = after.clone();
    for change in changes.iter().rev() {
        text = match change {
            Change::Append(more) => text.strip_suffix(more)?.into(),
            Change::Edit { old, new, everywhere }
                if *everywhere || text.matches(new).count() == 1 =>
            {
                replaced(&text, new, old, *everywhere)?
            }
            Change::Patch(patch) => patched(&text, patch, Direction::Backwards)?,
            Change::MovedFrom(_) => break,
            _ => return None,
        };
    }
    Some(WrittenText::new(&text, after))
}

fn fragments(change: &Change, disk: &dyn Disk) -> Vec<WrittenText> {
    match change {
        Change::Edit { old, new, .. } => vec![WrittenText::new(old, new.clone())],
        Change::Patch(patch) => {
            let sides = patch.chunks.iter().map(|chunk| sides(chunk, Direction::Forwards));
            sides.map(|(old, new)| WrittenText::new(&old.join("\n"), new.join("\n"))).collect()
        }
        _ => {
            let added = change.lines(None, false, disk).added;
            Vec::from_iter(added.map(|new| WrittenText::new("", new)))
        }
    }
}

fn replaced(text: &str, old: &str, new: &str, everywhere: bool) -> Option<String> {
    let times =
        if everywhere { text.matches(old).count() } else { usize::from(text.contains(old)) };
    let applies = times > 0 && old.is_empty() == text.is_empty();
    if !applies || times.saturating_mul(new.len()) > MAX_GROWTH_BYTES {
        return None;
    }
    Some(text.replacen(old, new, times))
}

#[derive(Clone, Copy)]
enum Direction {
    Forwards,
    Backwards,
}

/// The lines that a chunk looks for, and those that it leaves.
fn sides(chunk: &Chunk, direction: Direction) -> (Vec<&str>, Vec<&str>) {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for line in chunk.lines() {
        match line {
            Line::Added(text) => new.push(text),
            Line::Removed(text) => old.push(text),
            Line::Context(text) => {
                old.push(text);
                new.push(text);
            }
        }
    }
    match direction {
        Direction::Forwards => (old, new),
        Direction::Backwards => (new, old),
    }
}

fn patched(text: &str, patch: &FilePatch, direction: Direction) -> Option<String> {
    let lines = Vec::from_iter(text.lines());
    let searchable = searchable(&lines);
    let mut finder = LineFinder { rest: &searchable, line: 0 };
    let (mut result, mut appended) = (Vec::new(), Vec::new());
    let mut copied = 0;
    for chunk in &patch.chunks {
        let (old, new) = sides(chunk, direction);
        if let Some(anchor) = &chunk.anchor {
            finder.advance_past(&[anchor], false)?;
        }
        if old.is_empty() {
            appended.extend(new);
            continue;
        }
        let found = finder.advance_past(&old, chunk.at_end_of_file)?;
        result.extend(&lines[copied..found.start]);
        result.extend(new);
        copied = found.end;
    }
    let all = result.iter().chain(&lines[copied..]).chain(&appended);
    Some(all.flat_map(|line| [*line, "\n"]).collect())
}

/// Finds runs of lines, one after another. Like the patch tool, it ignores their indentation.
struct LineFinder<'a> {
    /// What is left of the [`searchable`] text.
    rest: &'a str,
    /// The line at which `rest` starts.
    line: usize,
}

impl LineFinder<'_> {
    fn advance_past(&mut self, wanted: &[&str], takes_last: bool) -> Option<Range<usize>> {
        let text = searchable(wanted);
        let offset = if takes_last { self.rest.rfind(&text)? } else { self.rest.find(&text)? };
        let start = self.line + self.rest[..offset].matches('\n').count();
        self.rest = &self.rest[offset + text.len() - 1..];
        self.line = start + wanted.len();
        Some(start..self.line)
    }
}

/// As one text, a run of lines is found in linear time.
fn searchable(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| ["\n", line.trim()]).chain(["\n"]).collect()
}
