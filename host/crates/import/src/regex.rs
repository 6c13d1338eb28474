//! Rewrites JavaScript's and Python's regexes as ours, changing as little as it can.

use style_engine::{Pattern, PatternError};
use style_text::head;

use crate::distinct;
use crate::notes::Notes;

#[derive(Debug, thiserror::Error)]
#[error("`{}` is not a valid regex", head(regex, 80))]
pub(crate) struct InvalidRegex {
    regex: String,
    source: RegexFault,
}

#[derive(Debug, thiserror::Error)]
enum RegexFault {
    /// JavaScript rejects it, where ours would read it as possessive.
    #[error("a repetition is repeated")]
    RepeatedRepetition,
    #[error(transparent)]
    Rejected(#[from] PatternError),
}

/// A regex without the `u` flag, after an optional `(?ims)`.
pub(crate) fn from_javascript(source: &str, notes: &mut Notes) -> Result<String, InvalidRegex> {
    rewrite(Dialect::JavaScript, source, notes)
}

/// A search with `re.IGNORECASE`.
pub(crate) fn from_python(source: &str, notes: &mut Notes) -> Result<String, InvalidRegex> {
    let regex = rewrite(Dialect::Python, source, notes)?;
    let has_case = regex.to_lowercase() != regex.to_uppercase();
    Ok(if has_case && !regex.starts_with("(?i)") { format!("(?i){regex}") } else { regex })
}

fn rewrite(dialect: Dialect, regex: &str, notes: &mut Notes) -> Result<String, InvalidRegex> {
    let rewritten = Rewriter::new(dialect, regex).run(notes);
    rewritten.map_err(|source| InvalidRegex { regex: regex.into(), source })
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    JavaScript,
    Python,
}

struct Rewriter<'a> {
    dialect: Dialect,
    rest: &'a str,
    out: String,
    in_class: bool,
    groups: usize,
    /// Python's `\w` and `\b` know every script, and this pattern has words that need it.
    is_international: bool,
    /// Syntax of other dialects, which the rule's own tool did not understand.
    foreign: Vec<String>,
}

impl<'a> Rewriter<'a> {
    fn new(dialect: Dialect, source: &'a str) -> Self {
        Self {
            dialect,
            rest: source,
            out: String::new(),
            in_class: false,
            groups: source
                .match_indices('(')
                .filter(|(at, _)| opens_capture_group(source, *at))
                .count(),
            is_international: dialect == Dialect::Python
                && source.contains(|c: char| c.is_alphabetic() && !c.is_ascii()),
            foreign: Vec::new(),
        }
    }

