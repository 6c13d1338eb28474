//! Reads a shell script and says which simple commands it would run, and which files they touch.
//!
//! `syntax` parses bash into a tree, and `walk` goes through that tree as the shell would, taking
//! every branch. Nothing here does I/O or knows about rules and harnesses.

mod command;
mod escapes;
mod files;
mod launch;
mod limits;
mod options;
mod output;
pub mod patch;
mod range;
mod syntax;
#[cfg(test)]
#[expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "they run a real shell")]
mod tests;
mod variables;
mod walk;
mod word;

use std::fmt;

pub use command::Command;
pub use files::{Access, Base, Destination, FileAccess, FilePath, FindFilter, FindTest, SedScript};
use limits::MAX_DEPTH;
pub use options::Invocation;
pub use range::NumberRange;
use syntax::Language;
pub use word::Word;

/// What a script would do, as far as its text shows.
#[derive(Debug, Clone, Default)]
pub struct Analysis {
    /// Every simple command that could run. One command may be here in several forms: as written,
    /// with its variables resolved, and without its wrappers.
    pub commands: Vec<Command>,
    /// Every file that those commands and their redirections are known to touch.
    pub files: Vec<FileAccess>,
    /// Why the analysis may be incomplete; the gravest reason, if there are several.
    pub uncertain: Option<Uncertainty>,
}

/// A reason why part of a script was not understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Uncertainty {
    /// The named quote or construct is never closed.
    Unclosed(&'static str),
    InvalidSyntax,
    /// [`MAX_DEPTH`] was reached.
    TooDeep,
    /// One of the other limits was reached.
    TooLarge,
    /// What is given to `apply_patch` is unknown, or not a well-formed patch.
    UnreadablePatch,
}

impl Uncertainty {
    /// The shell rejects bad syntax itself, but it runs what is merely beyond our limits.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::TooDeep | Self::TooLarge)
    }

    /// Keeps whichever reason concerns more rules, so that one can never hide another.
    fn add_to(self, known: &mut Option<Self>) {
        let gravity = |reason: Self| (reason.is_limit(), reason != Self::UnreadablePatch);
        if known.is_none_or(|known| gravity(self) > gravity(known)) {
            *known = Some(self);
        }
    }
}

impl fmt::Display for Uncertainty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unclosed(what) => write!(f, "the script has an unclosed {what}"),
            Self::InvalidSyntax => f.write_str("the script has a syntax error"),
            Self::TooDeep => write!(f, "the script nests more than {MAX_DEPTH} levels deep"),
            Self::TooLarge => f.write_str("the script is too large to follow in full"),
            Self::UnreadablePatch => f.write_str("the script applies a patch that cannot be read"),
        }
    }
}

/// Analyses a bash script. Any text is accepted; see [`Analysis::uncertain`].
pub fn analyze(script: &str) -> Analysis {
    walk::script(script, Language::Bash)
}

/// For a script with a syntax error: what it would do if no quote, bracket or heredoc hid anything.
pub fn analyze_unquoted(script: &str) -> Analysis {
    let unquoted = script.replace("<<", " ").replace(['\'', '"'], "");
    analyze(&unquoted.replace("$(", "\n").replace(['`', '(', ')'], "\n"))
}

/// Analyses a PowerShell script, as far as statements, pipelines, quoting, subexpressions, script
/// blocks and the common file cmdlets go. Expressions and .NET calls are not understood.
pub fn analyze_powershell(script: &str) -> Analysis {
    walk::script(script, Language::PowerShell)
}
