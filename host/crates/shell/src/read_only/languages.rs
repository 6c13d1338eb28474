//! The small languages that some readers take, as far as they cannot write, run or open anything.

use crate::word::is_listed;

/// Line addresses with `p`, `d`, `q`, `=` and `s`. Not `w`, `r`, `e`, or any command that takes text.
pub(super) fn sed_only_prints(script: &str) -> bool {
    let mut rest = script;
    while !rest.is_empty() {
        let Some(after) = after_sed_token(rest) else { return false };
        rest = after;
    }
    true
}

fn after_sed_token(text: &str) -> Option<&str> {
    let mut characters = text.chars();
    match characters.next()? {
        '0'..='9'
        | '$'
        | ','
        | '+'
        | '~'
        | '!'
        | ';'
        | ' '
        | '\n'
        | '{'
        | '}'
        | 'p'
        | 'd'
        | 'q'
        | 'Q'
        | '='
        | 'n'
        | 'N'
        | 'I' => Some(characters.as_str()),
        '/' => after_regex(characters.as_str(), '/'),
        's' => {
            let delimiter = characters.next().filter(|c| "/|#,:@".contains(*c))?;
            let replacement = after_regex(characters.as_str(), delimiter)?;
            let flags = &replacement[unescaped(replacement, delimiter)? + 1..];
            let after =
                flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiI".contains(c));
            after
                .trim_start_matches(' ')
                .chars()
                .next()
                .is_none_or(|c| ";\n}".contains(c))
                .then_some(after)
        }
        _ => None,
    }
}

/// Versions of sed disagree on whether a delimiter in brackets ends the regex.
fn after_regex(text: &str, delimiter: char) -> Option<&str> {
    let end = unescaped(text, delimiter)?;
    let mut rest = &text[..end];
    while let Some(open) = unescaped(rest, '[') {
        let inside = rest[open + 1..].strip_prefix('^').unwrap_or(&rest[open + 1..]);
        rest = after_bracket(inside.strip_prefix(']').unwrap_or(inside))?;
    }
    Some(&text[end + 1..])
}

fn after_bracket(mut inside: &str) -> Option<&str> {
    loop {
        let at = inside.find(['[', ']'])?;
        inside = match inside.as_bytes()[at..] {
            [b']', ..] => return Some(&inside[at + 1..]),
            [_, b':', ..] => inside[at + 2..].split_once(":]")?.1,
            [_, b'.' | b'=', ..] => return None,
            _ => &inside[at + 1..],
        };
    }
}

fn unescaped(text: &str, wanted: char) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let is_wanted = c == wanted && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_wanted
    })
}

/// Goes by the text, strings and all, so that no reading of its quotes can hide anything.
pub(super) fn awk_only_prints(program: &str) -> bool {
    const ACTIVE: [&str; 9] =
        ["system", "getline", "ENVIRON", "ARGV", "SYMTAB", "PROCINFO", "extension", "@", "\\\n"];
    let may_redirect = program.find("print").is_some_and(|at| program[at..].contains('>'));
    !may_redirect
        && !program.replace("||", "").contains('|')
        && !ACTIVE.iter().any(|word| program.contains(word))
}

/// jq can read the environment and load files.
pub(super) fn jq_only_filters(filter: &str) -> bool {
    const ACTIVE: &str = "env ENV import include modulemeta get_search_list";
    let mut start = 0;
    for word in filter.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        let before = &filter[..start];
        let is_key = before.ends_with('.')
            && !before.ends_with("..")
            && !before[..start - 1].ends_with(|c: char| c.is_ascii_digit());
        if is_listed(ACTIVE, word) && !is_key {
            return false;
        }
        start += word.len();
        start += filter[start..].chars().next().map_or(0, char::len_utf8);
    }
    true
}

/// `%n` sets a variable, and zsh evaluates the argument of a numeric format.
pub(super) fn printf_only_prints(words: &[&str]) -> bool {
    let Some(format) = words.first() else { return false };
    // In zsh, `\u0025` is a `%` too.
    !format.contains("\\u")
        && !format.contains("\\U")
        && format.replace("%%", "").split('%').skip(1).all(|after| {
            after
                .trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c))
                .starts_with('s')
        })
}
