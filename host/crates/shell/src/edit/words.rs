//! Finds a command's words in the text, and works out the edits to them.

use std::ops::Range;

use style_text::single_quoted;

use super::{Edit, Rewrite, Uneditable};
use crate::options::{GivenOption, Invocation};
use crate::syntax::tree::StatementKind;
use crate::word::{Word, program};
use crate::{Command, syntax};

/// The words of one simple command in the text, with those of its wrappers.
pub(super) struct WrittenCommand<'a> {
    script: &'a str,
    words: Vec<Word>,
    ranges: Vec<Range<usize>>,
    /// The index of the command's own first word.
    start: usize,
    /// It is part of a quoted script, where a quote would end that.
    is_quoted: bool,
}

impl<'a> WrittenCommand<'a> {
    pub(super) fn find(script: &'a str, command: &Command) -> Option<Self> {
        let (from, to) = command.site.outer;
        let outer = Self::parse(script, from..to)?;
        let Some((digest, (from, to))) = command.site.inner else { return outer.located(command) };
        let mut found = outer
            .quoted_scripts()
            .filter(|quoted| syntax::digest(&script[quoted.clone()]) == digest);
        let quoted = found.next().filter(|_| found.next().is_none())?;
        Self { is_quoted: true, ..Self::parse(script, quoted.start + from..quoted.start + to)? }
            .located(command)
    }

    fn parse(script: &'a str, range: Range<usize>) -> Option<Self> {
        let (list, _) = syntax::parse_alone(script.get(range.clone())?);
        let StatementKind::Simple { words, .. } = &list.first()?.stages.first()?.kind else {
            return None;
        };
        if words.first()?.range.start != 0 || words.last()?.range.end != range.len() {
            return None;
        }
        let ranges =
            words.iter().map(|word| range.start + word.range.start..range.start + word.range.end);
        let (ranges, words) =
            (ranges.collect(), words.iter().map(|word| word.as_written()).collect());
        Some(Self { script, words, ranges, start: 0, is_quoted: false })
    }

    /// The insides of the words that are just their text between two quotes.
    fn quoted_scripts(&self) -> impl Iterator<Item = Range<usize>> {
        self.words.iter().zip(&self.ranges).filter_map(|(word, range)| {
            let source = &self.script[range.clone()];
            let inside = source.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
            (word.is_literal() && inside == word.text()).then(|| range.start + 1..range.end - 1)
        })
    }

    fn located(self, command: &Command) -> Option<Self> {
        let name = command.words().first()?.text();
        let starts = (0..self.words.len())
            .filter(|at| self.words[*at].is_literal() && self.words[*at].text() == name);
        let starts = Vec::from_iter(starts);
        let whole = starts.iter().find(|at| {
            self.words[**at..].iter().map(Word::text).eq(command.words().iter().map(Word::text))
        });
        let start = match (whole, starts.as_slice()) {
            (Some(start), _) => *start,
            (None, [0, ..]) if command.wrappers().next().is_none() => 0,
            // It differs from the text by what its variables hold, or by what `xargs` adds.
            (None, [only]) if !matches!(program(&self.words), "find" | "fd" | "parallel") => *only,
            _ => return None,
        };
        Some(Self { start, ..self })
    }

    pub(super) fn edits(
        &self,
        command: &Command,
        matched: &[String],
        rewrite: Rewrite,
    ) -> Result<Vec<Edit>, Uneditable> {
        let own = &self.words[self.start..];
        let call = parse_call(own, matched, rewrite)?;
        let mut slots =
            Vec::from_iter(own.iter().map(|word| Slot { word: word.clone(), text: None }));
        let resolved = parse_call(command.words(), matched, rewrite)?;
        for flag in rewrite.drop_flags {
            // One that a variable brings in cannot be taken out.
            if resolved.given(flag).count() > call.given(flag).count() {
                return Err(Uneditable);
            }
            self.drop_flag(&mut slots, flag, rewrite)?;
        }
        let named = Vec::from_iter([0].into_iter().chain(call.subcommand_words.iter().copied()));
        let added = self.flags_to_add(&slots, matched, rewrite)?;
        if !rewrite.command.is_empty() && !self.already_says(rewrite.command, matched.len()) {
            if command.is_restated() {
                return Err(Uneditable);
            }
            self.replace_command(&mut slots, &named, rewrite.command)?;
        }
        let mut edits = Vec::from_iter(self.prefix(command, rewrite.prefix)?);
        edits.extend(
            slots
                .iter()
                .enumerate()
                .filter_map(|(at, slot)| self.edit_of(at, slot.text.as_deref()?)),
        );
        if !added.is_empty() {
            let end = self.ranges[self.start + named[named.len() - 1]].end;
            edits.push(Edit { range: end..end, text: format!(" {}", self.source_of(&added)?) });
        }
        Ok(edits)
    }

    /// An empty text removes the word, with the blanks before it.
    fn edit_of(&self, at: usize, text: &str) -> Option<Edit> {
        let mut range = self.ranges.get(self.start + at)?.clone();
        if text.is_empty() {
            let before = &self.script[..range.start];
            // Any other blank may be all that parts the next word from a line before.
            if !before.trim_end_matches([' ', '\t']).ends_with('\n') {
                range.start = before.trim_end_matches([' ', '\t']).len();
            }
        }
        Some(Edit { range, text: text.into() })
    }

