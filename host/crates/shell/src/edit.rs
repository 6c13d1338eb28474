//! Changes commands in a script's text, and leaves every other byte as it is.

mod site;
mod words;

use std::ops::Range;

pub(crate) use site::Site;
use words::WrittenCommand;

use crate::syntax::tree::StatementKind;
use crate::{Command, syntax};

/// What to do to a command. Each list is of words, and may be empty.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rewrite<'a> {
    /// In place of the program and its subcommand words.
    pub command: &'a [String],
    pub prefix: &'a [String],
    /// Each an option, and perhaps its value.
    pub add_flags: &'a [Vec<String>],
    /// `|` separates spellings.
    pub drop_flags: &'a [String],
    pub value_flags: &'a [String],
}

/// The command's words are not written out in one place, or cannot take the change there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Uneditable;

#[derive(Debug, Clone, PartialEq)]
struct Edit {
    range: Range<usize>,
    text: String,
}

pub struct ScriptEditor<'a> {
    script: &'a str,
    /// As the parser sees it. Every range is one of this text.
    with_line_feeds: String,
    edits: Vec<Edit>,
}

impl<'a> ScriptEditor<'a> {
    pub fn new(script: &'a str) -> Self {
        Self { script, with_line_feeds: script.replace("\r\n", "\n"), edits: Vec::new() }
    }

    /// `command` is from this script's analysis, and `matched` is its program and subcommand.
    pub fn rewrite(
        &mut self,
        command: &Command,
        matched: &[String],
        rewrite: Rewrite,
    ) -> Result<(), Uneditable> {
        let written = WrittenCommand::find(&self.with_line_feeds, command).ok_or(Uneditable)?;
        for edit in written.edits(command, matched, rewrite)? {
            if !self.edits.contains(&edit) {
                self.edits.push(edit);
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<String, Uneditable> {
        self.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let joined = self.script.match_indices("\r\n").enumerate();
        let line_ends = Vec::from_iter(joined.map(|(earlier, (at, _))| at - earlier));
        let (mut edited, mut copied) = (String::new(), 0);
        for Edit { range, text } in &self.edits {
            let [start, end] =
                [range.start, range.end].map(|at| at + line_ends.partition_point(|end| *end < at));
            edited.extend([self.script.get(copied..start).ok_or(Uneditable)?, text]);
            copied = end;
        }
        Ok(edited + &self.script[copied..])
    }
}

/// The words of a text that a shell would take for nothing but words.
pub fn literal_words(text: &str) -> Option<Vec<String>> {
    let (list, None) = syntax::parse_alone(&format!(": {text}")) else { return None };
    let [pipeline] = list.as_slice() else { return None };
    let [statement] = pipeline.stages.as_slice() else { return None };
    let StatementKind::Simple { words, .. } = &statement.kind else { return None };
    if words.last()?.range.end != text.trim_end().len() + ": ".len()
        || !statement.redirects.is_empty()
    {
        return None;
    }
    let words = words[1..].iter().map(|word| word.as_written());
    words.map(|word| (word.is_literal() && !word.is_glob()).then(|| word.text().into())).collect()
}
