//! Reads a shell script and says which simple commands it would run, and which files they touch.
//!
//! `syntax` parses a script into a tree, and `walk` goes through that tree as the shell would, taking
//! every branch. For each command, `options` splits its arguments, `launch` finds what it starts, and
//! `files` what it reads and writes. `exposure` says where the content of those files goes, and
//! `queries` what a database is told. `proofs` says what an exit status tells of each command.
//! `patch` reads patches and diffs, and `limits` bounds all the work.
//!
//! That reading errs towards finding too much, which suits a refusal. An approval needs certainty, so
//! `plain` reads a script again and gives up at anything that it cannot be sure of, and `read_only`
//! knows the commands that change nothing. `edit` changes commands in a script's text.
//!
//! This crate must do no I/O, and must not know about rules or harnesses.

mod base64;
mod command;
mod edit;
mod escapes;
mod exposure;
mod files;
mod incomplete;
mod launch;
mod limits;
mod listing;
mod message;
mod options;
mod output;
pub mod patch;
mod path;
mod pipes;
mod plain;
mod proofs;
mod queries;
mod range;
pub mod read_only;
mod syntax;
#[cfg(test)]
#[expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "they run a real shell")]
mod tests;
mod variables;
mod walk;
mod word;

pub use command::Command;
pub use edit::{Rewrite, ScriptEditor, Uneditable, literal_words};
pub use exposure::{Exposure, Fate, Portion};
pub use files::{
    Access, Destination, FileAccess, FindFilter, FindTest, SedScript, Wipe, names_in_glob,
};
pub use incomplete::{Gravity, Incomplete};
pub use launch::is_known_program;
pub use message::{Message, MessagePart, takes_message};
pub use options::{Invocation, has_option};
pub use path::{Base, FilePath};
use pipes::Pipes;
pub use plain::{NotPlain, PlainCommand, PlainScript, Redirection};
pub use proofs::{Proofs, Reach, Status};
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
    /// Where the content of files goes.
    pub exposures: Vec<Exposure>,
    /// The folders that it removes or empties.
    pub wipes: Vec<Wipe>,
    /// The temporary folders and the checkouts that it makes, unless they exist.
    pub new_folders: Vec<FilePath>,
    /// The names that stand for what `mktemp` makes.
    pub temporary_paths: Vec<FilePath>,
    /// What it tells databases to do, as in `sql: DROP TABLE users`.
    pub queries: Vec<String>,
    /// Why the analysis may be incomplete; the gravest reason, if there are several.
    pub incomplete: Option<Incomplete>,
    pub proofs: Proofs,
    /// What the script's own exit status would prove.
    pub status: Status,
    pipes: Pipes,
}

impl Analysis {
    /// The commands that this one's output can reach.
    pub fn readers_of<'a>(&'a self, command: &'a Command) -> impl Iterator<Item = &'a Command> {
        let readers = command.outputs.iter().flat_map(|pipe| self.pipes.readers(*pipe));
        readers.map(|index| &self.commands[index])
    }
}

/// Analyses a bash or zsh script. Any text is accepted; see [`Analysis::incomplete`].
pub fn analyze(script: &str) -> Analysis {
    analyze_with(script, &[])
}

/// The same, where each of `wrappers` is the first words of a command that runs another.
pub fn analyze_with(script: &str, wrappers: &[Vec<String>]) -> Analysis {
    walk::script(script, Language::Bash, wrappers)
}

/// For a script with a syntax error: what it would do if no quote, bracket or heredoc hid anything.
pub fn analyze_unquoted(script: &str) -> Analysis {
    let unquoted = script.replace("<<", " ").replace(['\'', '"'], "");
    analyze(&unquoted.replace("$(", "\n").replace(['`', '(', ')'], "\n"))
}

/// Analyses a PowerShell script, as far as statements, pipelines, quoting, subexpressions, script
/// blocks and the common file cmdlets go. Expressions and .NET calls are not understood.
pub fn analyze_powershell(script: &str) -> Analysis {
    analyze_powershell_with(script, &[])
}

pub fn analyze_powershell_with(script: &str, wrappers: &[Vec<String>]) -> Analysis {
    walk::script(script, Language::PowerShell, wrappers)
}
