//! The literals of which every match of a regex must contain one.

use fancy_regex::{Expr, LookAround};
use regex_syntax::hir::{Hir, HirKind};

use crate::literals::{most_selective, union};

const MAX_LITERALS: usize = 32;

pub(super) fn by_linear(hir: &Hir) -> Option<Vec<String>> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(vec![str::from_utf8(&literal.0).ok()?.into()]),
        HirKind::Capture(capture) => by_linear(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => by_linear(&repetition.sub),
        HirKind::Concat(parts) => most_selective(parts.iter().map(by_linear)),
        HirKind::Alternation(branches) => small_union(branches.iter().map(by_linear)),
        _ => None,
    }
}

pub(super) fn by_backtracking(expr: &Expr) -> Option<Vec<String>> {
    match expr {
        Expr::Group(inner) => by_backtracking(inner),
        Expr::LookAround(inner, LookAround::LookAhead | LookAround::LookBehind) => {
            by_backtracking(inner)
        }
        Expr::Repeat { child, lo: 1.., .. } => by_backtracking(child),
        Expr::Alt(branches) => small_union(branches.iter().map(by_backtracking)),
        // This tree has a node for each character.
        Expr::Concat(parts) => {
            let runs = parts.chunk_by(|a, b| as_literal(a).is_some() && as_literal(b).is_some());
            most_selective(runs.map(|run| match run {
                [single] => by_backtracking(single),
                _ => Some(vec![run.iter().filter_map(as_literal).collect()]),
            }))
        }
        _ => Some(vec![as_literal(expr)?.into()]),
    }
}

fn as_literal(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Literal { val, casei: false } => Some(val),
        _ => None,
    }
}

fn small_union(sets: impl Iterator<Item = Option<Vec<String>>>) -> Option<Vec<String>> {
    union(sets).filter(|set| set.len() <= MAX_LITERALS)
}

#[cfg(test)]
mod tests {
    use crate::Pattern;

    #[test]
    fn a_regex_requires_its_longest_certain_literals() {
        for (source, expected) in [
            (r"^git\s+push", Some("push")),
            (r"(drop|truncate)\s", Some("drop truncate")),
            (r"(secret)?\d", None),
            (r"key|\d", None),
            (r"(?i)key", None),
            (r"ab(?=token)", Some("token")),
            (r"ab(?!token)", Some("ab")),
        ] {
            let pattern = Pattern::regex(source).unwrap();
            let literals = pattern.required_literals().map(|literals| literals.join(" "));
            assert_eq!(literals.as_deref(), expected, "{source}");
        }
    }
}
