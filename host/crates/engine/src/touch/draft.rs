//! The text that a write leaves, for conditions that need the added lines in their context.

use std::cell::OnceCell;
use std::ops::Range;

use style_shell::patch::{Chunk, FilePatch, Line};

use super::Disk;
use super::change::{Change, differing};
use crate::ast::Syntax;

pub struct Draft {
    pub text: String,
    /// The lines that are new, counted from 0, in order. `None` if all are.
    added: Option<Vec<usize>>,
    /// Parsed once for all rules, and only if one asks.
    pub syntax: OnceCell<Result<Syntax, crate::ParseLimit>>,
}

impl Draft {
    fn between(old: &str, text: String) -> Self {
        let added = (!old.is_empty()).then(|| {
            differing(&old.lines().collect::<Vec<_>>(), &text.lines().collect::<Vec<_>>()).1
        });
        Self { text, added, syntax: OnceCell::new() }
    }

    pub fn adds_any_of(&self, lines: Range<usize>) -> bool {
        self.added.as_ref().is_none_or(|added| {
            let first = added.get(added.partition_point(|line| *line < lines.start));
            first.is_some_and(|line| lines.contains(line))
        })
    }

    /// Where the `nth` added line is.
    pub fn line_of_added(&self, nth: usize) -> Option<usize> {
        self.added.as_ref().map_or(Some(nth), |added| added.get(nth).copied())
    }
}

/// `on_disk` is the file before the call, or after it if `is_done`.
pub(super) fn all(
    changes: &[Change],
    on_disk: Option<String>,
    is_done: bool,
    disk: &dyn Disk,
) -> Vec<Draft> {
    let whole = match changes.first() {
        Some(Change::Overwrite { .. }) if is_done => redo(changes, None, disk),
        _ if is_done => on_disk.and_then(|text| undo(changes, text)),
        _ => redo(changes, on_disk, disk),
    };
    match whole {
        Some(draft) => vec![draft],
        None => changes.iter().flat_map(|change| fragments(change, disk)).collect(),
    }
}

fn redo(changes: &[Change], on_disk: Option<String>, disk: &dyn Disk) -> Option<Draft> {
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
            Change::Patch(patch) => patched(&text, patch, false)?,
            Change::Sed(script) => script.apply(&text).filter(|_| !text.is_empty())?,
            Change::CopyOf(source) => disk.read(source)?,
            Change::MovedFrom(source) => {
                before = disk.read(source)?;
                before.clone()
            }
            Change::Delete => String::new(),
            Change::Unknown => return None,
        };
    }
    Some(Draft::between(&before, text))
}

fn undo(changes: &[Change], after: String) -> Option<Draft> {
    let mut text = after.clone();
    for change in changes.iter().rev() {
        text = match change {
            Change::Append(more) => text.strip_suffix(more)?.into(),
            Change::Edit { old, new, everywhere }
                if *everywhere || text.matches(new).count() == 1 =>
            {
                replaced(&text, new, old, *everywhere)?
            }
            Change::Patch(patch) => patched(&text, patch, true)?,
            Change::MovedFrom(_) => break,
            _ => return None,
        };
    }
    Some(Draft::between(&text, after))
}

fn fragments(change: &Change, disk: &dyn Disk) -> Vec<Draft> {
    match change {
        Change::Edit { old, new, .. } => vec![Draft::between(old, new.clone())],
        Change::Patch(patch) => {
            let sides = patch.chunks.iter().map(|chunk| sides(chunk, false));
            sides.map(|(old, new)| Draft::between(&old.join("\n"), new.join("\n"))).collect()
        }
        _ => {
            Vec::from_iter(change.lines(None, false, disk).added.map(|new| Draft::between("", new)))
        }
    }
}

fn replaced(text: &str, old: &str, new: &str, everywhere: bool) -> Option<String> {
    const MAX_GROWTH_BYTES: usize = 32 << 20;
    let times =
        if everywhere { text.matches(old).count() } else { usize::from(text.contains(old)) };
    let fits = times > 0 && old.is_empty() == text.is_empty();
    (fits && times.saturating_mul(new.len()) <= MAX_GROWTH_BYTES)
        .then(|| text.replacen(old, new, times))
}

/// The lines that a chunk looks for, and those that it leaves.
fn sides(chunk: &Chunk, backwards: bool) -> (Vec<&str>, Vec<&str>) {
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
    if backwards { (new, old) } else { (old, new) }
}

/// Like the patch tool, this finds lines whatever their indentation.
fn patched(text: &str, patch: &FilePatch, backwards: bool) -> Option<String> {
    // As text, a run of lines is found in linear time.
    let searchable = |lines: &[&str]| -> String {
        lines.iter().flat_map(|line| ["\n", line.trim()]).chain(["\n"]).collect()
    };
    let lines: Vec<&str> = text.lines().collect();
    let source = searchable(&lines);
    let (mut rest, mut line) = (source.as_str(), 0);
    let (mut result, mut appended) = (Vec::new(), Vec::new());
    let mut seek = |wanted: &[&str], is_last: bool| {
        let needle = searchable(wanted);
        let at = if is_last { rest.rfind(&needle)? } else { rest.find(&needle)? };
        let start = line + rest[..at].matches('\n').count();
        (rest, line) = (&rest[at + needle.len() - 1..], start + wanted.len());
        Some(start..line)
    };
    let mut copied = 0;
    for chunk in &patch.chunks {
        let (old, new) = sides(chunk, backwards);
        if let Some(anchor) = &chunk.anchor {
            seek(&[anchor], false)?;
        }
        if old.is_empty() {
            appended.extend(new);
            continue;
        }
        let found = seek(&old, chunk.at_end_of_file)?;
        result.extend(&lines[copied..found.start]);
        result.extend(new);
        copied = found.end;
    }
    let all = result.iter().chain(&lines[copied..]).chain(&appended);
    Some(all.flat_map(|line| [*line, "\n"]).collect())
}
