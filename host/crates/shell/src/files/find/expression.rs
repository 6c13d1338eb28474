//! The expression of a `find` command, as far as it decides what is deleted.

use std::iter::Peekable;
use std::ops::RangeInclusive;

use crate::limits::MAX_DEPTH;
use crate::word::Word;

/// Tests that cannot be told from a path, and other words that take one value.
const WITH_A_VALUE: &str = "-amin -anewer -atime -cmin -cnewer -ctime -fls -fprint -fprint0 -fstype \
    -gid -group -inum -links -mmin -mtime -newer -newermt -perm -printf -samefile -size -uid -used -user";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FindFilter {
    /// As written, since `-path` sees it so.
    pub start: String,
    pub depths: RangeInclusive<usize>,
    pub test: FindTest,
}

/// What is asked of a file that is no directory.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum FindTest {
    Name {
        glob: String,
        ignores_case: bool,
    },
    Path {
        glob: String,
        ignores_case: bool,
    },
    /// For the whole path, in the usual syntax.
    Regex(String),
    Known(bool),
    Unknown,
    Delete,
    Not(Box<FindTest>),
    All(Vec<FindTest>),
    Any(Vec<FindTest>),
}

impl FindTest {
    /// Whether a file that no name or path singles out is sure to be deleted.
    pub(super) fn deletes_any_file(&self) -> bool {
        let mut deletes = false;
        self.on_any_file(&mut deletes);
        deletes
    }

    /// Whether such a file passes, if that can be told.
    fn on_any_file(&self, deletes: &mut bool) -> Option<bool> {
        match self {
            Self::Name { glob, .. } | Self::Path { glob, .. } => Some(glob == "*"),
            Self::Regex(_) => Some(false),
            Self::Known(passes) => Some(*passes),
            Self::Unknown => None,
            Self::Delete => {
                *deletes = true;
                Some(true)
            }
            Self::Not(inner) => inner.on_any_file(deletes).map(|passes| !passes),
            Self::All(parts) | Self::Any(parts) => {
                let decisive = matches!(self, Self::Any(_));
                for part in parts {
                    if part.on_any_file(deletes)? == decisive {
                        return Some(decisive);
                    }
                }
                Some(!decisive)
            }
        }
    }

    /// The names that lead to `-delete`.
    pub(super) fn deleted_names(&self) -> Vec<&str> {
        match self {
            Self::All(parts) if parts.contains(&Self::Delete) => self.names(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(Self::deleted_names).collect()
            }
            _ => Vec::new(),
        }
    }

    fn names(&self) -> Vec<&str> {
        match self {
            Self::Name { glob, .. } => vec![glob],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::names).collect(),
            _ => Vec::new(),
        }
    }
}

struct ExpressionParser<'a, I: Iterator<Item = &'a str>> {
    words: Peekable<I>,
    depths: RangeInclusive<usize>,
    has_extended_regexes: bool,
}

impl FindFilter {
    /// `None` for an expression that `find` would reject.
    pub(super) fn parse(start: &str, words: &[Word]) -> Option<Self> {
        let words = words.iter().skip(1).map(Word::text);
        let mut parser = ExpressionParser {
            has_extended_regexes: words
                .clone()
                .take_while(is_leading_option)
                .any(|word| word == "-E"),
            words: words
                .skip_while(is_leading_option)
                .skip_while(|word| !word.starts_with(['-', '(', '!']))
                .peekable(),
            depths: 0..=usize::MAX,
        };
        let test = parser.any(0)?;
        Some(Self { start: start.into(), depths: parser.depths, test })
    }
}

impl<'a, I: Iterator<Item = &'a str>> ExpressionParser<'a, I> {
    fn any(&mut self, depth: usize) -> Option<FindTest> {
        let mut branches = vec![Vec::new()];
        while let Some(word) = self.words.next_if(|word| *word != ")") {
            match word {
                "-o" | "-or" => branches.push(Vec::new()),
                "-a" | "-and" => {}
                _ => branches.last_mut()?.push(self.test(word, depth)?),
            }
        }
        Some(FindTest::Any(branches.into_iter().map(FindTest::All).collect()))
    }

    fn test(&mut self, word: &str, depth: usize) -> Option<FindTest> {
        let ignores_case = word.starts_with("-i");
        Some(match word {
            _ if depth == MAX_DEPTH => FindTest::Unknown,
            "(" => {
                let inner = self.any(depth + 1)?;
                self.words.next()?;
                inner
            }
            "!" | "-not" => {
                let next = self.words.next()?;
                FindTest::Not(Box::new(self.test(next, depth + 1)?))
            }
            "-name" | "-iname" => FindTest::Name { glob: self.words.next()?.into(), ignores_case },
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                FindTest::Path { glob: self.words.next()?.into(), ignores_case }
            }
            "-regex" | "-iregex" => {
                let source = self.words.next()?;
                let source =
                    if self.has_extended_regexes { source.into() } else { from_emacs(source) };
                FindTest::Regex(format!(
                    "(?{}:^(?:{source})$)",
                    if ignores_case { "is" } else { "s" }
                ))
            }
            "-regextype" => {
                self.has_extended_regexes = !self.words.next()?.contains("emacs");
                FindTest::Known(true)
            }
            "-type" | "-xtype" => FindTest::Known(self.words.next()?.contains('f')),
            "-lname" | "-ilname" => self.words.next().map(|_| FindTest::Known(false))?,
            // Nothing is lost with an empty file.
            "-empty" | "-false" => FindTest::Known(false),
            "-maxdepth" | "-mindepth" => {
                let (least, most) = self.depths.clone().into_inner();
                match self.words.next()?.parse() {
                    Ok(most) if word == "-maxdepth" => self.depths = least..=most,
                    Ok(least) => self.depths = least..=most,
                    Err(_) => {}
                }
                FindTest::Known(true)
            }
            "-delete" => FindTest::Delete,
            "-true" | "-print" | "-print0" | "-prune" | "-depth" | "-xdev" => FindTest::Known(true),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                self.words.find(|word| matches!(*word, ";" | "+")).map(|_| FindTest::Unknown)?
            }
            _ if WITH_A_VALUE.split(' ').any(|known| known == word) => {
                self.words.next().map(|_| FindTest::Unknown)?
            }
            _ => FindTest::Unknown,
        })
    }
}

/// A regex in `find`'s own syntax, in the usual one.
fn from_emacs(source: &str) -> String {
    let mut usual = String::new();
    let mut chars = source.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next_if(is_special_if_escaped) {
                Some(special) => usual.push(special),
                None => usual.extend([c].into_iter().chain(chars.next())),
            },
            _ if is_special_if_escaped(&c) => usual.extend(['\\', c]),
            _ => usual.push(c),
        }
    }
    usual
}

fn is_special_if_escaped(c: &char) -> bool {
    matches!(c, '(' | ')' | '|' | '{' | '}')
}

/// The options that come before the starting points.
fn is_leading_option(word: &&str) -> bool {
    matches!(*word, "-H" | "-L" | "-P" | "-E" | "-x" | "-s")
}
