//! Splits a command's words into options and operands, and gives up at an option that is not listed.

use super::Argument;
use super::table::{Program, Takes};

#[derive(Default)]
pub(super) struct Arguments {
    options: Vec<(String, Option<String>)>,
    pub operands: Vec<Argument>,
    /// How many operands come before `--`, if that is given.
    pub before_dashes: Option<usize>,
    /// Whether an option, or `--`, follows an operand.
    pub has_late_option: bool,
    /// Whether a one-letter option has its value in the same word.
    pub has_attached_value: bool,
    /// The values of options that follow an operand. BSD's tools take those for more operands.
    late_values: Vec<String>,
}

type Words<'a> = std::slice::Iter<'a, Argument>;

impl Arguments {
    pub(super) fn parse(program: &Program, words: &[Argument]) -> Option<Self> {
        let (mut found, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            match word {
                Argument::Output => return None,
                _ if found.before_dashes.is_some() => found.operands.push(word.clone()),
                Argument::Text(text) if text == "--" => {
                    found.has_late_option |= !found.operands.is_empty();
                    found.before_dashes = Some(found.operands.len());
                }
                Argument::Text(text) if text.starts_with('-') && text != "-" => {
                    found.has_late_option |= !found.operands.is_empty();
                    found.option_word(program, text, &mut words)?;
                }
                Argument::Matched(path) if path.starts_with('-') => return None,
                Argument::Text(_) | Argument::Matched(_) | Argument::Pipe => {
                    found.operands.push(word.clone())
                }
            }
        }
        Some(found)
    }

    fn option_word(&mut self, program: &Program, text: &str, rest: &mut Words) -> Option<()> {
        if text.starts_with("--") {
            let (name, attached) =
                text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
            return self.option(name, program.option(name)?, attached, rest);
        }
        if program.takes_a_count() && text[1..].bytes().all(|byte| byte.is_ascii_digit()) {
            self.options.push((text.into(), None));
            return Some(());
        }
        for (at, letter) in text.char_indices().skip(1) {
            let name = format!("-{letter}");
            let after = &text[at + letter.len_utf8()..];
            match program.option(&name)? {
                Takes::Nothing => self.options.push((name, None)),
                takes => {
                    self.has_attached_value |= !after.is_empty();
                    return self.option(
                        &name,
                        takes,
                        Some(after).filter(|after| !after.is_empty()),
                        rest,
                    );
                }
            }
        }
        Some(())
    }

    fn option(
        &mut self,
        name: &str,
        takes: Takes,
        attached: Option<&str>,
        rest: &mut Words,
    ) -> Option<()> {
        let value = match (takes, attached) {
            (Takes::Nothing | Takes::AttachedValue, None) => None,
            (Takes::Value | Takes::AttachedValue, Some(value)) => Some(value),
            (Takes::Value, None) => Some(self.next_value(rest)?),
            (Takes::TwoValues, None) => Some(self.next_value(rest).and(self.next_value(rest))?),
            (Takes::Nothing | Takes::TwoValues, Some(_)) => return None,
        };
        self.options.push((name.into(), value.map(String::from)));
        Some(())
    }

    /// If some version of the program took no value there, this one would be an option that we have
    /// not looked at.
    fn next_value<'a>(&mut self, rest: &mut Words<'a>) -> Option<&'a str> {
        let value = rest.next()?.as_text()?;
        let is_option = value
            .strip_prefix('-')
            .is_some_and(|rest| !rest.bytes().all(|byte| byte.is_ascii_digit()));
        if !self.operands.is_empty() {
            self.late_values.push(value.into());
        }
        (!is_option).then_some(value)
    }

    /// `names` is a list of words.
    pub(super) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| crate::word::is_listed(names, name))
    }

    pub(super) fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a str> {
        let named =
            self.options.iter().filter(move |(name, _)| crate::word::is_listed(names, name));
        named.filter_map(|(_, value)| value.as_deref())
    }

    /// The options that `keeps` accepts, each as one word.
    pub(super) fn option_words(&self, keeps: impl Fn(&str) -> bool) -> Vec<String> {
        let kept = self.options.iter().filter(|(name, _)| keeps(name));
        Vec::from_iter(kept.map(|(name, value)| match value {
            Some(value) if name.starts_with("--") => format!("{name}={value}"),
            Some(value) => format!("{name}{value}"),
            None => name.clone(),
        }))
    }

    pub(super) fn lacks_value(&self, option: &str) -> bool {
        self.options.iter().any(|(name, value)| name == option && value.is_none())
    }

    /// Takes the first operand off, as a pattern or a script.
    pub(super) fn take_text(&mut self) -> Option<String> {
        let text = self.operands.first()?.as_text()?.into();
        self.operands.remove(0);
        self.before_dashes = self.before_dashes.map(|count| count.saturating_sub(1));
        Some(text)
    }

    pub(super) fn texts(&self) -> Option<Vec<&str>> {
        self.operands.iter().map(Argument::as_text).collect()
    }

    /// The operands, without standard input and pipes.
    pub(super) fn named_paths(&self) -> Option<Vec<String>> {
        let mut paths = Vec::new();
        for operand in &self.operands {
            match operand {
                Argument::Text(path) if path == "-" => {}
                Argument::Text(path) | Argument::Matched(path) => paths.push(path.clone()),
                Argument::Pipe => {}
                Argument::Output => return None,
            }
        }
        Some(paths)
    }

    /// The same, with what BSD's version of the program would also take for paths.
    pub(super) fn paths(&self) -> Option<Vec<String>> {
        Some([self.named_paths()?, self.late_values.clone()].concat())
    }
}