    fn drop_flag(
        &self,
        slots: &mut [Slot],
        flag: &str,
        rewrite: Rewrite,
    ) -> Result<(), Uneditable> {
        loop {
            let kept = Vec::from_iter((0..slots.len()).filter(|at| slots[*at].is_kept()));
            let call = Invocation::parse_with(&kept_words(slots), rewrite.value_flags);
            let Some(option) = call.given(flag).find(|option| !option.shadowed) else {
                return Ok(());
            };
            let first = &slots[kept[option.words.start]].word;
            let rest = rest_of_cluster(first, option)?;
            for at in option.words.clone() {
                slots[kept[at]].text = Some(String::new());
            }
            if let Some(rest) = rest {
                let text = Some(self.source_of(std::slice::from_ref(&rest))?);
                slots[kept[option.words.start]] = Slot { word: Word::literal(rest), text };
            }
        }
    }

    fn flags_to_add(
        &self,
        slots: &[Slot],
        matched: &[String],
        rewrite: Rewrite,
    ) -> Result<Vec<String>, Uneditable> {
        let call = parse_call(&kept_words(slots), matched, rewrite)?;
        let missing = rewrite.add_flags.iter().filter(|words| {
            !words
                .first()
                .and_then(|flag| flag.split('=').next())
                .is_some_and(|name| call.has_flag(name))
        });
        Ok(missing.flatten().cloned().collect())
    }

    /// As `uv run python` does, when `python` is to become that.
    fn already_says(&self, replacement: &[String], matched: usize) -> bool {
        let first_start = (self.start + matched).saturating_sub(replacement.len());
        replacement.len() >= matched
            && (first_start..=self.start).any(|start| {
                self.words[start..].iter().map(Word::text).take(replacement.len()).eq(replacement)
            })
    }

    /// Options between the program and its subcommand stay between them.
    fn replace_command(
        &self,
        slots: &mut [Slot],
        named: &[usize],
        replacement: &[String],
    ) -> Result<(), Uneditable> {
        let for_program = replacement.len().saturating_sub(named.len() - 1).max(1);
        let (program, subcommand) = replacement.split_at(for_program);
        slots[0].text = Some(self.source_of(program)?);
        for (position, at) in named[1..].iter().enumerate() {
            slots[*at].text =
                Some(self.source_of(subcommand.get(position..=position).unwrap_or_default())?);
        }
        Ok(())
    }

    fn prefix(&self, command: &Command, prefix: &[String]) -> Result<Option<Edit>, Uneditable> {
        if prefix.is_empty() || self.has_prefix(command, prefix) {
            return Ok(None);
        }
        // In `python -m pytest`, it has to stand before the interpreter.
        let start = match command.wrappers().next() {
            Some(interpreter) if command.is_restated() => {
                let mut before = self.words[..self.start].iter();
                before
                    .rposition(|word| Some(word.text()) == interpreter.first().map(Word::text))
                    .ok_or(Uneditable)?
            }
            _ => self.start,
        };
        let at = self.ranges[start].start;
        Ok(Some(Edit { range: at..at, text: self.source_of(prefix)? + " " }))
    }

    /// Its options and their values may differ, but not the variables that it sets.
    fn has_prefix(&self, command: &Command, prefix: &[String]) -> bool {
        let before = Vec::from_iter(self.words[..self.start].iter().map(Word::text));
        let subcommand =
            prefix[1..].iter().take_while(|word| word.chars().all(|c| c.is_ascii_alphabetic()));
        let name = prefix[0].rsplit('/').next().unwrap_or_default().to_owned();
        let mut variables = prefix
            .iter()
            .filter(|word| !word.starts_with('-'))
            .filter_map(|word| word.split_once('='));
        before.ends_with(&Vec::from_iter(prefix.iter().map(String::as_str)))
            || (command.is_run_via(&Vec::from_iter([name].into_iter().chain(subcommand.cloned())))
                && variables.all(|(name, _)| command.env(name).is_some()))
    }

    fn source_of(&self, words: &[String]) -> Result<String, Uneditable> {
        let mut sources = Vec::new();
        for word in words {
            let is_bare = !word.is_empty()
                && !word.starts_with('=')
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:=@+,%".contains(c));
            match (is_bare, self.is_quoted) {
                (true, _) => sources.push(word.clone()),
                (false, false) => sources.push(single_quoted(word)),
                (false, true) => return Err(Uneditable),
            }
        }
        Ok(sources.join(" "))
    }
}

/// One word of the command, and the source that takes its place.
struct Slot {
    word: Word,
    text: Option<String>,
}

impl Slot {
    fn is_kept(&self) -> bool {
        self.text.as_deref() != Some("")
    }
}

fn kept_words(slots: &[Slot]) -> Vec<Word> {
    slots.iter().filter(|slot| slot.is_kept()).map(|slot| slot.word.clone()).collect()
}

fn parse_call(
    words: &[Word],
    matched: &[String],
    rewrite: Rewrite,
) -> Result<Invocation, Uneditable> {
    let subcommand = matched.get(1..).unwrap_or_default();
    Invocation::parse_with(words, rewrite.value_flags).into_subcommand(subcommand).ok_or(Uneditable)
}

/// What is left of a word such as `-rf` without the option, if anything.
fn rest_of_cluster(word: &Word, option: &GivenOption) -> Result<Option<String>, Uneditable> {
    if !word.is_literal() {
        return Err(Uneditable);
    }
    let (text, &[b'-', letter]) = (word.text(), option.name.as_bytes()) else { return Ok(None) };
    let at = 1 + text[1..].find(char::from(letter)).ok_or(Uneditable)?;
    let after = if option.value.is_some() { "" } else { &text[at + 1..] };
    Ok(Some([&text[..at], after].concat()).filter(|rest| rest != "-"))
}
