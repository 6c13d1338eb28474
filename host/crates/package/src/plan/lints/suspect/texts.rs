//! Slips in the pattern of a `field` condition, and in any regex.

use regex_syntax::hir::{Hir, HirKind};
use style_engine::{Field, Pattern, Test};

use super::Suspicion;
use super::paths::{is_outer_folder, odd_glob};

const REGEX_SIGNS: [&str; 8] = [r"\s+", r"\s*", r"\d+", r"\w+", r"\b", r"\.", ".*", "(?i)"];

pub(super) fn in_test(field: &Field, test: &Test) -> Vec<Suspicion> {
    match test {
        Test::Equals(text)
        | Test::Contains(text)
        | Test::NotContains(text)
        | Test::StartsWith(text)
        | Test::EndsWith(text) => {
            let Some(operator) = intended_operator(text, field) else {
                return typography(text).into_iter().chain(rooted_path(field, test)).collect();
            };
            let problem = format!("{field} {test} is compared literally");
            vec![Suspicion { problem, help: format!("use `op: {operator}`") }]
        }
        Test::Glob(_) if is_command(field) => {
            let problem = format!("`glob` reads {field} as a path");
            vec![Suspicion::new(problem, "use a `command` condition, or `op: shell_regex`")]
        }
        Test::Glob(paths) => paths.sources().filter_map(odd_glob).collect(),
        Test::ShellRegex(pattern) => {
            in_regex(pattern).into_iter().chain(spans_commands(pattern)).collect()
        }
        // JSON doubles every backslash.
        Test::Regex(pattern) if *field == Field::ToolInput => Vec::from_iter(
            between_slashes(pattern.source()).or_else(|| typography(pattern.source())),
        ),
        Test::Regex(pattern) | Test::SecretRegex(pattern) => {
            in_regex(pattern).into_iter().chain(first_line_only(field, pattern)).collect()
        }
        Test::Ast(_) | Test::Greater(_) | Test::Less(_) => Vec::new(),
    }
}

pub(super) fn in_regex(pattern: &Pattern) -> Option<Suspicion> {
    let source = pattern.source();
    escaped_twice(pattern).or_else(|| between_slashes(source)).or_else(|| typography(source))
}

fn is_command(field: &Field) -> bool {
    matches!(field, Field::ToolInputAt(key) if key == "command")
        || matches!(field, Field::ShellScript | Field::TurnCommands)
}

/// What a word processor or a chat makes of typed text.
pub(super) fn typography(text: &str) -> Option<Suspicion> {
    let inner =
        text.strip_prefix(['“', '‘', '„']).and_then(|rest| rest.strip_suffix(['”', '’', '“']));
    let (oddity, help) = if let Some(inner) = inner.filter(|inner| inner.chars().count() > 1) {
        ("is between curly quotes, which are part of it", format!("write '{inner}'"))
    } else if text.contains(['\u{a0}', '\u{200b}']) && text.contains(char::is_alphanumeric) {
        ("holds a no-break or zero-width space", "type it again, with plain spaces".into())
    } else if text.split(' ').skip(1).any(is_option_with_long_dash) {
        ("has a long dash where an option has hyphens", "write `-` or `--`".into())
    } else {
        return None;
    };
    Some(Suspicion::new(format!("`{text}` {oddity}"), help))
}

fn is_option_with_long_dash(word: &str) -> bool {
    word.strip_prefix(['–', '—']).is_some_and(|name| name.starts_with(char::is_alphabetic))
}

/// As JavaScript writes a regex. A path such as `/src/` is left alone.
fn between_slashes(source: &str) -> Option<Suspicion> {
    let (inner, flags) = source.strip_prefix('/')?.rsplit_once('/')?;
    let has_flags = ["i", "g", "gi", "ig", "m", "gm", "im", "gim", "s", "u", "iu"].contains(&flags);
    let is_no_path = flags.is_empty()
        && (inner.contains(' ')
            || inner.contains(r"\s")
            || inner.starts_with('^')
            || inner.ends_with('$')
            || inner.contains(r"\b"));
    if inner.is_empty() || !(has_flags || is_no_path) {
        return None;
    }
    let kept = flags.replace(['g', 'u'], "");
    let start = if kept.is_empty() { String::new() } else { format!("(?{kept})") };
    let problem = format!("the slashes around the regex `{source}` are part of it");
    Some(Suspicion::new(problem, format!("write '{start}{inner}'")))
}

