//! A shell script and what it would run.

use std::cell::OnceCell;

use style_shell::{Analysis, Command, NotPlain, NumberRange, PlainScript};

use crate::{Dialect, Pattern};

pub struct AnalyzedScript {
    text: String,
    pub analysis: Analysis,
    lines: OnceCell<Vec<String>>,
    dialect: Dialect,
    plain: OnceCell<Result<PlainScript, NotPlain>>,
}

impl AnalyzedScript {
    pub(super) fn new(text: &str, dialect: Dialect, wrappers: &[Vec<String>]) -> Self {
        let analysis = match dialect {
            Dialect::Posix => style_shell::analyze_with(text, wrappers),
            Dialect::PowerShell => style_shell::analyze_powershell_with(text, wrappers),
        };
        Self {
            text: text.into(),
            analysis,
            lines: OnceCell::new(),
            dialect,
            plain: OnceCell::new(),
        }
    }

    /// The reading that an approval needs. The ordinary one has to be complete too.
    pub(crate) fn plain(&self) -> Result<&PlainScript, NotPlain> {
        let plain = self.plain.get_or_init(|| match (self.dialect, self.analysis.incomplete) {
            (Dialect::PowerShell, _) => Err(NotPlain::Has("the syntax of PowerShell")),
            (Dialect::Posix, Some(why)) => Err(NotPlain::Unread(why)),
            (Dialect::Posix, None) => PlainScript::read(&self.text),
        });
        plain.as_ref().map_err(NotPlain::clone)
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Each simple command, as `shell_regex` sees it.
    pub(crate) fn lines(&self) -> &[String] {
        self.lines.get_or_init(|| self.analysis.commands.iter().map(Command::render).collect())
    }

    /// Whether all of these stand in the text as words, in quotes or not.
    pub(crate) fn has_words(&self, words: &[String]) -> bool {
        let unquoted = self.text.replace(['\'', '"', '\\'], "");
        words.iter().all(|word| has_word(&self.text, word) || has_word(&unquoted, word))
    }

    /// Whether a match of the pattern could be put together from the text's words.
    pub(crate) fn may_spell(&self, pattern: &Pattern) -> bool {
        let Some(literals) = pattern.required_literals() else {
            return true;
        };
        literals.iter().any(|literal| literal.split(' ').all(|word| self.text.contains(word)))
    }

    /// Whether its lines show all that it runs, word for word.
    pub(crate) fn is_spelled_out(&self) -> bool {
        self.analysis.incomplete.is_none()
            && !self.analysis.commands.iter().any(Command::is_abridged)
            && !self.lines().iter().any(|line| NumberRange::is_in(line))
    }

    pub(super) fn changes_directory(&self) -> bool {
        let mut programs = self.analysis.commands.iter().map(Command::program);
        programs.any(|program| matches!(program, "cd" | "pushd" | "popd" | "Set-Location"))
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_word_character)
            && !text[at + word.len()..].starts_with(is_word_character)
    })
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_')
}
