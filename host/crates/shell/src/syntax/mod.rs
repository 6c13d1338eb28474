//! A recursive-descent parser that always yields a tree: for bash, and for the basics of
//! PowerShell and cmd.
//!
//! After an error it skips the offending token and goes on. At the depth limit it pretends that
//! the input has ended, which unwinds the stack, and then resumes there as if at the top level.

mod cmd;
mod compound;
mod expansion;
mod list;
mod parser;
mod powershell;
mod redirect;
pub(crate) mod tree;
mod word;
mod written;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use parser::Parser;

use super::Incomplete;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Language {
    #[default]
    Bash,
    PowerShell,
    Cmd,
}

/// Parses a script, drawing on `tokens`.
pub(crate) fn parse(
    script: &str,
    language: Language,
    is_nested: bool,
    tokens: &mut usize,
) -> (tree::List, Option<Incomplete>) {
    let source = Rc::from(script.replace("\r\n", "\n"));
    let language = if language != Language::Bash && starts_with_patch(script) {
        Language::Bash
    } else {
        language
    };
    let mut parser = Parser::new(&source, language, tokens);
    parser.nested_in = is_nested.then(|| digest(&source));
    let list = match language {
        Language::Bash => parser.script(),
        Language::PowerShell => parser.powershell_script(),
        Language::Cmd => parser.cmd_script(),
    };
    (list, parser.problem)
}

pub(crate) fn digest(source: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(source)
}

/// For a bash script that is read by itself.
pub(crate) fn parse_alone(script: &str) -> (tree::List, Option<Incomplete>) {
    parse(script, Language::Bash, false, &mut crate::limits::Budget::new().tokens)
}

/// Codex applies a patch in this shape itself, whichever shell it was meant for.
fn starts_with_patch(script: &str) -> bool {
    let line = script.trim_start().lines().next().unwrap_or("");
    line.contains("apply_patch <<") || line.contains("applypatch <<")
}

/// Parses the body of a heredoc whose delimiter is unquoted.
pub(crate) fn parse_heredoc(body: &str, tokens: &mut usize) -> (tree::RawWord, Option<Incomplete>) {
    let source = Rc::from(body);
    let mut parser = Parser::new(&source, Language::Bash, tokens);
    (parser.heredoc_text(), parser.problem)
}
