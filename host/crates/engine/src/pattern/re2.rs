//! Rewrites RE2 syntax, which the rule format promises, as that of Rust's regex crates.
//!
//! The two differ in small ways that would silently change a rule: in RE2 `\d`, `\s`, `\w` and
//! `\b` are ASCII, a stray `{` is literal, `\Q…\E` quotes, and classes neither nest nor have
//! set operators.

/// `backtracking` targets `fancy-regex`, which has no ASCII word boundary of its own.
pub(super) fn translate(pattern: &str, backtracking: bool) -> String {
    let mut out = String::with_capacity(pattern.len());
    let mut rest = pattern;
    let mut in_class = false;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '\\' => rest = escape(rest, backtracking, in_class, &mut out),
            '[' if in_class => match posix_class(rest) {
                Some(length) => {
                    out.push('[');
                    rest = copy(rest, length, &mut out);
                }
                None => out.push_str(r"\["),
            },
            '[' => {
                in_class = true;
                out.push('[');
                rest = copy(rest, usize::from(rest.starts_with('^')), &mut out);
                if let Some(after) = rest.strip_prefix(']') {
                    out.push_str(r"\]");
                    rest = after;
                }
            }
            ']' if in_class => {
                in_class = false;
                out.push(']');
            }
            '&' | '~' if in_class => out.extend(['\\', c]),
            '-' if in_class && out.ends_with('-') => out.push_str(r"\-"),
            '{' if !in_class && !starts_with_count(rest) => out.push_str(r"\{"),
            _ => out.push(c),
        }
    }
    out
}

/// Translates the escape whose backslash has been read, and returns what follows it.
fn escape<'a>(rest: &'a str, backtracking: bool, in_class: bool, out: &mut String) -> &'a str {
    const WORD: &str = "[0-9A-Za-z_]";
    let Some(c) = rest.chars().next() else {
        out.push('\\');
        return rest;
    };
    let after = &rest[c.len_utf8()..];
    let octal_digits = rest.bytes().take(3).take_while(|b| (b'0'..=b'7').contains(b)).count();
    match c {
        'd' => out.push_str("[0-9]"),
        'D' => out.push_str("[^0-9]"),
        's' => out.push_str(r"[\t\n\f\r ]"),
        'S' => out.push_str(r"[^\t\n\f\r ]"),
        'w' => out.push_str(WORD),
        'W' => out.push_str("[^0-9A-Za-z_]"),
        'b' | 'B' if backtracking && !in_class => {
            let negate = if c == 'b' { ':' } else { '!' };
            out.push_str(&format!("(?{negate}(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"));
        }
        'b' | 'B' if !in_class => out.push_str(&format!(r"(?-u:\{c})")),
        '<' | '>' => out.push(c),
        'Q' => {
            let (quoted, after) = after.split_once(r"\E").unwrap_or((after, ""));
            out.push_str(&regex_syntax::escape(quoted));
            return after;
        }
        'p' | 'P' if after.starts_with("{^") => {
            out.push_str(if c == 'p' { r"\P{" } else { r"\p{" });
            return &after[2..];
        }
        'p' | 'P' | 'x' | 'u' if after.starts_with('{') => {
            out.extend(['\\', c, '{']);
            return &after[1..];
        }
        // A single digit other than 0 is a back-reference.
        '0'..='7' if c == '0' || octal_digits > 1 => {
            let code = u32::from_str_radix(&rest[..octal_digits], 8).unwrap_or_default();
            out.push_str(&format!(r"\x{{{code:x}}}"));
            return &rest[octal_digits..];
        }
        _ => out.extend(['\\', c]),
    }
    after
}

fn copy<'a>(text: &'a str, length: usize, out: &mut String) -> &'a str {
    out.push_str(&text[..length]);
    &text[length..]
}

/// The length of a leading `:name:]`.
fn posix_class(text: &str) -> Option<usize> {
    let (name, _) = text.strip_prefix(':')?.split_once(":]")?;
    let is_name = name.chars().all(|c| c.is_ascii_lowercase() || c == '^');
    is_name.then_some(name.len() + 3)
}

/// Whether the text starts with `n}`, `n,}` or `n,m}`.
fn starts_with_count(text: &str) -> bool {
    let Some((count, _)) = text.split_once('}') else {
        return false;
    };
    let (least, most) = count.split_once(',').unwrap_or((count, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
}
