//! Proofs that a rule's own words rule out every event. Where there is no proof, it is silent.

use regex_syntax::hir::{Hir, HirKind, Look};
use style_engine::{
    Access, Category, CommandTest, Condition, Field, PathSet, Pattern, Rule, Target, Test,
};
use style_text::{Vocabulary, list};

/// Why the rule can never fire.
pub(super) fn obstacle(rule: &Rule) -> Option<String> {
    let excluded = match &rule.target {
        Target::File { paths, .. } => takes_all_back(paths),
        _ => None,
    };
    excluded.or_else(|| of_all(&rule.when.conditions, &rule.target))
}

fn takes_all_back(paths: &PathSet) -> Option<String> {
    let lines = Vec::from_iter(paths.sources());
    let is_undone = |(at, line): (usize, &&str)| {
        let mut later = lines[at..].iter().filter_map(|later| later.strip_prefix('!'));
        line.starts_with('!') || later.any(|negated| negated == *line)
    };
    let has_positive = lines.iter().any(|line| !line.starts_with('!'));
    (has_positive && lines.iter().enumerate().all(is_undone))
        .then(|| "`paths` takes out again all that it names".into())
}

fn of_all(conditions: &[Condition], target: &Target) -> Option<String> {
    let required = flattened(conditions);
    let pairs = required.iter().flat_map(|a| required.iter().map(move |b| (*a, *b)));
    let mut clashes = pairs.filter(|(a, b)| excludes(a, b));
    (required.iter().find_map(|condition| of_one(condition, target)))
        .or_else(|| clashes.next().map(|(a, b)| format!("{a} and {b} cannot both hold")))
}

fn flattened(conditions: &[Condition]) -> Vec<&Condition> {
    let parts = conditions.iter().map(|condition| match condition {
        Condition::All(parts) => flattened(parts),
        other => vec![other],
    });
    parts.flatten().collect()
}

fn of_one(condition: &Condition, target: &Target) -> Option<String> {
    match condition {
        Condition::Any(parts) => {
            let each = parts.iter().map(|part| of_all(std::slice::from_ref(part), target));
            each.collect::<Option<Vec<_>>>().map(|reasons| reasons.join("; "))
        }
        // Missing data stays missing under `not`.
        Condition::Not(inner) => lacking(inner, target),
        Condition::Command(test) => lacking(condition, target).or_else(|| of_command(test)),
        Condition::Field(field, test) => {
            lacking(condition, target).or_else(|| of_field(field, test, target))
        }
        _ => None,
    }
}

/// What the condition reads, if no call of this target has it.
fn lacking(condition: &Condition, target: &Target) -> Option<String> {
    let is_never = |wanted: &[Category]| match target {
        Target::Tool { categories, names } => {
            let fits =
                |category: &Category| *category == Category::Any || wanted.contains(category);
            names.is_empty() && !categories.iter().any(fits)
        }
        other => matches!(other, Target::Mcp(_) | Target::Skill(_)),
    };
    match (condition, target) {
        (Condition::Command(_), _) if is_never(&[Category::Shell]) => {
            Some("`command` needs a shell call, and the rule selects none".into())
        }
        (Condition::Field(Field::ToolAdded, _), _)
            if is_never(&[Category::FileWrite, Category::FileEdit]) =>
        {
            Some("only write and edit tools have `tool.added`, and the rule selects none".into())
        }
        (
            Condition::Field(field @ (Field::FileAdded | Field::FileRemoved), _),
            Target::File { access, .. },
        ) if access.iter().all(|access| *access == Access::Read) => {
            Some(format!("a read has no `{field}`"))
        }
        _ => None,
    }
}

fn of_command(test: &CommandTest) -> Option<String> {
    let barred = Vec::from_iter(test.unless_flags.iter().flat_map(|flag| flag.split('|')));
    let mut flags = test.flags.iter();
    let both = flags.find(|flag| flag.split('|').all(|spelling| barred.contains(&spelling)));
    let mut patterns =
        test.operand.iter().chain(test.values.iter().chain(&test.env).map(|(_, pattern)| pattern));
    both.map(|flag| format!("`{flag}` is in both `flags` and `unless_flags`"))
        .or_else(|| patterns.find_map(of_regex))
}

