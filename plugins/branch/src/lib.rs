//! `{predicate: branch, with: {is: [main, "release/*"]}}` holds on those git branches.

use serde::Deserialize;
use style_sdk::predicate::{Answer, Predicate, Query};
use style_sdk::{Fallible, files};

struct Branch;

style_sdk::export_predicate!(Branch);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    is: Patterns,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`is` takes a branch name or a list of them; quote a number")]
enum Patterns {
    One(String),
    Several(Vec<String>),
}

impl Patterns {
    fn as_slice(&self) -> &[String] {
        match self {
            Self::One(pattern) => std::slice::from_ref(pattern),
            Self::Several(patterns) => patterns,
        }
    }
}

impl Predicate for Branch {
    type Arguments = Arguments;

    fn check(arguments: &Arguments) -> Fallible<()> {
        let patterns = arguments.is.as_slice();
        let is_impossible = |c: char| c.is_whitespace() || "~^:[\\".contains(c);
        if patterns.is_empty() || patterns.iter().any(String::is_empty) {
            return Err("`is` names no branch".into());
        }
        match patterns.iter().find(|pattern| pattern.contains(is_impossible)) {
            Some(bad) => Err(format!("no branch can match `{bad}`; wildcards are * and ?").into()),
            None => Ok(()),
        }
    }

    fn evaluate(_: &Query, arguments: &Arguments) -> Fallible<Answer> {
        let Some(head) = files::read_text(".git/HEAD") else { return Ok(Answer::missing()) };
        match head.trim().strip_prefix("ref: refs/heads/") {
            Some(".invalid") => Err("the branch of a reftable repository is not in HEAD".into()),
            Some(branch) => {
                let holds = arguments.is.as_slice().iter().any(|is| matches(is, branch));
                Ok(Answer::new(holds).with_message(branch))
            }
            None => Ok(Answer::new(false).with_message("a detached HEAD")),
        }
    }
}

/// As in `git branch --list`, `*` also matches a slash.
fn matches(pattern: &str, name: &str) -> bool {
    let name: Vec<char> = name.chars().collect();
    // Whether the pattern so far matches the name's first N characters.
    let mut reached = vec![false; name.len() + 1];
    reached[0] = true;
    for wanted in pattern.chars() {
        if wanted == '*' {
            (1..reached.len()).for_each(|at| reached[at] |= reached[at - 1]);
        } else {
            for (at, &found) in name.iter().enumerate().rev() {
                reached[at + 1] = reached[at] && (wanted == '?' || wanted == found);
            }
            reached[0] = false;
        }
    }
    reached[name.len()]
}
