//! Keeping other people's text inert in terminals, shells and messages.

use std::borrow::Cow;

/// Control, format and line-separating characters: those that act instead of showing.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(u32::from(c),
            0xad | 0x600..=0x605 | 0x61c | 0x6dd | 0x70f | 0x890 | 0x891 | 0x8e2 | 0x180e
            | 0x200b..=0x200f | 0x2028..=0x202e | 0x2060..=0x206f | 0xfeff | 0xfff9..=0xfffb
            | 0x110bd | 0x110cd | 0x13430..=0x1343f | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a
            | 0xe0001 | 0xe0020..=0xe007f)
}

/// One line that is safe to print: invisible characters are spelled out.
pub fn printable(text: &str) -> String {
    spell_out(text, is_invisible)
}

/// Prose for a harness to show: its lines, tabs and joined emoji stay, but it cannot move the
/// cursor or turn text around.
pub fn displayable(text: &str) -> String {
    spell_out(text, |c| {
        matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            || (c.is_control() && !matches!(c, '\n' | '\t'))
    })
}

fn spell_out(text: &str, acts: impl Fn(char) -> bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A one-line JSON string in which invisible characters and those in `also` are escaped.
pub fn json_string(text: &str, also: &[char]) -> String {
    inert_json(&text.into(), also)
}

/// As [`json_string`], for any value.
pub fn inert_json(value: &serde_json::Value, also: &[char]) -> String {
    let plain = value.to_string();
    let mut quoted = String::with_capacity(plain.len());
    for c in plain.chars() {
        if is_invisible(c) || also.contains(&c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                quoted.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            quoted.push(c);
        }
    }
    quoted
}

/// The text as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c));
    if is_plain && !text.is_empty() {
        return text.into();
    }
    single_quoted(text).into()
}

pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_are_spelled_out() {
        let text = "a\n\u{1b}\u{202e}\u{200d}";
        assert_eq!(printable(text), r"a\n\u{1b}\u{202e}\u{200d}");
        assert_eq!(displayable(text), "a\n\\u{1b}\\u{202e}\u{200d}");
        assert_eq!(json_string("<\u{e0001}", &['<']), r#""\u003c\udb40\udc01""#);
    }

    #[test]
    fn a_word_is_quoted_unless_it_is_plain() {
        for (text, word) in
            [("a/b.c", "a/b.c"), ("", "''"), ("$a b", "'$a b'"), ("a'b", r"'a'\''b'")]
        {
            assert_eq!(shell_word(text), word);
        }
    }
}
