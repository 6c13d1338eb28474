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
    match close_match(word, known) {
        Some(closest) => format!("did you mean `{closest}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("expected one of: {}", list(known)),
    }
}

/// The known word of which this one could be a misspelling.
pub fn close_match<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let distances = known
        .iter()
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), *candidate));
    let (distance, closest) = distances.min_by_key(|(distance, _)| *distance)?;
    if distance <= (word.len() / 3).max(1) { Some(closest) } else { None }
}

/// The first `count` characters, and `…` if there were more.
pub fn shortened(text: &str, count: usize) -> String {
    let start = head(text, count);
    if start.len() < text.len() { format!("{start}…") } else { start.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_by_characters() {
        assert_eq!([head("añb", 2), head("añb", 9), head("añb", 0)], ["añ", "añb", ""]);
        assert_eq!([tail("añb", 2), tail("añb", 9), tail("añb", 0)], ["ñb", "añb", ""]);
        assert_eq!([shortened("añb", 2), shortened("añb", 3)], ["añ…", "añb"]);
        assert_eq!(excerpt(&"é".repeat(121)), format!("\"{}\"…", "é".repeat(120)));
    }

    #[test]
    fn only_a_close_word_is_suggested() {
        let known = ["action", "at"];
        assert_eq!(suggest("Acton", &known), "did you mean `action`?");
        assert_eq!(suggest("weather", &known), "expected one of: action, at");
        assert_eq!(suggest("weather", &[]), "there are none");
    }
}
