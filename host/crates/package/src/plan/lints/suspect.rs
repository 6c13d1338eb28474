//! Patterns written in another language than the one that reads them. They are valid, and could
//! match something, but hardly what their author had in mind.

use regex_syntax::hir::{Hir, HirKind};
use style_engine::harness::Manifest;
use style_engine::{Category, Condition, Field, Pattern, Rule, Target, Test};
use style_text::Vocabulary;

const REGEX_SIGNS: [&str; 8] = [r"\s+", r"\s*", r"\d+", r"\w+", r"\b", r"\.", ".*", "(?i)"];
const OUTER_FOLDERS: [&str; 3] = ["/etc/", "/home/", "/Users/"];

pub(super) struct Suspicion {
    pub problem: String,
    pub help: String,
}

pub(super) fn patterns(rule: &Rule, manifests: &[&Manifest]) -> Vec<Suspicion> {
    let mut found = match &rule.target {
        Target::Tool { names, .. } => {
            names.iter().filter_map(|name| unknown_tool(name, manifests)).collect()
        }
        Target::File { paths, .. } => paths.sources().filter_map(odd_glob).collect(),
        _ => Vec::new(),
    };
    for leaf in rule.when.leaves() {
        match leaf {
            Condition::Field(field, test) => found.extend(in_test(field, test)),
            Condition::Command(test) => found.extend(test.operand.iter().filter_map(escaped_twice)),
            _ => {}
        }
    }
    found
}

fn unknown_tool(name: &str, manifests: &[&Manifest]) -> Option<Suspicion> {
    if tool_at_distance(0, name, manifests).is_some() {
        return None;
    }
    let help = if name.contains(['|', ',', '^', '$', '(']) || name.contains(".*") {
        "`names` takes a list, and `*` for any text".into()
    } else if name.contains('*') {
        return None;
    } else if Category::from_word(name).is_some() {
        format!("a category goes in `tool: {name}`")
    } else {
        format!("did you mean `{}`?", tool_at_distance(1, name, manifests)?)
    };
    Some(Suspicion { problem: format!("no harness is known to have a tool named `{name}`"), help })
}

/// A tool whose name is this many edits from `name`, in any case.
fn tool_at_distance<'a>(
    edits: usize,
    name: &str,
    manifests: &[&'a Manifest],
) -> Option<&'a String> {
    let name = name.to_lowercase();
    let mut tools = manifests.iter().flat_map(|manifest| &manifest.tool_names);
    tools.find(|tool| strsim::osa_distance(&name, &tool.to_lowercase()) == edits)
}

fn odd_glob(source: &str) -> Option<Suspicion> {
    let glob = source.trim_start_matches('!');
    let (oddity, help) = if glob.starts_with("$HOME/") || glob.starts_with("${HOME}/") {
        ("holds a variable, which is not expanded", "start it with `~/`".into())
    } else if OUTER_FOLDERS.iter().any(|folder| glob.starts_with(folder)) {
        ("starts at the project's root", format!("for the file system's root, write `/{glob}`"))
    } else if glob.starts_with('^')
        || glob.ends_with('$')
        || glob.contains(r"\.")
        || glob.contains('|')
    {
        ("reads like a regex", "use gitignore syntax, such as `*.{ts,tsx}`".into())
    } else {
        return None;
    };
    Some(Suspicion { problem: format!("the path pattern `{source}` {oddity}"), help })
}

fn in_test(field: &Field, test: &Test) -> Vec<Suspicion> {
    match test {
        Test::Equals(text)
        | Test::Contains(text)
        | Test::NotContains(text)
        | Test::StartsWith(text)
        | Test::EndsWith(text) => {
            let Some(operator) = intended_operator(text, field) else {
                return Vec::new();
            };
            let problem = format!("{field} {test} is compared literally");
            vec![Suspicion { problem, help: format!("use `op: {operator}`") }]
        }
        Test::Glob(paths) => paths.sources().filter_map(odd_glob).collect(),
        Test::ShellRegex(pattern) => {
            escaped_twice(pattern).into_iter().chain(spans_commands(pattern)).collect()
        }
        // JSON doubles every backslash.
        Test::Regex(_) if *field == Field::ToolInput => Vec::new(),
        Test::Regex(pattern) => Vec::from_iter(escaped_twice(pattern)),
        Test::Ast(_) => Vec::new(),
    }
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