fn first_line_only(field: &Field, pattern: &Pattern) -> Option<Suspicion> {
    let source = pattern.source().trim_start_matches("(?i)");
    let is_about_the_start =
        source.starts_with("^#!") || source.starts_with("^(?") || source.starts_with("^---");
    let has_lines = matches!(field, Field::FileAdded | Field::FileRemoved | Field::ToolAdded);
    if !has_lines || !source.starts_with('^') || is_about_the_start || source.contains(r"\n") {
        return None;
    }
    let problem = format!("the `^` of {pattern} matches only on the first line of {field}");
    Some(Suspicion::new(
        problem,
        r"start it with `(?m)` for every line, or write `\A` for the first",
    ))
}

fn rooted_path(field: &Field, test: &Test) -> Option<Suspicion> {
    let (Field::FilePath | Field::TurnFiles, Test::Equals(text) | Test::StartsWith(text)) =
        (field, test)
    else {
        return None;
    };
    let inside =
        text.strip_prefix('/').filter(|rest| !rest.is_empty() && !is_outer_folder(text))?;
    let problem = format!("inside the project, {field} has no `/` before it");
    Some(Suspicion::new(problem, format!("write `{inside}`")))
}

/// The operator that plain text seems to be written for.
fn intended_operator(text: &str, field: &Field) -> Option<&'static str> {
    let has_regex_sign =
        text.starts_with('^') || REGEX_SIGNS.iter().any(|sign| text.contains(sign));
    if has_regex_sign || has_alternation(text) {
        return Some("regex");
    }
    let is_path = matches!(field, Field::FilePath | Field::TurnFiles | Field::Cwd)
        || matches!(field, Field::ToolInputAt(key) if key.ends_with("path"));
    (is_path && text.contains('*')).then_some("glob")
}

/// A pipe is usually written between spaces, and an alternation never is.
fn has_alternation(text: &str) -> bool {
    text.match_indices('|').any(|(at, _)| {
        text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric)
    })
}

fn escaped_twice(pattern: &Pattern) -> Option<Suspicion> {
    let source = pattern.source();
    // A pattern that also has single escapes knows what it is doing.
    if source.replace(r"\\", "").contains('\\') {
        return None;
    }
    let mut escapes = [r"\\s", r"\\b", r"\\d", r"\\w", r"\\."].into_iter();
    let escape = escapes.find(|escape| source.contains(escape))?;
    Some(Suspicion {
        problem: format!("`{escape}` in the regex {pattern} looks for a backslash"),
        help: format!("between single quotes, write `{}`", &escape[1..]),
    })
}

fn spans_commands(pattern: &Pattern) -> Option<Suspicion> {
    let hir = regex_syntax::parse(pattern.source()).ok()?;
    let operator = ["|", "&&", ">"].into_iter().find(|operator| requires(&hir, operator))?;
    Some(Suspicion {
        problem: format!(
            "{pattern} needs `{operator}`, but `shell_regex` sees one simple command at a time, without its redirections"
        ),
        help: "use a condition for each command, `target: file`, or `op: regex`".into(),
    })
}

/// Whether every match holds this text.
fn requires(hir: &Hir, text: &str) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).contains(text),
        HirKind::Concat(parts) => parts.iter().any(|part| requires(part, text)),
        HirKind::Alternation(choices) => choices.iter().all(|choice| requires(choice, text)),
        HirKind::Capture(group) => requires(&group.sub, text),
        HirKind::Repetition(repeated) => repeated.min > 0 && requires(&repeated.sub, text),
        _ => false,
    }
}
