//! No diagnostic is missing from the docs.

use std::collections::BTreeSet;

use super::{pages, texts_under};

/// What stands before a diagnostic's code where it is an argument.
const TAKE_A_CODE: &str = "error( warning( error_with_help( Finding::new( forbid( required( \
    shaped( integer( wrong_type( unknown_keys( over( Err(( ok_or(( span,";

/// Codes reach diagnostics as such arguments, through constants, and through tables whose rows
/// start with one.
fn codes_in(source: &str) -> Vec<&str> {
    let is_code = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_lowercase() || c == 'T')
            && (text.chars().skip(1)).all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
    };
    let literal_at = |(at, _)| {
        let (text, _) = source[at + 1..].split_once('"')?;
        let before: &str = source[..at].trim_end();
        let is_argument = TAKE_A_CODE.split(' ').any(|call| before.ends_with(call));
        let is_stored = before.ends_with("&str =")
            || before.strip_suffix('(').is_some_and(|rest| rest.ends_with(' '));
        let makes_diagnostics = source.contains("Report") || source.contains("Finding");
        let is_wanted = is_argument || (is_stored && makes_diagnostics && text.contains('-'));
        (is_wanted && is_code(text)).then_some(text)
    };
    source.match_indices('"').filter_map(literal_at).collect()
}

#[test]
fn every_diagnostic_code_is_documented() {
    let sources = [texts_under("host/src", "rs"), texts_under("plugins", "rs")].concat();
    let codes: BTreeSet<&str> = sources.iter().flat_map(|(_, text)| codes_in(text)).collect();
    // One for each way of spelling a code, in case the search goes blind.
    for code in ["symlink", "T002", "invalid-schema", "block-repeat", "hooks-untrusted"] {
        assert!(codes.contains(code), "{code} was not found");
    }
    let docs: String = pages().into_iter().map(|(_, text)| text).collect();
    let rows: String = docs.lines().filter(|line| line.starts_with("| `")).collect();
    // A package's name looks like a code.
    let is_missing = |code: &&str| *code != "gated-loop" && !rows.contains(&format!("`{code}`"));
    let missing: Vec<&str> = codes.into_iter().filter(is_missing).collect();
    assert_eq!(missing, [""; 0]);
}