fn of_field(field: &Field, test: &Test, target: &Target) -> Option<String> {
    let only = |wanted| matches!(target, Target::File { access, .. } if access.iter().all(|access| *access == wanted));
    let values = match field {
        Field::FileInProject => vec!["true", "false"],
        Field::ToolCanonical => Category::words().into_iter().filter(|word| *word != "*").collect(),
        Field::FileAdded if only(Access::Delete) => vec![""],
        _ => Vec::new(),
    };
    if !values.is_empty() && values.iter().all(|value| passes(test, value) == Some(false)) {
        let values = list(values.iter().map(|value| format!("`{value}`")));
        return Some(format!("{field} {test} is false for each value that it can have ({values})"));
    }
    match (field, test) {
        (_, Test::Regex(pattern) | Test::ShellRegex(pattern)) => of_regex(pattern),
        (Field::FilePath | Field::TurnFiles, Test::Equals(text) | Test::StartsWith(text))
            if text.starts_with("./") || text.starts_with("~/") =>
        {
            Some(format!(
                "`{field}` never starts with `{}`: it is absolute, or starts at the project's root",
                &text[..2]
            ))
        }
        _ => None,
    }
}

fn of_regex(pattern: &Pattern) -> Option<String> {
    let hir = regex_syntax::parse(pattern.source()).ok()?;
    has_stranded_anchor(&hir).then(|| {
        format!(r"the regex {pattern} has text before its `^` or after its `$` (for the character itself, write `\^` or `\$`)")
    })
}

fn has_stranded_anchor(hir: &Hir) -> bool {
    let has_text =
        |parts: &[Hir]| parts.iter().any(|part| part.properties().minimum_len() > Some(0));
    match hir.kind() {
        HirKind::Concat(parts) => parts.iter().enumerate().any(|(at, part)| match part.kind() {
            HirKind::Look(Look::Start) => has_text(&parts[..at]),
            HirKind::Look(Look::End) => has_text(&parts[at..]),
            _ => has_stranded_anchor(part),
        }),
        HirKind::Alternation(choices) => choices.iter().all(has_stranded_anchor),
        HirKind::Capture(group) => has_stranded_anchor(&group.sub),
        HirKind::Repetition(repeated) => repeated.min > 0 && has_stranded_anchor(&repeated.sub),
        _ => false,
    }
}

/// Whether `second` must be false where `first` holds.
fn excludes(first: &Condition, second: &Condition) -> bool {
    let (Condition::Field(field, known), Condition::Field(same, test)) = (first, second) else {
        return matches!(second, Condition::Not(inner) if **inner == *first);
    };
    // A list can meet each condition with another item, and changed lines have two spellings.
    if field != same || field.is_of_turn() {
        return false;
    }
    let has_one_spelling = !matches!(field, Field::FileAdded | Field::FileRemoved);
    match (known, test) {
        (Test::Equals(value), _) if has_one_spelling => passes(test, value) == Some(false),
        (
            Test::Contains(part) | Test::StartsWith(part) | Test::EndsWith(part),
            Test::NotContains(barred),
        ) => part.contains(barred),
        (Test::StartsWith(a), Test::StartsWith(b)) => !a.starts_with(b) && !b.starts_with(a),
        (Test::EndsWith(a), Test::EndsWith(b)) if has_one_spelling => {
            !a.ends_with(b) && !b.ends_with(a)
        }
        _ => false,
    }
}

/// `None` for a test that needs more than the text.
fn passes(test: &Test, value: &str) -> Option<bool> {
    Some(match test {
        Test::Equals(text) => value == text,
        Test::Contains(text) => value.contains(text),
        Test::NotContains(text) => !value.contains(text),
        Test::StartsWith(text) => value.starts_with(text),
        Test::EndsWith(text) => value.ends_with(text),
        Test::Regex(pattern) => pattern.is_match(value).ok()?,
        _ => return None,
    })
}
