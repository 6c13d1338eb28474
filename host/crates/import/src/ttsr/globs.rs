//! oh-my-pi's globs as `paths`.
//!
//! Both try a glob with no `/` on a file's name, and any other from the project's root. They differ
//! in that `paths` also takes in all that is below a matching directory.

use serde_json::Value;

use super::scope::split_at_commas;
use crate::conditions::test;
use crate::distinct;
use crate::notes::Notes;

pub(super) struct Paths {
    pub patterns: Vec<String>,
    /// Keeps out the files that only a directory's name brought in.
    pub narrowing: Option<Value>,
}

/// Whether a condition is shorthand for "any write to these files".
pub(super) fn is_shorthand(condition: &str) -> bool {
    let is_extension = condition
        .strip_prefix("*.")
        .is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace));
    !condition.contains(['\\', '^', '$', '+', '|', '(', ')'])
        && condition.contains(['?', '*', '[', ']', '{', '}'])
        && (condition.contains('/') || is_extension)
}

pub(super) fn translate(globs: &[String], notes: &mut Notes) -> Paths {
    let mut separate = Vec::new();
    for glob in globs {
        let parts = split_at_commas(glob);
        if parts.len() > 1 {
            notes.change(format!("`{glob}` was one glob, commas and all; here it is a list"));
        }
        separate.extend(parts);
    }
    let (excluded, included): (Vec<&str>, Vec<&str>) =
        distinct(separate).into_iter().partition(|glob| glob.starts_with('!'));
    if let Some(first) =
        excluded.first().filter(|first| globs.len() > 1 || !first.starts_with("!**/"))
    {
        notes.change(format!(
            "`{first}` let nearly every file in, as one more alternative; here it keeps files out"
        ));
    }
    for glob in included.iter().filter(|glob| glob.ends_with('/')) {
        notes.change(format!("`{glob}` matched no file; here it matches those in that directory"));
    }
    let exclusions = excluded.iter().map(|glob| format!("!{}", as_pattern(&glob[1..])));
    let patterns = distinct(included.iter().map(|glob| as_pattern(glob)).chain(exclusions));
    Paths { patterns, narrowing: narrowing(&included) }
}

fn narrowing(included: &[&str]) -> Option<Value> {
    if !included.iter().any(|glob| may_name_directories(glob)) {
        return None;
    }
    let regexes: Vec<String> = included.iter().map(|glob| as_regex(glob)).collect();
    Some(test("file.path", "regex", regexes.join("|")))
}

/// For `paths`, where it takes two slashes to start at the file system's root.
fn as_pattern(glob: &str) -> String {
    match glob.strip_prefix("**/") {
        Some(name) if !name.is_empty() && !name.contains('/') => name.into(),
        _ if glob.starts_with('/') => format!("/{glob}"),
        _ => glob.to_owned(),
    }
}

/// `src/*` and `*test*` do. A directory that is named like `*.ts` is too rare to spell out.
fn may_name_directories(glob: &str) -> bool {
    let name = glob.rsplit('/').next().unwrap_or_default();
    !matches!(glob, "*" | "**/*")
        && name != "**"
        && !glob.ends_with("**/*")
        && name.contains(['*', '?', '['])
        && (!name.contains('.') || name.ends_with('*'))
}

/// For `file.path`, which is relative inside the project and absolute outside it.
fn as_regex(glob: &str) -> String {
    let (mut regex, mut rest) = match glob.trim_start_matches("./") {
        _ if !glob.contains('/') => (String::from("(^|/)"), glob),
        rest if rest.starts_with(['/', '~']) => {
            ("(^|/)".into(), rest.trim_start_matches(['/', '~']))
        }
        rest => ("^".into(), rest),
    };
    let mut braces = 0;
    while let Some(c) = rest.chars().next() {
        let class = rest.strip_prefix('[').and_then(|inner| inner.split_once(']'));
        let (piece, length) = match (c, class) {
            _ if rest.starts_with("**/") => ("(.*/)?".into(), 3),
            _ if rest == "**" => (".*".into(), 2),
            _ if rest == "/" => ("/.*".into(), 1),
            ('*', _) => ("[^/]*".into(), 1),
            ('?', _) => ("[^/]".into(), 1),
            ('[', Some((members, _))) => {
                let negated = members.strip_prefix('!').map(|rest| format!("^{rest}"));
                (format!("[{}]", negated.as_deref().unwrap_or(members)), members.len() + 2)
            }
            ('{', _) => {
                braces += 1;
                ("(".into(), 1)
            }
            ('}', _) if braces > 0 => {
                braces -= 1;
                (")".into(), 1)
            }
            (',', _) if braces > 0 => ("|".into(), 1),
            ('\\', _) => {
                let escaped = style_text::head(&rest[1..], 1);
                (regex_syntax::escape(escaped), 1 + escaped.len())
            }
            _ => (regex_syntax::escape(&c.to_string()), c.len_utf8()),
        };
        regex.push_str(&piece);
        rest = &rest[length..];
    }
    regex + "$"
}

#[cfg(test)]
mod tests {
    use super::as_regex;

    #[test]
    fn a_glob_becomes_a_regex_for_the_whole_name() {
        for (glob, regex) in [
            ("*test*", "(^|/)[^/]*test[^/]*$"),
            ("./src/**/?.{ts,js}", r"^src/(.*/)?[^/]\.(ts|js)$"),
            ("~/a/[!b]", "(^|/)a/[^b]$"),
            (r"a/\*/", r"^a/\*/.*$"),
        ] {
            assert_eq!(as_regex(glob), regex);
        }
    }
}