    fn run(mut self, notes: &mut Notes) -> Result<String, RegexFault> {
        while let Some(c) = self.next() {
            match c {
                '\\' => self.escape(notes),
                _ if self.in_class => self.class_member(c),
                '[' => self.open_class(),
                '(' => self.open_group(),
                '{' if self.dialect == Dialect::Python && self.is_open_count() => {
                    self.out.push_str("{0")
                }
                // Our own loader would read `{{settings.x}}` as a variable.
                '{' if self.out.ends_with('{') => self.out.push_str(r"\{"),
                '*' | '+'
                    if self.dialect == Dialect::JavaScript && self.rest.starts_with(['*', '+']) =>
                {
                    return Err(RegexFault::RepeatedRepetition);
                }
                _ => self.out.push(c),
            }
        }
        Pattern::regex(&self.out)?;
        let language = if self.dialect == Dialect::Python { "Python" } else { "JavaScript" };
        for syntax in &self.foreign {
            notes.change(format!("`{syntax}` did not work in a {language} regex; here it does"));
        }
        Ok(self.out)
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn skip(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// Takes the text up to and including `end`, and returns it without.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    /// After the `{` of `{,5}`.
    fn is_open_count(&self) -> bool {
        let Some(after) = self.rest.strip_prefix(',') else { return false };
        after.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('}')
    }

    fn open_class(&mut self) {
        let dialect = self.dialect;
        match dialect {
            Dialect::JavaScript if self.skip("^]") => self.out.push_str(r"[\s\S]"),
            Dialect::JavaScript if self.skip("]") => self.out.push_str(r"[^\s\S]"),
            _ => {
                self.in_class = true;
                self.out.push('[');
                for start in ["^", "]"] {
                    if self.skip(start) {
                        self.out.push_str(start);
                    }
                }
            }
        }
    }

    fn class_member(&mut self, c: char) {
        let posix = self.rest.strip_prefix(':').and_then(|rest| rest.split_once(":]"));
        match (c, posix) {
            ('[', Some((name, rest))) if name.chars().all(|c| c.is_ascii_lowercase()) => {
                self.foreign.push(format!("[:{name}:]"));
                self.out.push_str(&format!("[:{name}:]"));
                self.rest = rest;
            }
            // Beside a set, a hyphen makes no range.
            ('-', _)
                if !self.rest.starts_with(']')
                    && !self.out.ends_with('[')
                    && (is_set(self.rest.get(..2))
                        || is_set(self.out.get(self.out.len().saturating_sub(2)..))) =>
            {
                self.out.push_str(r"\-");
            }
            _ => {
                self.in_class = c != ']';
                self.out.push(c);
            }
        }
    }

    fn open_group(&mut self) {
        let flags = self.rest.strip_prefix('?').and_then(|rest| rest.split_once(')'));
        let flags = flags.filter(|(flags, _)| {
            !flags.is_empty() && flags.chars().all(|c| c.is_ascii_alphabetic())
        });
        match (self.dialect, flags) {
            (Dialect::Python, Some((flags, rest))) => {
                let kept = flags.replace(['a', 'u', 'L'], "");
                if !kept.is_empty() {
                    self.out.push_str(&format!("(?{kept})"));
                }
                self.rest = rest;
            }
            (Dialect::JavaScript, Some((flags, rest))) => {
                if !self.out.is_empty() || !flags.chars().all(|flag| "ims".contains(flag)) {
                    self.foreign.push(format!("(?{flags})"));
                }
                self.out.push_str(&format!("(?{})", String::from_iter(distinct(flags.chars()))));
                self.rest = rest;
            }
            (Dialect::Python, _) if self.skip("?#") => {
                self.until(")");
            }
            (Dialect::Python, _) if self.skip("?P=") => {
                let name = self.until(")").unwrap_or_default();
                self.out.push_str(&format!(r"\k<{name}>"));
            }
            (Dialect::JavaScript, _) if self.rest.starts_with("?P<") => {
                self.foreign.push("(?P<name>".into());
                self.out.push('(');
            }
            _ => self.out.push('('),
        }
    }

    fn escape(&mut self, notes: &mut Notes) {
        const WORD: &str = r"\pL\pN_";
        let Some(c) = self.next() else {
            return self.out.push('\\');
        };
        let is_braced = self.rest.starts_with('{');
        let replacement = match c {
            'b' if self.in_class => r"\x08".into(),
            'w' if self.is_international => {
                if self.in_class {
                    WORD.into()
                } else {
                    format!("[{WORD}]")
                }
            }
            'W' if self.is_international && !self.in_class => format!("[^{WORD}]"),
            'b' if self.is_international => {
                format!("(?:(?<![{WORD}])(?=[{WORD}])|(?<=[{WORD}])(?![{WORD}]))")
            }
            'Z' if self.dialect == Dialect::Python => r"\z".into(),
            'p' | 'P' | 'u' | 'x' if is_braced => {
                let syntax = format!(r"\{c}{{{}}}", &self.until("}").unwrap_or("{")[1..]);
                self.foreign.push(syntax.clone());
                syntax
            }
            'u' => self.code_unit(),
            _ if !c.is_ascii() => c.into(),
            _ if self.dialect == Dialect::JavaScript && c.is_alphanumeric() => {
                self.javascript_escape(c, notes)
            }
            _ => format!(r"\{c}"),
        };
        self.out.push_str(&replacement);
    }

    fn javascript_escape(&mut self, c: char, notes: &mut Notes) -> String {
        let control = self.rest.chars().next().filter(char::is_ascii_alphabetic);
        match (c, control) {
            (
                'd' | 'D' | 's' | 'S' | 'w' | 'W' | 'b' | 'B' | 'f' | 'n' | 'r' | 't' | 'v' | '0',
                _,
            ) => {
                format!(r"\{c}")
            }
            ('x', _) if hex(self.rest, 2).is_some() => r"\x".into(),
            ('k', _) if self.rest.starts_with('<') => r"\k".into(),
            ('c', Some(letter)) => {
                self.next();
                format!(r"\x{:02x}", letter as u8 % 32)
            }
            ('c', None) => r"\\c".into(),
            ('1'..='7', _) if self.rest.starts_with(|next| matches!(next, '0'..='7')) => {
                format!(r"\{c}")
            }
            ('1'..='9', _) if !self.in_class && usize::from(c as u8 - b'0') <= self.groups => {
                format!(r"\{c}")
            }
            ('1'..='7', _) => format!(r"\x0{c}"),
            ('A' | 'z' | 'Z', _) if !self.in_class => {
                self.foreign.push(format!(r"\{c}"));
                if c == 'A' { r"\A".into() } else { r"\z".into() }
            }
            _ => {
                notes.remark(format!(r"`\{c}` is a plain `{c}` in JavaScript, and stays one"));
                c.into()
            }
        }
    }

    /// After `\u`. JavaScript spells a character beyond U+FFFF as two of these.
    fn code_unit(&mut self) -> String {
        let second = self.rest.get(4..).and_then(|rest| hex(rest.strip_prefix(r"\u")?, 4));
        match (hex(self.rest, 4), second) {
            (Some(high @ 0xd800..=0xdbff), Some(low @ 0xdc00..=0xdfff)) => {
                self.rest = &self.rest[10..];
                format!(r"\x{{{:X}}}", 0x10000 + ((high - 0xd800) << 10) + low - 0xdc00)
            }
            (None, _) if self.dialect == Dialect::JavaScript => "u".into(),
            _ => r"\u".into(),
        }
    }
}

fn opens_capture_group(regex: &str, at: usize) -> bool {
    let after = &regex[at + 1..];
    let is_named = after.starts_with("?<") && !after[2..].starts_with(['=', '!']);
    !regex[..at].ends_with('\\') && (is_named || !after.starts_with('?'))
}

/// Whether these two characters stand for a set, as `\d` does.
fn is_set(escape: Option<&str>) -> bool {
    matches!(escape, Some(r"\d" | r"\D" | r"\s" | r"\S" | r"\w" | r"\W"))
}

fn hex(text: &str, digits: usize) -> Option<u32> {
    let digits =
        text.get(..digits).filter(|digits| digits.chars().all(|c| c.is_ascii_hexdigit()))?;
    u32::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn javascript_is_rewritten_only_where_it_differs() {
        for (source, expected, is_changed) in [
            (r"\bfoo\d+", r"\bfoo\d+", false),
            (r"a[^]b[\w-.]", r"a[\s\S]b[\w\-.]", false),
            (r"\uD83D\uDE00\cJ", r"\x{1F600}\x0a", false),
            (r"(a)\1\2", r"(a)\1\x02", false),
            (r"\p{L}\Z", r"\p{L}\z", true),
        ] {
            let mut notes = Notes::default();
            assert_eq!(from_javascript(source, &mut notes).unwrap(), expected);
            assert_eq!(notes.has_change, is_changed, "{source}");
        }
    }

    #[test]
    fn python_ignores_case_and_loses_its_own_syntax() {
        for (source, expected) in [
            (r"a{,2}\Z", r"(?i)a{0,2}\z"),
            ("(?u)1(?#note)2", "12"),
            ("(?P<n>a)(?P=n)", r"(?i)(?P<n>a)\k<n>"),
            (r"é\w", r"(?i)é[\pL\pN_]"),
        ] {
            assert_eq!(from_python(source, &mut Notes::default()).unwrap(), expected);
        }
    }
}
