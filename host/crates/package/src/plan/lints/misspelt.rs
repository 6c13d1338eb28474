//! Patterns written in another language than the one that reads them. They are valid, and could
//! match something, but hardly what their author had in mind.

use regex_syntax::hir::{Hir, HirKind};
use style_engine::harness::Manifest;
use style_engine::{Category, Condition, Field, Pattern, Rule, Target, Test};
use style_text::Vocabulary;

/// What is wrong, and what to do about it.
type Doubt = (String, String);

const REGEX_SIGNS: [&str; 8] = [r"\s+", r"\s*", r"\d+", r"\w+", r"\b", r"\.", ".*", "(?i)"];
const OUTER_FOLDERS: [&str; 3] = ["/etc/", "/home/", "/Users/"];

pub(super) fn doubts(rule: &Rule, manifests: &[&Manifest]) -> Vec<Doubt> {
    let mut doubts: Vec<Doubt> = match &rule.target {
        Target::Tool { names, .. } => {
            names.iter().filter_map(|name| of_tool_name(name, manifests)).collect()
        }
        Target::File { paths, .. } => paths.sources().filter_map(of_glob).collect(),
        _ => Vec::new(),
    };
    for leaf in rule.when.leaves() {
        match leaf {
            Condition::Field(field, test) => doubts.extend(of_test(field, test)),
            Condition::Command(test) => {
                doubts.extend(test.operand.iter().filter_map(escaped_twice))
            }
            _ => {}
        }
    }
    doubts
}

fn of_tool_name(name: &str, manifests: &[&Manifest]) -> Option<Doubt> {
    let lower = name.to_lowercase();
    let mut known = manifests.iter().flat_map(|manifest| &manifest.tool_names);
    let distance = |known: &&String| strsim::osa_distance(&lower, &known.to_lowercase());
    let help = match known.clone().find(|known| distance(known) == 1) {
        _ if known.any(|known| distance(&known) == 0) => return None,
        _ if name.contains(['|', ',', '^', '$', '(']) || name.contains(".*") => {
            "`names` takes a list, and `*` for any text".into()
        }
        _ if name.contains('*') => return None,
        _ if Category::from_word(name).is_some() => format!("a category goes in `tool: {name}`"),
        close => format!("did you mean `{}`?", close?),
    };
    Some((format!("no harness is known to have a tool named `{name}`"), help))
}

fn of_glob(source: &str) -> Option<Doubt> {
    let glob = source.trim_start_matches('!');
    let (what, help) = if glob.starts_with("$HOME/") || glob.starts_with("${HOME}/") {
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
    Some((format!("the path pattern `{source}` {what}"), help))
}

fn of_test(field: &Field, test: &Test) -> Vec<Doubt> {
    match test {
        Test::Equals(text)
        | Test::Contains(text)
        | Test::NotContains(text)
        | Test::StartsWith(text)
        | Test::EndsWith(text) => {
            let literally =
                |op| (format!("{field} {test} is compared literally"), format!("use `op: {op}`"));
            Vec::from_iter(language_of(text, field).map(literally))
        }
        Test::Glob(paths) => paths.sources().filter_map(of_glob).collect(),
        Test::ShellRegex(pattern) => {
            escaped_twice(pattern).into_iter().chain(spans_commands(pattern)).collect()
        }
        // JSON doubles every backslash.
        Test::Regex(_) if *field == Field::ToolInput => Vec::new(),
        Test::Regex(pattern) => Vec::from_iter(escaped_twice(pattern)),
        _ => Vec::new(),
    }
}

/// The operator that plain text seems to be written for.
fn language_of(text: &str, field: &Field) -> Option<&'static str> {
    let is_path = matches!(field, Field::FilePath | Field::TurnFiles | Field::Cwd)
        || matches!(field, Field::ToolInputAt(key) if key.ends_with("path"));
    // A pipe is usually written between spaces, and an alternation never is.
    let is_word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
    let alternates = text.match_indices('|').any(|(at, _)| {
        is_word(text[..at].chars().next_back()) && is_word(text[at + 1..].chars().next())
    });
    if alternates || text.starts_with('^') || REGEX_SIGNS.iter().any(|sign| text.contains(sign)) {
        return Some("regex");
    }
    (is_path && text.contains('*')).then_some("glob")
}

fn escaped_twice(pattern: &Pattern) -> Option<Doubt> {
    let source = pattern.source();
    // A pattern that also has single escapes knows what it is doing.
    let has_single = source.replace(r"\\", "").contains('\\');
    let mut escapes = [r"\\s", r"\\b", r"\\d", r"\\w", r"\\."].into_iter();
    let escape = escapes.find(|escape| !has_single && source.contains(escape))?;
    Some((
        format!("`{escape}` in the regex {pattern} looks for a backslash"),
        format!("between single quotes, write `{}`", &escape[1..]),
    ))
}

fn spans_commands(pattern: &Pattern) -> Option<Doubt> {
    let hir = regex_syntax::parse(pattern.source()).ok()?;
    let operator = ["|", "&&", ">"].into_iter().find(|operator| requires(&hir, operator))?;
    Some((
        format!(
            "{pattern} needs `{operator}`, but `shell_regex` sees one simple command at a time, without its redirections"
        ),
        "use a condition for each command, `target: file`, or `op: regex`".into(),
    ))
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
