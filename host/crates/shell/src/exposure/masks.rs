//! Patterns and scripts that keep the names of `NAME=value` lines, and leave out the values.

use crate::files::leading_substitutions;

/// Whether a match of this regex ends at the `=`, or before it.
pub(super) fn matches_only_names(pattern: &str) -> bool {
    let name = pattern.strip_suffix("(?==)").or(pattern.strip_suffix('='));
    let is_bounded = name.is_some() || pattern.starts_with('^');
    let name =
        name.unwrap_or(pattern).replace("[^=]", "").replace("[^#=]", "").replace("[^=#]", "");
    let name = name.replacen("^[^#]", "", 1).replace(r"\w", "").replace(r"\s", "");
    let is_plain = !name.contains(['.', '=']) && !name.contains("[^") && !name.contains(r"\S");
    is_plain && (is_bounded || !pattern.contains(['[', '\\']))
}

/// Whether a sed script replaces the value of every line, but for a few characters at most.
pub(super) fn hides_values(script: &str) -> bool {
    masked_keys(script).any(|keys| keys.is_empty())
}

/// For each command that replaces values: the keys that it names, or none if it is about all.
pub(super) fn masked_keys(script: &str) -> impl Iterator<Item = Vec<String>> {
    leading_substitutions(script).into_iter().filter_map(|(pattern, replacement)| {
        let pattern = pattern.replace('\\', "").replace("[^=]", "[]");
        let (name, value) = pattern.split_once('=')?;
        // A least length only spares values that are too short to be a secret.
        let value = match value
            .trim_end_matches('$')
            .strip_suffix(",}")
            .and_then(|rest| rest.rsplit_once(".{"))
        {
            Some((kept, least)) if least.len() == 1 => format!("{kept}.+"),
            _ => value.trim_end_matches('$').to_owned(),
        };
        let captured = value.strip_suffix("(.*)").or(value.strip_suffix("(.+)"));
        let kept = captured.or(value.strip_suffix(".*")).or(value.strip_suffix(".+"))?;
        let last_group = pattern.matches('(').count().to_string();
        let is_put_back =
            replacement.contains('&') || (captured.is_some() && replacement.contains(&last_group));
        if is_put_back || kept.contains(['*', '+']) { None } else { Some(words_in(name)) }
    })
}

fn words_in(pattern: &str) -> Vec<String> {
    let outside_classes = pattern.split('[').map(|part| part.rsplit(']').next().unwrap_or(part));
    let words =
        outside_classes.flat_map(|part| part.split(|c: char| !c.is_ascii_alphabetic() && c != '_'));
    words.filter(|word| word.len() > 1 && *word != "export").map(String::from).collect()
}

/// As `s/:[^:@]*@/:***@/` does.
pub(super) fn hides_url_passwords(script: &str) -> bool {
    leading_substitutions(script).into_iter().any(|(pattern, replacement)| {
        let pattern = pattern.replace(['\\', '('], "");
        (pattern.contains("*@") || pattern.contains("+@")) && !replacement.contains('&')
    })
}

/// Whether an awk program prints names, lengths and constants alone.
pub(super) fn awk_prints_no_value(program: &str, splits_at_equals: bool) -> bool {
    let mut code: String = program.split('"').step_by(2).collect::<Vec<_>>().join("S");
    code.retain(|c| c != ' ');
    for harmless in ["length($2)", "length($0)", "$2==", "$2!=", "$2?", "$0~", "$0!~", "$1~"] {
        code = code.replace(harmless, "N");
    }
    if splits_at_equals {
        code = code.replace("$1", "N");
    }
    // A bare `print`, or a pattern with no action, prints the line.
    let prints_line = ["print}", "print;", "print\n"].iter().any(|bare| code.contains(bare));
    code.trim_end().ends_with('}') && !prints_line && !code.replace("$/", "").contains('$')
}
