//! Proofs that a rule's own words rule out every event. Where there is no proof, it is silent.

use regex_syntax::hir::{Hir, HirKind, Look};
use style_engine::{
    Access, Activity, Boundary, Category, CommandTest, Condition, Earlier, Field, PathSet, Pattern,
    Rule, Target, Test,
};
use style_text::{Vocabulary, list};

/// Why the rule can never fire.
pub(super) fn why_never(rule: &Rule) -> Option<String> {
    if let Target::File { paths, .. } = &rule.target
        && negates_every_path(paths)
    {
        return Some("`paths` takes out again all that it names".into());
    }
    why_not_all(&rule.when.conditions, &rule.target)
}

fn negates_every_path(paths: &PathSet) -> bool {
    let mut has_positive = false;
    let mut in_force = Vec::new();
    for line in paths.sources() {
        if let Some(negated) = line.strip_prefix('!') {
            in_force.retain(|earlier| *earlier != negated);
        } else {
            has_positive = true;
            in_force.push(line);
        }
    }
    has_positive && in_force.is_empty()
}

/// Why the conditions cannot hold together.
fn why_not_all(conditions: &[Condition], target: &Target) -> Option<String> {
    let required = flattened(conditions);
    if let Some(why) = required.iter().find_map(|condition| why_not(condition, target)) {
        return Some(why);
    }
    for first in &required {
        if let Some(second) = required.iter().find(|second| excludes(first, second)) {
            return Some(format!("{first} and {second} cannot both hold"));
        }
    }
    None
}

fn flattened(conditions: &[Condition]) -> Vec<&Condition> {
    let parts = conditions.iter().map(|condition| match condition {
        Condition::All(parts) => flattened(parts),
        other => vec![other],
    });
    parts.flatten().collect()
}

/// Why the condition cannot hold.
fn why_not(condition: &Condition, target: &Target) -> Option<String> {
    match condition {
        Condition::Any(parts) => {
            let mut reasons = Vec::new();
            for part in parts {
                reasons.push(why_not_all(std::slice::from_ref(part), target)?);
            }
            Some(reasons.join("; "))
        }
        // Missing data stays missing under `not`.
        Condition::Not(inner) => missing_data(inner, target),
        Condition::Command(test) => {
            missing_data(condition, target).or_else(|| why_no_command_passes(test))
        }
        Condition::Earlier(earlier) => why_never_earlier(earlier),
        Condition::Field(field, test) => {
            missing_data(condition, target).or_else(|| why_no_value_passes(field, test, target))
        }
        _ => None,
    }
}

/// What the condition reads, if no call of this target has it.
fn missing_data(condition: &Condition, target: &Target) -> Option<String> {
    match condition {
        Condition::Command(_) if selects_none_of(target, &[Category::Shell]) => {
            Some("`command` needs a shell call, and the rule selects none".into())
        }
        Condition::Field(field, _)
            if field.is_of_script() && selects_none_of(target, &[Category::Shell]) =>
        {
            Some(format!("`{field}` needs a shell call, and the rule selects none"))
        }
        Condition::Field(field @ (Field::FileViewed | Field::FileShown | Field::FileSent), _)
            if matches!(target, Target::File { access, .. } if access.iter().all(|access| access.is_write())) =>
        {
            Some(format!("`{field}` is about reads, and the rule lacks `access: read`"))
        }
        Condition::Field(Field::ToolAdded, _)
            if selects_none_of(target, &[Category::FileWrite, Category::FileEdit]) =>
        {
            Some("only write and edit tools have `tool.added`, and the rule selects none".into())
        }
        Condition::Field(field @ (Field::FileAdded | Field::FileRemoved), _)
            if selects_only(target, Access::Read) =>
        {
            Some(format!("a read has no `{field}`"))
        }
        Condition::Field(field @ (Field::FileContent | Field::FileSize), _)
            if selects_only(target, Access::Delete) =>
        {
            Some(format!("a file that is gone has no `{field}`"))
        }
        _ => None,
    }
}

fn why_never_earlier(Earlier { what, since }: &Earlier) -> Option<String> {
    match &what.activity {
        Activity::Write(_) => None,
        _ if since.contains(&Boundary::Last(what.clone())) => {
            Some(format!("no {what} comes after the last one"))
        }
        Activity::Command(test) => why_no_command_passes(test),
        Activity::Prompt(pattern) => why_no_text_matches(pattern),
        Activity::Read(_) | Activity::Mcp(_) => None,
    }
}

fn selects_none_of(target: &Target, wanted: &[Category]) -> bool {
    match target {
        Target::Tool { categories, names } => {
            names.is_empty()
                && !categories.contains(&Category::Any)
                && !categories.iter().any(|category| wanted.contains(category))
        }
        Target::Mcp(_) | Target::Skill(_) => true,
        Target::System | Target::Event(_) | Target::File { .. } | Target::Assistant => false,
    }
}

fn selects_only(target: &Target, wanted: Access) -> bool {
    matches!(target, Target::File { access, .. } if access.iter().all(|access| access.broad() == wanted))
}

fn why_no_command_passes(test: &CommandTest) -> Option<String> {
    let barred: Vec<&str> = test.unless_flags.iter().flat_map(|flag| flag.split('|')).collect();
    for flag in &test.flags {
        if flag.split('|').all(|spelling| barred.contains(&spelling)) {
            return Some(format!("`{flag}` is in both `flags` and `unless_flags`"));
        }
    }
    let has_message = test.message.is_some()
        || test.unless.iter().any(|other| other.message.is_some() && other.commands.is_empty());
    if has_message && !test.commands.iter().any(|words| style_shell::takes_message(words)) {
        return Some("`message` is the text of a commit, a tag, a pull request or an issue, and this command gives none".into());
    }
    let keyed = test.values.iter().chain(&test.env).map(|(_, pattern)| pattern);
    [&test.operand, &test.path, &test.message, &test.branch]
        .into_iter()
        .flatten()
        .chain(keyed)
        .find_map(why_no_text_matches)
}

fn why_no_value_passes(field: &Field, test: &Test, target: &Target) -> Option<String> {
    let values = match field {
        _ if field.is_boolean() => vec!["true", "false"],
        Field::ToolCanonical => Category::words().into_iter().filter(|word| *word != "*").collect(),
        Field::FileAdded if selects_only(target, Access::Delete) => vec![""],
        _ => Vec::new(),
    };
    if !values.is_empty() && values.iter().all(|value| passes(test, value) == Some(false)) {
        let values = list(values.iter().map(|value| format!("`{value}`")));
        return Some(format!("{field} {test} is false for each value that it can have ({values})"));
    }
    match (field, test) {
        (_, Test::Regex(pattern) | Test::SecretRegex(pattern) | Test::ShellRegex(pattern)) => {
            why_no_text_matches(pattern)
        }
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

fn why_no_text_matches(pattern: &Pattern) -> Option<String> {
    let hir = regex_syntax::parse(pattern.source()).ok()?;
    if !has_stranded_anchor(&hir) {
        return None;
    }
    Some(format!(
        r"the regex {pattern} has text before its `^` or after its `$` (for the character itself, write `\^` or `\$`)"
    ))
}

fn has_text(parts: &[Hir]) -> bool {
    parts.iter().any(|part| part.properties().minimum_len() > Some(0))
}

fn has_stranded_anchor(hir: &Hir) -> bool {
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
        Test::SecretRegex(_)
        | Test::ShellRegex(_)
        | Test::Glob(_)
        | Test::Ast(_)
        | Test::Greater(_)
        | Test::Less(_) => return None,
    })
}
