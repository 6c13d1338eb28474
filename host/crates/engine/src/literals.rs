//! Literals of which every match of a regex must contain one.

use fancy_regex::{Expr, LookAround};
use regex_syntax::hir::{Hir, HirKind};

const MAX_NEEDLES: usize = 32;

type Needles = Option<Vec<String>>;

pub(crate) fn of_linear(hir: &Hir) -> Needles {
    match hir.kind() {
        HirKind::Literal(literal) => Some(vec![str::from_utf8(&literal.0).ok()?.into()]),
        HirKind::Capture(capture) => of_linear(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => of_linear(&repetition.sub),
        HirKind::Concat(parts) => rarest(parts.iter().map(of_linear)),
        HirKind::Alternation(branches) => union(branches.iter().map(of_linear)),
        _ => None,
    }
}

pub(crate) fn of_backtracking(expr: &Expr) -> Needles {
    fn literal(expr: &Expr) -> Option<&str> {
        match expr {
            Expr::Literal { val, casei: false } => Some(val),
            _ => None,
        }
    }
    match expr {
        Expr::Group(inner) => of_backtracking(inner),
        Expr::LookAround(inner, LookAround::LookAhead | LookAround::LookBehind) => {
            of_backtracking(inner)
        }
        Expr::Repeat { child, lo: 1.., .. } => of_backtracking(child),
        Expr::Alt(branches) => union(branches.iter().map(of_backtracking)),
        // This tree has a node for each character.
        Expr::Concat(parts) => {
            let runs = parts.chunk_by(|a, b| literal(a).is_some() && literal(b).is_some());
            rarest(runs.map(|run| match run {
                [single] => of_backtracking(single),
                _ => Some(vec![run.iter().filter_map(literal).collect()]),
            }))
        }
        _ => Some(vec![literal(expr)?.into()]),
    }
}

fn rarest(sets: impl Iterator<Item = Needles>) -> Needles {
    sets.flatten().max_by_key(|set| rarity(set))
}

fn union(sets: impl Iterator<Item = Needles>) -> Needles {
    let sets: Vec<_> = sets.collect::<Option<_>>()?;
    Some(sets.concat()).filter(|set| set.len() <= MAX_NEEDLES)
}

/// A set of needles is as selective as its shortest.
pub(crate) fn rarity(literals: &[String]) -> usize {
    literals.iter().map(String::len).min().unwrap_or(0)
}
