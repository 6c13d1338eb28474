//! The syntax tree. It keeps what decides which commands can run, and with what words.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

pub(crate) type List = Vec<Pipeline>;

pub(crate) struct Pipeline {
    pub stages: Vec<Statement>,
    pub follows: Follows,
    pub background: bool,
    /// It starts with `!`.
    pub is_negated: bool,
}

/// The operator before a pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follows {
    Nothing,
    And,
    Or,
}

pub(crate) struct Arm {
    pub body: List,
    /// It ends in `;&` or `;;&`.
    pub falls_through: bool,
}

pub(crate) struct Statement {
    pub kind: StatementKind,
    pub redirects: Vec<Redirect>,
    /// The length of its source.
    pub size: usize,
}

pub(crate) enum StatementKind {
    Simple {
        assignments: Vec<RawWord>,
        words: Vec<RawWord>,
    },
    Subshell(List),
    Group(List),
    /// Conditions and bodies in source order.
    If(Vec<List>),
    /// Also `until` and `for ((..))`.
    While {
        condition: List,
        body: List,
    },
    /// Also `select`. Without `words`, it goes over the positional parameters.
    For {
        name: String,
        words: Option<Vec<RawWord>>,
        body: List,
    },
    Case {
        /// The subject and every pattern.
        words: Vec<RawWord>,
        arms: Vec<Arm>,
    },
    /// `[[ ]]` and `(( ))`, which run nothing but their substitutions.
    Expression(Vec<RawWord>),
    /// A PowerShell expression, which prints its value if it is one word.
    Value(Vec<RawWord>),
    /// PowerShell's `$env:NAME = value`.
    Export(RawWord),
    Function {
        name: String,
        body: Rc<Statement>,
    },
}

pub(crate) struct Redirect {
    pub descriptor: u32,
    pub target: RedirectTarget,
}

pub(crate) enum RedirectTarget {
    Read(RawWord),
    Write(RawWord),
    Append(RawWord),
    ReadWrite(RawWord),
    /// `>&word` and `<&word`.
    Duplicate(RawWord),
    HereString(RawWord),
    Heredoc(Rc<Heredoc>),
}

pub(crate) struct Heredoc {
    pub delimiter: String,
    pub strips_tabs: bool,
    /// The delimiter is unquoted, so the body is expanded.
    pub expands: bool,
    /// Filled in when the parser reaches the end of the line.
    pub body: OnceCell<String>,
}

#[derive(Default)]
pub(crate) struct RawWord {
    pub parts: Vec<Part>,
    /// `name=value` where the shell takes it as such, and so does not split it.
    pub is_assignment: bool,
    /// Where it stands in its source. Empty unless that is bash.
    pub range: Range<usize>,
    /// The digest of that source, if it is a script found inside the call's own.
    pub nested_in: Option<u64>,
}

pub(crate) enum Part {
    Bare(String),
    Quoted(String),
    Expansion { kind: Expansion, source: Span, quoted: bool },
}

pub(crate) enum Expansion {
    /// `$name`, `${name}`, `${name[subscript]}` and `${name:-fallback}`.
    Parameter {
        name: String,
        subscript: Option<RawWord>,
        fallback: Option<RawWord>,
        /// `${name:=fallback}` also keeps the result.
        assigns: bool,
    },
    /// `${name:+word}`, which is that word or nothing.
    Alternate(RawWord),
    /// The other `${..}` forms. `operation` is all that follows the name and subscript.
    Transformed {
        name: String,
        subscript: Option<RawWord>,
        operation: RawWord,
    },
    /// Arithmetic: only the substitutions inside matter.
    Computed(RawWord),
    Command(List),
    /// The script between backticks, unescaped. Like bash, we parse it only when it is reached.
    Backticks(String),
    Process(List),
    /// A PowerShell script block.
    Block(List),
    /// The `(..)` of an array assignment.
    Array(Vec<RawWord>),
}

/// A stretch of source, shared so that nested expansions do not each copy it.
pub(crate) struct Span {
    pub source: Rc<str>,
    pub range: Range<usize>,
}

impl Span {
    pub(crate) fn text(&self) -> &str {
        &self.source[self.range.clone()]
    }
}

impl StatementKind {
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Simple { assignments, words } if assignments.is_empty() && words.is_empty())
    }
}

impl RawWord {
    /// The text, if nothing in the word is quoted or expanded.
    pub(crate) fn as_bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }

    /// The text with quotes removed and nothing expanded.
    pub(crate) fn unexpanded(&self) -> String {
        let texts = self.parts.iter().map(|part| match part {
            Part::Bare(text) | Part::Quoted(text) => text,
            Part::Expansion { source, .. } => source.text(),
        });
        texts.collect()
    }
}

impl From<Statement> for Pipeline {
    fn from(statement: Statement) -> Self {
        Self {
            stages: vec![statement],
            follows: Follows::Nothing,
            background: false,
            is_negated: false,
        }
    }
}

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Self {
        Self { kind, redirects: Vec::new(), size: 0 }
    }
}
