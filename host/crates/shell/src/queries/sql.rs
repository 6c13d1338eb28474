//! SQL as a list of statements, without those that lose nothing.

use std::collections::HashSet;

use super::{is_scratch_name, on_one_line};
use crate::word::is_listed;

/// Each statement on one line, with no comment and with its strings emptied. Left out are those that
/// are rolled back, and those that drop or empty what the same texts create, or what is named as scratch.
pub(super) fn statements<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut kept = Vec::new();
    let mut created = HashSet::new();
    let mut transaction_start = None;
    for statement in texts.flat_map(split) {
        let upper = statement.to_ascii_uppercase();
        let words = Vec::from_iter(upper.split([' ', ',', '(']).filter(|word| !word.is_empty()));
        match words.as_slice() {
            ["BEGIN", ..] | ["START", "TRANSACTION", ..] => transaction_start = Some(kept.len()),
            ["COMMIT" | "END", ..] => transaction_start = None,
            ["ROLLBACK"] => {
                kept.truncate(transaction_start.take().unwrap_or(kept.len()));
                continue;
            }
            // With `IF NOT EXISTS`, it may have been there before.
            ["CREATE", rest @ ..] if !rest.contains(&"EXISTS") => {
                created.extend(objects(rest).first().map(|name| name.to_string()));
            }
            ["DROP" | "TRUNCATE", rest @ ..] if are_disposable(&objects(rest), &created) => {
                continue;
            }
            ["DELETE", "FROM", table, ..] if are_disposable(&[table], &created) => continue,
            _ => {}
        }
        kept.push(statement);
    }
    kept
}

fn objects<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let keywords = "CASCADE DATABASE EXISTS FORCE) IDENTITY IF RESTART SCHEMA TABLE TEMP TEMPORARY UNLOGGED WITH";
    words.iter().copied().filter(|word| !is_listed(keywords, word)).collect()
}

fn are_disposable(names: &[&str], created: &HashSet<String>) -> bool {
    !names.is_empty() && names.iter().all(|name| created.contains(*name) || is_scratch_name(name))
}

fn split(text: &str) -> Vec<String> {
    let mut statements = vec![String::new()];
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let Some(current) = statements.last_mut() else { break };
        // A client's own commands, such as `\c app` and `.mode csv`, end with their line.
        let is_client_command = matches!(c, '\\' | '.') && current.is_empty();
        let (stand_in, after) = match c {
            _ if is_client_command || rest.starts_with("--") => (" ", after(rest, "\n")),
            '/' if rest.starts_with("/*") => (" ", after(rest, "*/")),
            '\'' => ("''", after(&rest[1..], "'")),
            _ => rest.split_at(c.len_utf8()),
        };
        rest = after;
        if stand_in == ";" {
            statements.push(String::new());
        } else if !current.is_empty() || !stand_in.trim().is_empty() {
            current.push_str(stand_in);
        }
    }
    statements.iter().filter(|text| !text.is_empty()).map(|text| on_one_line(text)).collect()
}

fn after<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).unwrap_or_default().1
}
