//! The option syntax in force at one point of a command line.

use super::table::{TableEntry, Takes};

#[derive(Default)]
pub(super) struct Grammar<'a> {
    /// The innermost program or subcommand, if the table has it.
    entry: Option<TableEntry>,
    /// The caller's own options first, then the table's from the innermost entry outwards.
    options: Vec<(&'a str, Takes)>,
    extra_count: usize,
    abbreviates: bool,
    pub spelling: Spelling,
    pub plus_options: bool,
    pub ordered: bool,
}

impl<'a> Grammar<'a> {
    pub(super) fn new(program: &str, extra_value_flags: &'a [String]) -> Self {
        let spellings = extra_value_flags.iter().flat_map(|flag| flag.split('|'));
        let options: Vec<_> = spellings.map(|flag| (flag, Takes::Value)).collect();
        let mut grammar = Self { extra_count: options.len(), options, ..Self::default() };
        grammar.enter(TableEntry::find(program));
        grammar
    }

    /// Moves on to the subcommand `word`, and says whether the table has it.
    pub(super) fn enter_subcommand(&mut self, word: &str) -> bool {
        let Some(parent) = self.entry else {
            return false;
        };
        if parent.has_trait("separate") {
            self.options.truncate(self.extra_count);
        }
        self.plus_options = false;
        self.enter(TableEntry::find(&[parent.name, " ", word].concat()));
        self.entry.is_some()
    }

    fn enter(&mut self, entry: Option<TableEntry>) {
        self.entry = entry;
        let Some(entry) = entry else { return };
        let inner = self.extra_count..self.extra_count;
        self.options.splice(inner, entry.options());
        self.abbreviates |= entry.has_trait("abbreviates");
        self.spelling.single_dash |= entry.has_trait("single-dash");
        self.spelling.any_case |= entry.has_trait("any-case");
        self.plus_options = entry.has_trait("plus");
        self.ordered = entry.has_trait("ordered");
    }

    /// Whether the options given so far belong to the program alone, and not to its subcommand.
    pub(super) fn is_separate(&self) -> bool {
        self.has_trait("separate")
    }

    /// Of the innermost program or subcommand.
    pub(super) fn has_trait(&self, name: &str) -> bool {
        self.entry.is_some_and(|entry| entry.has_trait(name))
    }

    pub(super) fn has_subcommand(&self, word: &str) -> bool {
        self.entry
            .is_some_and(|entry| TableEntry::find(&[entry.name, " ", word].concat()).is_some())
    }

    pub(super) fn exactly(&self, spelling: &str) -> Option<Takes> {
        let mut options = self.options.iter();
        let found = options.find(|(name, _)| self.spelling.same(name, spelling));
        found.map(|&(_, takes)| takes)
    }

    /// The full name of a long option, and what it takes.
    pub(super) fn long<'s>(&'s self, spelling: &'s str) -> (&'s str, Takes) {
        if let Some(takes) = self.exactly(spelling) {
            return (spelling, takes);
        }
        if self.abbreviates {
            let mut completions =
                self.options.iter().filter(|(name, _)| self.spelling.starts_with(name, spelling));
            if let Some(&first) = completions.next()
                && completions.all(|other| other.0 == first.0)
            {
                return first;
            }
        }
        (spelling, Takes::Nothing)
    }
}

/// How a program compares the names of options.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spelling {
    /// `-name` is one option, the same as `--name`.
    pub single_dash: bool,
    any_case: bool,
}

impl Spelling {
    fn starts_with(self, name: &str, prefix: &str) -> bool {
        name.get(..prefix.len()).is_some_and(|start| self.same(start, prefix))
    }

    pub(super) fn same(self, mut a: &str, mut b: &str) -> bool {
        if self.single_dash {
            (a, b) = (a.trim_start_matches('-'), b.trim_start_matches('-'));
        }
        a == b || (self.any_case && a.eq_ignore_ascii_case(b))
    }
}
