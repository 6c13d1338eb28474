//! Why a pattern cannot be made, and why one cannot be tried on an event.

use style_text::Diagnose;

/// A regex or a glob that cannot be compiled.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PatternError {
    /// In the parser's own words.
    #[error("{0}")]
    Syntax(String),
    #[error("the pattern is too large")]
    TooLarge,
    #[error("the glob cannot be compiled")]
    UnsupportedGlob,
}

/// A line that cannot be part of a set of paths.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PathSetError {
    #[error("the pattern is empty")]
    Empty,
    #[error("`..` never matches; start from `~/` or `//` instead")]
    ParentDirectory,
    #[error(transparent)]
    Glob(#[from] PatternError),
}

/// Text that is no pattern for `op: ast`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum AstPatternError {
    #[error("it is longer than {max_bytes} bytes")]
    TooLong { max_bytes: usize },
    #[error("it {0}")]
    Limit(ParseLimit),
    #[error("it is empty")]
    Empty,
    #[error("it is not one single expression, statement or declaration")]
    SeveralNodes,
    #[error("`$$$` stands for a list, and needs code around it")]
    BareList,
    #[error("it is not code in TypeScript, JavaScript, Python, Go or Rust")]
    NoLanguage,
}

/// Why some code is not parsed. It displays as the end of a sentence about that code.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum ParseLimit {
    #[error("is larger than {max_mib} MiB")]
    Size { max_mib: usize },
    #[error("takes too long to parse")]
    Work,
    #[error("nests more than {max_depth} levels deep")]
    Depth { max_depth: usize },
}

/// A test that could not be made, so that nobody knows whether it would pass.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum MatchError {
    #[error("the pattern {pattern} reached its step limit")]
    StepLimit { pattern: String },
    #[error("a range stands for more than {max_cases} cases to try")]
    TooManyCases { max_cases: usize },
    #[error("the code {0}, so `ast` cannot search it")]
    UnparsedCode(ParseLimit),
    #[error("`ast` needs a file")]
    AstWithoutFile,
    #[error("{message}")]
    Git { message: String, summary: String },
    /// Patterns are compiled on first use.
    #[error(transparent)]
    Pattern(#[from] PatternError),
}

impl MatchError {
    /// The cause, without the rule's pattern, which may hold a setting. It is fit for the log.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::StepLimit { .. } => "the pattern … reached its step limit".into(),
            Self::Pattern(PatternError::Syntax(_)) => "the pattern cannot be compiled".into(),
            Self::Git { summary, .. } => summary.clone(),
            Self::TooManyCases { .. }
            | Self::UnparsedCode(_)
            | Self::AstWithoutFile
            | Self::Pattern(_) => self.to_string(),
        }
    }
}

impl From<crate::WorldError> for MatchError {
    fn from(error: crate::WorldError) -> Self {
        Self::Git { message: error.to_string(), summary: error.summary().into() }
    }
}

impl Diagnose for PatternError {}
impl Diagnose for PathSetError {}
impl Diagnose for AstPatternError {}
impl Diagnose for MatchError {}
