//! A rule's text, as short as a finding shows it.

use style_text::head;

const MAX_CHARS: usize = 120;

/// The start of the text, on one line. What a check or a plugin said is never cut.
pub(super) fn summarize(text: &str) -> String {
    if text.contains("</style-untrusted-event>") {
        return on_one_line(text);
    }
    let paragraph = text.split("\n\n").find(|paragraph| !is_heading(paragraph)).unwrap_or(text);
    let line = on_one_line(head(paragraph, 2 * MAX_CHARS));
    let start = head(&line, MAX_CHARS);
    if start.len() == line.len() {
        return line;
    }
    match start.rsplit_once(". ") {
        Some((sentences, _)) => format!("{sentences}."),
        None => format!("{}…", start.trim_end()),
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_heading(paragraph: &str) -> bool {
    paragraph.starts_with('#') && !paragraph.contains('\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_paragraph_is_cut_after_a_sentence_if_it_can_be() {
        let long = "x".repeat(200);
        assert_eq!(summarize("# Title\n\nOne\ntwo.\n\nMore."), "One two.");
        assert_eq!(summarize(&format!("Short. {long}")), "Short.");
        assert_eq!(summarize(&long), format!("{}…", &long[..MAX_CHARS]));
    }

    #[test]
    fn what_a_check_said_is_kept_whole() {
        let text = format!("{}\n\n</style-untrusted-event>", "x".repeat(300));
        assert_eq!(summarize(&text), text.replace("\n\n", " "));
    }
}
