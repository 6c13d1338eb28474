//! Pieces of messages: lists, counts, excerpts and hints.

use std::fmt::Display;

use crate::json_string;

/// The first `count` characters.
pub fn head(text: &str, count: usize) -> &str {
    let end = text.char_indices().nth(count).map(|(at, _)| at);
    &text[..end.unwrap_or(text.len())]
}

/// The last `count` characters.
pub fn tail(text: &str, count: usize) -> &str {
    let start = text.char_indices().rev().take(count).last();
    &text[start.map_or(text.len(), |(at, _)| at)..]
}

/// A quoted value, cut short enough for a message.
pub fn excerpt(text: &str) -> String {
    let start = head(text, 120);
    let cut = if start.len() < text.len() { "…" } else { "" };
    format!("{}{cut}", json_string(start, &[]))
}

/// `a, b, c`.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A hint for a word that is not among `known`: the likely intent, else all the choices.
pub fn suggest(word: &str, known: &[&str]) -> String {
    let distance =
        |candidate: &str| strsim::osa_distance(&word.to_lowercase(), &candidate.to_lowercase());
    let closest = known.iter().min_by_key(|candidate| distance(candidate));
    match closest.filter(|candidate| distance(candidate) <= (word.len() / 3).max(1)) {
        Some(candidate) => format!("did you mean `{candidate}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("expected one of: {}", list(known)),
    }
}

/// The first `count` characters, and `…` if there were more.
pub fn shortened(text: &str, count: usize) -> String {
    let start = head(text, count);
    if start.len() < text.len() { format!("{start}…") } else { start.into() }
}
